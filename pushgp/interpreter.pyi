"""The Push machine, compiled from interpreter/."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar, final

from numpy.typing import NDArray

_Code = TypeVar("_Code", bound=Code)

MAX_INPUTS: int
MAX_INTEGER: int
STACKS: dict[str, int]
DEFINITIONS: dict[str, Definition]

class Definition(NamedTuple):
    name: str
    op: int
    takes: tuple[str, ...]
    gives: tuple[str, ...]
    doc: str

class Op(IntEnum):
    LIST = 0
    INTEGER_LITERAL = 1
    FLOAT_LITERAL = 2
    BOOLEAN_LITERAL = 3
    INPUT = 4
    VARIABLE = 5

class Ending(IntEnum):
    FINISHED = 0
    STEP_LIMIT = 1
    STACK_LIMIT = 2
    MEMORY_LIMIT = 3
    NO_SUCH_INPUT = 4

class Code:
    def __init__(
        self, nodes: Sequence[tuple[int, float]], needs_every_input: bool = False
    ) -> None: ...
    @property
    def points(self) -> int: ...
    @property
    def inputs(self) -> int: ...
    @property
    def formula_depth(self) -> int: ...
    @property
    def needs_every_input(self) -> bool: ...
    def to_nodes(self) -> list[tuple[int, float]]: ...

@final
class Execution:
    def __init__(
        self,
        program: Code,
        limits: object,
        inputs: Sequence[tuple[str, float]],
        stacks: Mapping[str, Sequence[Code | float]],
        seed: int,
        push_code: bool,
    ) -> None: ...
    def step(self) -> bool: ...
    def run(self) -> None: ...
    @property
    def steps(self) -> int: ...
    @property
    def ending(self) -> Ending: ...
    def values(self, name: str) -> list[float]: ...
    def items(self, name: str, kind: type[_Code]) -> list[_Code]: ...

class Job:
    def __init__(self, size: int, chunk: int) -> None: ...
    @property
    def chunks(self) -> int: ...
    def cancel(self) -> None: ...
    def work(self) -> None: ...  # each subclass defines it

class Batch(Job):
    def __init__(
        self,
        programs: list[Any],
        parse: Callable[[str], Code],
        cases: int,
        block: int,
        cases_per_chunk: int,
    ) -> None: ...
    @property
    def programs(self) -> list[Code]: ...

@final
class ProgramBatch(Batch):
    def __init__(
        self,
        programs: list[Any],
        parse: Callable[[str], Code],
        limits: object,
        input_stacks: Sequence[str],
        inputs: NDArray[Any],
        output: str,
        seed: int,
        push_code: bool,
        results: tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]],
    ) -> None: ...

@final
class FormulaBatch(Batch):
    def __init__(
        self,
        formulas: list[Any],
        parse: Callable[[str], Code],
        table: NDArray[Any],
        out: NDArray[Any],
    ) -> None: ...
    @property
    def misfit(self) -> int: ...
