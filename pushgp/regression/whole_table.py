"""Every row of a table, of which a search sees only some; and only the columns that vary."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pushgp.errors import InputError
from pushgp.evolution.population import Indices
from pushgp.interpreter import Op
from pushgp.push.batches import evaluate_formulas
from pushgp.push.trees import Tree
from pushgp.regression.expressions import Expression
from pushgp.regression.judge import FEWEST_PER_CATEGORY
from pushgp.regression.samples import Floats, Rows, spread_of

REFIT_ROWS = 20_000  # that a search's constants are fitted to
SCORING_ROWS = 2**15  # at a time, to bound memory
LARGEST_TARGET = 1e300


class WholeTable:
    """`named` columns are kept even if they are constant, since a user's formula has them."""

    def __init__(self, rows: Rows, named: Collection[int] = ()) -> None:
        self.rows = rows
        ranges = np.column_stack([rows.X.min(axis=0), rows.X.max(axis=0)])
        varying = np.flatnonzero(ranges[:, 0] < ranges[:, 1]).tolist()
        self.columns: list[int] = sorted({*varying, *named}) or [0]
        self.ranges = ranges[self.columns]
        self.spread = spread_of(rows.y, rows.repeats)
        if not (self.spread >= 1 / LARGEST_TARGET and np.abs(rows.y).max() <= LARGEST_TARGET):
            raise InputError("the target must stay within ±1e300, and vary by 1e-300; rescale it")

    def shuffled(self, generator: np.random.Generator) -> Indices:
        """The rows to fit, in a random order. Each category has some."""
        count, categories = len(self.rows), self.rows.categories
        chosen = generator.choice(count, min(count, REFIT_ROWS), replace=False)
        if categories is None or count == len(chosen):
            return chosen
        order = np.argsort(categories, kind="stable")
        ranks = np.arange(count) - np.searchsorted(categories[order], categories[order])
        return np.append(chosen, np.setdiff1d(order[ranks < FEWEST_PER_CATEGORY], chosen))

    def seen(self, chosen: Indices | slice) -> Rows:
        rows = self.rows.take(chosen)
        is_all = len(self.columns) == rows.X.shape[1]
        return rows if is_all else replace(rows, X=rows.X[:, self.columns])

    def misses(self, expressions: Sequence[Expression]) -> Floats:
        """The size of each row's residual, in spreads, under each category's formula."""
        trees = [
            Tree(
                [(op, self.columns[int(v)] if op == Op.VARIABLE else v) for op, v in e.tree.postfix]
            )
            for e in expressions
        ]
        misses = np.empty(len(self.rows))
        for chosen, (residuals,) in self._residuals([trees], 1):
            misses[chosen] = np.fmin(np.abs(residuals), 1e100)
        return misses

    def errors(
        self, formulas: Sequence[Sequence[Tree]], aside: Indices, n_jobs: int | None
    ) -> tuple[Floats, Floats]:
        """Each formula's 1 − R², and its weighted sum of squares without the rows `aside`.

        A formula has a tree for each category.
        """
        plain, weighted = np.zeros((2, len(formulas)))
        repeats, weights = self.rows.repeats, self.rows.weights
        if weights is not None:
            weights = np.where(np.isin(np.arange(len(weights)), aside), 0, weights)
        with np.errstate(all="ignore"):
            for chosen, residuals in self._residuals(formulas, n_jobs):
                squares = np.square(residuals, out=residuals)
                plain += (squares if repeats is None else squares * repeats[chosen]).sum(axis=1)
                if weights is not None:
                    weighted += (squares * (np.sqrt(weights[chosen]) * self.spread) ** 2).sum(
                        axis=1
                    )
        return plain / self.rows.count, weighted

    def _residuals(
        self, formulas: Sequence[Sequence[Tree]], n_jobs: int | None
    ) -> Iterator[tuple[Indices | slice, Floats]]:
        for start in range(0, len(self.rows), SCORING_ROWS):
            block = slice(start, start + SCORING_ROWS)
            parts: list[tuple[int, Indices | slice]] = [(0, block)]
            if self.rows.categories is not None:
                own = self.rows.categories[block]
                parts = [(n, start + np.flatnonzero(own == n)) for n in np.unique(own).tolist()]
            for category, chosen in parts:
                trees = [trees[category] for trees in formulas]
                residuals = evaluate_formulas(trees, self.rows.X[chosen], n_jobs)
                with np.errstate(all="ignore"):
                    residuals -= self.rows.y[chosen]
                    residuals /= self.spread
                yield chosen, residuals
