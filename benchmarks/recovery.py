"""Recovery of known formulas: pushgp beside pyoperon, with equal time and one thread each.

A formula is recovered when 1 - R² on fresh rows is below 1e-10, or 2e-6 after training through
noise. It is also concise when it has at most twice the true formula's nodes, plus five. This is
easier than SRBench's symbolic test.
"""

import csv
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import sympy
from harness import DATA, import_or_skip, read_or_skip
from matplotlib import rc_context
from matplotlib.figure import Figure
from regressors import Array, count_nodes, try_tool

TRAINING_ROWS, TEST_ROWS = 1000, 2000
RECOVERED_BELOW, THROUGH_NOISE_BELOW = 1e-10, 2e-6
COLOURS = {"pushgp": "#1f6fb2", "pyoperon": "#b0b0b0"}


class Suite(NamedTuple):
    title: str
    path: Path
    noise: float = 0  # as a share of the target's standard deviation
    irrelevant: int = 0  # further columns
    tools: tuple[str, ...] = ("pushgp", "pyoperon")


FEYNMAN = DATA / "formulas" / "feynman.csv"
SUITES = {
    "feynman": Suite("Feynman", FEYNMAN),
    "noise": Suite("Feynman, 1% noise", FEYNMAN, noise=0.01),
    "strogatz": Suite("Strogatz", DATA / "formulas" / "strogatz.csv"),
    "other": Suite("Other fields", Path(__file__).with_name("other_fields.csv")),
    "irrelevant": Suite("Feynman, 3 irrelevant columns", FEYNMAN, irrelevant=3, tools=("pushgp",)),
}


class Score(NamedTuple):
    unexplained: float
    seconds: float
    formula: str
    recovered: bool
    concise: bool


def sample(problem: dict[str, str], suite: Suite, seed: int) -> tuple[sympy.Expr, Array, Array]:
    """The true formula, with inputs and targets for training followed by those for testing."""
    ranges = [variable.split(":") for variable in problem["variables"].split()]
    names, lows, highs = zip(*ranges, strict=True)
    # Without these, SymPy reads I, gamma and beta as its own.
    symbols = {name: sympy.Symbol(name) for name in names}
    truth = sympy.sympify(problem["formula"], locals=symbols)
    generator, rows = np.random.default_rng(seed), TRAINING_ROWS + TEST_ROWS
    X = generator.uniform(np.array(lows, float), np.array(highs, float), (rows, len(names)))
    y = sympy.lambdify(list(symbols.values()), truth, "numpy", dummify=True)(*X.T)
    y[:TRAINING_ROWS] += generator.normal(0, suite.noise * y[:TRAINING_ROWS].std(), TRAINING_ROWS)
    X = np.hstack([X, generator.uniform(1, 5, (rows, suite.irrelevant))])
    return truth, generator.permutation(X, axis=1) if suite.irrelevant else X, y


def score(suite: Suite, seconds: int, seed: int, problem: dict[str, str]) -> dict[str, Score]:
    truth, X, y = sample(problem, suite, seed)
    (X, X_test), (y, y_test) = np.split(X, [TRAINING_ROWS]), np.split(y, [TRAINING_ROWS])
    scores = {}
    for tool in suite.tools:
        predicted, formula, elapsed = try_tool(tool, X, y, X_test, seconds, seed)
        unexplained = float(np.mean((predicted - y_test) ** 2) / np.var(y_test))
        recovered = unexplained < (THROUGH_NOISE_BELOW if suite.noise else RECOVERED_BELOW)
        concise = recovered and count_nodes(formula) <= 2 * count_nodes(truth) + 5
        scores[tool] = Score(unexplained, elapsed, str(formula), recovered, concise)
    return scores


def describe(name: str, scores: dict[str, Score]) -> str:
    cells = [f"{name:<10}"]
    for tool, result in scores.items():
        verdict = "concise" if result.concise else "recovered" if result.recovered else "missed"
        cells.append(f"{tool} {result.unexplained:7.1e} {result.seconds:4.1f}s {verdict:<9}")
    return " | ".join([*cells, scores["pushgp"].formula])


def draw(results: dict[str, list[dict[str, Score]]], seconds: int, path: Path) -> None:
    figure = Figure((7, 2.7), layout="constrained")
    axes = figure.subplots()
    both = {title: rows for title, rows in results.items() if rows[0].keys() == COLOURS.keys()}
    for shift, (tool, colour) in zip((-0.19, 0.19), COLOURS.items(), strict=True):
        counts = [(sum(row[tool].recovered for row in rows), len(rows)) for rows in both.values()]
        shares = [100 * count / total for count, total in counts]
        bars = axes.barh(np.arange(len(both)) + shift, shares, 0.36, color=colour, label=tool)
        axes.bar_label(bars, [f"{count} of {total}" for count, total in counts], padding=3)
    axes.set_yticks(range(len(both)), both)
    axes.set(xlim=(0, 116), xticks=range(0, 101, 25))
    axes.set_xlabel(f"% of formulas recovered in {seconds} s on one thread")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Creator": "pushgp", "Date": None})


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--suite", "names", type=click.Choice(list(SUITES)), multiple=True, default=[*SUITES])
@click.option("--step", type=click.IntRange(1), default=1, help="Take one formula in so many.")
@click.option("--seconds", type=click.IntRange(1), default=10, help="Time for each search.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the data and the searches.")
@click.option("--alone", is_flag=True, help="Leave pyoperon out.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Processes to spread over.")
@click.option("--chart", type=click.Path(path_type=Path), help="Draw the comparison in this SVG.")
def main(
    names: tuple[str, ...],
    step: int,
    seconds: int,
    seed: int,
    alone: bool,
    workers: int,
    chart: Path | None,
) -> None:
    if not alone:
        import_or_skip("pyoperon")
    click.echo("Each tool: 1 - R² on fresh rows, time to fit, verdict. Last: pushgp's formula.")
    results: dict[str, list[dict[str, Score]]] = {}
    with ProcessPoolExecutor(workers) as pool:
        for suite in (SUITES[name] for name in names):
            suite = suite._replace(tools=("pushgp",)) if alone else suite
            problems = list(csv.DictReader(read_or_skip(suite.path)))[::step]
            pending = pool.map(partial(score, suite, seconds, seed), problems)
            for problem, scores in zip(problems, pending, strict=True):
                click.echo(describe(problem["id"], scores))
                results.setdefault(suite.title, []).append(scores)
            for tool in suite.tools:
                column = [scores[tool] for scores in results[suite.title]]
                click.echo(
                    f"{suite.title}, {tool}: {sum(result.recovered for result in column)} of "
                    f"{len(column)} recovered, {sum(result.concise for result in column)} concise; "
                    f"median {statistics.median(result.seconds for result in column):.2f} s, "
                    f"longest {max(result.seconds for result in column):.2f} s"
                )
    if chart:
        draw(results, seconds, chart)


if __name__ == "__main__":
    main()
