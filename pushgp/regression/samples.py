"""Rows of a table, laid out for fitting."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pushgp.regression.fitting import ROWS_PER_PACK

Floats = NDArray[np.float64]


def mean_of(y: Floats) -> float:
    """Safe from overflow, and exact for a constant."""
    return float(y[0] if y.min() == y.max() else np.sum(y / len(y)))


def spread_of(y: Floats) -> float:
    """The standard deviation, safe from overflow. A constant counts by its size, or as 1."""
    size = float(np.abs(y).max()) or 1.0
    return size if y.min() == y.max() else size * float(np.std(y / size))


@dataclass(frozen=True)
class Sample:
    """Rows on which an error is 1 − R². With `scaled`, each formula gets its best scale and offset.

    A scaled sample's target is standardised: the formula fits (y − `centre`) / `spread`.
    """

    data: NDArray[np.floating[Any]]  # the columns, the weighted target and the weights
    rows: int
    ranges: Floats  # each column's least and greatest value, in the whole table
    scaled: bool
    centre: float
    spread: float

    @classmethod
    def of(
        cls,
        X: Floats,
        y: Floats,
        ranges: Floats,
        spread: float,
        scaled: bool,
        width: Any = np.float64,
    ) -> "Sample":
        centre = mean_of(y) if scaled else 0.0
        weights = np.full(len(y), 1.0 if scaled else 1 / spread)
        data = np.vstack([X.T, (y - centre) / spread, weights])
        data = np.pad(data, [(0, 0), (0, -len(y) % ROWS_PER_PACK)], "edge")
        data[-2:, len(y) :] = 0  # the padding weighs nothing
        data = np.ascontiguousarray(data, width)
        return cls(data, len(y), ranges, scaled, centre, spread)
