"""Populations, as a few flat arrays."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pushgp.evolution.pedigrees import copy_runs

Indices = NDArray[np.intp]
Errors = NDArray[np.float64]

NO_ANSWER = 1e13  # a case's error; more than two integers can differ by


@dataclass(frozen=True)
class Genomes:
    """Genome i is `genes[i, :lengths[i]]`. What a gene is depends on the engine."""

    genes: NDArray[Any]
    lengths: NDArray[np.int32]
    history: NDArray[Any] | None = None  # a record for each, if the engine keeps any

    @classmethod
    def blank(cls, count: int, capacity: int, gene: np.dtype[Any]) -> "Genomes":
        return cls(np.empty((count, capacity), gene), np.zeros(count, np.int32))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def as_bytes(self) -> NDArray[np.uint8]:
        return self.genes.view(np.uint8)

    def packed(self) -> NDArray[np.uint8]:
        """The bytes of one genome after another."""
        sizes = self.lengths.astype(np.int64) * self.genes.itemsize
        packed, rows = (
            np.empty(sizes.sum(), np.uint8),
            np.arange(len(self)) * self.as_bytes.shape[1],
        )
        copy_runs(packed, np.cumsum(sizes) - sizes, self.as_bytes.reshape(-1), rows, sizes)
        return packed

    def take(self, indices: Indices) -> "Genomes":
        history = _take(self.history, indices)
        return Genomes(self.genes.take(indices, axis=0), self.lengths[indices], history)

    def join(self, other: "Genomes") -> "Genomes":
        # As bytes, since NumPy copies records field by field.
        genes = np.concatenate([self.as_bytes, other.as_bytes]).view(self.genes.dtype)
        lengths = np.concatenate([self.lengths, other.lengths])
        return Genomes(genes, lengths, _join(self.history, other.history))


@dataclass(frozen=True)
class Census:
    """How programs that build their own children filled a generation, or a whole run."""

    births: int = 0
    random_programs: int = 0  # in the slots that no birth filled
    reproduction_runs: int = 0
    refusals: Counter[str] = field(default_factory=Counter)  # by the first rule to refuse

    def __add__(self, other: "Census") -> "Census":
        refusals = self.refusals.copy()
        refusals.update(other.refusals)
        return Census(
            self.births + other.births,
            self.random_programs + other.random_programs,
            self.reproduction_runs + other.reproduction_runs,
            refusals,
        )


@dataclass(frozen=True, kw_only=True)
class Brood(Genomes):
    """Children that their parents built, among random programs."""

    mothers: Indices  # in the last generation, or -1
    mates: Indices | None = None
    census: Census
    elders: Genomes  # the last generation
    elder_errors: Errors

    @cached_property
    def elder_ranking(self) -> Indices:
        return np.argsort(self.elder_errors, kind="stable")


@dataclass(frozen=True)
class Population:
    """Genomes with their errors. Lower is better, and a genome that fails has infinity."""

    genomes: Genomes
    errors: Errors
    case_errors: Errors | None = None  # genomes × cases, if the problem gives them
    ids: Indices | None = None  # in the run's ancestry, if it keeps one

    def __len__(self) -> int:
        return len(self.errors)

    @property
    def best(self) -> int:
        """The index of the least error and, among equals, the shortest genome."""
        tied = np.flatnonzero(self.errors == self.errors.min())
        return int(tied[self.genomes.lengths[tied].argmin()])

    def take(self, indices: Indices) -> "Population":
        case_errors, ids = _take(self.case_errors, indices), _take(self.ids, indices)
        return Population(self.genomes.take(indices), self.errors[indices], case_errors, ids)

    def join(self, other: "Population") -> "Population":
        errors = np.concatenate([self.errors, other.errors])
        case_errors, ids = _join(self.case_errors, other.case_errors), _join(self.ids, other.ids)
        return Population(self.genomes.join(other.genomes), errors, case_errors, ids)


def _take(rows: NDArray[Any] | None, indices: Indices) -> NDArray[Any] | None:
    return None if rows is None else rows[indices]


def _join(first: NDArray[Any] | None, second: NDArray[Any] | None) -> NDArray[Any] | None:
    return None if first is None or second is None else np.concatenate([first, second])
