"""The exceptions that users' input and code cause, and the checks that many settings share."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """A program, table or setting cannot be used. The message names the cause and place."""


class UserCodeError(RuntimeError):
    """A user's own instruction or problem raised. The original exception is the cause."""


class StorageError(OSError):
    """A file could not be written, as on a full disk."""


class WorkerError(RuntimeError):
    """A process or cluster that was doing part of the work has been lost."""


def unknown(kind: str, name: object, known: Iterable[str], place: str = "") -> InputError:
    """An error for a misspelt name, with the nearest one or, if they are few, all of them."""
    names = list(known)
    spellings = {known_name.lower(): known_name for known_name in names}
    nearest = get_close_matches(str(name).lower()[:100], spellings, n=1)
    message = f"{place}unknown {kind} {str(name)[:100]!r}"
    if nearest:
        return InputError(f"{message}; did you mean {spellings[nearest[0]]!r}?")
    choices = f"; choose from {' '.join(names)}" if 0 < len(names) <= 30 else ""
    return InputError(message + choices)


def check_count(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}")
    return int(value)


def check_number(name: str, value: object, least: float, most: float) -> float:
    # An integer can be too large for a float, and a bound too large for a float32.
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not least <= (value if isinstance(value, int) else float(value)) <= most
    ):
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r:.40}")
    return float(value)


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r:.40}")
    return value


def check_not_read(out: object, *inputs: object) -> None:
    """Not even --force may put a result in place of what it came from, be it a `file.py:name`."""
    code = [given.rpartition(":")[0] for given in inputs if isinstance(given, str)]
    named = (out, *inputs, *code)
    paths = [p for p in named if isinstance(p, str | os.PathLike) and os.path.exists(p)]
    if paths[:1] == [out] and any(os.path.samefile(paths[0], path) for path in paths[1:]):
        raise InputError(f"{out} is being read; give the result another name")


def check_seed(seed: object) -> int:
    return check_count("seed", seed, 0, 2**64 - 1)
