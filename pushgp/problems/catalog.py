"""Finding a problem by its name: a built-in one, or `file.py:name`."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

from pushgp.errors import InputError, UserCodeError, unknown
from pushgp.problems.cases import Problem
from pushgp.push.custom import describe

BUILT_IN = ("odd", "quartic")


def find_problem(problem: Problem | str) -> Problem:
    if isinstance(problem, Problem):
        return problem
    if problem in BUILT_IN:
        found: Problem = import_module(f"pushgp.problems.{problem}").problem
        return found
    path, _, name = str(problem).rpartition(":")
    if not path.endswith(".py"):
        raise InputError(f"{unknown('problem', problem, BUILT_IN)} (or give file.py:name)")
    problems = problems_in(path)
    if name not in problems:
        raise unknown(f"problem in {path}:", name, problems)
    return problems[name]


def problems_in(path: str) -> dict[str, Problem]:
    """Run a user's file, which also defines its instructions."""
    if not Path(path).is_file():
        raise InputError(f"there is no file {path!r}")
    sys.path.insert(0, str(Path(path).resolve().parent))  # as when Python runs a script
    try:
        variables = runpy.run_path(path)
    except InputError as error:
        raise InputError(describe(error)) from error
    except (Exception, SystemExit) as error:
        raise UserCodeError(describe(error)) from error
    problems = {name: p for name, p in variables.items() if isinstance(p, Problem)}
    if not problems:
        raise InputError(f"{path} defines no Problem")
    return problems
