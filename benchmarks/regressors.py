"""pushgp and pyoperon behind one interface, each with a time limit and one thread."""

import time
from typing import Any, NamedTuple

import numpy as np
import sympy
from harness import import_or_skip
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import root_mean_squared_error
from threadpoolctl import threadpool_limits

import pushgp

UNLIMITED = 10**12

Array = NDArray[np.float64]


class Trial(NamedTuple):
    predicted: Array
    formula: sympy.Expr
    seconds: float


def pyoperon(X: Array, y: Array, seconds: int, seed: int) -> Any:
    # Operon picks from its front by description length, which needs a noise estimate.
    forest = RandomForestRegressor(random_state=seed).fit(X, y)
    return import_or_skip("pyoperon.sklearn").SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,cos,exp,log,sqrt,square,constant,variable",
        objectives=["r2", "length"],
        optimizer="lm",
        optimizer_iterations=1,
        population_size=1000,
        max_length=30,
        epsilon=1e-5,
        uncertainty=[root_mean_squared_error(y, forest.predict(X))],
        generations=UNLIMITED,
        max_evaluations=UNLIMITED,
        max_time=seconds,
        n_threads=1,
        random_state=seed,
    )


def try_tool(tool: str, X: Array, y: Array, X_test: Array, seconds: int, seed: int) -> Trial:
    if tool == "pushgp":
        model = pushgp.SymbolicRegressor(max_time=seconds, random_state=seed)
    else:
        model = pyoperon(X, y, seconds, seed)
    with threadpool_limits(1):
        start = time.perf_counter()
        model.fit(X, y)
        elapsed = time.perf_counter() - start
    if tool == "pushgp":
        return Trial(model.predict(X_test), model.sympy(), elapsed)
    formula = sympy.sympify(model.get_model_string(model.model_, precision=12))
    return Trial(model.predict(X_test).astype(np.float64), formula, elapsed)


def count_nodes(formula: sympy.Expr) -> int:
    return sum(1 for _ in sympy.preorder_traversal(formula))
