"""`pushgp regress`: read the table, search with live progress, and show the result."""

import sys
from typing import Any, Literal

import click
import pandas as pd
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pushgp.cli.progress import live_progress
from pushgp.cli.shared import INTERRUPTED, printable, write_json
from pushgp.errors import check_not_read
from pushgp.regression.columns import Dataset, assign_roles
from pushgp.regression.tables import read_table
from pushgp.runs.evolve import carry_out, take_manner
from pushgp.runs.table_search import Fit, TableSearch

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
    check_not_read(parameters.get("out"), table)
    data = assign_roles(
        read_table(table, sheet=sheet), target=target, ignore=ignore, missing=missing
    )
    recording, archipelago, _ = take_manner(parameters)
    search = TableSearch(data, test_share=test_share, index=index, **parameters)
    _show_roles(_console(as_json), data, int(search.fit.is_test.sum()))
    with live_progress() as listener:
        fit = carry_out(search, recording, archipelago, listener)
    show_fit(fit, as_json)


def show_fit(fit: Fit, as_json: bool) -> None:
    console, model = _console(as_json), fit.model
    try:
        result = fit.summary_of(fit.index)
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


def _console(as_json: bool) -> Console:
    console = Console(stderr=as_json, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a file has room for whole formulas
    return console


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
