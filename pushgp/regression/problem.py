"""Regression as a problem for the evolution loop."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pushgp.engines.tree import genomes_of, tree_at
from pushgp.errors import InputError, check_seed
from pushgp.evolution.population import Errors, Genomes, Indices, Population
from pushgp.evolution.problem import Objective
from pushgp.evolution.stage import Stage
from pushgp.interpreter import Op
from pushgp.push.batches import evaluate_formulas
from pushgp.push.operators import OPERATORS
from pushgp.push.trees import Tree
from pushgp.regression.fitting import Fitting
from pushgp.regression.samples import Floats, Sample, mean_of, spread_of

HEAT_ROWS = 64  # every formula is fitted to this many rows
FINAL_ROWS = 1024  # and the promising ones to this many
REFIT_ROWS = 20_000  # and the finished ones to this many
SCORING_ROWS = 2**16  # at a time, to bound memory
REFUTING_ROWS = 8
LARGEST_TARGET = 1e300
FINALIST_SHARE = 0.07
STEPS, LEAST_GAIN = 8, 0.08
PRECISE_STEPS = 50
ERROR_FLOOR = 1e-11  # near this, single precision cannot tell formulas apart
POLE_PENALTY = 4.0  # for a formula that may be undefined inside the data's range
SHRINKING_GENERATIONS = 15  # an exact fit gets this long to lose its spare nodes

_TIMES, _PLUS = (OPERATORS["mult"].op, 0.0), (OPERATORS["add"].op, 0.0)


class Regression(Objective):
    """Fits trees to a table, and keeps the best tree of each size. An error is 1 − R²."""

    def __init__(self, X: Floats, y: Floats, seed: int = 0) -> None:
        self.table, self.target = X, y
        ranges = np.column_stack([X.min(axis=0), X.max(axis=0)])
        # Trees see only the columns that vary, but they need one.
        self.columns: list[int] = np.flatnonzero(ranges[:, 0] < ranges[:, 1]).tolist() or [0]
        self.ranges = ranges[self.columns]
        self.mean, self.spread = mean_of(y), spread_of(y)
        if not (self.spread >= 1 / LARGEST_TARGET and np.abs(y).max() <= LARGEST_TARGET):
            raise InputError("the target must stay within ±1e300, and vary by 1e-300; rescale it")
        generator = np.random.default_rng(check_seed(seed))
        self._use_rows(generator.choice(len(y), min(len(y), REFIT_ROWS), replace=False))
        self.champions: dict[int, tuple[float, Tree]] = {}  # by size
        self._exact_size, self._exact_age = math.inf, 0

    def _use_rows(self, shuffled_rows: Indices) -> None:
        self.shuffled_rows = shuffled_rows
        rows = shuffled_rows[:FINAL_ROWS]
        self.X, self.y = self.table[rows][:, self.columns], self.target[rows]
        self.tolerance = rounding_error(self.y, self.spread)
        width = np.float32 if suits_single_precision(self.X) else np.float64
        self._precise = self._sample(FINAL_ROWS, np.float64)
        self._final = self._sample(FINAL_ROWS, width)
        self._heat = self._sample(HEAT_ROWS, width) if len(rows) > 2 * HEAT_ROWS else None

    def _sample(self, rows: int, width: type) -> Sample:
        return Sample.of(self.X[:rows], self.y[:rows], self.ranges, self.spread, True, width)

    def evaluate(self, genomes: Genomes, stage: Stage) -> Errors:
        finalists = np.arange(len(genomes))
        errors = np.ones(len(genomes))
        if self._heat:
            errors = _fit(self._heat, genomes, finalists, stage)
            finalists = _promising(errors, genomes.lengths)
        final_errors = _fit(self._final, genomes, finalists, stage)
        # A few rows flatter a formula, most of all if they lack the target's large values. Without
        # this, the trees that miss the final would outrank those that reach it.
        both = np.isfinite(errors[finalists]) & np.isfinite(final_errors)
        if both.any():
            errors *= np.quantile(final_errors[both] / errors[finalists][both], 0.75)
        errors[finalists] = final_errors
        self._crown(genomes, finalists, errors[finalists], stage)
        return errors

    def _crown(self, genomes: Genomes, finalists: Indices, errors: Errors, stage: Stage) -> None:
        for place in _best_of_each_size(errors, genomes.lengths[finalists]):
            index, error = finalists[place], errors[place]
            size = int(genomes.lengths[index])
            if size > self._exact_size:
                break
            if error <= 10 * ERROR_FLOOR:
                error = self._precise_error(genomes, index, stage)
            if error < self.champions.get(size, (math.inf,))[0]:
                self.champions[size] = error, tree_at(genomes, index)
                if error <= self.tolerance and not self._confirm(self.champions[size][1]):
                    return

    def _confirm(self, tree: Tree) -> bool:
        """Check a fit that is exact on the sample. Other rows that refute it join the sample."""
        for scaled in self._scaled([tree]) if len(self.target) > len(self.y) else ():
            (misses,) = np.hstack(list(self._residuals([scaled], 1)))
            misses = np.nan_to_num(np.abs(misses), nan=1e100).clip(max=1e100)
            if np.mean(misses**2) > 10 * self.tolerance:
                worst = np.argsort(-misses, kind="stable")[:REFUTING_ROWS]
                others = self.shuffled_rows[~np.isin(self.shuffled_rows, worst)]
                self._use_rows(np.concatenate([worst, others]))
                self._rescore_champions()
                return False
        # With nearly as many constants as rows, anything fits.
        unknowns = len(tree.constants) + 2
        if 2 * unknowns <= len(self.y) + 1 or self.y.min() == self.y.max():
            self._exact_size, self._exact_age = len(tree), 0
        return True

    def _rescore_champions(self) -> None:
        trees = [tree for _, tree in self.champions.values()]
        genomes = genomes_of(trees, max(self.champions))
        job = Fitting(self._precise, genomes, np.arange(len(trees)), 0, 0)
        job.work()
        errors = _penalised(job).tolist()
        self.champions = {len(t): (error, t) for error, t in zip(errors, trees, strict=True)}

    def _precise_error(self, genomes: Genomes, index: int, stage: Stage) -> float:
        job = Fitting(self._precise, genomes, np.array([index]), PRECISE_STEPS, 0.01)
        stage.run(job)
        # Exact fits tie, except that one with no pole is better.
        error = max(float(job.errors[0]), self.tolerance / POLE_PENALTY)
        return error if job.bounded[0] else error * POLE_PENALTY

    def is_solved(self, population: Population) -> bool:
        self._exact_age += self._exact_size < math.inf
        return self._exact_age > SHRINKING_GENERATIONS or self._exact_size == 1

    def state(self) -> dict[str, Any]:
        errors, trees = zip(*self.champions.values(), strict=True) if self.champions else ((), ())
        return {
            "rows": self.shuffled_rows,
            "errors": errors,
            "champions": genomes_of(trees, max(self.champions, default=1)),
            "exact": (self._exact_size, self._exact_age),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._use_rows(state["rows"])
        self._exact_size, self._exact_age = state["exact"]
        trees = [tree_at(state["champions"], row) for row in range(len(state["errors"]))]
        self.champions = {len(t): (e, t) for e, t in zip(state["errors"], trees, strict=True)}

    def scaled_champions(self) -> list[Tree]:
        """Each champion that beats all smaller ones, with its scale and offset written in."""
        trees, record = [], math.inf
        for _, (error, tree) in sorted(self.champions.items()):
            if error < record:
                trees.append(tree)
                record = error
        return self._scaled(trees) if trees else []

    def _scaled(self, trees: list[Tree]) -> list[Tree]:
        genomes = genomes_of(trees, len(trees[-1]))
        job = Fitting(self._precise, genomes, np.arange(len(trees)), PRECISE_STEPS, 1e-6)
        job.work()
        scaled = []
        for index in range(len(trees)):
            scale = float(job.scales[index]) * self.spread
            offset = float(job.offsets[index]) * self.spread + self._precise.centre
            if math.isfinite(scale) and math.isfinite(offset):
                product = [(Op.FLOAT_LITERAL, scale), *tree_at(genomes, index).postfix, _TIMES]
                scaled.append(Tree([*product, (Op.FLOAT_LITERAL, offset), _PLUS]))
        return scaled

    def on_table(self, tree: Tree) -> Tree:
        """The tree on the whole table's columns; the search sees only those that vary."""
        columns = self.columns
        return Tree([(op, columns[int(v)] if op == Op.VARIABLE else v) for op, v in tree.postfix])

    def errors_on_every_row(self, trees: list[Tree], n_jobs: int | None) -> list[float]:
        totals = np.zeros(len(trees))
        for residuals in self._residuals(trees, n_jobs):
            with np.errstate(all="ignore"):
                totals += np.einsum("ij,ij->i", residuals, residuals)
        return [float(total) / len(self.target) for total in totals]

    def _residuals(self, trees: list[Tree], n_jobs: int | None) -> Iterator[Floats]:
        """In units of the target's spread, some rows at a time."""
        trees = [self.on_table(tree) for tree in trees]
        for start in range(0, len(self.target), SCORING_ROWS):
            rows = slice(start, start + SCORING_ROWS)
            residuals = evaluate_formulas(trees, self.table[rows], n_jobs)
            with np.errstate(all="ignore"):
                residuals -= self.target[rows]
                residuals /= self.spread
            yield residuals


