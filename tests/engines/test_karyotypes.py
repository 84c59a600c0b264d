from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pushgp.engines.ga.encodings import Encoding, unpack
from pushgp.engines.ga.engine import GeneticEngine
from pushgp.evolution.stage import Stage

RECESSIVE, ZERO, ONE = range(3)
seeds = st.integers(0, 2**64 - 1)


class Gene(NamedTuple):
    allele: int
    locus: int
    chromosome: int = 0
    set: int = 0


def engine_for(length, **chosen):
    return GeneticEngine(encoding=Encoding(length), **{"crossover": 0, "mutation": 0} | chosen)


def genomes_of(engine, *genomes):
    genes = [a | n << 2 | c << 22 | s << 30 for genome in genomes for a, n, c, s in genome]
    return engine.adopt(np.array(genes, np.int32), np.array(list(map(len, genomes))))


def decoded(genomes):
    return [
        tuple(Gene(g & 3, g >> 2 & 0xFFFFF, g >> 22 & 255, g >> 30) for g in genes[:length])
        for genes, length in zip(genomes.genes.tolist(), genomes.lengths, strict=True)
    ]


def children(engine, mother, father=None, count=600):
    elders = genomes_of(engine, mother, father or mother)
    return decoded(engine.vary(elders, np.tile([0, 1], (count, 1)), Stage(0, 1, "vary")))


