from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from pushgp.evolution.population import Errors
from pushgp.interpreter import Batch, Columns, World

class Scoring(Batch):
    errors: Errors
    def expect(
        self,
        expected: Columns,
        stacks: list[str],
        measure: str | Callable[[Any, Any], float],
        tolerance: float,
        scale: float,
    ) -> None: ...
    def always_answer_alike(self) -> NDArray[Any]: ...

class PackedScoring(Batch):
    wrong: NDArray[Any]
    silent: NDArray[Any]
    def expect(self, wanted: NDArray[Any], in_use: NDArray[Any]) -> None: ...

class WorldScoring(Batch):
    errors: Errors
    moves: NDArray[Any]
    def enter(self, world: World, table: Any) -> None: ...
