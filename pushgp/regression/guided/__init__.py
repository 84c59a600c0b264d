"""The guided search, which builds formulas from what their residuals call for."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)  # to find the compiled modules, as in pushgp itself
