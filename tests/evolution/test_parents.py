import numpy as np
import pytest

from pushgp import TreeEngine
from pushgp.evolution.population import Genomes, Population
from pushgp.evolution.stage import Stage


@pytest.mark.parametrize(
    ("errors", "shorter_share", "weights"),
    [
        ([0, 1, 3, np.inf], 0, [4, 2, 1, 0]),  # 1 / (1 + error)
        ([np.inf] * 4, 0, [1, 1, 1, 1]),
        ([5, 5, 5, 5], 1, [7, 5, 3, 1]),  # the shorter of two
        ([5, 5, 5, 5], 0.5, [11, 9, 7, 5]),
    ],
)
def test_proportionate_selection(errors, shorter_share, weights):
    genomes = Genomes(np.zeros((4, 4)), np.arange(1, 5, dtype=np.int32))
    engine = TreeEngine(selection="proportionate", shorter_share=shorter_share)
    population = Population(genomes, np.array(errors, float))
    parents = engine.select(population, 50_000, Stage(0, 1, "select"))
    shares = np.bincount(parents.ravel(), minlength=4) / 100_000
    np.testing.assert_allclose(shares, np.divide(weights, sum(weights)), atol=0.006)
