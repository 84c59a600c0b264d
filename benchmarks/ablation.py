"""AutoPush with each rule off in turn, beside PushGP and random search, on one budget."""

import click
from success import report, runs_of

RULES = ("penalty", "improvement", "discrepancy", "size", "ancestor", "sibling")
CONDITIONS = {
    "all rules": {},
    **{f"no {rule} rule": {rule: False} for rule in RULES},
    "no rules": dict.fromkeys(RULES, False),
    "no preference for competence": {"prefer_competent": False},
    "no preference against stagnation": {"stagnant_after": None},
    "random search": {"tries": 0},
}


@click.command(help=__doc__)
@click.argument("problems", nargs=-1)
@click.option("--runs", default=20)
@click.option("--evaluations", default=300_000)
def main(problems, runs, evaluations):
    for problem in problems or ("cubic", "sextic"):
        click.echo(problem)
        for label, settings in CONDITIONS.items():
            report(label, runs_of(problem, runs, max_evaluations=evaluations, settings=settings))
        report("PushGP", runs_of(problem, runs, max_evaluations=evaluations, engine="push"))


if __name__ == "__main__":
    main()
