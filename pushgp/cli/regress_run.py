"""`pushgp regress`: read the table, search with live progress, and show the result."""

import sys
import warnings
from typing import Any, Literal

import click
import numpy as np
import pandas as pd
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pushgp.cli.progress import live_progress
from pushgp.cli.shared import INTERRUPTED, printable, write_json
from pushgp.evolution.loop import Generation
from pushgp.regression.columns import Dataset, assign_roles
from pushgp.regression.estimator import SymbolicRegressor
from pushgp.regression.holdout import held_out, r_squared
from pushgp.regression.search import FormulaSearch
from pushgp.regression.tables import read_table

ROWS_LISTED = 20
ENDINGS = {
    "solved": "The fit is exact",
    "time": "Time ran out",
    "evaluations": "The budget ran out",
    "generations": "The budget ran out",
    "interrupted": "Interrupted",
}


def find_formula(
    parameters: dict[str, Any],
    *,
    table: str,
    target: str | None,
    ignore: tuple[str, ...],
    sheet: str | None,
    missing: Literal["error", "drop"],
    test_share: float,
    index: int | None,
    as_json: bool,
) -> None:
    console = Console(stderr=as_json, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a file has room for whole formulas
    data = assign_roles(
        read_table(table, sheet=sheet), target=target, ignore=ignore, missing=missing
    )
    is_test = held_out(data.inputs, test_share, parameters["random_state"])
    _show_roles(console, data, int(is_test.sum()))

    model = SymbolicRegressor(**parameters)
    with live_progress(_describe) as listener, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the search was interrupted")
        model.fit(data.inputs[~is_test], data.target[~is_test], listener)

    try:
        result = _result(model, index, data, is_test)
    except ValueError:
        _show_front(console, model.front_, None)  # a wrong index must not lose the search
        raise
    if as_json:
        write_json(result)
    else:
        _show_front(console, model.front_, result["index"])
        _show_choice(result)
    if model.stop_reason_ == "interrupted":
        sys.exit(INTERRUPTED)


def _describe(generation: Generation, search: FormulaSearch) -> str:
    tree, error = search.leader()
    return (
        f"{generation.seconds:.1f} s, generation {generation.number:,}, "
        f"{generation.evaluations:,} evaluations. Best so far, with R² {1 - error:z.6f}:\n{tree}"
    )


def _result(
    model: SymbolicRegressor, index: int | None, data: Dataset, is_test: np.ndarray
) -> dict[str, Any]:
    tree = model.tree(index)
    index = model.formulas_.index(tree)
    r2_test = None
    if is_test.any():
        r2_test = r_squared(
            np.asarray(data.target[is_test], np.float64), model.predict(data.inputs[is_test], index)
        )
    return {
        "target": data.target.name,
        "formula": str(tree),
        "latex": model.latex(index),
        "symbols": model.symbols_,
        "size": len(tree),
        "r2_train": model.front_["r2"][index],
        "r2_test": r2_test,
        "test_rows": int(is_test.sum()),
        "index": index,
        "front": model.front_.to_dict("records"),
        "columns": data.roles,
        "dropped_rows": data.dropped_rows,
        "stop_reason": model.stop_reason_,
        "seed": model.seed_,
        "evaluations": model.evaluations_,
    }


def _show_roles(console: Console, data: Dataset, test_rows: int) -> None:
    table = Table(Column("column", overflow="fold"), "role", box=None, pad_edge=False)
    for name, role in data.roles.items():
        table.add_row(Text(printable(name)), role)
    console.print(table)
    if dropped := data.dropped_rows:
        listed = ", ".join(map(str, dropped[:ROWS_LISTED])) + ", ..." * (len(dropped) > ROWS_LISTED)
        console.print(f"Rows dropped for gaps ({len(dropped):,}): {listed}")
    kept_back = f"{test_rows:,}" if test_rows else "none"
    console.print(f"{len(data.target):,} rows, {kept_back} kept back for testing.\n")


def _show_front(console: Console, front: pd.DataFrame, chosen: int | None) -> None:
    numbers = (
        Column(name, justify="right", no_wrap=True) for name in ("index", "size", "RMSE", "R²")
    )
    table = Table(
        *numbers,
        Column("formula", no_wrap=True, ratio=1),
        box=None,
        expand=console.is_terminal,
        pad_edge=False,
    )
    for index, row in enumerate(front.to_dict("records")):
        table.add_row(
            f"{'> ' if index == chosen else ''}{index}",
            str(row["size"]),
            f"{row['rmse']:.3g}",
            f"{row['r2']:z.6f}",
            row["formula"],
            style="bold" if index == chosen else None,
        )
    console.print(table)


def _show_choice(result: dict[str, Any]) -> None:
    click.echo(f"\n{printable(result['target'])} = {result['formula']}\n")
    for symbol, column in result["symbols"].items():
        if symbol != column:
            click.echo(f"{symbol} is the column {column!r}.")
    click.echo(f"LaTeX: {printable(result['latex'])}")
    scores = f"R² is {result['r2_train']:z.6f} on the rows searched"
    if result["r2_test"] is not None:
        scores += f", and {result['r2_test']:z.6f} on those kept back"
    elif result["test_rows"]:
        scores += (
            ". On those kept back it has no value: the formula is undefined or the target constant"
        )
    click.echo(f"{scores}.")
    repeat = f"--seed {result['seed']} --evaluations {result['evaluations']}"
    click.echo(f"{ENDINGS[result['stop_reason']]}. To repeat this search, add {repeat}")
