from collections.abc import Callable
from typing import Any

from pushgp.evolution.population import Errors
from pushgp.interpreter import Batch, Columns

NO_ANSWER: float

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
