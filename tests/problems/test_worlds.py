from pathlib import Path

import pytest

from pushgp import (
    InputError,
    UserCodeError,
    World,
    WorldProblem,
    action,
    evolve,
    find_problem,
    replay,
    sensor,
)


class Counter(World):
    """Counts up from its case. The error is the count."""

    def __init__(self, stop=None, repeats=False, action_limit=None):
        self.stop, self.repeats, self.action_limit, self.log = stop, repeats, action_limit, []

    def start(self, case):
        self.count = case.pop()
        assert not self.log
        assert not hasattr(self, "has_acted")
        self.done = self.count == self.stop

    @sensor
    def odd(self):
        return self.count % 2 == 1

    @action
    def up(self):
        self.add(1)

    @action("integer --")
    def add(self, amount):
        self.log.append(amount)
        self.count, self.has_acted = self.count + amount, True
        self.done = self.count == self.stop

    @action
    def divide(self):
        self.count = 12 // self.count

    def error(self):
        return abs(self.count)


def counting(world=None, **options):
    return WorldProblem(world or Counter(), [[0], [1], [2], [3]], **options)


def errors(problem, *texts):
    return problem.case_errors([problem.read(text) for text in texts], problem.distinct).tolist()


@pytest.mark.parametrize(
    ("options", "text", "counts", "moves"),
    [
        ({}, "(IF odd (add 5) (PROGN2 up up))", [2, 6, 4, 8], 6),
        ({}, "(counter_odd exec_if (5 counter_add) (counter_up counter_up))", [2, 6, 4, 8], 6),
        ({"stop": 2}, "(PROGN3 up up up)", [2, 2, 2, 6], 6),
        ({"action_limit": 2}, "(PROGN3 up up up)", [2, 3, 4, 5], 8),
        ({"action_limit": 5, "repeats": True}, "(PROGN2 up (add 2))", [7, 8, 9, 10], 20),
        ({"action_limit": 5, "repeats": True, "stop": 2}, "up", [2, 2, 2, 8], 8),
        (
            {"action_limit": 5, "repeats": True},
            "(counter_odd exec_when counter_up)",
            [0, 2, 2, 4],
            2,
        ),
        ({}, "(exec_y ())", [1, 2, 3, 4], 0),  # running out of steps costs 1
    ],
)
def test_executions(options, text, counts, moves):
    problem = counting(Counter(**options))
    assert errors(problem, text) == [counts]
    assert problem.score(text).moves == moves
    assert sum(replay(problem, text, case)[-1].move for case in problem.cases) == moves


def test_state_does_not_leak():
    world = Counter(stop=1)
    problem = counting(world)
    assert errors(problem, "up", "(add 5)", "up") == [[1, 1, 3, 4], [5, 1, 7, 8], [1, 1, 3, 4]]
    assert (problem.cases, world.log) == ([[0], [1], [2], [3]], [])


def test_an_exception_is_blamed():
    problem, line = counting(), Counter.divide.function.__code__.co_firstlineno + 2
    message = rf"test_worlds.py, line {line}: ZeroDivisionError.*\n.*up divide.*\n  case: \[-1\]"
    with pytest.raises(UserCodeError, match=message):
        WorldProblem(Counter(), [[3], [-1], [2]]).score("(PROGN2 up divide)")
    with pytest.raises(UserCodeError, match=message):
        replay(problem, "(PROGN2 up divide)", [-1])
    with pytest.raises(UserCodeError, match="ZeroDivisionError"):
        evolve(problem, population_size=50, max_generations=1)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"start": lambda self, case: {}[7]}, "KeyError: 7"),
        ({"error": lambda self: -1}, "from 0 up"),
        ({"error": World.error}, "needs an error method"),
        ({"odd": sensor(lambda self: "yes")}, "the result of odd"),
    ],
)
def test_mistakes_in_a_world(members, message):
    with pytest.raises(UserCodeError, match=message):
        counting(type("Faulty", (Counter,), members)()).score("(IF odd up up)")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: WorldProblem(Counter), "an instance"),
        (lambda: WorldProblem(World()), "no method marked"),
        (lambda: WorldProblem(Counter(), []), "no cases"),
        (lambda: counting(Counter(repeats=True)), "needs an action_limit"),
        (lambda: counting(Counter(action_limit=0)), "action_limit must be"),
        (lambda: sensor("-- string"), "stack for a world"),
    ],
)
def test_bad_problems(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_subclass_inherits_and_overrides():
    class Fast(Counter):
        @action
        def up(self):
            self.add(10)

    assert errors(counting(Fast()), "(IF odd up (add 1))") == [[1, 11, 3, 13]]
    assert errors(counting(), "up") == [[1, 2, 3, 4]]


def test_two_worlds_of_one_name_stay_apart():
    first, second = (counting(type("Namesake", (Counter,), {})(stop=stop)) for stop in (1, 2))
    for problem in (second, first):
        best = evolve(problem, without="divide", population_size=20, max_generations=1).best
        assert best.error == problem.score(str(best.program)).error
        assert replay(problem, "up", [0])[-1].action == "up"


def test_checks_refute_a_program():
    problem = WorldProblem(Counter(), [[0]], checks=lambda _: [[[0], [0]], [[4]]])
    assert problem.score("(add 0)") == (4, 2, 3, 3)
    assert problem.refute(problem.read("(add 0)"), 0, 1).cases == [[0], [4]]


def test_passing_the_checks_alone_is_not_a_solution():
    world = Counter(stop=0)  # so every program passes from 0, and none from 0.5
    problem = WorldProblem(world, [[0], [0.5]], checks=lambda _: [[[0]]])
    assert not evolve(problem, without="divide", population_size=50, max_generations=2).solved


def test_the_vacuum_example_is_solved():
    problem = find_problem(f"{Path(__file__).parents[2] / 'examples' / 'vacuum.py'}:problem")
    assert problem.score("(IF dirty suck (IF blocked turn forward))").hits == 30
    run = evolve(problem, population_size=200, max_evaluations=10_000)
    assert run.solved
    assert all("*" not in replay(problem, run.best.program, n)[-1].picture for n in range(30))
