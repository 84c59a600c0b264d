"""Python's values as items of the machine's stacks."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from pushgp.errors import InputError
from pushgp.interpreter import MAX_INTEGER

PYTHON_TYPES: dict[str, type[int | float | bool]] = {
    "integer": int,
    "float": float,
    "boolean": bool,
}


def listed(items: object, what: str) -> list[Any]:
    """The items of a collection that has an order. Text is one item, not a collection."""
    if (
        not isinstance(items, Iterable)
        or isinstance(items, str | bytes | Mapping | set | frozenset)
        or getattr(items, "shape", None) == ()
    ):
        raise InputError(f"{what} must be a list, not {items!r:.40}")
    return list(items)


def typed(value: object, place: str) -> tuple[str, float]:
    """The stack that a value belongs on, and the value as the machine holds it."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()  # NumPy's booleans are not numbers
    if isinstance(value, bool):
        return "boolean", float(value)
    if isinstance(value, Integral):
        if abs(int(value)) > MAX_INTEGER:
            raise InputError(f"{place} is past the integer bound of ±{MAX_INTEGER:,}")
        return "integer", float(value)
    if isinstance(value, Real):
        if not math.isfinite(value):
            raise InputError(f"{place} is {value}, but Push's floats are finite")
        return "float", float(value)
    raise InputError(f"{place} is {value!r:.40}, not an integer, a float or a boolean")


def for_stack(stack: str, value: object, place: str) -> float:
    kind, number = typed(value, place)
    if kind != stack and (kind, stack) != ("integer", "float"):
        raise InputError(f"{place} is {value!r}, which does not belong on the {stack} stack")
    return number
