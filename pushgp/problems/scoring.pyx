"""The errors of whole populations of programs on cases."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t

from pushgp.interpreter cimport (
    Batch,
    Columns,
    Outcome,
    Sequence,
    answers_in,
    python_value,
    sequence_at,
)

import numpy as np

from pushgp.interpreter import ELEMENTS, STACKS


cdef enum:
    LONGEST_EDIT = 512  # sequences that differ over more than this are compared item by item

cdef enum Kind:
    EXACT
    FLOAT
    STRING

cdef struct Tolerance:
    double share  # of the wanted value
    double scale  # which counts as at least this

cdef double PENALTY = 1e13  # more than two integers can differ by
NO_ANSWER = PENALTY


cdef inline bint matches(Kind kind, double a, double b, Tolerance tolerance) noexcept nogil:
    if a == b:
        return True
    if kind == STRING:
        return edit_distance(EXACT, sequence_at(a), sequence_at(b), tolerance) == 0
    return kind == FLOAT and fabs(a - b) <= tolerance.share * max(fabs(b), tolerance.scale)


cdef Py_ssize_t edit_distance(
    Kind kind, Sequence a, Sequence b, Tolerance tolerance
) noexcept nogil:
    """Levenshtein's distance, after what the two share at each end is set aside."""
    cdef int32_t costs[LONGEST_EDIT + 1]
    cdef int32_t diagonal, left
    cdef Py_ssize_t i, j
    while a.length > 0 and b.length > 0 and matches(kind, a.items[0], b.items[0], tolerance):
        a, b = Sequence(a.items + 1, a.length - 1), Sequence(b.items + 1, b.length - 1)
    while min(a.length, b.length) > 0 and matches(
        kind, a.items[a.length - 1], b.items[b.length - 1], tolerance
    ):
        a.length, b.length = a.length - 1, b.length - 1
    if max(a.length, b.length) > LONGEST_EDIT:
        j = max(a.length, b.length)
        for i in range(min(a.length, b.length)):
            j -= matches(kind, a.items[i], b.items[i], tolerance)
        return j
    for j in range(b.length + 1):
        costs[j] = j
    for i in range(a.length):
        diagonal = i
        left = i + 1
        for j in range(b.length):
            diagonal += not (
                a.items[i] == b.items[j] if kind == EXACT
                else matches(kind, a.items[i], b.items[j], tolerance)
            )
            left = min(left + 1, min(costs[j + 1] + 1, diagonal))
            diagonal, costs[j + 1] = costs[j + 1], left
    return costs[b.length] if b.length > 0 else a.length


@cython.final
cdef class Scoring(Batch):
    """Fills `errors`: programs × cases × outputs. A program that a limit ends has no answer."""

    cdef Columns expected
    cdef const int32_t[:, ::1] layout  # for each output: its depth, its kind, whether it has items
    cdef double[:, :, ::1] error_view
    cdef Tolerance tolerance
    cdef bint all_or_nothing, in_python
    cdef object measure
    cdef readonly object errors

    def expect(self, Columns expected, stacks, measure, double tolerance, double scale):
        kinds = {"float": FLOAT, "string": STRING}
        self.layout = np.array(
            [
                (
                    stacks[place + 1:].count(stack),
                    kinds.get(ELEMENTS.get(stack, stack), EXACT),
                    stack in ELEMENTS,
                )
                for place, stack in enumerate(stacks)
            ],
            np.int32,
        )
        for place, stack in enumerate(stacks):
            if expected.rows != self.inputs.rows or expected.stacks[place] != STACKS[stack]:
                raise ValueError("the outputs do not fit the cases")
        self.expected, self.measure = expected, measure
        self.tolerance = Tolerance(tolerance, scale)
        self.all_or_nothing, self.in_python = measure == "match", callable(measure)
        self.errors = np.empty((self.programs.count, self.cases.shape[0], expected.width))
        self.error_view = self.errors

    cdef void record(self, Py_ssize_t program, const Outcome* outcome) noexcept nogil:
        cdef const double* answers
        cdef Py_ssize_t output, lane, place
        cdef double wanted
        for output in range(self.expected.width):
            answers = answers_in(outcome, self.expected.stacks[output], self.layout[output, 0])
            if answers != NULL and outcome.finished and self.in_python:
                with gil:
                    self.measure_in_python(program, outcome, output, answers)
                continue
            for lane in range(outcome.count):
                place = <Py_ssize_t>outcome.places[lane]
                wanted = self.expected.cells[self.cases[place] * self.expected.width + output]
                self.error_view[program, place, output] = (
                    self.distance(output, answers[lane], wanted)
                    if answers != NULL and outcome.finished
                    else PENALTY
                )

    cdef inline double distance(self, Py_ssize_t output, double a, double b) noexcept nogil:
        cdef Kind kind = <Kind>self.layout[output, 1]
        cdef double error = 0
        if self.layout[output, 2]:
            error = edit_distance(kind, sequence_at(a), sequence_at(b), self.tolerance)
        elif not matches(kind, a, b, self.tolerance):
            error = fabs(a - b) if fabs(a - b) < PENALTY else PENALTY
        return error > 0 if self.all_or_nothing else error

    cdef void measure_in_python(
        self, Py_ssize_t program, const Outcome* outcome, Py_ssize_t output, const double* answers
    ) noexcept:
        cdef int stack = self.expected.stacks[output]
        cdef Py_ssize_t lane, place = 0
        cdef double error
        try:
            for lane in range(outcome.count):
                place = <Py_ssize_t>outcome.places[lane]
                wanted = self.expected.cells[self.cases[place] * self.expected.width + output]
                answer = python_value(stack, answers[lane])
                error = self.measure(answer, python_value(stack, wanted))
                if error < 0:
                    raise ValueError(f"errors count from 0 up, but the measure gave {error}")
                self.error_view[program, place, output] = error if error < PENALTY else PENALTY
        except BaseException as failure:
            self.failures.append((program, self.cases[place], failure))
            self.cancelled = True
