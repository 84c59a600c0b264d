"""How often Koza's problems are solved, on two threads; and what subroutines are worth."""

import click
from success import report, runs_of

SEARCHES = [
    ("blocks", 2, {}),
    ("blocks", 10, {"settings": {"efficient": True}}),
    ("blocks", 30, {"engine": "push"}),
    ("santa-fe", 10, {}),
    ("multiplexer-11", 10, {}),
    ("parity-5", 10, {}),
    ("parity-9", 60, {}),
]
ARCHITECTURES = {
    "no subroutines": {"settings": {"subroutines": ()}},
    "two subroutines": {"preset": "subroutines"},
    "evolving architecture": {"preset": "architecture"},
}


@click.command(help=__doc__)
@click.option("--runs", default=20)
@click.option("--evaluations", default=1_000_000, help="For each run of the comparison.")
def main(runs, evaluations):
    for problem, seconds, options in SEARCHES:
        label = " ".join([problem, *options.get("settings", ()), options.get("engine", "")])
        report(f"{label.strip()}, {seconds} s", runs_of(problem, runs, max_time=seconds, **options))
    for problem in ("parity-5", "parity-7"):
        for label, options in ARCHITECTURES.items():
            found = runs_of(problem, runs, max_evaluations=evaluations, **options)
            report(f"{problem}, {label}", found)


if __name__ == "__main__":
    main()
