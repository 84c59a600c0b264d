"""Flags, exit statuses and output that the commands share."""

import json
import math
import re
from collections.abc import Callable, Collection
from typing import Any

import click

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_JSON_WORDS = ("null", "true", "false")

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
seed_option = click.option("--seed", default=0, help="Seeds every random choice.")
engine_option = click.option(
    "--engine",
    type=click.Choice(["tree", "push", "autopush", "pushpop"]),
    help="[default: the problem's first]",
)


def set_option(help_text: str) -> Callable[[Command], Command]:
    return click.option(
        "--set",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_read_settings,
        help=help_text,
    )


def search_options(presets: Collection[str]) -> Callable[[Command], Command]:
    options = [
        seed_option,
        click.option("--jobs", default=-1, help="Threads; -1 is one for each core."),
        click.option("--time", type=float, help="Stop after this many seconds."),
        click.option("--generations", type=int, help="Stop after this many generations."),
        click.option("--evaluations", type=int, help="Stop after this many evaluations."),
        click.option("--population", type=int, help="Individuals in each generation."),
        click.option(
            "--preset", type=click.Choice(list(presets)), help="A named group of settings."
        ),
        set_option("Any other setting of the search. May be repeated."),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def search_parameters(flags: dict[str, Any]) -> dict[str, Any]:
    """Take the search's flags out of `flags`, under the library's names."""
    given = {
        "seed": flags.pop("seed"),
        "n_jobs": flags.pop("jobs"),
        "max_time": flags.pop("time"),
        "max_generations": flags.pop("generations"),
        "max_evaluations": flags.pop("evaluations"),
        "population_size": flags.pop("population"),
        "settings": flags.pop("settings"),
        "preset": flags.pop("preset"),
    }
    return {name: value for name, value in given.items() if value is not None}


def _read_settings(_context: object, _option: object, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        try:
            is_word = re.fullmatch(r"[^\W\d][\w-]*", value) and value not in _JSON_WORDS
            settings[key] = value if is_word else json.loads(value)
        except (ValueError, RecursionError):
            message = (
                f"{pair[:60]!r} is not KEY=VALUE, with a word, a number or a [list] as the value"
            )
            raise click.BadParameter(message) from None
    return settings


def write_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, default=str, allow_nan=False))


def json_number(value: Any) -> Any:
    """JSON has no infinity or NaN, so they are written as text."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would act on."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
