"""The machine leaves the stacks that the plain reference leaves, after as many steps."""

import random

import pytest
from comparisons import assert_as_reference, assert_trace_as_execute
from hypothesis import given
from hypothesis import strategies as st
from random_push import programs, random_case, random_limits, random_program, rngs

from pushgp import Interpreter


@given(programs, rngs, st.booleans())
def test_any_program_under_any_limits(text, rng, push_code):
    assert_as_reference(Interpreter(**random_limits(rng)), text, random_case(rng), push_code)


def test_many_seeded_programs():
    rng = random.Random(0)
    for _ in range(3000):
        vm = Interpreter(**random_limits(rng))
        assert_as_reference(vm, random_program(rng), random_case(rng), rng.random() < 0.5)


@pytest.mark.parametrize(
    "text",
    [
        "(3 exec_do*count (2 exec_do*times 0.5))",
        "(code_quote (1 -1 exec_do*range ()) 4 6 code_do*range)",
        "(3 exec_do*count (0 2 exec_do*range))",
    ],
)
def test_a_loop_cut_at_every_step(text):
    for limit in range(90):
        assert_as_reference(Interpreter(step_limit=limit), text, ())


def test_a_loop_that_outlasts_the_pauses_for_signals():
    text = "(0 20000 exec_do*count integer_add)"
    assert_as_reference(Interpreter(step_limit=50_001), text, ())


@pytest.mark.parametrize("loop", ["exec_do*count", "exec_do*times", "0 exec_do*range"])
@pytest.mark.parametrize("stack_limit", [8, 10, 12])
def test_loops_over_loops_need_no_more_stack_than_real_code(loop, stack_limit):
    text = f"(in1 exec_do*count (integer_flush in1 {loop}))"
    assert_as_reference(Interpreter(step_limit=600, stack_limit=stack_limit), text, (3,))


@given(programs, rngs)
def test_a_trace_ends_as_an_execution_does(text, rng):
    # Not both small: loops spelt out for want of stack take memory, and a trace spells out more.
    memory = rng.choice([{}, {"memory_limit": rng.randint(0, 999), "stack_limit": 1000}])
    vm = Interpreter(**random_limits(rng) | memory)
    assert_trace_as_execute(vm, text, random_case(rng))


@pytest.mark.parametrize("limits", [{"step_limit": 0}, {"memory_limit": 200}])
def test_a_trace_meets_the_same_limit(limits):
    assert_trace_as_execute(Interpreter(**limits), "(9 exec_do*count ())", ())
