"""Speed of Push execution: pushgp beside pyshgp, on the same random programs."""

from functools import partial
from typing import Any

import click
import numpy as np
import rich
from harness import DATA, median_seconds, read_or_skip
from pyshgp_peer import STEP_LIMIT, Pyshgp
from rich.table import Table

import pushgp

CASES = 100


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--programs", "count", type=click.IntRange(1), help="Use only the first so many.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="Timings behind each median.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the random inputs.")
def main(count: int | None, repeats: int, seed: int) -> None:
    texts = read_or_skip(DATA / "push" / "speed_programs.txt")[:count]
    peer = Pyshgp(texts, inputs=1)
    programs = [pushgp.parse(text) for text in texts]
    vm = pushgp.Interpreter(step_limit=STEP_LIMIT)
    random_cases = np.random.default_rng(seed).integers(-100, 100, (CASES, 1), endpoint=True)
    settings = {
        f"{CASES} in -100..100": random_cases,
        f"0..{CASES - 1}": np.arange(CASES).reshape(-1, 1),
        "one": random_cases[:1],
    }
    table = Table(
        *("cases", "pushgp", "pyshgp", "ratio", "mean steps", "agree"),
        title=f"Runs/s: {len(texts):,} programs, {STEP_LIMIT} steps at most, one thread",
        caption="Steps are pushgp's. Agree: runs with the same top integer, or none.",
    )
    for name, cases in settings.items():
        ours = partial(vm.execute_many, programs, cases, output="integer", n_jobs=1)
        theirs = partial(peer.execute_spread, cases.tolist())
        seconds = median_seconds({"pushgp": ours, "pyshgp": theirs}, repeats)
        our_rate = len(texts) * len(cases) / seconds["pushgp"]
        their_rate = len(texts) / seconds["pyshgp"]
        outputs = ours()
        table.add_row(
            name,
            f"{our_rate:,.0f}",
            f"{their_rate:,.0f}",
            f"{our_rate / their_rate:,.0f}x",
            f"{outputs.steps.mean():.1f}",
            f"{agreement(outputs, theirs()):.1%}",
        )
    rich.print(table)


def agreement(ours: Any, theirs: list[Any]) -> float:
    """The share of pyshgp's runs that end as ours do. The dialects differ, so not all will."""
    same = 0
    for program, their_top in enumerate(theirs):
        run = program, program % ours.values.shape[1]
        our_top = None if ours.missing[run] else ours.values[run]
        same += our_top == (their_top if isinstance(their_top, int | float) else None)
    return same / len(theirs)


if __name__ == "__main__":
    main()
