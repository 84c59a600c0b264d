"""Holland's richer genomes: tagged loci, several chromosomes, two sets of them, spare copies."""

from dataclasses import dataclass

import numpy as np

from pushgp.engines.ga.breeding import Allele, Shift
from pushgp.engines.ga.encodings import Encoding, unpack
from pushgp.errors import InputError, check_count, check_flag, check_number
from pushgp.evolution.population import Genomes
from pushgp.evolution.stage import Stage

MOST_CHROMOSOMES = 256
_OPERATORS = ("inversion", "dominance_change", "translocation", "duplication", "deletion")


@dataclass(frozen=True, kw_only=True)
class Karyotype:
    """Each rate is the chance that the operator acts once on a child's set of chromosomes."""

    diploid: bool = False
    chromosomes: int = 1
    inversion: float = 0.0
    dominance_change: float = 0.0
    translocation: float = 0.0
    duplication: float = 0.0
    deletion: float = 0.0

    def check_karyotype(self, loci: int) -> None:
        check_flag("diploid", self.diploid)
        check_count("chromosomes", self.chromosomes, 1, min(MOST_CHROMOSOMES, loci))
        for name in _OPERATORS:
            check_number(name, getattr(self, name), 0, 1)
        if self.translocation and self.chromosomes == 1:
            raise InputError("translocation is between chromosomes, so set chromosomes=2 or more")
        if self.deletion and not self.duplication:
            raise InputError("deletion removes spare copies of a gene, so it needs duplication")
        if self.dominance_change and not self.has_dominance:
            raise InputError("dominance_change needs diploid=true, or duplication")

    @property
    def is_tagged(self) -> bool:
        """If not, a genome is just its string."""
        return self.has_dominance or self.chromosomes > 1 or self.inversion > 0

    @property
    def has_dominance(self) -> bool:
        return self.diploid or self.duplication > 0

    @property
    def sets(self) -> int:
        return 2 if self.diploid else 1

    def capacity(self, loci: int) -> int:
        return self.sets * loci * (2 if self.duplication else 1)

    def tagged_founders(self, encoding: Encoding, count: int, stage: Stage) -> Genomes:
        """The loci start in order, shared evenly among the chromosomes."""
        loci = np.arange(encoding.length)
        bits = unpack(encoding.founders(count * self.sets, stage), len(loci))
        alleles = bits.reshape(count, -1) + np.uint8(Allele.ZERO)
        if self.has_dominance:
            is_recessive = stage.part("dominance").generator().integers(0, 2, alleles.shape, bool)
            alleles[is_recessive & (alleles == Allele.ONE)] = Allele.RECESSIVE_ONE
        tags = loci << Shift.LOCUS | loci * self.chromosomes // len(loci) << Shift.CHROMOSOME
        genomes = Genomes.blank(count, self.capacity(len(loci)), np.dtype(np.int32))
        genomes.lengths[:] = alleles.shape[1]
        genomes.genes[:, : alleles.shape[1]] = alleles | np.concatenate(
            [tags | which << Shift.SET for which in range(self.sets)]
        )
        return genomes

    def is_sound(self, genomes: Genomes, loci: int) -> bool:
        """Whether each set is in order, fits its room and has every locus."""
        genes = genomes.packed().view(np.int32).astype(np.int64)
        allele, locus = genes & 3, genes % (1 << Shift.CHROMOSOME) >> Shift.LOCUS
        which, chromosome = genes >> Shift.SET, genes % (1 << Shift.SET) >> Shift.CHROMOSOME
        sets = np.repeat(np.arange(len(genomes)), genomes.lengths) * self.sets + which
        return bool(
            ((allele <= Allele.ONE) & (locus < loci) & (chromosome < self.chromosomes)).all()
            and ((which >= 0) & (which < self.sets)).all()
            and (np.diff(sets * MOST_CHROMOSOMES + chromosome) >= 0).all()
            and np.bincount(sets, minlength=1).max() <= self.capacity(loci) // self.sets
            and np.bincount(sets * loci + locus, minlength=len(genomes) * self.sets * loci).all()
        )
