import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_push import KINDS, programs, random_case, random_limits, random_program, rngs

from pushgp import Interpreter, execute, parse
from pushgp.interpreter import DEFINITIONS

# Formula instructions put infinities and NaNs before instructions that never make them.
FORMULAS = [name for name in DEFINITIONS if name.startswith("formula_")]
wild_programs = rngs.map(lambda rng: random_program(rng, [*KINDS, FORMULAS, ["in3", "0.0"]]))


@given(programs | wild_programs, rngs, st.integers(0, 4000))
def test_no_program_passes_its_limits(text, rng, memory_limit):
    vm = Interpreter(**random_limits(rng), memory_limit=memory_limit)
    program = parse(text)
    state = vm.execute(program, random_case(rng), push_code=True)
    out = vm.execute_many([program], [random_case(rng) for _ in range(20)], push_code=True)
    assert all(abs(value) <= 10**12 for value in [*state["integer"], *out.values[0]])
    if not program.formula_depth:
        assert max(state.steps, out.steps.max()) <= vm.step_limit
        assert max(map(len, state.stacks.values())) <= vm.stack_limit


@pytest.mark.parametrize(
    ("limits", "text", "steps"),
    [
        ({"step_limit": 50}, "(exec_y ())", 50),
        ({"stack_limit": 3}, "(1 2 3 4)", 1),
        ({"stack_limit": 3}, "(1 (2 (3 4)))", 7),
        ({"memory_limit": 0}, "(1 code_frominteger 2)", 3),
    ],
)
def test_the_limit_is_named(limits, text, steps):
    state = Interpreter(**limits).execute(text)
    assert (state.limit, state.steps, state.finished) == (*limits, steps, False)


def test_ending_on_the_last_step_is_finishing():
    assert Interpreter(step_limit=4).execute("(1 2 integer_add)").finished


@pytest.mark.parametrize(("limit", "code"), [(3, ["(1 2)"]), (2, ["1", "2"])])
def test_a_result_past_the_point_limit_is_not_made(limit, code):
    state = Interpreter(point_limit=limit).execute("code_list", stacks={"code": ["1", "2"]})
    assert list(map(str, state["code"])) == code


def test_code_that_doubles_stops_growing():
    state = execute("(code_quote 1 exec_y (code_dup code_list))")
    assert max(map(len, state["code"])) == 63


def test_depth_needs_no_recursion():
    text = "(" * 20_000 + "1" + ")" * 20_000
    state = Interpreter(step_limit=30_000).execute(text, push_code=True)
    assert (state["integer"], state.steps, str(state["code"][0])) == ([1], 20_001, text)
