from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pushgp import InputError
from pushgp.engines.ga.breeding import fields_of, reals_of
from pushgp.engines.ga.encodings import Encoding, ones_in, pack, pack_fields, read_bits, unpack
from pushgp.engines.ga.engine import GeneticEngine, plain_genomes
from pushgp.engines.ga.schemata import Schema
from pushgp.evolution.population import Population
from pushgp.evolution.stage import Stage

quick = settings(max_examples=40)
seeds = st.integers(0, 2**64 - 1)
lengths = st.sampled_from([1, 2, 63, 64, 65, 128, 129]) | st.integers(1, 200)


def engine_for(length, unit=1, block=0, **chosen):
    encoding = Encoding(length)
    encoding.unit, encoding.block = unit, block
    return GeneticEngine(encoding=encoding, **{"crossover": 1, "mutation": 0} | chosen)


def children(engine, elders=None, parents=(0, 1), count=20, seed=0, generation=1):
    """As rows of bits. By default the mother is all zeros, and the father all ones."""
    length = engine.encoding.length
    genomes = plain_genomes(pack([[0] * length, [1] * length] if elders is None else elders))
    born = engine.vary(genomes, np.tile(parents, (count, 1)), Stage(seed, generation, "vary"))
    bits = unpack(born.genes, 64 * born.genes.shape[1]).astype(int)
    assert not bits[:, length:].any()
    return bits[:, :length]


def cuts(bits):
    return tuple(np.flatnonzero(np.diff(bits)) + 1)


def rows(*texts):
    return pack([list(map(int, text)) for text in texts])


def test_the_first_bit_is_the_highest_of_the_first_word():
    strings = rows("1" + "0" * 62 + "101")
    assert strings.tolist() == [[2**63 + 1, 2**62]]
    assert ones_in(strings).tolist() == [3]


def test_a_genome_is_spelt_in_groups_and_read_without_them():
    assert engine_for(10).texts(plain_genomes(rows("1100000101"))) == ["11000001 01"]
    assert read_bits(" 10\n1 ").tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="character 3 of the genome is '2'"):
        read_bits("102")


@quick
@given(lengths, st.integers(1, 9), st.integers(1, 12), seeds)
def test_k_point_crossover_cuts_k_times_and_only_between_units(units, unit, points, seed):
    for child in children(engine_for(units * unit, unit, points=points), seed=seed):
        assert child[0] == 0
        assert len(cuts(child)) == min(points, units - 1)
        assert all(place % unit == 0 for place in cuts(child))


def test_every_pair_of_cuts_is_as_likely():
    seen = Counter(map(cuts, children(engine_for(5, points=2), count=3000)))
    assert seen == pytest.approx(dict.fromkeys(combinations(range(1, 5), 2), 500), abs=80)


@quick
@given(lengths, st.sampled_from(["points", "uniform", "per-bit"]), seeds)
def test_a_child_has_what_both_of_its_parents_have(length, crossing, seed):
    elders = np.random.default_rng(seed).integers(0, 2, (2, length))
    born = children(engine_for(length, crossing=crossing, recombination=0.2), elders, seed=seed)
    assert ((born == elders[0]) | (born == elders[1])).all()


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_the_crossover_rate_is_the_share_of_children_that_are_crossed(rate):
    born = children(engine_for(70, crossover=rate), count=4000)
    assert born.any(axis=1).mean() == pytest.approx(rate, rel=0.08)


@pytest.mark.parametrize("unit", [1, 3])
@pytest.mark.parametrize(
    ("crossing", "recombination", "rate"),
    [("uniform", 0.01, 0.5), *(("per-bit", rate, rate) for rate in (0, 0.1, 0.5, 1))],
)
def test_each_boundary_is_cut_at_the_rate(crossing, recombination, rate, unit):
    engine = engine_for(132, unit, crossing=crossing, recombination=recombination)
    shares = np.abs(np.diff(children(engine, count=4000))).mean(axis=0)
    is_boundary = np.arange(1, 132) % unit == 0
    assert shares[is_boundary] == pytest.approx(rate, abs=0.035 * (0 < rate < 1))
    assert shares[is_boundary].mean() == pytest.approx(rate, abs=0.004)
    assert not shares[~is_boundary].any()


@pytest.mark.parametrize(("given", "rate"), [(0, 0), (0.2, 0.2), (1, 1), (None, 1 / 70)])
def test_each_bit_mutates_at_the_rate(given, rate):
    born = children(engine_for(70, mutation=given), parents=(0, 0), count=5000)
    assert born.mean() == pytest.approx(rate, rel=0.05)
    assert born.mean(axis=0) == pytest.approx(rate, abs=0.025)
    assert born.sum(axis=1).var() == pytest.approx(70 * rate * (1 - rate), rel=0.1)


@pytest.mark.parametrize(
    ("decay", "generation", "rate"), [(0, 99, 0.4), (0.5, 1, 0.4), (0.5, 16, 0.1), (1, 8, 0.05)]
)
def test_hollands_mutation_falls_as_a_power_of_time(decay, generation, rate):
    engine = engine_for(100, mutation=0.4, mutation_decay=decay)
    born = children(engine, parents=(0, 0), count=1000, generation=generation)
    assert born.mean() == pytest.approx(rate, rel=0.05)


