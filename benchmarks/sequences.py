"""Speed of Push on strings and vectors: pushgp beside pyshgp, on the same random programs."""

import random
import string
from functools import partial

import click
from harness import import_or_skip, median_seconds
from pyshgp_peer import STEP_LIMIT, Pyshgp

import pushgp
from pushgp.interpreter import DEFINITIONS

POINTS = 50
CASES = 100
LONGEST_INPUT = 20
INPUT_SHARE, LITERAL_SHARE = 0.25, 0.15
STACKS = {"string", "char", "vector_integer", "integer", "boolean"}


def random_program(rng: random.Random, names: list[str]) -> str:
    kinds = [["in1", "in2"], [str(n) for n in range(-3, 8)], names]
    weights = [INPUT_SHARE, LITERAL_SHARE, 1 - INPUT_SHARE - LITERAL_SHARE]
    return f"({' '.join(rng.choice(kind) for kind in rng.choices(kinds, weights, k=POINTS - 1))})"


def random_case(rng: random.Random) -> list[object]:
    text = "".join(rng.choices(string.ascii_letters + " " * 8, k=rng.randint(1, LONGEST_INPUT)))
    return [text, [rng.randint(-50, 50) for _ in range(rng.randint(1, LONGEST_INPUT))]]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--programs", "count", type=click.IntRange(1), default=1000)
@click.option("--repeats", type=click.IntRange(1), default=3, help="Timings behind each median.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the programs and inputs.")
def main(count: int, repeats: int, seed: int) -> None:
    rng = random.Random(seed)
    has = Pyshgp([], inputs=2).has
    names = [
        name
        for name, _, takes, gives, _ in DEFINITIONS.values()
        if name.startswith(("string_", "vector_integer_"))
        and {*takes, *gives} <= STACKS
        and has(name)
    ]
    texts = [random_program(rng, names) for _ in range(count)]
    cases = [random_case(rng) for _ in range(CASES)]
    programs = [pushgp.parse(text) for text in texts]
    vm = pushgp.Interpreter(step_limit=STEP_LIMIT)
    vector = import_or_skip("pyshgp.push.types").IntVector
    their_cases = [[text, vector(numbers)] for text, numbers in cases]
    tasks = {
        "pushgp": partial(vm.execute_many, programs, cases, output="integer", n_jobs=1),
        "pyshgp": partial(Pyshgp(texts, inputs=2).execute_spread, their_cases),
    }
    seconds = median_seconds(tasks, repeats)
    ours, theirs = count * CASES / seconds["pushgp"], count / seconds["pyshgp"]
    click.echo(f"{len(names)} string and vector instructions that both have: {' '.join(names)}")
    click.echo(f"Runs/s: pushgp {ours:,.0f}, pyshgp {theirs:,.0f}, ratio {ours / theirs:,.0f}x")


if __name__ == "__main__":
    main()
