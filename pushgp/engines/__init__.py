"""Engines: each says how to start, select and vary one kind of genome."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)  # to find the compiled modules, as in pushgp itself
