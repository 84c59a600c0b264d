"""`pushgp regress`: its flags. They load quickly, and the work is in `regress_run`."""

from typing import Any

import click

from pushgp.cli.shared import json_option, run_options, search_options, search_parameters

PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"max_evaluations": 100_000},
    "thorough": {"max_evaluations": 20_000_000, "population_size": 3000},
}


@click.command(epilog="Example: pushgp regress examples/planets.csv --target T")
@click.argument("table")
@click.option("--target", metavar="NAME", help="The column to predict.  [default: the last]")
@click.option(
    "--ignore", metavar="NAME", multiple=True, help="Leave a column out. May be repeated."
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option(
    "--missing",
    type=click.Choice(["error", "drop"]),
    default="error",
    help="What to do with rows that have gaps.",
)
@click.option("--operators", metavar="LIST", help="Such as '+,-,*,/,sqrt'.  [default: all]")
@click.option("--max-size", type=int, help="The most nodes in a tree.")
@click.option("--test-share", default=0.2, help="The share of rows kept back for testing.")
@click.option("--index", type=int, help="Choose this row of the front.")
@search_options(PRESETS)
@run_options
@json_option
def regress(**flags: Any) -> None:
    """Find a formula for one column of TABLE, from the others. TABLE is CSV, TSV or a workbook.

    Ctrl-C stops the search and keeps the best so far.
    """
    from pushgp.cli.regress_run import find_formula

    parameters = search_parameters(flags)
    parameters = PRESETS.get(parameters.pop("preset", ""), {}) | parameters
    for name in ("operators", "max_size"):
        if (value := flags.pop(name)) is not None:
            parameters[name] = value
    find_formula(parameters, **flags)
