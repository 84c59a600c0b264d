"""Keeping rows back from a search, to test its formula on."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pushgp.errors import check_number, check_seed
from pushgp.regression.samples import Floats, spread_of

FEWEST_DISTINCT_ROWS = 30  # a smaller table cannot spare any, and a test on so few says little
FEWEST_GROUPS = 3
HASHED_ROWS = 2**16  # at a time, to bound memory


def held_out(
    inputs: Any, share: float, seed: int, groups: Any = None, categories: Any = None
) -> NDArray[np.bool_]:
    """Mark the test rows. Those with equal inputs or one group stay together, or the test is kind.

    A category needs rows to be fitted on, so one that would be all kept back is not.
    """
    if check_number("the test share", share, 0, 0.9) == 0:
        return np.zeros(len(inputs), bool)
    X = np.asarray(inputs, np.float64)
    blocks = (pd.DataFrame(X[n : n + HASHED_ROWS] + 0.0) for n in range(0, len(X), HASHED_ROWS))
    hashes = np.concatenate([pd.util.hash_pandas_object(b, index=False) for b in blocks])
    units, distinct = pd.factorize(hashes)
    count = len(distinct)
    kept = round(share * count) if count >= FEWEST_DISTINCT_ROWS else 0
    if groups is not None and kept:
        count, units = _joined(units, pd.factorize(groups)[0])
        kept = min(max(round(share * count), 1), count - 1) if count >= FEWEST_GROUPS else 0
    is_test = (np.random.default_rng(check_seed(seed)).permutation(count) < kept)[units]
    if categories is not None:
        is_lost = ~pd.Series(categories).isin(set(categories[~is_test])).to_numpy()
        is_test &= ~np.isin(units, units[is_lost])
    return np.asarray(is_test)


def _joined(first: Any, second: Any) -> tuple[int, Any]:
    """Numbers for the sets of rows that either numbering ties together."""
    second = second + first.max() + 1
    links = coo_array((np.ones(len(first)), (first, second)), shape=(second.max() + 1,) * 2)
    count, sets = connected_components(links, directed=False)
    return count, sets[first]


def r_squared(y: Floats, predicted: Floats) -> float | None:
    """None where it has no value: for a prediction that is not finite, or a constant missed."""
    with np.errstate(all="ignore"):
        error = float(np.mean(((predicted - y) / spread_of(y)) ** 2))
    return 1 - error if math.isfinite(error) and (y.min() < y.max() or error == 0) else None
