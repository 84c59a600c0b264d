"""From a search's champions to a front of finished formulas, and the choice among them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pushgp.push.trees import Tree
from pushgp.regression.polishing import Fitted, is_neat

POLE_EVIDENCE = 10.0  # how much better a formula must fit for its pole to be believed
NATS_PER_NODE = 2.5  # about log 12: a choice among the operators and a few variables
NATS_PER_SCALING_NODE = 0.5  # every formula is offered a scale and an offset, so they say little
MOST_ROWS = 1000  # more rows do not make a tiny gain worth a longer formula


@dataclass(frozen=True)
class Entry:
    tree: Tree
    error: float  # 1 − R², on every row
    cost: float


def description_length(formula: Fitted, error: float, rows: int, floor: float) -> float:
    """The nats that it takes to state a formula, its fitted constants and its residuals.

    A constant is stated as precisely as the data fix it, so it costs what one row would save.
    See Bartlett, Desmond and Ferreira (2023) for the idea.
    """
    rows = min(rows, MOST_ROWS)
    spare_rows = max(rows - formula.unknowns, 0)
    scaling_nodes = min(_scaling_nodes(formula.tree), len(formula.tree))
    neat = [constant for constant in formula.tree.constants if is_neat(constant)]
    return (
        spare_rows / 2 * math.log(max(error, floor))
        + formula.unknowns / 2 * math.log(rows)
        + sum(math.log1p(2 * abs(constant)) for constant in neat)
        + NATS_PER_NODE * (len(formula.tree) - scaling_nodes)
        + NATS_PER_SCALING_NODE * scaling_nodes
    )


def _scaling_nodes(tree: Tree) -> int:
    """The nodes of an outermost constant term and constant factor, with their operators."""

    def call(name: str, *arguments: set[str]) -> set[str]:
        found = {role for argument in arguments for role in argument}
        if name in ("add", "sub"):
            return {"offset" if role == "constant" else role for role in found}
        if name in ("mult", "div"):
            return {"scale"} if found & {"constant", "scale"} else set()
        return set()

    return 2 * len(tree.fold(lambda _: {"constant"}, lambda _: set(), call))


def shortlist(formulas: Iterable[Fitted], rows: int, floor: float) -> list[Fitted]:
    """The cheapest formula of each size, if it beats smaller ones and the data show its poles."""
    formulas = list(formulas)
    best_safe = min(formula.error for formula in formulas if formula.bounded)
    by_size: dict[int, Fitted] = {}
    for formula in sorted(formulas, key=lambda f: description_length(f, f.error, rows, floor)):
        if formula.bounded or max(formula.error, floor) * POLE_EVIDENCE < best_safe:
            by_size.setdefault(len(formula.tree), formula)
    ordered = [by_size[size] for size in sorted(by_size)]
    return [ordered[index] for index in _records([f.error for f in ordered], floor)]


def build_front(
    formulas: list[Fitted], errors: list[float], rows: int, floor: float
) -> list[Entry]:
    """Formulas by growing size and falling error."""
    return [
        Entry(formulas[i].tree, errors[i], description_length(formulas[i], errors[i], rows, floor))
        for i in _records(errors, floor)
    ]


def _records(errors: list[float], floor: float) -> Iterator[int]:
    record = np.inf
    for index, error in enumerate(errors):
        if max(error, floor) < record:
            record = max(error, floor)
            yield index
