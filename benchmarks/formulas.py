"""Speed of formula evaluation: pushgp beside pyoperon's EvaluateTrees, on the same trees."""

import random
from typing import Any, NamedTuple

import click
import numpy as np
import rich
from harness import import_or_skip, median_seconds
from numpy.typing import NDArray
from rich.table import Table

import pushgp

operon = import_or_skip("pyoperon")

NODES = 31
COLUMNS = 5
CONSTANT_SHARE = 0.25
FUNCTION_SHARE = 0.3
OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}
FUNCTIONS = ("sin", "cos", "exp", "log", "sqrt")
# Cancellation and the sine of a huge number magnify last-bit differences, so some must disagree.
LEAST_AGREEMENT = 0.95
TOLERANCE = 1e-3

Matrix = NDArray[np.float32]


class Tree(NamedTuple):
    """One tree in both notations. Operon's own parser can crash, so it is given nodes."""

    text: str
    operon_nodes: list[Any]


def random_tree(rng: random.Random, size: int, variables: list[Any], functions: bool) -> Tree:
    if size == 1:
        return random_leaf(rng, variables)
    if functions and (size == 2 or rng.random() < FUNCTION_SHARE):
        name = rng.choice(FUNCTIONS)
        argument = random_tree(rng, size - 1, variables, functions)
        node = getattr(operon.Node, name.title())()
        return Tree(f"{name}({argument.text})", [*argument.operon_nodes, node])
    # With binary operators alone, every subtree has an odd size.
    left_size = rng.randrange(1, size - 1, 1 if functions else 2)
    left = random_tree(rng, left_size, variables, functions)
    right = random_tree(rng, size - 1 - left_size, variables, functions)
    sign = rng.choice(list(OPERATORS))
    # Operon's postfix order puts the first operand next to its operator.
    nodes = [*right.operon_nodes, *left.operon_nodes, getattr(operon.Node, OPERATORS[sign])()]
    return Tree(f"({left.text} {sign} {right.text})", nodes)


def random_leaf(rng: random.Random, variables: list[Any]) -> Tree:
    if rng.random() < CONSTANT_SHARE:
        value = round(rng.choice((-1, 1)) * rng.uniform(0.1, 3), 3)
        return Tree(f"({value})", [operon.Node.Constant(value)])
    variable = rng.choice(variables)
    node = operon.Node.Variable(1.0)
    node.HashValue = variable.Hash
    return Tree(f"x{variable.Index}", [node])


def agreement(ours: Matrix, theirs: Matrix) -> float:
    """Of the values that either side finds finite, the share on which both agree."""
    close = finite = 0
    for our_row, their_row in zip(ours, theirs, strict=True):
        counted = np.isfinite(our_row) | np.isfinite(their_row)
        finite += counted.sum()
        close += np.isclose(our_row[counted], their_row[counted], TOLERANCE, TOLERANCE).sum()
    return close / finite


def compare(count: int, rows: int, functions: bool, repeats: int, seed: int) -> list[str]:
    """Measure one setting, and return its cells of the table."""
    X = np.random.default_rng(seed).uniform(0.5, 3, (rows, COLUMNS)).astype(np.float32, order="F")
    dataset, all_rows = operon.Dataset(X), operon.Range(0, rows)
    variables = sorted(dataset.Variables, key=lambda variable: variable.Index)
    rng = random.Random(seed)
    trees = [random_tree(rng, NODES, variables, functions) for _ in range(count)]
    formulas = [pushgp.parse_formula(tree.text) for tree in trees]
    operon_trees = [operon.Tree(tree.operon_nodes).UpdateNodes() for tree in trees]
    sizes = {len(formula) for formula in formulas} | {tree.Length for tree in operon_trees}
    if sizes != {NODES}:
        raise click.ClickException(f"trees should have {NODES} nodes, but have {sorted(sizes)}")

    # Operon is at its fastest when it reuses its output array; pushgp pays for a new one.
    operon_values = np.empty((count, rows), np.float32)

    def evaluate_with_operon() -> None:
        operon.EvaluateTrees(operon_trees, dataset, all_rows, operon_values.ravel(), 1)

    evaluate_with_operon()
    agreed = agreement(pushgp.evaluate_formulas(formulas, X, n_jobs=1), operon_values)
    if not agreed >= LEAST_AGREEMENT:
        raise click.ClickException(f"only {agreed:.1%} of finite values agree at {rows} rows")

    values = np.empty_like(operon_values)  # both tools fill an array that they are given
    tasks = {
        "pushgp": lambda: pushgp.evaluate_formulas(formulas, X, n_jobs=1, out=values),
        "pyoperon": evaluate_with_operon,
        "two threads": lambda: pushgp.evaluate_formulas(formulas, X, n_jobs=2, out=values),
    }
    seconds = median_seconds(tasks, repeats)
    giga_node_rows = count * NODES * rows / 1e9
    return [
        f"{giga_node_rows / seconds['pushgp']:.2f}",
        f"{giga_node_rows / seconds['pyoperon']:.2f}",
        f"{seconds['pyoperon'] / seconds['pushgp']:.2f}x",
        f"{seconds['pushgp'] / seconds['two threads']:.2f}x",
        f"{agreed:.2%}",
    ]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--trees", type=click.IntRange(1), default=1000, help="Trees in each setting.")
@click.option(
    "--rows",
    "row_counts",
    type=click.IntRange(1),
    multiple=True,
    default=(100, 1000, 100_000),
    help="Rows of data. May be repeated.",
)
@click.option("--repeats", type=click.IntRange(1), default=7, help="Timings behind each median.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the trees and the data.")
def main(trees: int, row_counts: tuple[int, ...], repeats: int, seed: int) -> None:
    table = Table(
        *("functions", "rows", "pushgp", "pyoperon", "ratio", "2 threads / 1", "agree"),
        title=f"G node-rows/s: {trees:,} trees of {NODES} nodes, float32, one thread",
    )
    for functions in (False, True):
        for rows in row_counts:
            cells = compare(trees, rows, functions, repeats, seed)
            table.add_row("yes" if functions else "no", f"{rows:,}", *cells)
    rich.print(table)


if __name__ == "__main__":
    main()
