from collections.abc import Sequence
from typing import Self

from pushgp.evolution.population import Genomes, Indices
from pushgp.interpreter import Job

class GenomeJob(Job):
    def __init__(
        self,
        children: Genomes,
        key: int,
        sources: Genomes | None = None,
        parents: Indices | None = None,
        rates: Sequence[float] = (1,),
    ) -> None: ...
    def only(self, rows: Indices) -> Self: ...
