"""Scoring an engine's genomes on a problem's cases, and keeping the best program."""

import math
from dataclasses import dataclass

import numpy as np

from pushgp.errors import check_number, unknown
from pushgp.evolution.population import Errors, Genomes, Indices, Population
from pushgp.evolution.problem import Engine, Objective
from pushgp.evolution.sampling import farthest_first
from pushgp.evolution.stage import Stage
from pushgp.interpreter import Programs, pairs_of
from pushgp.problems.cases import Problem
from pushgp.push.programs import Program, parse

SAMPLINGS = ("all", "random", "informed")
FEWEST_SAMPLED, MOST_SAMPLED = 16, 128
FINALISTS = 16  # of each generation meet every training case, and inform the next sample
MOST_EXAMINED = 1024  # training cases that finalists meet, unless they pass them all


@dataclass(frozen=True)
class Sampling:
    """Which training cases a generation meets: down-sampling (Hernandez et al. 2019)."""

    sampling: str = "informed"
    sample_share: float = 0.1

    def __post_init__(self) -> None:
        check_number("sample_share", self.sample_share, 0, 1)
        if self.sampling not in SAMPLINGS:
            raise unknown("sampling", self.sampling, SAMPLINGS)


class Examiner(Objective):
    """A solution passes the training cases and those kept back. A failed one joins training."""

    cases_change = True

    def __init__(
        self,
        problem: Problem,
        engine: Engine,
        sampling: Sampling,
        training: Indices,
        kept_back: Indices,
    ) -> None:
        self.problem, self.engine, self.sampling = problem, engine, sampling
        self.training, self.kept_back = training, kept_back
        self.best = parse("()")
        self.solved = False
        self._record = (math.inf, math.inf)  # the best one's failures, then its error
        self._fewest_failures = math.inf
        self._next_cases: Indices | None = None

    def evaluate(self, genomes: Genomes, stage: Stage) -> Errors:
        programs = self.engine.express(genomes, stage)
        generator = stage.generator()
        cases = self._next_cases
        if cases is None:
            cases = generator.permutation(self.training)[: self._sample_size()]
        errors = self._errors(programs, cases, stage)

        # Half are the best, and half are any: the best alone would all pass the same cases.
        ranked = np.lexsort((programs.lengths, (errors > 0).sum(axis=(1, 2))))
        others = generator.choice(len(ranked), FINALISTS // 2)
        self._examine(programs.take(np.append(ranked[: FINALISTS // 2], others)), stage)
        return errors.reshape(len(genomes), -1)

    @property
    def failures(self) -> int:
        """Of the best program."""
        return int(self._record[0])

    def standing(self, population: Population) -> float:
        """The finalists' fewest failures. Errors on a sample rise and fall with the sample."""
        return self._fewest_failures

    def is_solved(self, population: Population) -> bool:
        return self.solved

    def _sample_size(self) -> int:
        if self.sampling.sampling == "all":
            return len(self.training)
        size = min(round(self.sampling.sample_share * len(self.training)), MOST_SAMPLED)
        return min(max(size, FEWEST_SAMPLED), len(self.training))

    def _errors(self, programs: Genomes, cases: Indices, stage: Stage) -> Errors:
        batch = Programs.of_nodes(programs.genes)
        return self.problem.errors(batch, lambda i: _program(programs, i), cases, stage.threads)

    def _examine(self, finalists: Genomes, stage: Stage) -> None:
        cases = self.training[:MOST_EXAMINED]
        errors = self._errors(finalists, cases, stage).sum(axis=2)
        failures, totals = (errors > 0).sum(axis=1), errors.sum(axis=1)
        best = int(np.lexsort((finalists.lengths, totals, failures))[0])
        self._fewest_failures, self._next_cases = float(failures[best]), None
        if self.sampling.sampling == "informed":
            size = min(self._sample_size(), len(cases))
            self._next_cases = cases[farthest_first(errors == 0, size, stage.generator())]
        if failures[best] == 0 or (failures[best], totals[best]) < self._record:
            self.best, self._record = _program(finalists, best), (failures[best], totals[best])
        if failures[best] == 0:
            self._validate(self.best, stage)

    def _validate(self, program: Program, stage: Stage) -> None:
        cases = np.append(self.training[MOST_EXAMINED:], self.kept_back)
        (errors,) = self.problem.case_errors([program], cases, stage.threads)
        failed = cases[errors > 0]
        self.solved = not len(failed)
        if not self.solved:
            # One is enough to refute the program, and the rest can still test the next.
            self.training = np.append(failed[0], self.training[self.training != failed[0]])
            self.kept_back = self.kept_back[self.kept_back != failed[0]]
            if self._next_cases is not None:
                self._next_cases = np.append(self._next_cases, failed[0])
            self._record = len(failed), errors.sum()


def _program(programs: Genomes, index: int) -> Program:
    return Program(pairs_of(programs.genes[index, : programs.lengths[index]]))
