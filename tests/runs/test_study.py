import pytest
from birth_audit import nested
from builders import CUBIC, FOUNDER, SOLUTION

import pushgp


@pytest.mark.parametrize("x", range(10))
def test_the_papers_solution_gives_the_cubic(x):
    state = pushgp.execute(SOLUTION, [x], stacks={"integer": [x]}, push_code=True, seed=x)
    assert (state["integer"][-1], state.steps, state.finished) == (x**3 - 2 * x**2 - x, 61, True)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_the_founder_adds_a_random_instruction_to_its_beginning(preset):
    litter = pushgp.children(FOUNDER, 50, preset=preset)
    added = [nested(child)[0] for child in litter.children]
    assert [nested(child)[1:] for child in litter.children] == [nested(FOUNDER)] * 50
    assert all(isinstance(atom, str) for atom in added)
    assert len(set(added)) > 5
    assert nested(litter.form) == ("?", *nested(FOUNDER))


def test_the_solution_adds_to_both_of_its_parts():
    first, second = nested(pushgp.parse(SOLUTION))
    litter = pushgp.children(SOLUTION, 50, preset="paper")
    assert nested(litter.form) == (("?", first), ("?", second))
    for (a, kept), (b, also_kept) in map(nested, litter.children):
        assert (type(a), type(b), kept, also_kept) == (str, str, first, second)


def test_children_follow_the_seed():
    first, again, other = (pushgp.children(FOUNDER, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_program_without_children():
    litter = pushgp.children("(code_pop)", 4)
    assert (litter.children, litter.childless, litter.form) == ([], 4, None)


@pytest.mark.parametrize(
    ("problem", "program", "error", "hits"),
    [
        ("cubic", f"({CUBIC})", 0, 10),
        ("cubic", "()", sum(abs(x**3 - 2 * x**2 - 2 * x) for x in range(10)), 1),
        ("sextic", "()", sum(abs(x**6 - 2 * x**4 + x**2 - 2 - x) for x in range(10)), 0),
        ("cubic", "(0)", 1e14, 0),
        ("cubic", f"({CUBIC} exec_y ())", 1e14, 0),
        ("cubic", f"({CUBIC} integer_rand integer_add)", 100, 0),  # each case's worst
    ],
)
@pytest.mark.parametrize("engine", ["autopush", "pushpop"])
def test_score(problem, program, error, hits, engine):
    assert pushgp.score(problem, program, engine) == (error, hits, 10)
