"""AutoPush and Pushpop on two threads: success, the cost of a rule in Python, and memory."""

import resource

import click
import numpy as np
from success import report, runs_of

import pushgp

SEARCHES = {
    "cubic": {},
    "sextic": {},
    "cubic, no code_perturb": {"without": "code_perturb"},
    "cubic, the paper's settings": {"preset": "paper"},
    "cubic, sexual": {"preset": "sexual"},
    "cubic, Pushpop": {"engine": "pushpop"},
}


def unsolvable():
    """So that runs last."""
    outputs = np.random.default_rng(0).integers(1000, size=10).tolist()
    return pushgp.Problem([([x], [y]) for x, y in enumerate(outputs)], engine="autopush")


def reads_everything(birth):
    """It allows every birth, so the run is the same."""
    return len(birth.child) + len(birth.parent) + birth.discrepancy + len(birth.errors) > 0


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("searches", nargs=-1, type=click.Choice(list(SEARCHES)))
@click.option("--runs", default=20)
@click.option("--seconds", default=30)
def success(searches, runs, seconds):
    for label in searches or SEARCHES:
        found = runs_of(label.partition(",")[0], runs, max_time=seconds, **SEARCHES[label])
        report(label, found)


@main.command()
def rule():
    for label, rules in {
        "no rule in Python": [],
        "one that reads the child": [lambda birth: birth.child.count("exec_y") >= 0],
        "one that reads everything": [reads_everything],
    }.items():
        report(
            label, runs_of(unsolvable(), 5, max_generations=100, settings={"extra_rules": rules})
        )


@main.command()
def memory():
    def show(generation, _):
        if generation.number + 1 in (100, 1000, 3000, 10_000):
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            click.echo(
                f"generation {generation.number + 1:>6,}: {len(generation.ancestry):>7,} records, "
                f"{megabytes:.0f} MB, {generation.evaluations / generation.seconds:,.0f} a second"
            )

    options = {"max_generations": 10_000, "settings": {"patience": None}, "listener": show}
    runs_of(unsolvable(), 1, **options)


if __name__ == "__main__":
    main()
