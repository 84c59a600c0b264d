"""Finding a problem by its name: a built-in one, or `file.py:name`."""

from collections.abc import Mapping
from importlib import import_module
from inspect import signature
from typing import Any

from pushgp.errors import InputError, unknown
from pushgp.problems.base import BaseProblem
from pushgp.push.user_files import variables_of

# The module of each, and the first arguments of its `make`. Any others are the problem's options.
BUILT_IN: dict[str, tuple[str, tuple[int, ...]]] = {
    **{name: (name, ()) for name in ("blocks", "cubic", "kepler", "odd", "quartic", "sextic")},
    "santa-fe": ("santa_fe", ()),
    "multiplexer-6": ("multiplexer", (2,)),
    "multiplexer-11": ("multiplexer", (3,)),
    **{f"parity-{bits}": ("parity", (bits,)) for bits in range(3, 12)},
}


def options_of(problem: BaseProblem | str) -> list[str]:
    if not isinstance(problem, str) or problem not in BUILT_IN:
        return []
    return list(signature(_maker(problem)).parameters)[len(BUILT_IN[problem][1]) :]


def _maker(name: str) -> Any:
    return import_module(f"pushgp.problems.{BUILT_IN[name][0]}").make


def find_problem(problem: BaseProblem | str, **options: Any) -> BaseProblem:
    """A built-in problem, such as `find_problem("blocks", goal="PYTHON")`; or `file.py:name`."""
    for option in options.keys() - options_of(problem):
        if not options_of(problem):
            raise InputError(f"this problem has no options, so {option!r:.40} cannot be set")
        raise unknown("option", option, options_of(problem))
    if isinstance(problem, BaseProblem):
        return problem
    if isinstance(problem, str) and problem in BUILT_IN:
        found: BaseProblem = _maker(problem)(*BUILT_IN[problem][1], **options)
        return found
    path, _, name = str(problem).rpartition(":")
    if not path.endswith(".py"):
        raise InputError(f"{unknown('problem', problem, BUILT_IN)} (or give file.py:name)")
    problems = problems_in(path)
    if name not in problems:
        raise unknown(f"problem in {path}:", name, problems)
    return problems[name]


def problems_in(path: str) -> Mapping[str, BaseProblem]:
    problems = {name: p for name, p in variables_of(path).items() if isinstance(p, BaseProblem)}
    if not problems:
        raise InputError(f"{path} defines no Problem")
    return problems
