"""Find a pendulum's period from noisy measurements."""

import numpy as np
import pandas as pd

import pushgp

rng = np.random.default_rng(0)
swings = pd.DataFrame({"length": rng.uniform(0.2, 2, 100), "mass": rng.uniform(0.1, 1, 100)})
period = 2 * np.pi * np.sqrt(swings["length"] / 9.81) + rng.normal(0, 0.01, 100)

model = pushgp.SymbolicRegressor(max_evaluations=100_000, random_state=0).fit(swings, period)
print(model.front_)
print("period =", model.sympy())
