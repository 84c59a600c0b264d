"""Compiled trees against the recursive evaluator. Worlds are with their problems."""

import math
from itertools import product

import pytest
from hypothesis import given
from reference_trees import CONTROL, FLOATS, GATES, INTEGERS, evaluate, programs, read

from pushgp import PrimitiveSet, Problem, execute

LOGIC = {**dict.fromkeys(GATES, "bb b"), "NOT": "b b"}
NUMERIC = {"IF": "btt t", **dict.fromkeys(["+", "-", "*", "%", "PROGN2"], "tt t")}
NUMERIC |= {"PROGN3": "ttt t", **dict.fromkeys(["LT", "GT", "EQ"], "tt b"), **LOGIC}


def check(text, stack, functions, meanings, inputs, rows):
    """Each case alone, and all in one batch, where they part at each IF."""
    primitives = PrimitiveSet(stack, list(functions), inputs=inputs)
    tree, forms = primitives.parse(text), read(text)
    wanted = [evaluate(forms, meanings | dict(zip(inputs, r, strict=True)), CONTROL) for r in rows]
    state = execute(tree, inputs=rows[-1])
    left = {name: state[name] for name in ("integer", "float", "boolean") if state[name]}
    assert left == {stack: wanted[-1:]}
    cases = [(row, [answer]) for row, answer in zip(rows, wanted, strict=True)]
    assert Problem(cases, primitives=primitives, tolerance=0).score(tree).hits == len(rows)
    assert primitives.parse(str(tree)).postfix == tree.postfix


@given(programs(NUMERIC, {"t": ["x", "y", "0", "1", "-3", "7"], "b": ["p"]}))
def test_integers(text):
    inputs = {"x": "integer", "y": "integer", "p": "boolean"}
    rows = list(product([-7, 0, 1, 3], [0, 3, -2], [False, True]))
    check(text, "integer", NUMERIC, INTEGERS, inputs, rows)


@given(programs(NUMERIC | {"NEG": "t t"}, {"t": ["x", "y", "0.0", "0.1", "-2.5"], "b": ["p"]}))
def test_floats(text):
    inputs = {"x": "float", "y": "float", "p": "boolean"}
    rows = list(product([-1.5, 0.0, 0.1], [0.0, 0.1, 3.0], [False, True]))
    check(text, "float", [*NUMERIC, "NEG"], FLOATS, inputs, rows)


@given(programs(LOGIC | {"IF": "bbb b"}, {"b": list("ABCDEFG")}, gives="b"))
def test_booleans(text):
    rows = list(product([False, True], repeat=7))[:70]
    check(text, "boolean", [*LOGIC, "IF"], GATES, dict.fromkeys("ABCDEFG", "boolean"), rows)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(% 3 0)", 1),
        ("(RLOG 0)", 0),
        ("(RLOG -8)", math.log(8)),
        ("(/ 1 0)", math.inf),
        ("(/ 1 -0.0)", -math.inf),
        ("(PROGN2 0 (/ 1 -0.0))", -math.inf),
        ("(** (SQRT 9) 2)", 9),
    ],
)
def test_edges_of_arithmetic(text, value):
    tree = PrimitiveSet("float", "% / ** RLOG SQRT PROGN2").parse(text)
    assert execute(tree)["float"] == [pytest.approx(value)]
