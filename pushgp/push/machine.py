"""Executing a program, and looking at the stacks that it leaves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pushgp.errors import InputError, check_count, check_seed, unknown
from pushgp.interpreter import STACKS, Ending, Execution
from pushgp.push.programs import Program, as_program
from pushgp.push.values import PYTHON_TYPES, for_stack, listed, typed

if TYPE_CHECKING:
    from pushgp.push.batches import Outputs

Stacks = Mapping[str, Sequence[Any]]

_LIMIT_NAMES = {
    Ending.STEP_LIMIT: "step_limit",
    Ending.STACK_LIMIT: "stack_limit",
    Ending.MEMORY_LIMIT: "memory_limit",
}


@dataclass(frozen=True)
class State:
    """The stacks by name, bottom first. `limit` names any limit that ended the execution."""

    stacks: dict[str, list[Any]]
    steps: int
    limit: str | None

    def __getitem__(self, stack: str) -> list[Any]:
        return self.stacks[stack]

    @property
    def finished(self) -> bool:
        return self.limit is None and not self.stacks["exec"]


@dataclass(frozen=True, kw_only=True)
class Interpreter:
    """The Push machine, with its limits. It holds no state, so threads can share one."""

    step_limit: int = 10_000
    point_limit: int = 100
    stack_limit: int = 10_000
    memory_limit: int = 64 * 2**20

    def __post_init__(self) -> None:
        check_count("step_limit", self.step_limit, 0, 2**31 - 1)
        check_count("point_limit", self.point_limit, 1, 1_000_000)
        check_count("stack_limit", self.stack_limit, 1, 200_000)
        check_count("memory_limit", self.memory_limit, 0, 2**32)

    def execute(
        self,
        program: Program | str,
        inputs: Iterable[Any] = (),
        *,
        stacks: Stacks | None = None,
        seed: int = 0,
        push_code: bool = False,
    ) -> State:
        """Run a program to its end, or to a limit.

        `in1`, `in2`, ... read `inputs`. `stacks` gives what the stacks hold at the start, bottom
        first. `push_code` puts the program on the code stack too.
        """
        execution = self._start(program, inputs, stacks, seed, push_code)
        execution.run()
        return _state_of(execution)

    def trace(
        self,
        program: Program | str,
        inputs: Iterable[Any] = (),
        *,
        stacks: Stacks | None = None,
        seed: int = 0,
        push_code: bool = False,
    ) -> Iterator[State]:
        """Like `execute`, but yield the state at the start and after each step."""
        execution = self._start(program, inputs, stacks, seed, push_code)
        yield _state_of(execution)
        while execution.step():
            yield _state_of(execution)

    def execute_many(
        self,
        programs: Iterable[Program | str],
        cases: Any,
        output: str = "integer",
        *,
        n_jobs: int | None = 1,
        seed: int = 0,
        push_code: bool = False,
    ) -> "Outputs":
        """Run every program on every case (a row of inputs), and give the top of one stack."""
        from pushgp.push.batches import execute_batch  # one execution needs no NumPy

        return execute_batch(self, programs, cases, output, n_jobs, check_seed(seed), push_code)

    def _start(
        self,
        program: Program | str,
        inputs: Iterable[Any],
        stacks: Stacks | None,
        seed: int,
        push_code: bool,
    ) -> Execution:
        if not isinstance(stacks, Mapping | None):
            raise InputError(f"stacks must map names to lists of items, not {stacks!r:.40}")
        values = [typed(value, f"input {n}") for n, value in enumerate(listed(inputs, "inputs"), 1)]
        loaded = {name: self._stack_items(name, items) for name, items in (stacks or {}).items()}
        return Execution(as_program(program), self, values, loaded, check_seed(seed), push_code)

    def _stack_items(self, name: str, items: Sequence[Any]) -> list[Any]:
        if name not in STACKS:
            raise unknown("stack", name, STACKS)
        items = listed(items, f"the {name} stack")
        if len(items) > self.stack_limit:
            raise InputError(f"the {name} stack has more than {self.stack_limit:,} items")
        if name in PYTHON_TYPES:
            return [for_stack(name, item, f"{name} item {n}") for n, item in enumerate(items, 1)]
        return [as_program(item) for item in items]


def _state_of(execution: Execution) -> State:
    if execution.ending == Ending.NO_SUCH_INPUT:
        raise InputError(f"step {execution.steps} reads an input that was not given")
    stacks: dict[str, list[Any]] = {
        name: [kind(value) for value in execution.values(name)]
        for name, kind in PYTHON_TYPES.items()
    }
    for name in ("code", "exec"):
        stacks[name] = execution.items(name, Program)
    return State(stacks, execution.steps, _LIMIT_NAMES.get(execution.ending))


execute = Interpreter().execute
