"""Recovery of known formulas: pushgp beside pyoperon, with equal time and one thread each.

A formula is recovered when 1 - R² on fresh rows is below 1e-10. It is also concise when it has
at most twice the true formula's nodes, plus five. This is easier than SRBench's symbolic test.
"""

import csv
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import sympy
from harness import DATA, import_or_skip, read_or_skip
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import root_mean_squared_error
from threadpoolctl import threadpool_limits

import pushgp

TRAINING_ROWS = 1000
TEST_ROWS = 2000
RECOVERED_BELOW = 1e-10
UNLIMITED = 10**12

Array = NDArray[np.float64]


class Score(NamedTuple):
    unexplained: float
    seconds: float
    formula: str
    recovered: bool
    concise: bool


class Pushgp:
    @staticmethod
    def regressor(X: Array, y: Array, seconds: int, seed: int) -> Any:
        return pushgp.SymbolicRegressor(max_time=seconds, n_jobs=1, random_state=seed)

    @staticmethod
    def formula(model: Any) -> sympy.Expr:
        return model.sympy()


class Pyoperon:
    @staticmethod
    def regressor(X: Array, y: Array, seconds: int, seed: int) -> Any:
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

    @staticmethod
    def formula(model: Any) -> sympy.Expr:
        return sympy.sympify(model.get_model_string(model.model_, precision=12))


TOOLS: dict[str, type[Pushgp | Pyoperon]] = {"pushgp": Pushgp, "pyoperon": Pyoperon}


def count_nodes(formula: sympy.Expr) -> int:
    return sum(1 for _ in sympy.preorder_traversal(formula))


def sample(problem: dict[str, str], seed: int) -> tuple[sympy.Expr, Array, Array]:
    """The true formula, with inputs and targets for training followed by those for testing."""
    ranges = [variable.split(":") for variable in problem["variables"].split()]
    names, lows, highs = zip(*ranges, strict=True)
    # Without these, SymPy reads I, gamma and beta as its own.
    symbols = {name: sympy.Symbol(name) for name in names}
    truth = sympy.sympify(problem["formula"], locals=symbols)
    shape = TRAINING_ROWS + TEST_ROWS, len(names)
    X = np.random.default_rng(seed).uniform(np.array(lows, float), np.array(highs, float), shape)
    return truth, X, sympy.lambdify(list(symbols.values()), truth, "numpy", dummify=True)(*X.T)


def score(tool: str, problem: dict[str, str], seconds: int, seed: int) -> Score:
    truth, X, y = sample(problem, seed)
    X_train, X_test = np.split(X, [TRAINING_ROWS])
    y_train, y_test = np.split(y, [TRAINING_ROWS])
    model = TOOLS[tool].regressor(X_train, y_train, seconds, seed)
    with threadpool_limits(1):
        start = time.perf_counter()
        model.fit(X_train, y_train)
        elapsed = time.perf_counter() - start
    unexplained = float(np.mean((model.predict(X_test) - y_test) ** 2) / np.var(y_test))
    formula = TOOLS[tool].formula(model)
    recovered = unexplained < RECOVERED_BELOW
    concise = recovered and count_nodes(formula) <= 2 * count_nodes(truth) + 5
    return Score(unexplained, elapsed, str(formula), recovered, concise)


def score_all(
    tools: tuple[str, ...], problem: dict[str, str], seconds: int, seed: int
) -> dict[str, Score]:
    return {tool: score(tool, problem, seconds, seed) for tool in tools}


def describe(name: str, scores: dict[str, Score]) -> str:
    cells = [f"{name:<10}"]
    for tool, result in scores.items():
        verdict = "concise" if result.concise else "recovered" if result.recovered else "missed"
        cells.append(f"{tool} {result.unexplained:7.1e} {result.seconds:4.1f}s {verdict:<9}")
    if "pushgp" in scores:
        cells.append(scores["pushgp"].formula)
    return " | ".join(cells)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option(
    "--file",
    type=click.Path(path_type=Path),
    default="feynman.csv",
    help="A file in the formula data folder, or an absolute path.",
)
@click.option("--step", type=click.IntRange(1), default=4, help="Take one row in so many.")
@click.option("--offset", type=click.IntRange(0), default=0, help="The first row, from 0.")
@click.option("--seconds", type=click.IntRange(1), default=5, help="Time for each search.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the data and the searches.")
@click.option(
    "--tool",
    "tools",
    type=click.Choice(list(TOOLS)),
    multiple=True,
    default=list(TOOLS),
    help="A tool to run. May be repeated.",
)
@click.option("--workers", type=click.IntRange(1), default=1, help="Processes to spread over.")
def main(
    file: Path,
    step: int,
    offset: int,
    seconds: int,
    seed: int,
    tools: tuple[str, ...],
    workers: int,
) -> None:
    problems = list(csv.DictReader(read_or_skip(DATA / "formulas" / file)))[offset::step]
    if "pyoperon" in tools:
        import_or_skip("pyoperon")
    click.echo("Each tool: 1 - R² on fresh rows, time to fit, verdict. Last: pushgp's formula.")
    results = []
    with ProcessPoolExecutor(workers) as pool:
        pending = pool.map(partial(score_all, tools, seconds=seconds, seed=seed), problems)
        for problem, scores in zip(problems, pending, strict=True):
            click.echo(describe(problem["id"], scores))
            results.append(scores)
    for tool in tools:
        column = [scores[tool] for scores in results]
        click.echo(
            f"{tool}: {sum(result.recovered for result in column)} of {len(column)} recovered, "
            f"{sum(result.concise for result in column)} of them concise, "
            f"in {sum(result.seconds for result in column):.0f} s"
        )


if __name__ == "__main__":
    main()
