"""The choice among formulas: which are worth their size, and which describes the rows best."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from pushgp.push.batches import evaluate_formulas
from pushgp.regression.anatomy import shapes_of
from pushgp.regression.expressions import Expression, Mark, as_genomes
from pushgp.regression.judge import Judge
from pushgp.regression.neatness import as_neat
from pushgp.regression.polishing import Fitted
from pushgp.regression.samples import Floats

POLE_EVIDENCE = 10.0  # how much better a formula must fit for its pole to be believed
NATS_PER_NODE = 2.0
NATS_PER_SCALING_NODE = 0.5  # every formula is offered a scale and an offset, so they say little
NATS_PER_ODDITY = 0.5
NATS_PER_WILDNESS = 3.0
MOST_ROWS = 2000  # more rows do not make a tiny gain worth a longer formula
PROBES = 512


class Chooser:
    """`evidence` is the number of independent observations."""

    def __init__(self, judge: Judge, evidence: float) -> None:
        self.judge, self.rows, self.floor = judge, min(evidence, MOST_ROWS), judge.tolerance
        self._costs: dict[bytes, float] = {}

    def facts(self, formula: Fitted):
        expression = formula.expression
        neat = [as_neat(value) for _, value, mark in expression.constants if mark == Mark.NEAT]
        genomes = as_genomes([expression])
        return dict(rows=self.rows, error=max(formula.error,self.floor), strain=formula.estimate.strain, digits=formula.estimate.digits, k=formula.unknowns, neat=sum(n.nats for n in neat if n), size=len(expression), scaling=min(_scaling_nodes(expression), len(expression)), oddity=int(shapes_of(genomes.genes, genomes.lengths)["oddity"][0]), wild=self._wildness(expression))

    def cost(self, formula: Fitted) -> float:
        """The nats that it takes to state a formula, its constants and its residuals.

        See Bartlett, Desmond and Ferreira (2023) for the idea.
        """
        key=formula.expression.genes
        if key not in self._costs:
            f=self.facts(formula)
            self._costs[key] = float(np.fmin(
            self.rows / 2 * math.log(max(formula.error*f['strain']**0.5, self.floor))
            + f['digits'] * len(self.judge.by_category)
            + f['neat']
            + NATS_PER_NODE * (f['size'] - f['scaling'])
            + NATS_PER_SCALING_NODE * f['scaling']
            + NATS_PER_ODDITY * f['oddity']
            + NATS_PER_WILDNESS * math.log1p(f['wild']), np.inf))
        return self._costs[key]

    def _wildness(self, expression: Expression) -> float:
        """How far it leaves the target's range near the rows: a mean square, in spreads."""
        y = self.judge.rows.y[self.judge.fitting_weights > 0]
        (values,) = evaluate_formulas([expression.tree], self._probes)
        with np.errstate(all="ignore"):
            excess = np.maximum(values - y.max(), y.min() - values).clip(min=0) / self.judge.spread
            return float(np.mean(np.fmin(excess, 1e3) ** 2))

    @cached_property
    def _probes(self) -> Floats:
        """Rows, each moved part of the way towards other rows' values, or a little away."""
        X, generator = self.judge.rows.X, np.random.default_rng(0)
        own, others = X[generator.integers(len(X), size=PROBES)], np.empty((PROBES, X.shape[1]))
        for column in range(X.shape[1]):
            others[:, column] = generator.choice(X[:, column], PROBES)
        low, high = self.judge.ranges.T
        margin = (high / len(X) - low / len(X)) * 3
        low = np.where(low >= 0, np.maximum(low - margin, low * 0.7), low - margin)
        moved = own + generator.uniform(-0.2, 0.4, own.shape) * (others - own)
        return np.asarray(moved.clip(low, high + margin))

    def shortlist(self, formulas: Iterable[Fitted]) -> list[Fitted]:
        """The cheapest formula of each size, if it beats smaller ones and the data show its poles."""
        formulas = [formula for formula in formulas if formula.error < math.inf]
        best_safe = min((f.error for f in formulas if f.bounded), default=math.inf)
        by_size: dict[int, Fitted] = {}
        for formula in sorted(formulas, key=self.cost):
            if formula.bounded or max(formula.error, self.floor) * POLE_EVIDENCE < best_safe:
                by_size.setdefault(len(formula.expression), formula)
        ordered = [by_size[size] for size in sorted(by_size)]
        return [ordered[index] for index in records([f.error for f in ordered], self.floor)]


def _scaling_nodes(expression: Expression) -> int:
    """The nodes of an outermost constant term and constant factor, with their operators."""

    def call(name: str, *arguments: set[str]) -> set[str]:
        found = {role for argument in arguments for role in argument}
        if name in ("add", "sub"):
            return {"offset" if role == "constant" else role for role in found}
        if name in ("mult", "div"):
            return {"scale"} if found & {"constant", "scale"} else set()
        return set()

    return 2 * len(expression.fold(lambda leaf: {"constant"} if leaf.constants else set(), call))


def records(errors: list[float], floor: float) -> Iterator[int]:
    """The places at which the errors reach a new low."""
    record = np.inf
    for index, error in enumerate(errors):
        if max(error, floor) < record:
            record = max(error, floor)
            yield index
