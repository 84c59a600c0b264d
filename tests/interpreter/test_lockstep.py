"""A block of cases gives what each case gives alone, on any number of threads."""

import random
from dataclasses import astuple

import numpy as np
import pytest
from comparisons import assert_block_as_alone
from hypothesis import given
from hypothesis import strategies as st
from random_push import programs, random_case, random_limits, random_program, rngs

from pushgp import Interpreter, parse

SIZES = [1, 8, 9, 128, 129, 300]


@given(st.lists(programs, min_size=1, max_size=3), st.sampled_from(SIZES), rngs)
def test_any_programs_under_any_limits(texts, size, rng):
    vm = Interpreter(**random_limits(rng), memory_limit=rng.choice([rng.randint(0, 999), 2**20]))
    cases = rng.choices([random_case(rng) for _ in range(12)], k=size)
    assert_block_as_alone(vm, list(map(parse, texts)), cases, push_code=rng.random() < 0.5)


@pytest.mark.parametrize("size", SIZES)
def test_many_seeded_programs(size):
    rng = random.Random(size)
    cases = rng.choices([random_case(rng) for _ in range(16)], k=size)
    population = [parse(random_program(rng)) for _ in range(150)]
    assert_block_as_alone(Interpreter(step_limit=300), population, cases)


@pytest.mark.parametrize("loop", ["exec_do*count", "exec_do*times", "in1 exec_do*range"])
def test_loops_that_use_up_their_counters(loop):
    program = parse(f"(in1 exec_do*count (integer_flush in2 {loop}))")
    cases = [(a, b) for a in range(6) for b in range(6)]
    for memory_limit in (2000, 2**20):
        vm = Interpreter(step_limit=600, stack_limit=10, memory_limit=memory_limit)
        assert_block_as_alone(vm, [program], cases)


def test_every_case_in_a_group_of_its_own():
    out = Interpreter().execute_many(
        ["(0 0 in1 exec_do*range integer_add)"], [[n] for n in range(300)]
    )
    assert out.values[0].tolist() == [n * (n + 1) // 2 for n in range(300)]


@pytest.mark.parametrize("output", ["integer", "float", "boolean"])
def test_threads_agree(output):
    rng = random.Random(0)
    population = [parse(random_program(rng)) for _ in range(300)]
    cases = [random_case(rng) for _ in range(300)]
    vm = Interpreter(step_limit=200)
    one, two = (astuple(vm.execute_many(population, cases, output, n_jobs=n)) for n in (1, 2))
    np.testing.assert_equal(one, two)
