"""Ways to run one program, and the assertions that they agree."""

from reference_push import STACKS, Machine

from pushgp.push.values import CODE_STACKS, VALUE_STACKS


def printed(state, names=STACKS):
    """These stacks, and any others that are not empty, with code as text."""
    return {
        name: list(map(str, items)) if name in CODE_STACKS else items
        for name, items in state.stacks.items()
        if items or name in names
    }


def assert_as_reference(vm, text, case, push_code=False):
    limits = {name: getattr(vm, name) for name in ("step_limit", "point_limit", "stack_limit")}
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


def assert_every_stack_as_alone(vm, programs, cases, **options):
    """Gives the states, by program and case."""
    alone = []
    for program in programs:
        by_case = {case: vm.execute(program, case, **options) for case in set(cases)}
        alone.append([by_case[case] for case in cases])
    for output in VALUE_STACKS:
        out = vm.execute_many(programs, cases, output, **options)
        for row, states in enumerate(alone):
            nothing = [""] if output == "output" else []
            expected = [(s.steps, s.finished, s[output][-1:] or nothing) for s in states]
            values = zip(out.values[row].tolist(), out.missing[row], strict=True)
            tops = [[] if missing else [value] for value, missing in values]
            found = zip(out.steps[row].tolist(), out.finished[row].tolist(), tops, strict=True)
            assert repr(list(found)) == repr(expected), (output, programs[row], vm)
    return alone


def assert_trace_as_execute(vm, text, case):
    states = list(vm.trace(text, case))
    assert [state.steps for state in states] == list(range(len(states)))
    assert repr(states[-1]) == repr(vm.execute(text, case))  # NaN is not equal to itself
