"""What the loop asks of a problem and of an engine."""

from abc import ABC, abstractmethod
from typing import Protocol

from numpy.typing import ArrayLike

from pushgp.evolution.population import Genomes, Indices, Population
from pushgp.evolution.stage import Stage


class Problem(ABC):
    """Says how good genomes are."""

    @abstractmethod
    def evaluate(self, genomes: Genomes, stage: Stage) -> ArrayLike:
        """One error for each genome, from 0 up. It may improve the genomes in place."""

    def is_solved(self, population: Population) -> bool:
        return bool(population.errors.min() == 0)


class Engine(Protocol):
    """Says how to start, select and vary."""

    def start(self, count: int, stage: Stage) -> Genomes:
        """Random genomes."""

    def survive(self, population: Population, stage: Stage) -> Indices:
        """Those that pass on unchanged. They must be fewer than the population."""

    def select(self, population: Population, count: int, stage: Stage) -> Indices:
        """The parents of `count` children, a row for each."""

    def vary(self, genomes: Genomes, parents: Indices, stage: Stage) -> Genomes:
        """A child for each row of parents."""
