"""Applying a saved formula or program to new rows."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pushgp.errors import InputError, check_count
from pushgp.problems.catalog import find_problem
from pushgp.push.batches import evaluate_formulas
from pushgp.push.formulas import parse_formula
from pushgp.push.machine import Interpreter
from pushgp.push.programs import Program, parse
from pushgp.push.trees import Tree
from pushgp.push.values import Char, for_stack, listed
from pushgp.regression.columns import numbers_in
from pushgp.regression.tables import read_table
from pushgp.runs.case_files import read_inputs
from pushgp.runs.run_file import reading

if TYPE_CHECKING:
    from pushgp.runs.saved import SavedRun


def predict(
    run: "SavedRun",
    table: Any,
    *,
    index: int | None = None,
    sheet: str | None = None,
    problem: str | None = None,
) -> list[Any]:
    """A row with no answer gets None. `problem` defines the program's own instructions."""
    if run.result is None:
        raise InputError(
            f"{run.path} was cut off before it had a result; `pushgp resume` finishes it"
        )
    if run.is_regression:
        frame = read_table(table, sheet=sheet) if isinstance(table, str | os.PathLike) else table
        if not isinstance(frame, pd.DataFrame):
            raise InputError("a formula needs a table with named columns: a file or a DataFrame")
        return _formula_values(run, frame.rename(columns=str), index)
    if index is not None:
        raise InputError("--index picks a formula from a front, and this run found a program")
    if "inputs" not in run.exhibits:
        raise InputError("this run's program acts on a world; `pushgp replay` shows it")
    if problem is not None:
        find_problem(problem)
    return _program_values(run, table, sheet)


def saved_formula(run: "SavedRun", index: int | None = None) -> Tree:
    assert run.result is not None
    with reading(run.path):
        front = run.result["front"]
        index = run.result["index"] if index is None else index
        row = front[check_count("the index into the front", index, -len(front), len(front) - 1)]
        return parse_formula(row["formula"], list(run.result["symbols"]))


def _formula_values(run: "SavedRun", frame: pd.DataFrame, index: int | None) -> list[Any]:
    assert run.result is not None
    formula, columns = saved_formula(run, index), list(run.result["symbols"].values())
    X = np.zeros((len(frame), len(columns)))
    used = formula.fold(
        lambda _: set(), lambda place: {place}, lambda _, *sets: set[int]().union(*sets)
    )
    for place in used:
        X[:, place] = numbers_in(frame, columns[place])
    (values,) = evaluate_formulas([formula], X)
    is_known = np.isfinite(values) & np.isfinite(X).all(axis=1)
    return [v if known else None for v, known in zip(values.tolist(), is_known, strict=True)]


def _program_values(run: "SavedRun", table: Any, sheet: str | None) -> list[Any]:
    with reading(run.path):
        shown = run.exhibits
        text, stacks, outputs, names = (
            shown[k] for k in ("push", "inputs", "outputs", "input_names")
        )
        if shown["builds_children"]:
            readers = " ".join(f"in{n + 1}" for n in range(len(stacks)))
            text = f"({readers} code_quote {text} code_dup code_do*)"
    try:
        program = parse(text)
    except InputError as error:
        raise InputError(f"{error} If it is your own, name its file with --problem") from None
    if isinstance(table, str | os.PathLike | pd.DataFrame):
        rows, places = read_inputs(table, names, stacks, sheet)
    else:
        rows = listed(table, "the rows")
        places = [f"row {number}" for number in range(len(rows))]
    typed = [_case(row, stacks, place) for row, place in zip(rows, places, strict=True)]
    cases = [case for case in typed if case is not None]
    columns = [
        _answers(program, cases, stack, outputs[n + 1 :].count(stack))
        for n, stack in enumerate(outputs)
    ]
    found = zip(*columns, strict=True)
    answers = [[None] * len(outputs) if case is None else list(next(found)) for case in typed]
    return [row[0] for row in answers] if len(outputs) == 1 else list(answers)


def _case(row: Any, stacks: list[str], place: str) -> list[Any] | None:
    if len(values := listed(row, f"the inputs of {place}")) != len(stacks):
        raise InputError(f"{place} has {len(values)} inputs, but the program takes {len(stacks)}")
    if any(value is None for value in values):
        return None
    casts: dict[str, Any] = {
        "float": float,
        "char": Char,
        "vector_float": lambda v: [*map(float, v)],
    }
    return [
        casts.get(stack, lambda plain: plain)(for_stack(stack, value, f"input {n} of {place}"))
        for n, (stack, value) in enumerate(zip(stacks, values, strict=True), 1)
    ]


def _answers(program: Program, cases: list[Any], stack: str, below: int) -> list[Any]:
    if below or not cases:  # a batch gives only the top
        states = (Interpreter().execute(program, case) for case in cases)
        return [
            s[stack][-1 - below] if s.finished and len(s[stack]) > below else None for s in states
        ]
    out = Interpreter().execute_many([program], cases, stack)
    has_answer = out.finished[0] & ~out.missing[0]
    return [
        value if ok else None for value, ok in zip(out.values[0].tolist(), has_answer, strict=True)
    ]