def in_order(alleles, chromosome_length=99, which=0):
    return [Gene(allele, n, n // chromosome_length, which) for n, allele in enumerate(alleles)]


def loci(genome):
    return "".join(str(gene.locus) for gene in genome)


def alleles(genome):
    return tuple(gene.allele for gene in genome)


@st.composite
def engines(draw, **fixed):
    length, rates = draw(st.integers(1, 70)), st.sampled_from([0, 0.5, 1])
    chromosomes, duplication = draw(st.integers(1, min(length, 5))), draw(rates)
    chosen = {
        **{"diploid": draw(st.booleans()), "chromosomes": chromosomes, "duplication": duplication},
        "inversion": draw(st.floats(0.1, 1)),
        "translocation": draw(rates) * (chromosomes > 1),
        "deletion": draw(rates) * (duplication > 0),
        "crossing": draw(st.sampled_from(["points", "uniform", "per-bit"])),
    }
    return engine_for(length, **chosen | fixed)


def descendants(engine, seed, parents):
    founders = genomes = engine.start(len(parents), Stage(seed, 0, "start"))
    for generation in range(1, 12):
        genomes = engine.vary(genomes, parents, Stage(seed, generation, "vary"))
    return founders, genomes


@settings(max_examples=40)
@given(engines(), seeds)
def test_moving_and_copying_genes_keeps_the_expressed_string(engine, seed):
    founders, last = descendants(engine, seed, np.arange(4).repeat(2).reshape(4, 2))
    assert engine.texts(last) == engine.texts(founders)


@settings(max_examples=40)
@given(engines(crossover=0.9, mutation=0.1), seeds)
def test_every_set_keeps_every_locus(engine, seed):
    length, parents = engine.encoding.length, np.array([[0, 1], [1, 2], [2, 0]])
    _, last = descendants(engine, seed, parents)
    bits = unpack(engine.strings(last), length).tolist()
    for genome, string in zip(decoded(last), bits, strict=True):
        places = [(gene.set, gene.chromosome) for gene in genome]
        assert places == sorted(places)
        assert {(g.set, g.locus) for g in genome} == {*product(range(engine.sets), range(length))}
        assert len(genome) <= engine.sets * length * (2 if engine.duplication else 1)
        present = {(gene.locus, gene.allele) for gene in genome}
        assert string == [(n, ONE) in present or (n, ZERO) not in present for n in range(length)]
    assert decoded(engine.adopt(**engine.export(last))) == decoded(last)


def test_founders_share_their_loci_among_the_chromosomes():
    founders = decoded(engine_for(5, diploid=True, chromosomes=2).start(400, Stage(0, 0, "")))
    places = [(n, chromosome, s) for s in (0, 1) for n, chromosome in enumerate([0, 0, 0, 1, 1])]
    assert [gene[1:] for gene in founders[0]] == places
    seen = Counter(gene.allele for genome in founders for gene in genome)
    assert seen == pytest.approx({ZERO: 2000, ONE: 1000, RECESSIVE: 1000}, rel=0.1)


@pytest.mark.parametrize(
    ("one", "other", "bit"),
    [
        (ZERO, ZERO, "0"),
        (ZERO, RECESSIVE, "0"),
        (ZERO, ONE, "1"),
        (RECESSIVE, RECESSIVE, "1"),
        (RECESSIVE, ONE, "1"),
        (ONE, ONE, "1"),
    ],
)
def test_hollands_table_of_dominance(one, other, bit):
    engine = engine_for(2, diploid=True)
    genome = in_order([one, other]) + in_order([other, one], which=1)
    assert engine.texts(genomes_of(engine, genome)) == [bit * 2]


def test_inversion_reverses_one_segment():
    born = children(engine_for(4, inversion=1), in_order([ONE] * 4))
    assert set(map(loci, born)) == {"0123", "1023", "0213", "0132", "2103", "0321", "3210"}


def test_inversion_stays_within_a_chromosome():
    born = children(engine_for(4, inversion=1, chromosomes=2), in_order([ONE] * 4, 2))
    assert set(map(loci, born)) == {"0123", "1023", "0132"}


def test_a_change_of_dominance_swaps_the_kinds_of_one_in_an_inverted_segment():
    engine = engine_for(3, diploid=True, dominance_change=1)
    mother = in_order([ONE, ZERO, RECESSIVE]) + in_order([ONE, ZERO, RECESSIVE], which=1)
    assert {(loci(child[:3]), *alleles(child[:3])) for child in children(engine, mother)} == {
        ("012", ONE, ZERO, RECESSIVE),
        ("012", RECESSIVE, ZERO, RECESSIVE),
        ("012", ONE, ZERO, ONE),
        ("102", ZERO, RECESSIVE, RECESSIVE),
        ("021", ONE, ONE, ZERO),
        ("210", ONE, ZERO, RECESSIVE),
    }


def test_translocation_exchanges_tails():
    born = children(engine_for(4, chromosomes=2, translocation=1), in_order([ONE] * 4, 2))
    seen = {tuple(loci(g for g in child if g.chromosome == n) for n in (0, 1)) for child in born}
    cuts = product(range(3), repeat=2)
    assert seen == {("01"[:i] + "23"[j:], "23"[:j] + "01"[i:]) for i, j in cuts}


def test_duplication_puts_a_copy_beside_a_gene_while_there_is_room():
    engine, mother = engine_for(3, duplication=0.6), in_order([ONE] * 3)
    seen = Counter(map(loci, children(engine, mother, count=2000)))
    assert seen == pytest.approx({"012": 800, "0012": 400, "0112": 400, "0122": 400}, rel=0.15)
    assert set(map(loci, children(engine, mother * 2))) == {"012012"}


def test_deletion_takes_only_a_spare_copy():
    engine, mother = engine_for(3, duplication=1e-12, deletion=1), in_order([ONE] * 3)
    assert set(map(loci, children(engine, [*mother, Gene(ZERO, 0)]))) == {"012", "120"}
    assert set(map(loci, children(engine, mother))) == {"012"}


def test_crossover_matches_loci_and_keeps_the_mothers_order():
    engine = engine_for(3, inversion=1e-12, crossover=1, points=1)
    mother, father = [Gene(ZERO, 2), Gene(ZERO, 0), Gene(ZERO, 1)], in_order([ONE, ZERO, ONE])
    born = children(engine, mother, father)
    assert set(map(loci, born)) == {"201"}
    assert {alleles(child)[:2] for child in born} == set(product([ZERO, ONE], repeat=2))
    assert {alleles(child)[2] for child in born} == {ZERO}


def test_chromosomes_segregate_whole_and_independently():
    engine = engine_for(6, chromosomes=3, crossover=1, crossing="per-bit", recombination=0)
    born = children(engine, in_order([ZERO] * 6, 2), in_order([ONE] * 6, 2), 2400)
    wanted = {(a, a, b, b, c, c): 300 for a, b, c in product([ZERO, ONE], repeat=3)}
    assert Counter(map(alleles, born)) == pytest.approx(wanted, rel=0.2)


@pytest.mark.parametrize(
    ("chosen", "wanted"),
    [({"inversion": 1}, {ONE: 1000}), ({"duplication": 1e-12}, {ONE: 500, RECESSIVE: 500})],
)
def test_mutation_gives_any_other_allele(chosen, wanted):
    born = children(engine_for(10, mutation=0.25, **chosen), in_order([ZERO] * 10), count=400)
    seen = Counter(gene.allele for child in born for gene in child)
    assert seen == pytest.approx(wanted | {ZERO: 3000}, rel=0.15)


@pytest.mark.parametrize(
    "genome",
    [
        [],
        [Gene(ONE, 0), Gene(ONE, 0)],
        [Gene(ONE, 0), Gene(ONE, 1), Gene(ONE, 2)],
        [Gene(3, 0), Gene(ONE, 1)],
        [Gene(ONE, 0, 1), Gene(ONE, 1, 0)],
        [Gene(ONE, 0), Gene(ONE, 1, 2)],
        [Gene(ONE, 0), Gene(ONE, 1, 0, 1)],
    ],
)
def test_a_malformed_genome_is_not_adopted(genome):
    with pytest.raises(ValueError, match="malformed"):
        genomes_of(engine_for(2, chromosomes=2, duplication=0.5), genome)
