"""Ways to run one program, and the assertions that they agree."""

from dataclasses import asdict

from reference_push import Machine


def printed(state):
    return state.stacks | {name: list(map(str, state[name])) for name in ("code", "exec")}


def assert_as_reference(vm, text, case, push_code=False):
    limits = {name: limit for name, limit in asdict(vm).items() if name != "memory_limit"}
    expected = Machine(text, case, **limits)
    expected.stacks["code"] += expected.stacks["exec"] * push_code
    expected.run()
    state = vm.execute(text, case, push_code=push_code)
    assert (state.steps, state.limit) == (expected.steps, expected.limit)
    if state.limit != "stack_limit":  # which stops a step part of the way through
        assert printed(state) == expected.printed()


def assert_block_as_alone(vm, programs, cases, push_code=False):
    alone = [
        {case: vm.execute(program, case, push_code=push_code) for case in set(cases)}
        for program in programs
    ]
    for output in ("integer", "float", "boolean"):
        out = vm.execute_many(programs, cases, output, push_code=push_code)
        for row, by_case in enumerate(alone):
            states = [by_case[case] for case in cases]
            assert out.steps[row].tolist() == [state.steps for state in states]
            assert out.finished[row].tolist() == [state.finished for state in states]
            assert out.missing[row].tolist() == [not state[output] for state in states]
            tops = [(state[output] or [0])[-1] for state in states]
            assert [repr(float(v)) for v in out.values[row]] == [repr(float(v)) for v in tops]


def assert_trace_as_execute(vm, text, case):
    states = list(vm.trace(text, case))
    assert [state.steps for state in states] == list(range(len(states)))
    assert states[-1] == vm.execute(text, case)
