"""The errors of whole populations of programs on cases."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from pushgp.interpreter cimport (
    Batch,
    Columns,
    Outcome,
    World,
    answers_in,
    double_bits,
    mix_value,
    python_value,
    sequence_at,
    world_in,
)
from pushgp.push.distances cimport EXACT, FLOAT, STRING, Kind, Tolerance, edit_distance, matches

import numpy as np

from pushgp.evolution.population import NO_ANSWER
from pushgp.interpreter import ELEMENTS, STACKS


cdef double PENALTY = NO_ANSWER


@cython.final
cdef class Scoring(Batch):
    """Fills `errors`: programs × cases × outputs. A program that a limit ends has no answer.

    For programs that build children, it also keeps a hash of each case's answers.
    """

    cdef Columns expected
    cdef const int32_t[:, ::1] layout  # for each output: its depth, its kind, whether it has items
    cdef double[:, :, ::1] error_view
    cdef Tolerance tolerance
    cdef bint all_or_nothing, in_python
    cdef object measure
    cdef uint64_t[:, ::1] answer_view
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
        if self.programs.build_children:
            self.answer_view = np.zeros(self.errors.shape[:2], np.uint64)

    cdef void record(self, Py_ssize_t program, const Outcome* outcome) noexcept nogil:
        cdef const double* answers
        cdef Py_ssize_t output, lane, place
        cdef double wanted
        for output in range(self.expected.width):
            answers = answers_in(outcome, self.expected.stacks[output], self.layout[output, 0])
            if answers != NULL and self.programs.build_children:
                self.note_answers(program, outcome, self.expected.stacks[output], answers)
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

    def always_answer_alike(self):
        alike = np.ones(self.programs.count, bool)
        cdef uint8_t[::1] out = alike.view(np.uint8)
        for program in range(self.answer_view.shape[0]):
            for case in range(1, self.answer_view.shape[1]):
                out[program] &= self.answer_view[program, case] == self.answer_view[program, 0]
        return alike

    cdef inline void note_answers(
        self, Py_ssize_t program, const Outcome* outcome, int stack, const double* answers
    ) noexcept nogil:
        cdef uint64_t* noted
        for lane in range(outcome.count):
            noted = &self.answer_view[program, <Py_ssize_t>outcome.places[lane]]
            noted[0] = mix_value(noted[0], stack, answers[lane])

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


@cython.final
cdef class PackedScoring(Batch):
    """Each case is a word of 64 cases. Fills `wrong` with a bit for each; notes the `silent`."""

    cdef const uint64_t[::1] wanted, in_use
    cdef uint64_t[:, ::1] wrong_view
    cdef uint8_t[::1] silent_view
    cdef int stack
    cdef readonly object wrong, silent

    def expect(self, wanted, in_use):
        self.wanted, self.in_use, self.packed, self.stack = wanted, in_use, True, STACKS["boolean"]
        self.wrong_view = self.wrong = np.zeros((self.programs.count, len(wanted)), np.uint64)
        self.silent = np.zeros(self.programs.count, bool)
        self.silent_view = self.silent.view(np.uint8)

    cdef void record(self, Py_ssize_t program, const Outcome* outcome) noexcept nogil:
        cdef const double* answers = answers_in(outcome, self.stack, 0)
        # Such programs never split a group, so its lanes are in order.
        cdef Py_ssize_t first = <Py_ssize_t>outcome.places[0], lane
        cdef uint64_t* wrong = &self.wrong_view[program, first]
        cdef const uint64_t* wanted = &self.wanted[first]
        cdef const uint64_t* in_use = &self.in_use[first]
        if answers == NULL or not outcome.finished:
            self.silent_view[program] = True
            return
        for lane in range(outcome.count):
            wrong[lane] = (double_bits(answers[lane]) ^ wanted[lane]) & in_use[lane]


@cython.final
cdef class WorldScoring(Batch):
    """Fills `errors` and `moves`, programs × cases, from the worlds as programs leave them."""

    cdef double[:, ::1] error_view
    cdef int64_t[:, ::1] move_view
    cdef double overrun
    cdef readonly object errors, moves

    def enter(self, World world, table):
        self.scene = world, table
        self.overrun = 0 if world.repeats else 1  # it should have stopped by itself
        self.error_view = self.errors = np.empty((self.programs.count, self.cases.shape[0]))
        self.move_view = self.moves = np.empty(self.errors.shape, np.int64)

    cdef void record(self, Py_ssize_t program, const Outcome* outcome) noexcept nogil:
        cdef Py_ssize_t lane, place
        cdef void* world
        cdef double error
        for lane in range(outcome.count):
            place, world = <Py_ssize_t>outcome.places[lane], world_in(outcome, lane)
            error = (<World>world).measure()
            if not (outcome.finished or (<World>world).done):
                error += self.overrun
            self.error_view[program, place] = error if error < PENALTY else PENALTY
            self.move_view[program, place] = (<World>world).moves
            if (<World>world).failure is not None:
                with gil:
                    self.failures.append((program, self.cases[place], (<World>world).failure))
                self.cancelled = True
                return
