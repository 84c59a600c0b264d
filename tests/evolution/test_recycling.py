import numpy as np
import pytest

from pushgp import evolve
from pushgp.evolution.recycling import Recycler


@pytest.mark.parametrize(
    "view",
    [
        lambda genes: genes,
        lambda genes: genes[2, 1:],
        lambda genes: genes["value"].T,
        lambda genes: genes.view(np.uint8).ravel()[3:],
        lambda genes: genes[1, 1],
        memoryview,
    ],
)
def test_memory_is_used_again_only_when_nothing_views_it(view):
    recycler = Recycler()
    genes = recycler.blank(5, 8).genes
    address, kept = genes.ctypes.data, view(genes)
    del genes
    others = [recycler.blank(5, 8).genes for _ in range(6)]
    assert address not in [other.ctypes.data for other in others]
    del kept
    assert recycler.blank(5, 8).genes.ctypes.data == address


def test_generations_that_a_listener_keeps_do_not_change():
    kept = []

    def keep(generation, _):
        if generation.number % 3 == 0:
            roots = generation.population.genomes.genes["op"][:, 0]
            kept.append((roots, roots.copy()))

    evolve("parity-5", population_size=50, max_generations=12, listener=keep)
    assert len(kept) >= 4
    assert all((view == copy).all() for view, copy in kept)
