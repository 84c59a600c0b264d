"""Each formula instruction against NumPy at a greater precision."""

from itertools import product

import numpy as np
import pytest
from random_trees import EXACT, FUNCTIONS

from pushgp import evaluate_formulas

ULPS = {"exp": 1.5, "log": 1.5, "sin": 3.5, "cos": 3.5, "tanh": 3, "**": 1}
ULPS |= {"tan": 5, "asin": 4, "acos": 4, "atan": 3}
WIDER = {np.float32: np.float64, np.float64: np.longdouble}

pytestmark = pytest.mark.parametrize("width", WIDER)


def compare(name, X):
    """The machine's values, and those of the wider type before and after rounding."""
    arity, width = FUNCTIONS[name].nin, X.dtype.type
    values = evaluate_formulas([f"x0 {name} x1" if arity == 2 else f"{name}(x0)"], X)[0]
    with np.errstate(all="ignore"):
        true = FUNCTIONS[name](*X.T[:arity].astype(width if name in EXACT else WIDER[width]))
        rounded = true.astype(width)
        finite = np.isfinite(rounded)
        np.testing.assert_array_equal(values[~finite], rounded[~finite])
        # Where a long double is only a double, the reference may itself be a unit out.
        ulps = ULPS.get(name, 0) + (name in ULPS and true.itemsize == X.itemsize)
        below = np.minimum(np.abs(rounded), np.nextafter(np.finfo(width).max, width(0)))
        allowed = ulps * np.spacing(below).astype(true.dtype)
        if name in (
            "sin",
            "cos",
            "tan",
        ):  # next to a zero, the error of reducing the argument shows
            size = np.abs(X[:, 0]).astype(true.dtype)
            slope = 1 + true**2 if name == "tan" else 1
            allowed += (
                np.where(size <= 1e8, size, 0) * slope * (3e-16 if width is np.float32 else 3e-32)
            )
        assert not X[finite & ~(np.abs(values - true) <= allowed)].tolist()
    return values, rounded


@pytest.mark.parametrize("name", FUNCTIONS)
def test_wide_ranges(name, width):
    rng = np.random.default_rng(0)
    any_bits = np.frombuffer(rng.bytes(20_000 * width().itemsize), width).reshape(-1, 2)
    ranges = [rng.uniform(-size, size, (5000, 2)) for size in (1e-3, 2, 20, 110, 750, 2e8)]
    whole_powers = np.c_[rng.uniform(-9, 9, 5000), rng.integers(-50, 50, 5000)]
    quarter_turns = np.rint(10 ** rng.uniform(0, 8, (5000, 2))) * (np.pi / 2)
    for X in (any_bits, *ranges, whole_powers, quarter_turns):
        compare(name, X.astype(width))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_special_values(name, width):
    info = np.finfo(width)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 1 + info.eps, 2, 3, 88.7, 103, 709.7]
    sizes += [745, 2**24 - 1, 1e8, 2**53 - 1, 1e22, info.max, np.inf, np.nan]
    X = np.array(list(product([*sizes, *(-float(size) for size in sizes)], repeat=2)), width)
    values, expected = compare(name, X)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(values[numbers]), np.signbit(expected[numbers]))