def _fit(sample: Sample, genomes: Genomes, chosen: Indices, stage: Stage) -> Errors:
    job = Fitting(sample, genomes, chosen, STEPS, LEAST_GAIN)
    stage.run(job)
    return _penalised(job)


def _penalised(job: Fitting) -> Errors:
    return np.maximum(job.errors, ERROR_FLOOR) * np.where(job.bounded, 1, POLE_PENALTY)


def _best_of_each_size(errors: Errors, sizes: NDArray[np.int32]) -> Indices:
    order = np.argsort(errors, kind="stable")
    return order[np.unique(sizes[order], return_index=True)[1]]


def _promising(errors: Errors, sizes: NDArray[np.int32]) -> Indices:
    chosen = errors < np.quantile(errors, FINALIST_SHARE, method="lower")
    chosen[_best_of_each_size(errors, sizes)] = True
    return np.flatnonzero(chosen)


def rounding_error(y: Floats, spread: float) -> float:
    """The error that rounding explains, so that a fit within it is exact."""
    with np.errstate(over="ignore"):
        is_short = np.array_equal(y, y.astype(np.float32))
    is_short = is_short or all(float(f"{value:.9g}") == value for value in y.tolist())
    precision = 1e-6 if is_short else 1e-12
    return min(precision**2 * max(float(np.mean((y / spread) ** 2)), 1), ERROR_FLOOR)


def typical_sizes(X: Floats) -> Floats:
    """Each column's mean magnitude."""
    sizes: Floats = np.sum(np.abs(X) / len(X), axis=0)
    return sizes


def suits_single_precision(X: Floats) -> bool:
    """Whether products of a few columns stay in range, and each varies well above rounding."""
    sizes = typical_sizes(X)
    return bool(np.all((sizes > 1e-3) & (sizes < 1e4) & (np.ptp(X, axis=0) > 0.02 * sizes)))
