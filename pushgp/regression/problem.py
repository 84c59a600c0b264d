"""Regression as a problem for the evolution loop."""

import math

import numpy as np
from numpy.typing import NDArray

from pushgp.engines.tree import genomes_of, tree_at
from pushgp.errors import check_seed
from pushgp.evolution.population import Errors, Genomes, Indices, Population
from pushgp.evolution.problem import Problem
from pushgp.evolution.stage import Stage
from pushgp.interpreter import Op
from pushgp.push.operators import OPERATORS
from pushgp.push.trees import Tree
from pushgp.regression.fitting import Fitting
from pushgp.regression.samples import Floats, Sample, mean_of, spread_of

HEAT_ROWS = 64  # every formula is fitted to this many rows
FINAL_ROWS = 1024  # and the promising ones to this many
REFIT_ROWS = 20_000  # and the finished ones to this many
FINALIST_SHARE = 0.07
STEPS, LEAST_GAIN = 8, 0.08
PRECISE_STEPS = 50
ERROR_FLOOR = 1e-11  # near this, single precision cannot tell formulas apart
POLE_PENALTY = 4.0  # for a formula that may be undefined inside the data's range
SHRINKING_GENERATIONS = 15  # an exact fit gets this long to lose its spare nodes

_TIMES, _PLUS = (OPERATORS["mult"].op, 0.0), (OPERATORS["add"].op, 0.0)


class Regression(Problem):
    """Fits trees to a table, and keeps the best tree of each size. An error is 1 − R²."""

    def __init__(self, X: Floats, y: Floats, seed: int = 0) -> None:
        ranges = np.column_stack([X.min(axis=0), X.max(axis=0)])
        # Trees see only the columns that vary, but they need one.
        self.columns: list[int] = np.flatnonzero(ranges[:, 0] < ranges[:, 1]).tolist() or [0]
        self.ranges = ranges[self.columns]
        self.mean, self.spread = mean_of(y), spread_of(y)
        generator = np.random.default_rng(check_seed(seed))
        self.shuffled_rows = generator.choice(len(y), min(len(y), REFIT_ROWS), replace=False)
        rows = self.shuffled_rows[:FINAL_ROWS]
        self.X, self.y = X[rows][:, self.columns], y[rows]
        self.tolerance = rounding_error(self.y, self.spread)
        width = np.float32 if suits_single_precision(self.X) else np.float64
        self._precise = self._sample(FINAL_ROWS, np.float64)
        self._final = self._sample(FINAL_ROWS, width)
        self._heat = self._sample(HEAT_ROWS, width) if len(y) > 2 * HEAT_ROWS else None
        self.champions: dict[int, tuple[float, Tree]] = {}  # by size
        self._exact_size, self._exact_age = math.inf, 0

    def _sample(self, rows: int, width: type) -> Sample:
        return Sample.of(self.X[:rows], self.y[:rows], self.ranges, self.spread, True, width)

    def evaluate(self, genomes: Genomes, stage: Stage) -> Errors:
        finalists = np.arange(len(genomes))
        errors = np.zeros(len(genomes))
        if self._heat:
            errors = _fit(self._heat, genomes, finalists, stage)
            finalists = _promising(errors, genomes.lengths)
        errors[finalists] = _fit(self._final, genomes, finalists, stage)
        self._crown(genomes, finalists, errors[finalists], stage)
        return errors

    def _crown(self, genomes: Genomes, finalists: Indices, errors: Errors, stage: Stage) -> None:
        for place in _best_of_each_size(errors, genomes.lengths[finalists]):
            index, error = finalists[place], errors[place]
            size = int(genomes.lengths[index])
            if size >= self._exact_size:
                break
            if error <= 10 * ERROR_FLOOR:
                error = self._precise_error(genomes, index, stage)
            if error < self.champions.get(size, (math.inf,))[0]:
                self.champions[size] = error, tree_at(genomes, index)
                # With as many constants as rows, anything fits.
                unknowns = len(self.champions[size][1].constants) + 2
                if error <= self.tolerance and (2 * unknowns <= len(self.y) or size == 1):
                    self._exact_size, self._exact_age = size, 0

    def _precise_error(self, genomes: Genomes, index: int, stage: Stage) -> float:
        job = Fitting(self._precise, genomes, np.array([index]), PRECISE_STEPS, 0.01)
        stage.run(job)
        return float(job.errors[0])

    def is_solved(self, population: Population) -> bool:
        self._exact_age += self._exact_size < math.inf
        return self._exact_age > SHRINKING_GENERATIONS or self._exact_size == 1

    def scaled_champions(self) -> list[Tree]:
        """Each champion that beats all smaller ones, with its scale and offset written in."""
        trees, record = [], math.inf
        for _, (error, tree) in sorted(self.champions.items()):
            if error < record:
                trees.append(tree)
                record = error
        if not trees:
            return []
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


def _fit(sample: Sample, genomes: Genomes, chosen: Indices, stage: Stage) -> Errors:
    job = Fitting(sample, genomes, chosen, STEPS, LEAST_GAIN)
    stage.run(job)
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
