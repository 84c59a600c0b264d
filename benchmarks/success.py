"""Many runs of one search, as a line of a table."""

import math
import statistics

import click

import pushgp


def runs_of(problem, count, **options):
    return [pushgp.evolve(problem, seed=seed, n_jobs=2, **options) for seed in range(count)]


def effort(runs):
    """Koza's: the fewest individuals that give a 99% chance, over runs cut off at any one point."""
    costs = sorted(run.evaluations for run in runs if run.solved)
    shares = [(rank + 1) / len(runs) for rank in range(len(costs))]
    repeats = [1 if share == 1 else math.ceil(math.log(0.01, 1 - share)) for share in shares]
    return min((cost * times for cost, times in zip(costs, repeats, strict=True)), default=None)


def report(label, runs):
    solved = [run for run in runs if run.solved]
    line = f"{label:38} {len(solved):>2} of {len(runs)}"
    if solved:
        seconds = [run.seconds for run in solved]
        line += f"  median {statistics.median(seconds):5.2f} s, most {max(seconds):5.2f} s"
        line += f"  effort {effort(runs):>11,}"
    rate = sum(run.evaluations for run in runs) / sum(run.seconds for run in runs)
    click.echo(f"{line:95}{rate:>10,.0f} a second")
