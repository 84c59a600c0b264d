"""Loading what users name as file.py:name."""

import runpy
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeGuard

from pushgp.errors import InputError, UserCodeError, unknown
from pushgp.push.custom import describe


def is_address(word: object) -> TypeGuard[str]:
    return isinstance(word, str) and ":" in word


def find_function(address: str) -> Callable[..., Any]:
    path, _, name = address.rpartition(":")
    if not path.endswith(".py"):
        raise InputError(f"a function is given as file.py:name, not as {address!r:.80}")
    functions: dict[str, Callable[..., Any]] = {
        key: value for key, value in variables_of(path).items() if callable(value)
    }
    if name not in functions:
        raise unknown(f"function in {path}:", name, functions)
    return functions[name]


def variables_of(path: str) -> dict[str, Any]:
    """Run a user's file, which also defines its instructions."""
    if not Path(path).is_file():
        raise InputError(f"there is no file {path!r}")
    return _run_once(path, Path(path).resolve(), Path(path).read_bytes())


@lru_cache(16)
def _run_once(path: str, *_identity: object) -> dict[str, Any]:
    """A worker loads a file for each task, and each run would define its instructions anew."""
    sys.path.insert(0, str(Path(path).resolve().parent))  # as when Python runs a script
    try:
        return runpy.run_path(path)
    except InputError as error:
        raise InputError(describe(error)) from error
    except (Exception, SystemExit) as error:
        raise UserCodeError(describe(error)) from error
