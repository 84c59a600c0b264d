"""Populations, as a few flat arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Errors = NDArray[np.float64]


@dataclass(frozen=True)
class Genomes:
    """Genome i is `genes[i, :lengths[i]]`. What a gene is depends on the engine."""

    genes: NDArray[Any]
    lengths: NDArray[np.int32]

    @classmethod
    def blank(cls, count: int, capacity: int, gene: np.dtype[Any]) -> "Genomes":
        return cls(np.empty((count, capacity), gene), np.zeros(count, np.int32))

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, indices: Indices) -> "Genomes":
        return Genomes(self.genes.take(indices, axis=0), self.lengths[indices])

    def join(self, other: "Genomes") -> "Genomes":
        # As bytes, since NumPy copies records field by field.
        genes = np.concatenate([self.genes.view(np.uint8), other.genes.view(np.uint8)])
        return Genomes(genes.view(self.genes.dtype), np.concatenate([self.lengths, other.lengths]))


@dataclass(frozen=True)
class Population:
    """Genomes with their errors. Lower is better, and a genome that fails has infinity."""

    genomes: Genomes
    errors: Errors
    case_errors: Errors | None = None  # genomes × cases, if the problem gives them

    def __len__(self) -> int:
        return len(self.errors)

    @property
    def best(self) -> int:
        """The index of the least error and, among equals, the shortest genome."""
        tied = np.flatnonzero(self.errors == self.errors.min())
        return int(tied[self.genomes.lengths[tied].argmin()])

    def take(self, indices: Indices) -> "Population":
        case_errors = None if self.case_errors is None else self.case_errors[indices]
        return Population(self.genomes.take(indices), self.errors[indices], case_errors)

    def join(self, other: "Population") -> "Population":
        case_errors = None
        if self.case_errors is not None and other.case_errors is not None:
            case_errors = np.concatenate([self.case_errors, other.case_errors])
        errors = np.concatenate([self.errors, other.errors])
        return Population(self.genomes.join(other.genomes), errors, case_errors)
