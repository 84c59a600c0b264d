"""The machine's properties, over every instruction and type."""

import math
import random

import pytest
from comparisons import assert_every_stack_as_alone, assert_trace_as_execute
from hypothesis import given
from hypothesis import strategies as st
from random_push import rngs
from typed_push import (
    ALL,
    EXEC,
    INPUTS,
    ITERATIONS,
    LONGEST_GIVEN,
    typed_case,
    typed_limits,
    typed_programs,
)

from pushgp import Char, Interpreter, Program, parse
from pushgp.interpreter import ELEMENTS
from pushgp.push.programs import literal

SMALL = Interpreter(step_limit=150, stack_limit=200, length_limit=50, heap_limit=2**13)


def check_limits(vm, state):
    assert state.steps <= vm.step_limit
    assert max(map(len, state.stacks.values())) <= vm.stack_limit
    for stack in ELEMENTS:
        assert all(len(item) <= max(vm.length_limit, LONGEST_GIVEN) for item in state[stack])
    assert all(abs(value) <= 10**12 for value in state["integer"])
    assert all(math.isfinite(value) for vector in state["vector_float"] for value in vector)


def check_block(text, rng, size):
    vm, program = Interpreter(**typed_limits(rng)), parse(text)
    cases = rng.choices([typed_case(rng) for _ in range(6)], k=size)
    options = {"seed": rng.randrange(2**64), "push_code": rng.random() < 0.5}
    (states,) = assert_every_stack_as_alone(vm, [program], cases, **options)
    if not program.formula_depth:
        for state in states[:6]:
            check_limits(vm, state)
    for item in {*states[0]["code"], *states[0]["exec"], *states[0]["name"], program}:
        assert parse(str(item)) == item


def check_trace(text, rng):
    # Not both small: loops spelt out for want of stack take memory, and a trace spells out more.
    roomy = rng.choice([{"memory_limit": 2**20}, {"stack_limit": 1000}])
    limits = typed_limits(rng) | roomy | {"step_limit": rng.randint(0, 60)}
    assert_trace_as_execute(Interpreter(**limits), text, typed_case(rng))


@given(typed_programs, rngs, st.sampled_from([2, 9, 30, 129]))
def test_a_block_is_each_case_alone_and_within_its_limits(text, rng, size):
    check_block(text, rng, size)


@given(typed_programs, rngs)
def test_a_trace_ends_as_an_execution_does(text, rng):
    check_trace(text, rng)


def test_every_instruction_on_full_stacks():
    rng = random.Random(0)
    fill = " ".join([*INPUTS, ":x", "code_quote (1 (in1))"] * 3 + ["in1"])
    programs = [parse(f"({fill} {name} 1 (2) 3)") for name in ALL]
    assert_every_stack_as_alone(SMALL, programs, [typed_case(rng) for _ in range(7)])


@pytest.mark.parametrize("iteration", sorted(set(ITERATIONS)))
def test_iterations_that_look_at_the_exec_stack(iteration):
    rng = random.Random(0)
    looks = [*EXEC, "code_quote", "code_map"]
    programs = [parse(f"({iteration} (:x in2 in4 {look}) 1 2)") for look in looks]
    assert_every_stack_as_alone(SMALL, programs, [typed_case(rng) for _ in range(7)])


texts = st.text(st.characters() | st.sampled_from('"\\ \n\r\t;()[]\ufeff\ud800u'), max_size=8)
scalars = [
    st.integers(-(10**12), 10**12),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
    texts,
]


@given(st.one_of(*scalars, *map(st.lists, scalars), texts.filter(len).map(lambda t: Char(t[0]))))
def test_any_literal_is_read_back(value):
    program = Program([(0, 2), literal(value), literal(value)])
    assert parse(str(program)).to_nodes() == program.to_nodes()


def test_any_char_is_read_back():
    for code in [*range(0x180), 0x301, 0x2028, 0x3000, 0xD800, 0xFEFF, 0x1F600, 0x10FFFF]:
        program = Program([(0, 2), literal(Char(chr(code))), literal(chr(code))])
        state = SMALL.execute(str(program))
        assert state["char"] == state["string"] == [chr(code)]
