import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pushgp.engines.ga.encodings import Encoding, pack
from pushgp.engines.ga.engine import GeneticEngine, plain_genomes
from pushgp.evolution.population import Population
from pushgp.evolution.stage import Stage

INF = math.inf


def engine_for(top_payoff=None, **chosen):
    encoding = Encoding(8)
    encoding.top_payoff = top_payoff
    return GeneticEngine(encoding=encoding, **chosen)


def population_of(errors, bits=None):
    strings = pack(np.zeros((len(errors), 8)) if bits is None else bits)
    return Population(plain_genomes(strings), np.array(errors, float))


def couples(errors, count=10_000, seed=0, generation=1, bits=None, **chosen):
    stage = Stage(seed, generation, "select")
    return engine_for(**chosen).select(population_of(errors, bits), count, stage)


def shares(errors, **options):
    chosen = couples(errors, **options)
    return np.bincount(chosen.ravel(), minlength=len(errors)) / chosen.size


def survivors(errors, generation=1, **chosen):
    return engine_for(**chosen).survive(population_of(errors), Stage(0, generation, "survive"))


@pytest.mark.parametrize("selection", ["proportionate", "quota"])
@pytest.mark.parametrize(
    ("errors", "top_payoff", "wanted"),
    [
        ([-3, -1, 0], None, [3 / 4, 1 / 4, 0]),
        ([0, 2, 3, 9], 4, [4 / 7, 2 / 7, 1 / 7, 0]),
        ([5, 5], None, [0.5, 0.5]),
        ([1, 2, INF], None, [1, 0, 0]),
        ([INF, 5, INF, 5], None, [0, 0.5, 0, 0.5]),
        ([INF, INF], None, [0.5, 0.5]),
        ([0, -INF, 1], None, [0, 1, 0]),
        ([-1.7e308, 1.7e308], None, [1, 0]),
    ],
)
def test_selection_is_in_proportion_to_payoff(selection, errors, top_payoff, wanted):
    found = shares(errors, selection=selection, top_payoff=top_payoff)
    assert found == pytest.approx(wanted, rel=0.05)


@settings(max_examples=50)
@given(st.lists(st.integers(1, 20), min_size=1, max_size=12), st.integers(1, 40), st.integers(0))
def test_a_quota_is_the_expected_number_rounded_up_or_down(payoffs, count, seed):
    chosen = couples(-np.array(payoffs), count, seed, selection="quota", top_payoff=0)
    for place, payoff in enumerate(payoffs):
        assert abs((chosen == place).sum() - 2 * count * payoff / sum(payoffs)) < 1


def test_quotas_are_paired_at_random():
    mothers, fathers = couples([0, 0], selection="quota").T
    assert (mothers == fathers).mean() == pytest.approx(0.5, abs=0.02)


def test_a_tournament_takes_the_best_of_its_entrants():
    found = shares([2, -1, 0], tournament_size=2)
    assert found == pytest.approx([1 / 9, 5 / 9, 3 / 9], abs=0.015)


@pytest.mark.parametrize(("truncation", "kept"), [(0, 1), (0.05, 2), (0.25, 10), (1, 40)])
def test_truncation_draws_evenly_from_the_best(truncation, kept):
    errors = np.random.default_rng(0).permutation(40)
    found = shares(errors, selection="truncation", truncation=truncation)
    assert found == pytest.approx((errors < kept) / kept, rel=0.2)


@pytest.mark.parametrize(("share", "kept"), [(0, 0), (0.001, 1), (0.07, 7), (0.125, 13), (0.9, 90)])
def test_the_elite_survive(share, kept):
    errors = np.random.default_rng(0).permutation(100)
    assert sorted(errors[survivors(errors, elite_share=share)]) == list(range(kept))


def test_the_elite_leave_room_for_a_child():
    assert survivors([1, 0], elite_share=0.9).tolist() == [1]


def test_one_at_a_time_replaces_anyone_even_the_best():
    kept = {tuple(survivors([0, 1, 2], n, plan="one-at-a-time")) for n in range(1, 30)}
    assert kept == {(0, 1), (0, 2), (1, 2)}


def test_on_a_grid_parents_are_neighbours_and_nobody_survives():
    chosen = couples(np.zeros(100), 100, selection="grid")
    steps = (chosen - np.arange(100)[:, None]) % 100
    assert set(steps.ravel()) == {89, 90, 91, 99, 0, 1, 9, 10, 11}
    assert survivors([0, 1], selection="grid").size == 0


def test_on_a_grid_the_better_neighbour_wins():
    chosen = couples(np.arange(100), 100, selection="grid", tournament_size=32)
    assert np.median(chosen[11:89] - np.arange(11, 89)[:, None]) == -11


@pytest.mark.parametrize(
    ("walker", "mutant", "temperature", "generation", "wanted"),
    [
        (0, 1, 1, 1, math.exp(-1)),
        (-5, -4, 2, 1, math.exp(-0.5)),
        (0, 1, 2, 3, math.exp(-2)),
        (0, 1, 1, 5000, 0),
        (0, 1e-9, 0, 1, 0),
        (1, 1, 0, 1, 1),
        (1, 0, 0, 1, 1),
        (0, INF, 1e300, 1, 0),
        (INF, INF, 1, 1, 1),
    ],
)
def test_annealing_accepts_by_boltzmanns_factor(walker, mutant, temperature, generation, wanted):
    errors = np.repeat([walker, mutant], 10_000)
    chosen = {"plan": "annealing", "temperature": temperature, "cooling": 0.5}
    kept = survivors(errors, generation, **chosen)
    assert (kept % 10_000 == np.arange(10_000)).all()
    assert (kept >= 10_000).mean() == pytest.approx(wanted, rel=0.06)
    assert (couples(errors, generation=generation, **chosen) == kept[:, None]).all()


def test_gsa_selects_by_boltzmanns_factor():
    errors = [7, 7 + 2 * math.log(2), 7 + 2 * math.log(4), INF]
    assert shares(errors, plan="gsa", temperature=2) == pytest.approx(
        [4 / 7, 2 / 7, 1 / 7, 0], 0.05
    )
    assert shares(errors, plan="gsa", temperature=0).tolist() == [1, 0, 0, 0]
    assert survivors(errors, plan="gsa").size == 0


@pytest.mark.parametrize(
    ("distance", "mixed"), [(0, []), (0.24, []), (0.25, [(0, 1)]), (0.75, [(0, 1), (1, 2)])]
)
def test_speciation_mates_only_the_near(distance, mixed):
    bits = [[0] * 8, [1, 1] + [0] * 6, [1] * 8]
    chosen = couples([0, 0, 0], 500, bits=bits, mating_distance=distance)
    assert {tuple(sorted(pair)) for pair in chosen} == {(0, 0), (1, 1), (2, 2), *mixed}


def test_independent_crossing_selects_a_parent_for_each_unit():
    chosen = couples([0, 0], 2000, crossing="independent")
    assert chosen.shape == (2000, 8)
    assert chosen.sum(axis=1).var() == pytest.approx(8 / 4, rel=0.1)
