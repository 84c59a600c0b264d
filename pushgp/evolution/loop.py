"""The one evolution loop."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np

from pushgp.errors import InputError, check_count, check_number, check_seed, unknown
from pushgp.evolution.population import Genomes, Population
from pushgp.evolution.problem import Engine, Objective
from pushgp.evolution.stage import Stage
from pushgp.push.threads import thread_count

MAX_POPULATION = 1_000_000
PROGRESS = 0.9  # an error must fall below this share of the record to put a restart off

StopReason = Literal["solved", "generations", "evaluations", "time"]


@dataclass(frozen=True)
class Budget:
    """When to stop. The clock is read between generations, so the first always runs."""

    generations: int | None = None
    evaluations: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for name in ("generations", "evaluations"):
            if getattr(self, name) is not None:
                check_count(f"the number of {name}", getattr(self, name), 1, 2**62)
        if self.seconds is not None:
            check_number("the time limit", self.seconds, 0, 1e9)

    def or_evaluations(self, default: int) -> "Budget":
        """This budget or, if it sets no limit, one of so many evaluations."""
        return Budget(evaluations=default) if self == Budget() else self


@dataclass(frozen=True)
class Generation:
    """`evaluations` counts from the run's start; as a budget, it repeats the run up to here."""

    number: int
    population: Population
    evaluations: int
    seconds: float
    stop_reason: StopReason | None


class Evolution:
    """A run: `for generation in Evolution(problem, engine): ...`.

    After `patience` generations without progress, it starts again from random genomes. A function
    passed as `start`, `survive`, `select`, `vary` or `evaluate` replaces that stage.
    """

    def __init__(
        self,
        problem: Objective,
        engine: Engine,
        budget: Budget | None = None,
        *,
        population_size: int = 1000,
        patience: int | None = None,
        seed: int = 0,
        n_jobs: int | None = 1,
        **replacements: Callable[..., Any],
    ) -> None:
        self.problem = problem
        self.budget = budget or Budget()
        self.population_size = check_count("the population", population_size, 2, MAX_POPULATION)
        self.patience = (
            math.inf if patience is None else check_count("patience", patience, 1, 2**62)
        )
        self.seed = check_seed(seed)
        self.threads = thread_count(n_jobs)
        self.stages: dict[str, Callable[..., Any]] = {
            "start": engine.start,
            "survive": engine.survive,
            "select": engine.select,
            "vary": engine.vary,
            "evaluate": problem.evaluate,
        }
        for name in replacements.keys() - self.stages.keys():
            raise unknown("stage", name, self.stages)
        self.stages |= replacements

    def __iter__(self) -> Iterator[Generation]:
        began = time.perf_counter()
        population = None
        evaluations, seconds, record, stalled = 0, 0.0, math.inf, 0
        for number in count():
            left = (self.budget.evaluations or 2**62) - evaluations
            if population is None or stalled >= self.patience:
                record = math.inf
                founders = self._run("start", number, min(self.population_size, left))
                population = born = self._score(number, founders)
            else:
                population, born = self._breed(number, population, left)

            stalled += 1
            if (standing := self.problem.standing(population)) < record * PROGRESS:
                record, stalled = standing, 0
            evaluations += len(born)
            before, seconds = seconds, time.perf_counter() - began
            reason = self._stop_reason(population, number, evaluations, 2 * seconds - before)
            yield Generation(number, population, evaluations, seconds, reason)
            if reason:
                return

    def _run(self, name: str, number: int, *arguments: Any) -> Any:
        return self.stages[name](*arguments, Stage(self.seed, number, name, self.threads))

    def _breed(
        self, number: int, population: Population, most: int
    ) -> tuple[Population, Population]:
        """The next population, and the part of it that was evaluated."""
        survivors = population.take(self._indices("survive", number, population))
        if len(survivors) >= self.population_size:
            raise InputError("the survive stage left no room for children")
        rescored = len(survivors) if self.problem.cases_change and len(survivors) < most else 0
        children = min(self.population_size - len(survivors), most - rescored)
        parents = self._indices("select", number, population, children)
        genomes = self._run("vary", number, population.genomes, parents)
        born = self._score(number, survivors.genomes.join(genomes) if rescored else genomes)
        keeps_errors = len(survivors) and not self.problem.cases_change
        return survivors.join(born) if keeps_errors else born, born

    def _indices(self, name: str, number: int, population: Population, *arguments: Any) -> Any:
        indices = np.ascontiguousarray(self._run(name, number, population, *arguments), np.intp)
        if indices.size and not 0 <= indices.min() <= indices.max() < len(population):
            raise InputError(f"the {name} stage gave an index outside the population")
        return indices

    def _score(self, number: int, genomes: Genomes) -> Population:
        given = self._run("evaluate", number, genomes)
        if isinstance(given, list) and len(lengths := {np.size(row) for row in given}) > 1:
            raise InputError(f"error vectors must be of one length, but have {sorted(lengths)}")
        errors = np.asarray(given, np.float64)
        if errors.ndim not in (1, 2) or len(errors) != len(genomes):
            raise InputError(f"{len(genomes)} genomes were given errors of shape {errors.shape}")
        if (errors < 0).any():
            raise InputError(f"errors count from 0 up, but one is {np.nanmin(errors)}")
        errors = np.where(np.isnan(errors), np.inf, errors)
        if errors.ndim == 1:
            return Population(genomes, errors)
        return Population(genomes, errors.sum(axis=1), errors)

    def _stop_reason(
        self, population: Population, number: int, evaluations: int, seconds_after_next: float
    ) -> StopReason | None:
        budget = self.budget
        if self.problem.is_solved(population):
            return "solved"
        if budget.generations is not None and number + 1 >= budget.generations:
            return "generations"
        if budget.evaluations is not None and evaluations >= budget.evaluations:
            return "evaluations"
        if budget.seconds is not None and seconds_after_next >= budget.seconds:
            return "time"
        return None
