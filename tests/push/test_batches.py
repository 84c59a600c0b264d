import numpy as np
import pandas as pd
import pytest

from pushgp import InputError, Interpreter, evaluate_formulas, parse

execute_many = Interpreter().execute_many


@pytest.mark.parametrize(
    ("cases", "output", "expected"),
    [
        (np.array([[1], [2]], np.uint8), "integer", [1, 2]),
        (np.array([[0.5, 9], [2, 9]], np.float32, order="F"), "float", [0.5, 2.0]),
        (np.array([[True], [False]]), "boolean", [True, False]),
        (pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]}), "integer", [1, 2]),
        ([(-(10**12), True)], "integer", [-(10**12)]),
    ],
)
def test_cases_keep_their_types(cases, output, expected):
    out = execute_many(["in1", "()"], cases, output)
    assert repr(out.values[0].tolist()) == repr(expected)
    assert out.missing.tolist() == [[False] * len(expected), [True] * len(expected)]


@pytest.mark.parametrize(("programs", "cases"), [([], [[1]]), (["1"], []), (["1"], [[], []])])
def test_empty_batches(programs, cases):
    assert execute_many(programs, cases).values.tolist() == [[1] * len(cases)] * len(programs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"programs": "in1"}, "programs must be a list"),
        ({"programs": ["in1", "in2"]}, "program 1 reads an input past the 1 given"),
        ({"cases": [1, 2]}, "inputs of case 0 must be a list"),
        ({"cases": np.array(1)}, "cases must be a list"),
        ({"cases": [[1], [1, 2]]}, "case 1 has 2 inputs, but case 0 has 1"),
        ({"cases": [[1], [1.5]]}, "it is integer in case 0, but float in case 1"),
        ({"cases": np.array([[1], [np.inf]])}, "input 1 of case 1 is inf"),
        ({"cases": np.array([[1, -(2**63)]])}, "input 2 of case 0 is past the integer bound"),
        ({"output": "code"}, "choose from integer float boolean"),
        ({"output": ["float"]}, "unknown output stack"),
        ({"n_jobs": 0}, "must not be 0"),
        ({"n_jobs": 1.5}, "whole number"),
    ],
)
def test_bad_batches(options, message):
    with pytest.raises(InputError, match=message):
        execute_many(**{"programs": ["in1"], "cases": [[1]]} | options)


@pytest.mark.parametrize(
    ("formulas", "X", "message"),
    [
        ("x0", [[1]], "formulas must be a list"),
        (["x0", "x1"], [[1]], "formula 1 needs 2 columns, but X has 1"),
        (["b"], [[1, 2]], "formula 0 has the variables b, but X has 2 columns"),
        ([parse("(1 2)")], [[1]], "item 0 is a Push program"),
        (["x0"], [1, 2], "must have rows and columns"),
        *[
            (["x0"], bad, "must be a table of real numbers")
            for bad in ([["a"]], [[1j]], [[1], [1, 2]], [[10**400]], np.zeros((1, 1), "M8[D]"))
        ],
    ],
)
def test_bad_formulas_and_tables(formulas, X, message):
    with pytest.raises(InputError, match=message):
        evaluate_formulas(formulas, X)


def test_formulas_fill_a_given_array():
    X, out = np.array([[1.0], [2.0]]), np.zeros((1, 2))
    assert evaluate_formulas(["3*x0"], X, out=out) is out
    assert out.tolist() == [[3, 6]]
    for wrong in (np.zeros((1, 2), np.float32), np.zeros((2, 2)), X.T, [[0, 0]]):
        with pytest.raises(InputError, match="out must be"):
            evaluate_formulas(["3*x0"], X, out=wrong)
