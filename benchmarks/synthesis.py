"""How often `synthesize` solves each benchmark problem, beside the published rates of PushGP."""

import json
import statistics

import click
from harness import DATA, read_or_skip

import pushgp

# Successes in 100 runs: Helmuth and Spector (2015), then Helmuth and Kelly (2021).
PUBLISHED = {
    "number-io": 98,
    "smallest": 81,
    "mirror-image": 78,
    "replace-space-with-newline": 51,
    "median": 45,
    "negative-to-zero": 45,
    "last-index-of-zero": 21,
    "vector-average": 16,
    "count-odds": 8,
    "compare-string-lengths": 7,
    "small-or-large": 5,
    "scrabble-score": 2,
    "fuel-cost": 50,
    "fizz-buzz": 25,
    "gcd": 8,
    "find-pair": 4,
}
SEEN = 150  # random cases that the search gets, with the edge cases; the others are the test


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("problems", nargs=-1, type=click.Choice(list(PUBLISHED)))
@click.option("--runs", type=click.IntRange(1), default=4)
@click.option("--seconds", type=click.FloatRange(0), default=60)
@click.option("--jobs", type=click.IntRange(1), default=2)
@click.option("--seed", type=click.IntRange(0), default=100, help="Of the first run.")
def main(problems: tuple[str, ...], runs: int, seconds: float, jobs: int, seed: int) -> None:
    half_solved = 0
    for name in problems or PUBLISHED:
        cases = [json.loads(line) for line in read_or_skip(DATA / "synthesis" / f"{name}.jsonl")]
        drawn = [case for case in cases if case["kind"] == "random"]
        seen = [case for case in cases if case["kind"] == "edge"] + drawn[:SEEN]
        test = pushgp.Problem(drawn[SEEN:], step_limit=pushgp.Interpreter.step_limit)
        results = [
            pushgp.synthesize(seen, max_time=seconds, n_jobs=jobs, seed=seed + run)
            for run in range(runs)
        ]
        times = [r.seconds for r in results if r.solved and test.score(r.best.program).error == 0]
        half_solved += 2 * len(times) >= runs
        click.echo(
            f"{name:27} {len(times)} of {runs} pass the test, "
            f"{sum(result.solved for result in results)} solved; published {PUBLISHED[name]}%"
            + (f"; median {statistics.median(times):.1f} s" if times else "")
        )
    click.echo(f"{half_solved} of {len(problems or PUBLISHED)} pass in at least half of the runs")


if __name__ == "__main__":
    main()
