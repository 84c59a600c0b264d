import math
from statistics import NormalDist

import numpy as np
import pytest

import pushgp
from pushgp import simulate
from pushgp.errors import InputError
from pushgp.holland.bandit import Bandit


def loss_of(trials, each, gap, deviations):
    mistake = NormalDist().cdf(-gap * math.sqrt(each) / math.hypot(*deviations))
    return gap * (each + (trials - 2 * each) * mistake)


def test_the_corrected_theorem():
    # r = 1/16 and c = 0.9394, so n = 8 ln(21,545 / (π ln 54,865)) = 51.55,
    # and a mistake has the chance e^-3.25 / √(13π) = 0.006067.
    bandit = Bandit([2, 2.5])
    assert bandit.allocation(10_000) == 52
    assert bandit.book_loss(10_000) == pytest.approx(0.5 * (52 + 9896 * 0.006067), rel=1e-4)


def test_the_bound_for_many_arms():
    # b = 2, and ln(10^8 / (8π × 4 × 16 × ln 10^8)) = 8.124.
    bandit = Bandit([1, 0, 0.5], 2)
    assert bandit.allocation(10_000) == 32
    assert bandit.book_loss(10_000) == pytest.approx(0.5 * 2 * 4 * (2 + 8.124), rel=1e-4)


@pytest.mark.parametrize("deviations", [(1, 1), (0.5, 2), (3, 1)])
@pytest.mark.parametrize("trials", [2, 30, 1000])
def test_the_exact_loss_and_its_minimum(deviations, trials):
    bandit = Bandit(np.array([1, 1.5]), np.array(deviations))
    losses = {each: loss_of(trials, each, 0.5, deviations) for each in range(1, trials // 2 + 1)}
    best = min(losses, key=losses.get)
    assert bandit.best_allocation(trials) == best
    assert bandit.exact_loss(trials, best) == pytest.approx(losses[best])


@pytest.mark.parametrize(("means", "deviation"), [([2.5, 2], 1), ([1, 2, 1.5], [2, 0.5, 1])])
def test_simulation_agrees_with_the_exact_loss(means, deviation):
    options = {"means": means, "deviation": deviation, "steps": 300, "runs": 3000}
    for row in simulate("bandit", **options).simulation.rows:
        assert abs(row["simulated_loss"] - row["exact_loss"]) < 4 * row["standard_error"]
        assert row["least_loss"] <= row["exact_loss"]


def test_the_books_loss_nears_the_exact_one():
    bandit, trials = Bandit([2.5, 2]), 10**8
    exact = loss_of(trials, bandit.allocation(trials), 0.5, (1, 1))
    assert bandit.book_loss(trials) == pytest.approx(exact, rel=0.01)


def test_a_reproductive_plan_turns_to_the_better_arm():
    rows = simulate("bandit", steps=3000, runs=100).simulation.rows
    assert rows[0]["reproductive_plan_loss"] == 0.25 * rows[0]["trials"]  # still its first members
    assert rows[-1]["reproductive_plan_loss"] < 0.25 * 3000 / 3


@pytest.mark.parametrize(("means", "deviation"), [([1e6, -1e6], 1e-6), ([2e-9, 0], 1e6)])
def test_extreme_arms_give_finite_losses(means, deviation):
    figures = simulate("bandit", means=means, deviation=deviation, steps=20, runs=5).figures
    assert all(0 <= value < math.inf for value in figures.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"means": [1]}, "number of means"),
        ({"means": [1, 1, 0]}, "two best means are equal"),
        ({"means": [1, math.nan]}, "a mean must be"),
        ({"deviation": [1, 2, 3]}, "2 means, but 3 deviations"),
        ({"steps": 1}, "steps must be a whole number from 2"),
    ],
)
def test_bad_arms_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        simulate("bandit", **options)


def test_only_the_gaps_matter_to_the_reproductive_plan_on_low_payoffs():
    low, lower = (
        pushgp.simulate("bandit", steps=1000, runs=50, means=means).figures[
            "reproductive_plan_loss"
        ]
        for means in ([1, -3], [-5, -9])
    )
    assert low == lower < 0.2 * 4 * 1000
