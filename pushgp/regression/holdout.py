"""Keeping rows back from a search, to test its formula on."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pushgp.errors import check_number, check_seed
from pushgp.regression.samples import Floats, spread_of

FEWEST_DISTINCT_ROWS = 30  # a smaller table cannot spare any, and a test on so few says little


def held_out(inputs: pd.DataFrame, share: float, seed: int) -> NDArray[np.bool_]:
    """Mark the test rows. Rows with equal inputs stay on one side, or the test is too kind."""
    check_number("the test share", share, 0, 0.9)
    groups, distinct = pd.factorize(pd.util.hash_pandas_object(inputs + 0.0, index=False))
    count = round(share * len(distinct)) if len(distinct) >= FEWEST_DISTINCT_ROWS else 0
    is_test = np.random.default_rng(check_seed(seed)).permutation(len(distinct)) < count
    return is_test[groups]


def r_squared(y: Floats, predicted: Floats) -> float | None:
    """None where it has no value: for a prediction that is not finite, or a constant missed."""
    with np.errstate(all="ignore"):
        error = float(np.mean(((predicted - y) / spread_of(y)) ** 2))
    return 1 - error if math.isfinite(error) and (y.min() < y.max() or error == 0) else None
