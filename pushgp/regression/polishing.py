"""Finishing a formula: simplify it, fit it in double precision, and make its constants neat."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pushgp.engines.tree import genomes_of, tree_at
from pushgp.push.trees import Tree
from pushgp.regression.algebra import simplify
from pushgp.regression.fitting import Fitting
from pushgp.regression.samples import Sample

STEPS, LEAST_GAIN = 40, 1e-7
SNAP_TRIES = 3  # constants tried in each round, the likeliest first
NEAR = 0.05  # how close, relatively, a constant must be to a neat value
DIGITS_COST = 1e-3  # the share by which shortening constants may raise the error
UNSEEN = 4e-7  # and the most, which does not show in six decimals of R²


@dataclass(frozen=True)
class Fitted:
    tree: Tree
    error: float
    bounded: bool  # whether it is certainly finite all over the data's range
    unknowns: int  # its constants that are not neat


def is_neat(value: float) -> bool:
    return abs(value) <= 10 and (2 * value).is_integer()


class Polisher:
    """Finishes formulas on one sample. Errors under `floor` are all exact."""

    def __init__(self, sample: Sample, floor: float, with_exp: bool) -> None:
        self.with_exp = with_exp
        self.sample = sample
        self.floor = floor
        self.positive = set(np.flatnonzero(sample.ranges[:, 0] > 0).tolist())

    def fit(self, trees: Sequence[Tree], steps: int = STEPS) -> list[Fitted]:
        """Fit the constants that are not neat."""
        genomes = genomes_of(trees, max(map(len, trees)))
        fixed = np.zeros(genomes.genes.shape, np.uint8)
        for index, tree in enumerate(trees):
            fixed[index, : len(tree)] = [is_neat(value) for _, value in tree.postfix]
        job = Fitting(self.sample, genomes, np.arange(len(trees)), steps, LEAST_GAIN, fixed)
        job.work()
        fitted = [tree_at(genomes, index) for index in range(len(trees))]
        return [
            Fitted(tree, float(error), bool(bounded), sum(not is_neat(c) for c in tree.constants))
            for tree, error, bounded in zip(fitted, job.errors, job.bounded, strict=True)
        ]

    def variants(self, tree: Tree) -> Iterator[Fitted]:
        """The tree simplified, then forms of it with ever fewer fitted constants."""
        (raw,) = self.fit([tree], steps=0)
        formula = self._simplified(tree)
        if formula is None or not formula.error <= max(2 * raw.error, self.floor):
            formula = raw  # merging constants lost digits
        # A snap is worth trying while the error grows by less than a few nodes would buy.
        allowed = max(formula.error * math.exp(40 / self.sample.rows), self.floor)
        while formula and formula.tree.inputs and formula.error <= allowed:
            yield formula
            formula = self._snapped(formula, allowed)

    def _simplified(self, tree: Tree) -> Fitted | None:
        with suppress(ArithmeticError, RecursionError):
            (formula,) = self.fit([simplify(tree, self.positive, self.with_exp)])
            # A constant may land on exactly 1 or 0.
            again = simplify(formula.tree, self.positive, self.with_exp)
            return self.fit([again])[0] if len(again) < len(formula.tree) else formula
        return None

    def _snapped(self, formula: Fitted, allowed: float) -> Fitted | None:
        """The formula with one more constant made neat: the one whose change costs least."""
        constants = formula.tree.constants
        trials = []
        for index, value in enumerate(constants):
            if not is_neat(value):
                for neat in {0.0, *_neat_values_near(value)}:
                    changed = [*constants[:index], neat, *constants[index + 1 :]]
                    trials.append(formula.tree.with_constants(changed))
        if not trials:
            return None
        for trial in sorted(self.fit(trials, STEPS // 4), key=lambda f: f.error)[:SNAP_TRIES]:
            neater = self._simplified(trial.tree) if trial.error <= allowed else None
            if neater and neater.error <= allowed and neater.unknowns < formula.unknowns:
                return neater
        return None

    def shortened(self, formula: Fitted) -> Fitted:
        """The formula with its constants at the fewest digits that keep its error."""
        allowed = max(
            formula.error + min(formula.error * DIGITS_COST, UNSEEN),
            min(self.floor, formula.error * 100),
        )
        constants = formula.tree.constants
        for digits in range(3, 17):
            rounded = formula.tree.with_constants([float(f"{c:.{digits}g}") for c in constants])
            (short,) = self.fit([rounded], steps=0)
            # A constant rounded to 1 would be a node that does nothing.
            new_ones = any(
                abs(new) == 1 != abs(old)
                for old, new in zip(constants, rounded.constants, strict=True)
            )
            if short.error <= allowed and short.bounded >= formula.bounded and not new_ones:
                return Fitted(rounded, short.error, short.bounded, formula.unknowns)
        return formula


def _neat_values_near(value: float) -> list[float]:
    """Only small ones: a fit that lands near 7.5 says little about 7.5."""
    nearest = round(2 * value) / 2 if abs(value) < 4.25 else math.inf
    return [nearest] if is_neat(nearest) and abs(value - nearest) <= NEAR * abs(nearest) else []
