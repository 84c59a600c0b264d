import numpy as np
import pytest
from birth_audit import registered
from builders import breed, counter, first_refusal


def children_of(founders, generations=2, **options):
    return breed(founders, {}, generations, engine="pushpop", **options)[-1]


def test_each_case_leaves_a_potential_child():
    children, _ = children_of(["(code_frominteger code_wrap child_fromcode)"] * 500)
    counts = [children.count(f"({x})") for x in range(10)]
    assert (sum(counts), min(counts) > 25) == (500, True)


def test_a_child_is_one_left_while_its_parent_was_tested():
    """Its answer is drawn at random, and so shows in both its error and its child."""
    founder = "(integer_rand 2000 integer_add integer_dup code_frominteger in code_frominteger"
    founders, tested = [f"{founder} code_list child_fromcode)"] * 50, []

    def select(population, count, stage):
        tested.extend(population.case_errors.tolist())
        return np.arange(count)[:, None]

    children, _ = children_of(founders, select=select)
    for child, errors in zip(children, tested, strict=True):
        x, answer = sorted(map(int, child[1:-1].split()))
        assert errors[x] == answer - (x**3 - 2 * x**2 - x)


def test_children_of_a_real_run_come_from_the_child_stack():
    settings = {"code_share": 0.3, "drawing_share": 0.1, "tournament_size": 2}
    register = registered(
        "sextic", "pushpop", 300, 4, settings=settings, without="code_rand code_perturb"
    )
    execute, checked = register.engine.interpreter.execute, 0
    for parent, child in {(child.parent.text, child.text) for child in register.births}:
        assert child != parent
        if not any(word in parent for word in ("_rand", "perturb", "neighbour", "elder")):
            ends = (
                execute(parent, [x], stacks={"integer": [x]}, push_code=True) for x in range(10)
            )
            assert any(child == str(end["child"][-1]) for end in ends if end["child"])
            checked += 1
    assert checked > 20


def test_the_code_stack_holds_no_child():
    _, census = children_of(["(1 2)"] * 2)
    assert (census.random_programs, census.refusals["no child"]) == (2, 2)


@pytest.mark.parametrize(("rule", "period"), [("clone", 1), ("ancestor", 3), ("duplicate", 1)])
def test_no_cloning(rule, period):
    founder = counter(0, period).replace(")", " child_fromcode)")
    assert first_refusal(founder, {rule: True}, 5, engine="pushpop") == (period, rule)


def test_neighbours_are_counted_round_the_population():
    founders = [f"({n} neighbour_to_code child_fromcode)" for n in (1, 5, -2, -7)]
    assert children_of(founders).programs == [founders[row] for row in (1, 2, 0, 0)]


def test_elders_are_ranked_by_error():
    founders = [
        f"(code_quote ({n} elder_to_code child_fromcode) child_fromcode)" for n in (0, 1, 5)
    ]
    children, _ = children_of(founders, 3, evaluate=lambda *_: np.array([2.0, 3.0, 1.0]))
    assert children == [founders[row] for row in (2, 0, 1)]
