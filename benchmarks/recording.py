"""What a run file costs, and how fast a million individuals are exported and reported."""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from autoconstruction import unsolvable

import pushgp


def noisy_table():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.uniform(1, 5, (500, 3)), columns=["a", "b", "c"])
    return table.assign(y=table.a * np.sin(table.b) / table.c + generator.normal(0, 0.1, 500))


def searches():
    """None is solved, so each runs for its whole budget."""
    return {
        "regression": (pushgp.regress, noisy_table(), {"max_generations": 200}),
        "tree": (
            pushgp.evolve,
            "parity-7",
            {"settings": {"subroutines": ()}, "max_generations": 1500},
        ),
        "push": (pushgp.evolve, unsolvable(), {"engine": "push", "max_generations": 1500}),
        "autopush": (pushgp.evolve, unsolvable(), {"max_generations": 600}),
        "pushpop": (pushgp.evolve, unsolvable(), {"engine": "pushpop", "max_generations": 600}),
    }


def seconds_of(task, *arguments, **options):
    began = time.perf_counter()
    task(*arguments, **options)
    return time.perf_counter() - began


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.option("--repeats", default=5)
def cost(repeats):
    with TemporaryDirectory() as folder:
        recorded = {"out": Path(folder) / "run.db", "force": True}
        for name, (search, problem, options) in searches().items():
            search(problem, **options | {"max_generations": 2})
            pairs = [
                [seconds_of(search, problem, n_jobs=2, **options | more) for more in ({}, recorded)]
                for _ in range(repeats)
            ]
            plain, whole = map(statistics.median, zip(*pairs, strict=True))
            click.echo(
                f"{name:11} {plain:.2f} s, recorded {whole:.2f} s: {1 - plain / whole:.1%} of it"
            )


@main.command()
def million():
    with TemporaryDirectory() as name:
        folder = Path(name)
        options = {"max_evaluations": 1_000_000, "n_jobs": 2, "keep_everyone": True}
        took = seconds_of(pushgp.evolve, unsolvable(), out=folder / "run.db", **options)
        click.echo(f"recorded in {took:.1f} s; {(folder / 'run.db').stat().st_size / 1e6:.0f} MB")
        for kind in ("alife-csv", "newick", "dot"):
            took = seconds_of(
                lambda k: pushgp.open_run(folder / "run.db").export(folder / k, k), kind
            )
            click.echo(f"{kind}: {took:.1f} s")
        took = seconds_of(lambda: pushgp.open_run(folder / "run.db").report(folder / "run.html"))
        click.echo(
            f"report written in {took:.1f} s; opened in {opening(folder / 'run.html'):.2f} s"
        )


def opening(path):
    from shutil import which

    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=which("chromium")).new_page()
        return seconds_of(page.goto, path.as_uri())


if __name__ == "__main__":
    main()
