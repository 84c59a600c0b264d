"""Setting an engine up for a problem."""

from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Any

from pushgp.engines.push import PushEngine
from pushgp.engines.tree import TreeEngine
from pushgp.errors import InputError, unknown
from pushgp.evolution.population import Indices
from pushgp.evolution.problem import Engine
from pushgp.problems.base import BaseProblem
from pushgp.problems.cases import Problem
from pushgp.push.operators import operator_named, operators_named

# The engine's own defaults are for formulas, which are small and have many errors to tell apart.
PRIMITIVE_TREES: dict[str, Any] = {
    **{"max_size": 300, "max_depth": 17, "initial_depths": (2, 5)},
    **{"elite_share": 0, "demote_copies": False, "parsimony": 1e-6, "shorter_share": 0.1},
    "tournament_size": 7,
}


def check_settings(engine: type, given: Collection[str], others: Collection[str]) -> None:
    tunable = {field.name for field in fields(engine)} - {"atoms", "variables", "primitives"}
    for key in set(given) - tunable:
        raise unknown("setting", key, sorted({*tunable, *others}))


def usual_selection(problem: BaseProblem) -> str:
    if len(problem.distinct) == 1:
        return "tournament"
    return "epsilon-lexicase" if problem.has_float_errors else "lexicase"


def atoms_without(problem: BaseProblem, training: Indices, names: list[str]) -> dict[str, float]:
    atoms = problem.atoms(training)
    unwanted = {problem.instruction_for(name): name for name in names}
    for atom in unwanted.keys() - atoms.keys():
        raise unknown("instruction", unwanted[atom], atoms)
    return {atom: weight for atom, weight in atoms.items() if atom not in unwanted}


def _push(problem: BaseProblem, training: Indices, without: list[str], **settings: Any) -> Engine:
    return PushEngine(atoms=atoms_without(problem, training, without), **settings)


def _tree(problem: BaseProblem, training: Indices, without: list[str], **settings: Any) -> Engine:
    is_numeric = isinstance(problem, Problem) and problem.is_numeric
    if problem.primitives and not ("operators" in settings and is_numeric):
        for name in settings.keys() & {"operators", "constant_scales"}:
            raise InputError(f"{name} is for formulas, and this problem has its own primitives")
        primitives = problem.primitives.without(without)
        if not primitives.stack_of(primitives.gives) and settings.get("subroutines") == (2, 3):
            settings["subroutines"] = (0, 0)  # the preset's, where there are no values to pass
        return TreeEngine(primitives=primitives, **PRIMITIVE_TREES | settings)
    assert isinstance(problem, Problem)
    operators = [op.name for op in operators_named(settings.pop("operators", TreeEngine.operators))]
    for name in without:
        if operator_named(name).name not in operators:
            raise unknown("primitive", name, operators)
    kept = [op for op in operators if op not in {operator_named(name).name for name in without}]
    return TreeEngine(variables=len(problem.input_stacks), operators=kept, **settings)


ENGINES: dict[str, tuple[type, Callable[..., Engine]]] = {
    "push": (PushEngine, _push),
    "tree": (TreeEngine, _tree),
}
