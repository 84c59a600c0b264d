"""Optimise a function of your own over bits: which things are worth packing?"""

import numpy as np

import pushgp

weights, values = np.random.default_rng(0).integers(1, 30, (2, 40))


def worth(packed):
    return packed @ values if packed @ weights <= 200 else 200 - packed @ weights


problem = pushgp.FunctionProblem(worth, bits=40, maximize=True)

if __name__ == "__main__":
    best = pushgp.evolve(problem, max_generations=200).best
    print(f"Pack {np.flatnonzero(best.solution)}, which is worth {best.value:g}.")
