"""A problem given by examples."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pushgp.errors import InputError, check_count, check_number, unknown
from pushgp.evolution.population import Errors, Indices
from pushgp.interpreter import Columns, Programs
from pushgp.problems.scoring import Scoring
from pushgp.problems.vocabulary import atoms_for, named
from pushgp.push.batches import raise_failures
from pushgp.push.machine import Interpreter
from pushgp.push.programs import Program, as_program, parse
from pushgp.push.threads import run_job
from pushgp.push.values import listed, typed_rows

MEASURES = ("distance", "match")
BASE_STEPS, STEPS_PER_ITEM = 300, 25


class Score(NamedTuple):
    error: float  # summed over the cases; 0 is perfect
    hits: int
    cases: int


class Problem:
    """Cases are (inputs, outputs) pairs, or mappings with those keys. Both are lists.

    A program answers by leaving each output on its type's stack, the last on top. `instructions`
    and `constants` replace those picked from the cases; `extra_instructions` adds to them.
    `measure` is "distance", "match" (0 or 1) or a function of an answer and the wanted output.
    Floats match within `tolerance`, which is relative except for values near 0.
    """

    def __init__(
        self,
        cases: Iterable[Any],
        *,
        instructions: Iterable[str] | None = None,
        extra_instructions: Iterable[str] = (),
        constants: Iterable[Any] | None = None,
        measure: str | Callable[[Any, Any], float] = "distance",
        tolerance: float = 1e-6,
        step_limit: int | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        cases = listed(cases, "cases")
        if not cases:
            raise InputError("there are no cases")
        names = names or [f"case {number}" for number in range(len(cases))]
        if len(names) != len(cases):
            raise InputError(f"there are {len(cases)} cases, but {len(names)} names")
        inputs, outputs = zip(*map(_split, cases, names), strict=True)
        self.input_stacks, self.inputs = typed_rows(inputs, "input", names)
        self.output_stacks, self.outputs = typed_rows(outputs, "output", names)
        if not self.output_stacks:
            raise InputError(f"{names[0]} has no outputs")
        self.distinct = _distinct_cases(self.inputs, self.outputs, names)
        if not (callable(measure) or measure in MEASURES):
            raise unknown("measure", measure, MEASURES)
        self.measure, self.tolerance = measure, check_number("tolerance", tolerance, 0, 1)
        self._vocabulary = (
            None if instructions is None else named(instructions),
            named(extra_instructions),
            None if constants is None else listed(constants, "constants"),
        )
        self._float_scale = _float_scale(self.outputs)

        # Only limits that end an execution are tighter than `execute`'s, so it gives the same.
        most = Interpreter.step_limit
        if step_limit is None:
            items = max(
                sum(len(v) for v in row if isinstance(v, str | list)) for row in self.inputs
            )
            step_limit = min(BASE_STEPS + STEPS_PER_ITEM * items, most)
        self.interpreter = Interpreter(
            step_limit=check_count("step_limit", step_limit, 1, most),
            stack_limit=max(step_limit, 1000),
            memory_limit=2**22,
            heap_limit=min(512 * max(step_limit, 256), Interpreter.heap_limit),
        )
        self._inputs = Columns(self.input_stacks, self.inputs)
        self._outputs = Columns(self.output_stacks, self.outputs)

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def engines(self) -> list[str]:
        numeric = {*self.input_stacks} <= {"integer", "float"} and self.output_stacks == ["float"]
        return ["push", "tree"] if numeric and self.input_stacks else ["push"]

    def check_engine(self, engine: str) -> None:
        if engine not in self.engines:
            raise InputError("trees need numbers as inputs, and one float as the output")

    def atoms(self, cases: Indices) -> dict[str, float]:
        """What programs are made of, with weights. Only these cases are looked at."""
        inputs, outputs = ([rows[i] for i in cases] for rows in (self.inputs, self.outputs))
        return atoms_for(self.input_stacks, self.output_stacks, inputs, outputs, *self._vocabulary)

    def errors(
        self, programs: Programs, program_at: Callable[[int], object], cases: Indices, threads: int
    ) -> Errors:
        """An array of programs × cases × outputs."""
        job = Scoring(programs, self.interpreter, self._inputs, cases, 0, False)
        job.expect(
            self._outputs, self.output_stacks, self.measure, self.tolerance, self._float_scale
        )
        run_job(job, threads)
        raise_failures(job, program_at, self.inputs)
        return job.errors

    def case_errors(self, programs: list[Program], cases: Indices, threads: int = 1) -> Errors:
        """An array of programs × cases."""
        parsed = Programs.of_code(list(programs), parse)
        summed: Errors = self.errors(parsed, programs.__getitem__, cases, threads).sum(axis=2)
        return summed

    def score(self, program: Program | str) -> Score:
        (errors,) = self.case_errors([as_program(program)], np.arange(len(self)))
        return Score(float(errors.sum()), int((errors == 0).sum()), len(self))


def _split(case: Any, name: str) -> tuple[Any, Any]:
    if isinstance(case, Mapping) and {"inputs", "outputs"} <= case.keys():
        return case["inputs"], case["outputs"]
    if isinstance(case, list | tuple) and len(case) == 2:
        return case[0], case[1]
    raise InputError(f"{name} needs 'inputs' and 'outputs', but it is {case!r:.60}")


def _float_scale(outputs: list[Any]) -> float:
    """The size under which a float counts as near 0: 1, or less if the outputs are tiny."""
    values = [
        v for row in outputs for cell in row for v in (cell if isinstance(cell, list) else [cell])
    ]
    sizes = [abs(value) for value in values if isinstance(value, float) and value]
    return min(float(np.median(sizes)), 1.0) if sizes else 1.0


def _distinct_cases(inputs: list[Any], outputs: list[Any], names: Sequence[str]) -> Indices:
    firsts: dict[str, int] = {}
    for index, row in enumerate(inputs):
        first = firsts.setdefault(repr(row), index)
        if outputs[first] != outputs[index]:
            raise InputError(
                f"{names[first]} and {names[index]} contradict each other: the inputs {row!r:.60} "
                f"give {outputs[first]!r:.60} and {outputs[index]!r:.60}"
            )
    return np.array(list(firsts.values()))