@quick
@given(lengths, st.sampled_from(["points", "uniform", "per-bit"]), st.floats(0, 1), seeds)
def test_bits_past_the_end_stay_zero(length, crossing, rate, seed):
    engine = engine_for(length, crossing=crossing, mutation=rate, recombination=rate)
    founders = engine.start(10, Stage(seed, 0, "start"))
    born = engine.vary(founders, np.arange(10).reshape(5, 2), Stage(seed, 1, "vary"))
    for row in founders.join(born).genes.tolist():
        assert row[-1] % 2 ** (-length % 64) == 0


@quick
@given(lengths, seeds)
def test_a_step_of_annealing_changes_one_bit(length, seed):
    born = children(engine_for(length, plan="annealing", mutation=0.5), seed=seed)
    assert (born.sum(axis=1) == 1).all()


def test_gsa_crosses_half_of_its_children_and_steps_the_rest():
    born = children(engine_for(100, plan="gsa", crossing="uniform"), count=2000).sum(axis=1)
    assert (born == 1).mean() == pytest.approx(0.5, abs=0.04)
    assert born[born != 1].mean() == pytest.approx(50, abs=1)


@quick
@given(st.integers(1, 8), lengths, seeds)
def test_rearrangement_permutes_blocks(blocks, block, seed):
    elder = np.random.default_rng(seed).integers(0, 2, (blocks, block))
    engine = engine_for(blocks * block, block=block, rearrangement=1)
    for child in children(engine, [elder.ravel()], (0, 0), 5, seed):
        assert sorted(child.reshape(blocks, block).tolist()) == sorted(elder.tolist())


def test_every_order_of_blocks_is_as_likely():
    engine = engine_for(6, block=2, rearrangement=0.6)
    born = children(engine, [[0, 0, 0, 1, 1, 0]], (0, 0), 5000)
    seen = Counter(map(tuple, born.reshape(-1, 3, 2) @ [2, 1]))
    wanted = dict.fromkeys(permutations(range(3)), 500) | {(0, 1, 2): 2500}
    assert seen == pytest.approx(wanted, rel=0.15)


@quick
@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), lengths, seeds)
def test_each_independent_weight_comes_from_its_own_parent(parents, unit, seed):
    elders = np.random.default_rng(seed).integers(0, 2, (4, len(parents), unit))
    engine = engine_for(len(parents) * unit, unit, crossing="independent")
    (child,) = children(engine, elders.reshape(4, -1), parents, 1)
    assert child.tolist() == [bit for n, parent in enumerate(parents) for bit in elders[parent, n]]


def test_gray_code_counts_by_changing_one_bit():
    strings = rows("000", "001", "011", "010", "110", "111", "101", "100")
    ends = np.array([-2.0]), np.array([12.0])
    assert reals_of(strings, 3, True, *ends).ravel() == pytest.approx(range(-2, 13, 2))
    assert reals_of(strings, 3, False, *ends).ravel() == pytest.approx([-2, 0, 4, 2, 10, 12, 8, 6])


@quick
@given(st.integers(1, 52), seeds)
def test_fields_are_read_across_words(width, seed):
    numbers = np.random.default_rng(seed).integers(0, 2**width, 7).tolist()
    plain = rows("".join(f"{n:0{width}b}" for n in numbers))
    gray = rows("".join(f"{n ^ n >> 1:0{width}b}" for n in numbers))
    assert fields_of(plain, width, 7).tolist() == [numbers]
    assert pack_fields([numbers], width).tolist() == plain.tolist()
    reals = reals_of(gray, width, True, np.zeros(7), np.ones(7))
    assert reals.tolist() == [[n / (2**width - 1) for n in numbers]]


@pytest.mark.parametrize(("genes", "sizes"), [([1], [1]), ([], [0])])
def test_a_malformed_string_is_not_adopted(genes, sizes):
    with pytest.raises(ValueError, match="malformed"):
        engine_for(10).adopt(np.array(genes, np.uint64), np.array(sizes))


@pytest.mark.parametrize(
    ("pattern", "order", "length"), [("1**0*", 2, 3), ("#1#", 1, 0), ("***", 0, 0), ("0110", 4, 3)]
)
def test_a_schemas_order_and_defining_length(pattern, order, length):
    assert (Schema(pattern).order, Schema(pattern).defining_length) == (order, length)


@pytest.mark.parametrize("pattern", ["", "1?0", None, 101])
def test_a_bad_schema_is_refused(pattern):
    with pytest.raises(InputError, match="schema"):
        Schema(pattern)


def test_the_schema_theorems_bound():
    schema, strings = Schema("1**0*"), rows("10000", "11101", "10010", "00000")
    assert schema.instances(strings).tolist() == [True, True, False, False]
    # Instances have 6/8 of the payoff, and three of the four cuts fall within the schema.
    bound = schema.bound(strings, np.array([4.0, 2, 1, 1]), 0.8, 0.1)
    assert bound == pytest.approx(0.75 * (1 - 0.8 * 0.75 * 0.25) * 0.81)
    assert schema.bound(strings, np.zeros(4), 0, 0) == 0.5


@quick
@given(st.text("01***", min_size=2, max_size=8), seeds)
def test_the_next_generation_meets_the_bound(pattern, seed):
    engine = engine_for(len(pattern), selection="proportionate", points=1, mutation=0.02)
    schema, stage = Schema(pattern), Stage(seed, 1, "start")
    founders, errors = engine.start(30, stage), stage.named("errors").generator().random(30)
    parents = engine.select(Population(founders, errors), 4000, stage.named("select"))
    born = engine.vary(founders, parents, stage.named("vary"))
    bound = schema.bound(founders.genes, errors.max() - errors, 1, 0.02)
    assert schema.instances(born.genes).mean() >= bound - 0.03
