import numpy as np
import pandas as pd
import pytest

from pushgp.regression.holdout import held_out, r_squared


def test_repeats_stay_on_one_side():
    inputs = pd.DataFrame({"a": np.tile(np.arange(50.0), 3), "b": 1.0})
    is_test = held_out(inputs, 0.2, seed=0).reshape(3, 50)
    assert is_test[0].sum() == 10
    assert (is_test == is_test[0]).all()


def test_a_small_table_keeps_no_row_back():
    assert not held_out(pd.DataFrame({"a": np.arange(29.0)}), 0.2, seed=0).any()


def test_r_squared():
    y = np.array([1.0, 2.0, 3.0])
    assert r_squared(y * 1e200, np.array([1, 2, 4]) * 1e200) == pytest.approx(0.5)
    assert r_squared(y, np.array([1, 2, np.nan])) is None
    assert r_squared(np.ones(3), y) is None
