"""What every system offers, so that it can be run, stopped, shown and recorded."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pushgp.errors import check_count, check_seed
from pushgp.evolution.stage import Stage
from pushgp.pictures import Picture

MOST_STEPS = 10**12


class Findings(NamedTuple):
    figures: dict[str, Any]
    pictures: list[Picture]


class Genealogy(NamedTuple):
    """A row for each kind that has arisen, in order. A founder's parent is -1."""

    parents: NDArray[np.int64]
    times: NDArray[np.int64]
    texts: list[str]
    counts: NDArray[np.int64]  # of the living


class Simulation(ABC):
    """Its options are the arguments of its constructor, after the seed and the steps."""

    contents: Mapping[str, Any] = {}  # in place of options that name a file, for the run file

    def __init__(self, seed: int, steps: int) -> None:
        self.seed, self.steps = check_seed(seed), check_count("steps", steps, 1, MOST_STEPS)
        self.done = 0

    def key(self, name: str) -> int:
        """Of one of its random streams."""
        return Stage(self.seed, 0, name).key

    def stretch(self, usual: int) -> int:
        return min(max(usual, 1), self.steps - self.done)

    @abstractmethod
    def advance(self) -> None:
        """Take some steps, and count them in `done` once there is something to show."""

    @abstractmethod
    def findings(self) -> Findings: ...

    def genealogy(self) -> Genealogy | None:
        return None
