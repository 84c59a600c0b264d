"""Users' own operators for formulas, written with NumPy."""

import re
from collections.abc import Callable
from contextvars import copy_context
from inspect import Parameter, signature
from typing import Any

import numpy as np

from pushgp.errors import InputError, UserCodeError
from pushgp.interpreter import BUILT_IN, define_python_operator
from pushgp.push.custom import describe
from pushgp.push.operators import BY_OP, OPERATORS, Operator
from pushgp.push.user_files import find_function

Function = Callable[..., Any]

_FUNCTIONS: dict[str, Function] = {}


def formula_operator(function: Function | str) -> Operator:
    """Make a function of one or two arrays an operator, under its own name.

    It must work element by element. Defining a name again replaces it in new formulas.
    """
    function = find_function(function) if isinstance(function, str) else function
    name = getattr(function, "__name__", "")
    if not re.fullmatch(r"(?!(pi|ln|mul|in[0-9]*)$)[a-z][a-z0-9_]*", name):
        raise InputError(f"{name!r} cannot name an operator; use `def`, and a name in lower case")
    if f"formula_{name}" in BUILT_IN:
        raise InputError(f"{name!r} is already a built-in operator; give it as text")
    if _FUNCTIONS.get(name) is not function:
        arity = _arity(function)
        call = _on_bytes(function, name)
        call(*[np.array([0.5, 1.5, 2.5]).tobytes()] * arity)  # to fail now, and plainly
        try:
            op = define_python_operator(name, arity, call, "A user's own.")
        except OverflowError as error:
            raise InputError(str(error)) from None
        OPERATORS[name] = BY_OP[op] = Operator(name, op, arity)
        _FUNCTIONS[name] = function
    return OPERATORS[name]


def is_own(name: str) -> bool:
    return name in _FUNCTIONS


def _arity(function: Function) -> int:
    if isinstance(function, np.ufunc):
        arity = function.nin
    else:
        parameters = signature(function).parameters.values()
        arity = sum(parameter.default is Parameter.empty for parameter in parameters)
    if arity not in (1, 2):
        raise InputError(f"an operator takes 1 or 2 arrays, but {function.__name__} takes {arity}")
    return arity


def _on_bytes(function: Function, name: str) -> Function:
    with np.errstate(all="ignore"):
        quiet = copy_context()  # entering errstate on each call would cost as much as the call

    def call(*arguments: bytes) -> Any:
        try:
            results = quiet.copy().run(function, *map(np.frombuffer, arguments))
            results = np.ascontiguousarray(results, np.float64)
        except Exception as error:
            raise UserCodeError(
                f"the operator {name} failed on arrays: {describe(error)}"
            ) from error
        if results.nbytes != len(arguments[0]):
            raise UserCodeError(f"the operator {name} must give one value for each that it gets")
        return results

    return call
