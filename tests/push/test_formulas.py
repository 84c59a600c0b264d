import math
import pickle
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_trees import prefix, trees

from pushgp import InputError, evaluate_formulas, parse, parse_formula, parse_tree

constants = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([2.0, -2.0, -0.0])


@given(trees(constants=constants))
def test_round_trips(tree):
    tree = parse_tree(prefix(tree))
    for copy in (
        parse_tree(tree.prefix()),
        parse_formula(tree.infix()),
        parse(tree.push()),
        pickle.loads(pickle.dumps(tree)),
    ):
        assert repr(copy.to_nodes()) == repr(tree.to_nodes())  # -0.0 is not 0.0


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x0 - 2 - 1", 0),
        ("18/x0/2", 3),
        ("1 + 2*x0", 7),
        ("-x0**2", -9),
        ("-2**2", -4),
        ("(-2)**x0", -8),
        ("2^x0^2", 512),
        ("2**-1*x0", 1.5),
        ("6 ÷ x0 × 2 − 1", 3),
        ("pow(x0, 3) + ln(1)", 27),
        ("pi", math.pi),
        ("\ufeff+x0", 3),
    ],
)
def test_precedence(text, value):
    assert evaluate_formulas([text], [[3]]).item() == value


def test_one_tree_in_three_notations():
    tree = parse_tree("\ufeff(SQRT (* d (* d d)))")
    assert (tree.infix(), tree.prefix()) == ("sqrt(d*(d*d))", "(SQRT (* d (* d d)))")
    assert tree.push() == f"({'formula_in1 ' * 3}formula_mult formula_mult formula_sqrt)"


@pytest.mark.parametrize(
    ("text", "variables", "value"),
    [("b - a", None, 3), ("b - a", ["b", "a"], -3), ("x1", None, 5), ("pi", ["r", "pi"], 5)],
)
def test_variables_find_their_columns(text, variables, value):
    tree = pickle.loads(pickle.dumps(parse_formula(text, variables)))
    assert (str(tree), evaluate_formulas([tree], [[2, 5]]).item()) == (text, value)


def test_constants_are_replaced_in_order():
    tree = parse_formula("1*a + 2")
    assert str(tree.with_constants([3, 4])) == "3*a + 4"
    for wrong in ([3], [3, 4, 5]):
        with pytest.raises(ValueError, match="has 2 constants"):
            tree.with_constants(wrong)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (parse_tree, "(+ x (SIN y)", r"column 1: this '\(' is never closed"),
        (parse_tree, "(+ x y))", r"column 8: this '\)' closes nothing"),
        (parse_tree, "(+ x\n(SQRTT y))", "line 2, column 2: .*'SQRTT'; did you mean 'sqrt'"),
        (parse_tree, "(+ x)", r"column 2: \+ takes 2 arguments, not 1"),
        (parse_tree, "(SIN 1x)", "column 6: '1x' is not a number or a name"),
        (parse_tree, "()", r"column 2: unexpected '\)'"),
        (parse_tree, "x y", "column 3: unexpected 'y'"),
        (parse_tree, "", "empty"),
        (parse_formula, "sin(x", r"column 4: this '\(' is never closed"),
        (parse_formula, "x)", r"column 2: this '\)' closes nothing"),
        (parse_formula, "1 + sine(x)", "column 5: .*'sine'; did you mean 'sin'"),
        (parse_formula, "sin(x, y)", "column 1: sin takes 1 argument, not 2"),
        (parse_formula, "x +", "column 3: something must follow"),
        (parse_formula, "2x", "column 2: unexpected 'x'"),
        (parse_formula, "x % 2", "column 3: unexpected character '%'"),
        (parse_formula, "x*1e999", "column 3: 1e999 is too large"),
        (parse_formula, " ", "empty"),
        pytest.param(parse_formula, "x" + "+x" * 25_000, "50,001 nodes; the limit", id="oversize"),
    ],
)
def test_errors(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (["mass"], "column 3: unknown variable 'mas'; did you mean 'mass'"),
        (["mas", "mas"], "'mas' 2 times"),
        ("mas", "must be a list"),
        ([0], "must be names"),
    ],
)
def test_bad_variables(variables, message):
    with pytest.raises(InputError, match=message):
        parse_formula("2*mas", variables)


@given(st.text("()x01.e+-*^,; \n\ufeffé²", max_size=12) | st.text(max_size=6))
def test_any_text_is_read_or_refused(text):
    for read in (parse, parse_tree, parse_formula):
        with suppress(InputError):
            read(text)
