"""The share of a PushGP run's time that each stage takes."""

import json
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import click
from harness import DATA, read_or_skip

import pushgp
from pushgp.runs.examiner import Examiner, Sampling


class Endless(Examiner):
    def is_solved(self, population: object) -> bool:
        return False


def shares(problem: pushgp.Problem, seconds: float, jobs: int) -> dict[str, float]:
    cases = problem.distinct
    engine = pushgp.PushEngine(atoms=problem.atoms(cases))
    examiner = Endless(problem, engine, Sampling(), cases, cases[:0])
    spent: Counter[str] = Counter()

    def timed(stage: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.perf_counter_ns()
            result = stage(*arguments)
            spent[stage.__name__] += time.perf_counter_ns() - start
            return result

        return call

    stages = {f.__name__: timed(f) for f in (engine.select, engine.vary, examiner.evaluate)}
    budget = pushgp.Budget(seconds=seconds)
    for generation in pushgp.Evolution(examiner, engine, budget, n_jobs=jobs, **stages):
        total = generation.seconds * 1e9
    return {name: nanoseconds / total for name, nanoseconds in spent.items()}


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--seconds", type=click.FloatRange(0.1), default=2, help="For each problem.")
@click.option("--jobs", type=click.IntRange(1), default=2)
def main(seconds: float, jobs: int) -> None:
    read_or_skip(DATA / "synthesis" / "README.md")
    for path in sorted((DATA / "synthesis").glob("*.jsonl")):
        cases = [json.loads(line) for line in read_or_skip(path)][:-150]
        spent = shares(pushgp.Problem(cases), seconds, jobs)
        click.echo(f"{path.stem:27} " + ", ".join(f"{k} {v:.0%}" for k, v in spent.items()))


if __name__ == "__main__":
    main()
