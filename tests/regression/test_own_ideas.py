import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from pushgp import InputError, SymbolicRegressor

X = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (100, 3)), columns=["a", "b", "t"])
NOISE = np.random.default_rng(1).normal(0, 0.01, 100)
HARD = "c1*sin(c2*a*b + t)/(t + cos(c3*b*t) + 2)"
HARD_Y = 1.7 * np.sin(2.3 * X.a * X.b + X.t) / (X.t + np.cos(1.9 * X.b * X.t) + 2)
HARD_START = {"c1": 1.5, "c2": 2.25, "c3": 1.95}


def fitted(y, **parameters):
    parameters = {"max_evaluations": 10_000, "random_state": 0, **parameters}
    return SymbolicRegressor(**parameters).fit(X, y)


def test_a_formula_is_fitted_with_no_search_and_its_numbers_stay():
    y = 3 * X.a**2 + NOISE
    model, term = fitted(y, formula="c1*a**2.1 + 0.123456789"), X.a**2.1
    assert (model.stop_reason_, model.evaluations_, list(model.constants_)) == ("fitted", 0, ["c1"])
    expected = term @ (y - 0.123456789) / (term @ term)
    assert model.constants_["c1"].value == pytest.approx(expected, rel=1e-4)
    assert "0.123456789" in str(model.tree())


def test_a_formula_needs_no_constants():
    model = fitted(X.a * X.b + 0.5, formula="a*b")
    assert model.constants_ == {}
    assert model.front_.rmse.tolist() == pytest.approx([0.5])


def test_of_rivals_the_shortest_description_wins():
    model = fitted(2.3 * X.a**2 + NOISE, formula=["c1*a", "c1*a**2 + c2*b + c3*t", "c1*a**2"])
    assert model.best_index_ == 2
    assert model.front_.rmse.idxmin() == 1


def test_comparing_shows_the_formula_after_the_front():
    model = fitted(X.a * X.b + NOISE, formula="c1*a + c2", compare=True)
    *found, last = model.front_.given
    assert last
    assert not any(found)
    assert "a*b" in model.front_.formula.tolist()
    assert model.predict(X) == pytest.approx(
        np.polyval(np.polyfit(X.a, X.a * X.b + NOISE, 1), X.a), rel=1e-3
    )


def test_a_start_names_a_constant_and_picks_its_branch():
    model = fitted(
        4 * X.a + np.sin(61 * X.t), formula="V**2*a + sin(w*t)", start={"V": -1, "w": 61.2}
    )
    assert {k: c.value for k, c in model.constants_.items()} == pytest.approx({"V": -2, "w": 61})


def test_a_guess_leads_to_what_a_short_search_misses():
    assert fitted(HARD_Y, max_evaluations=2000).score(X, HARD_Y) < 0.99
    model = fitted(HARD_Y, max_evaluations=2000, guess=HARD, start=HARD_START)
    assert model.score(X, HARD_Y) > 1 - 1e-10


def test_a_template_is_filled():
    y = 2.7 * np.exp(-X.t / X.a) + X.b**2
    assert fitted(y, template="c1*exp(f(t, a)) + g(b)", max_evaluations=50_000).score(X, y) > 0.9999


def test_every_formula_keeps_to_a_template_that_the_data_break():
    model = fitted(X.a * X.b + X.t + 5, template="a*f(b) + g(t)")
    for index in range(len(model.front_)):
        predicted = model.predict(X, index)
        at = {a: model.predict(X.assign(a=a), index) for a in (0, 1)}
        assert predicted == pytest.approx(at[0] + X.a.values * (at[1] - at[0]))
        assert model.predict(X.assign(a=0, b=2), index) == pytest.approx(at[0])
        assert model.predict(X.assign(a=1, t=2), index) - model.predict(
            X.assign(a=0, t=2), index
        ) == pytest.approx(at[1] - at[0])


@pytest.mark.parametrize("is_pickled", [False, True])
def test_a_warm_start_forgets_nothing(is_pickled):
    model = fitted(HARD_Y, max_evaluations=2000, guess=HARD, start=HARD_START)
    model = pickle.loads(pickle.dumps(model)) if is_pickled else model
    model.set_params(guess=None, start=None, warm_start=True)
    assert model.fit(X[["t", "b", "a"]][:70], 2 * HARD_Y[:70]).score(X, 2 * HARD_Y) > 1 - 1e-10


def test_a_warm_start_keeps_back_the_same_rows():
    model = fitted(X.a + NOISE, warm_start=True, test_share=0.2, max_evaluations=1000)
    kept = model.test_rows_
    assert kept.sum() == 20
    assert np.array_equal(model.fit(X, X.a + NOISE).test_rows_, kept)


def test_a_warm_start_obeys_a_new_template():
    model = fitted(X.a * X.b, warm_start=True, max_evaluations=2000)
    model.set_params(template="f(a) + g(t)").fit(X, X.a * X.b)
    assert not any(sympy.Symbol("b") in model.sympy(i).free_symbols for i in model.front_.index)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"formula": "c1*z"}, "unknown variable 'z'"),
        ({"formula": "c1*(a"}, r"c1\*\(a"),
        ({"formula": "c1*sine(a)"}, "sine"),
        ({"formula": ""}, "formula"),
        ({"formula": 3}, "formula"),
        ({"formula": [3]}, "text"),
        ({"formula": "log(-a*a - c1**2)"}, "undefined"),
        ({"formula": "+".join(["c1*a"] * 49)}, "48"),
        ({"formula": "+".join(["a"] * 300)}, "500"),
        ({"formula": "c1*a", "guess": "a"}, "no guess"),
        ({"formula": "c1*a", "start": [1]}, "start"),
        ({"formula": "c1*a", "start": {"c1": np.nan}}, "c1"),
        ({"formula": "c1*a", "start": {"c2": 1}}, "c2"),
        ({"formula": "c1*a", "start": {"a": 1}}, "'a'"),
        ({"formula": "c1*a", "compare": "yes"}, "compare"),
        ({"guess": "a +"}, "guess"),
        ({"guess": "a*b", "template": "f(a) + g(b)"}, "template"),
        ({"template": "c1*a"}, "no hole"),
        ({"template": "f(a) + f(b)"}, "twice"),
        ({"template": "f(a*b)"}, "names of columns"),
        ({"template": "f()"}, "names of columns"),
        ({"template": "f(z)"}, "'z'"),
        ({"template": "f(g(a))"}, "hole"),
        ({"template": "f(a) +"}, r"f\(a\) \+"),
        ({"template": ["f(a)"]}, "text"),
        ({"template": "log(-a) + f(b)"}, "template"),
    ],
)
def test_a_malformed_idea_is_refused_with_its_cause(parameters, cause):
    with pytest.raises(InputError, match=cause):
        fitted(X.a + NOISE, max_evaluations=1000, **parameters)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["a", "c1", "2", "0", "-", "*", "/", "**", "(", ")", "log("]), max_size=6
    )
)
def test_any_text_is_refused_or_means_what_it_does_in_python(words):
    text = " ".join(["b", "*", *words])
    try:
        model = fitted(X.a + NOISE, formula=text)
    except InputError:
        return
    names = {name: constant.value for name, constant in model.constants_.items()}
    expected = eval(text, {"log": np.log, "a": X.a.values, "b": X.b.values} | names)
    assert model.predict(X) == pytest.approx(expected)
