"""What each stage of a generation is given to work with."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from pushgp.evolution.ancestry import Ancestry
from pushgp.evolution.population import Population
from pushgp.interpreter import Job
from pushgp.push.threads import run_job


class Stage(NamedTuple):
    """One stage of one generation: its own randomness, and the run's threads."""

    seed: int
    generation: int
    name: str
    threads: int = 1
    population: Population | None = None  # the one that is breeding
    ancestry: Ancestry | None = None

    @property
    def key(self) -> int:
        """What compiled code derives each slot's random stream from."""
        digest = blake2b(f"{self.seed} {self.generation} {self.name}".encode(), digest_size=8)
        return int.from_bytes(digest.digest())

    def named(self, name: str) -> "Stage":
        return Stage(self.seed, self.generation, name, *self[3:])

    def part(self, name: str) -> "Stage":
        """The same, with other random numbers."""
        return self.named(f"{self.name} {name}")

    def generator(self) -> np.random.Generator:
        """Random numbers for a stage written in Python. Each call starts the stream again."""
        return np.random.default_rng(self.key)

    def run(self, job: Job) -> None:
        run_job(job, self.threads)
