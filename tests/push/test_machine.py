import pickle

import numpy as np
import pytest
from comparisons import printed

from pushgp import InputError, Interpreter, execute, parse


def test_inputs_go_to_their_own_stacks():
    state = execute("(in3 in2 in1 in)", [np.int8(1), np.float32(2), np.True_])
    assert repr([state["integer"], state["float"], state["boolean"]]) == "[[1, 1], [2.0], [True]]"
    assert (state.steps, state.finished) == (5, True)


def test_stacks_start_as_given_under_the_program():
    stacks = {"integer": iter([5, 3]), "float": [1], "code": ["(1)"], "exec": [parse("true")]}
    assert printed(execute("integer_sub", stacks=stacks, push_code=True)) == {
        "integer": [2],
        "float": [1.0],
        "boolean": [True],
        "code": ["(1)", "integer_sub"],
        "exec": [],
    }


def test_a_program_sees_its_own_code_only_if_asked():
    assert execute("(code_size)")["integer"] == []
    assert execute("(code_size)", push_code=True)["integer"] == [2]


@pytest.mark.parametrize("number", range(-2, 4))
def test_a_program_tells_odd_numbers_by_indexing_itself(number):
    given = execute("((code_nth) code_atom)", stacks={"integer": [number]}, push_code=True)
    read = execute("((in code_nth) code_atom)", [number], push_code=True)
    assert given["boolean"] == read["boolean"] == [number % 2 == 1]


def test_recursion_on_the_code_stack():
    factorial = """(code_quote (integer_pop 1)
        code_quote (code_dup integer_dup 1 integer_sub code_do integer_mult)
        integer_dup 2 integer_lt code_if)"""
    assert execute(factorial, stacks={"integer": [5]}, push_code=True)["integer"] == [120]


def test_a_trace_shows_every_step():
    states = map(printed, Interpreter().trace("(2 integer_dup)"))
    assert [(state["exec"], state["integer"]) for state in states] == [
        (["(2 integer_dup)"], []),
        (["integer_dup", "2"], []),
        (["integer_dup"], [2]),
        ([], [2, 2]),
    ]


def test_machines_and_states_pickle():
    vm = Interpreter(step_limit=9)
    both = vm, vm.execute("(5 exec_do*count 0.5)", push_code=True)
    assert pickle.loads(pickle.dumps(both)) == both


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "step 1 reads an input that was not given"),
        ({"inputs": [1, None]}, "input 2 of the case is None, not a number"),
        ({"inputs": [float("nan")]}, "input 1 of the case is nan"),
        ({"inputs": [10**12 + 1]}, "input 1 of the case is past the integer bound"),
        *[({"inputs": bad}, "must be a list") for bad in (1, "1", b"1", {1}, {1: 1}, np.array(1))],
        ({"inputs": [[1, "a"]]}, "mixes integer and string items"),
        ({"inputs": [[[1]]]}, "vectors are flat"),
        ({"stacks": {"char": ["ab"]}}, "does not belong on the char stack"),
        ({"stacks": {"name": ["1"]}}, "holds only names"),
        ({"stacks": [1]}, "stacks must map names"),
        ({"stacks": {"integr": []}}, "did you mean 'integer'"),
        ({"stacks": {"integer": 1}}, "the integer stack must be a list"),
        ({"stacks": {"integer": [1, 1.5]}}, "integer item 2 is 1.5"),
        ({"stacks": {"boolean": [1]}}, "boolean item 1 is 1"),
        ({"stacks": {"integer": [0] * 10_001}}, "more than 10,000 items"),
        ({"stacks": {"code": ["(1"]}}, "never closed"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        execute("in1", **options)


@pytest.mark.parametrize(
    "name", [f"{what}_limit" for what in ("step", "point", "stack", "memory", "length", "heap")]
)
@pytest.mark.parametrize("value", [-1, 2**40, 1.5, True, None])
def test_bad_limits(name, value):
    with pytest.raises(InputError, match=f"{name} must be a whole number from"):
        Interpreter(**{name: value})
