"""Many programs on many cases, as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pushgp.errors import InputError, unknown
from pushgp.interpreter import MAX_INTEGER, Ending, FormulaBatch, ProgramBatch
from pushgp.push.formulas import parse_formula
from pushgp.push.programs import Program, parse
from pushgp.push.threads import run_job, thread_count
from pushgp.push.trees import Tree
from pushgp.push.values import PYTHON_TYPES, listed, typed

_STACK_OF_KIND = {"i": "integer", "u": "integer", "f": "float", "b": "boolean"}


@dataclass(frozen=True)
class Outputs:
    """Arrays of programs × cases. Where the stack ended empty, a value is 0 and `missing`."""

    values: NDArray[Any]
    missing: NDArray[np.bool_]
    steps: NDArray[np.int32]
    finished: NDArray[np.bool_]


def execute_batch(
    limits: object,
    programs: Iterable[Program | str],
    cases: Any,
    output: str,
    n_jobs: int | None,
    seed: int,
    push_code: bool,
) -> Outputs:
    if not isinstance(output, str) or output not in PYTHON_TYPES:
        raise unknown("output stack", output, PYTHON_TYPES)
    parsed = listed(programs, "programs")
    input_stacks, inputs = _read_cases(cases)
    shape = (len(parsed), len(inputs))
    values = np.empty(shape, np.float64 if output == "float" else np.int64)
    missing, endings = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    steps = np.empty(shape, np.int32)
    results = (values, missing, steps, endings)
    job = ProgramBatch(
        parsed, parse, limits, input_stacks, inputs, output, seed, push_code, results
    )
    run_job(job, thread_count(n_jobs))
    if endings.size and endings.max() == Ending.NO_SUCH_INPUT.value:
        program = np.argwhere(endings == Ending.NO_SUCH_INPUT.value)[0, 0]
        raise InputError(f"program {program} reads an input past the {len(input_stacks)} given")
    values = values.astype(PYTHON_TYPES[output], copy=False)
    return Outputs(values, missing.view(np.bool_), steps, endings == Ending.FINISHED.value)


def _read_cases(cases: Any) -> tuple[list[str], NDArray[np.float64]]:
    """Each input's stack, and the inputs as the machine holds them."""
    if hasattr(cases, "itertuples"):  # a DataFrame's columns each have a type
        cases = cases.itertuples(index=False)
    elif isinstance(cases, np.ndarray) and cases.ndim == 2 and cases.dtype.kind in _STACK_OF_KIND:
        stack = _STACK_OF_KIND[cases.dtype.kind]
        inputs = np.ascontiguousarray(cases, np.float64)
        if (np.abs(inputs) <= (MAX_INTEGER if stack == "integer" else np.finfo(float).max)).all():
            return [stack] * cases.shape[1], inputs

    stacks: list[str] = []
    rows: list[list[float]] = []
    for number, case in enumerate(listed(cases, "cases")):
        pairs = [
            typed(value, f"input {index} of case {number}")
            for index, value in enumerate(listed(case, f"the inputs of case {number}"), 1)
        ]
        kinds = [kind for kind, _ in pairs]
        if rows and kinds != stacks:
            raise InputError(
                f"case {number} has inputs ({', '.join(kinds)}), "
                f"but case 0 has ({', '.join(stacks)})"
            )
        stacks = kinds
        rows.append([value for _, value in pairs])
    return stacks, np.array(rows, np.float64).reshape(len(rows), len(stacks))


def evaluate_formulas(
    formulas: Iterable[Tree | str], X: ArrayLike, n_jobs: int | None = 1
) -> NDArray[Any]:
    """The values of formulas on the rows of X, as formulas × rows, in the precision of X.

    Input i of a formula is column i. Arithmetic is IEEE: a pole or a domain error gives inf or NaN.
    """
    trees = listed(formulas, "formulas")
    try:
        table = np.asarray(X)
        if table.dtype.kind in "cmM":  # NumPy would cast these
            raise TypeError(f"it holds {table.dtype}")
        table = np.require(table, np.float32 if table.dtype.type is np.float32 else np.float64, "A")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"X must be a table of real numbers: {error}") from None
    if table.ndim != 2:
        raise InputError(f"X must have rows and columns, but its shape is {table.shape}")
    values = np.empty((len(trees), len(table)), table.dtype)
    job = FormulaBatch(trees, parse_formula, table, values)
    if job.misfit >= 0:
        _refuse(job.programs, job.misfit, table.shape[1])
    run_job(job, thread_count(n_jobs))
    return values


def _refuse(formulas: Sequence[Any], index: int, columns: int) -> NoReturn:
    formula = formulas[index]
    if not formula.formula_depth:
        raise InputError(f"item {index} is a Push program, not a formula; use execute_many")
    if formula.needs_every_input:
        raise InputError(
            f"formula {index} has the variables {', '.join(formula.variables)}, but X has "
            f"{columns} columns; name them all with parse_formula(text, variables=[...])"
        )
    raise InputError(f"formula {index} needs {formula.inputs} columns, but X has {columns}")
