"""Long random tests, which pytest does not collect. `.ci/sanitize` runs them under sanitizers."""

import random
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import click
import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "support"))

from random_push import random_limits
from typed_push import ALL, INPUTS, VALUES, typed_case, typed_program

import pushgp
from pushgp.evolution.stage import Stage

ODD = [*"()[]\"\\;'#,:/-@.eE+*^ \n\t\0", "\ud800", "é", "²", "٣", "9" * 400, "1e999", "(" * 3000]
BLOCKS = "(DEFUN ADF0 (ARG0) (MS ARG0)) (EQ (DU (MT CS) (NOT CS)) (DU (ADF0 NN) (NOT NN)))"
TABLE = np.random.default_rng(0).normal(size=(9, 3))


@click.group()
def main():
    pass


def mangled(rng, text):
    for _ in range(rng.choice([0, 1, 1, 2, 5])):
        start, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        patch = rng.choice(["", rng.choice(ODD), text[other : other + rng.randrange(20)]])
        text = text[:start] + patch + text[start + rng.choice([0, 1, 1, 4]) :]
    return text


def formula(rng, is_prefix, depth=4):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["x0", "x1", "x2", "2", "0", "0.5", "1e300", "3e-320"])
    one, other = (formula(rng, is_prefix, depth - 1) for _ in range(2))
    name, sign = rng.choice(["sin", "exp", "log", "sqrt", "abs"]), rng.choice("+-*/")
    if is_prefix:
        return rng.choice([f"({name} {one})", f"({sign} {one} {other})"])
    return rng.choice([f"{name}({one})", f"({one} {sign} {other})", f"{one}**{other}", f"-{one}"])


def try_push(rng):
    program = pushgp.parse(mangled(rng, typed_program(rng)))
    assert pushgp.parse(str(program)) == program
    pushgp.Interpreter(step_limit=200).execute(program, typed_case(rng))


def try_formula(rng):
    tree = pushgp.parse_formula(mangled(rng, formula(rng, False)))
    pushgp.parse_formula(str(tree))
    pushgp.evaluate_formulas([tree], TABLE)


def try_tree(rng):
    pushgp.evaluate_formulas([pushgp.parse_tree(mangled(rng, formula(rng, True)))], TABLE)


def try_lisp(rng, problem=pushgp.find_problem("blocks", goal="ABC")):  # noqa: B008
    tree = problem.read(mangled(rng, BLOCKS), "tree")
    assert str(problem.read(str(tree), "tree")) == str(tree)
    problem.score(tree)


def try_broadcast(rng):
    words = ["".join(rng.choices("0011**:::?VWAp'", k=rng.randint(1, 14))) for _ in range(4)]
    broadcast = pushgp.Broadcast([mangled(rng, word) for word in words], rng.randrange(9))
    for _ in range(6):
        broadcast.step(f"{rng.randrange(32):b}")


def try_rules(rng):
    system = pushgp.ClassifierSystem(mangled(rng, "01#,-1##/110 @ 2\n##1:001\n"), period=1)
    for _ in range(4):
        system.step("011")
        system.reward(1)
    pushgp.ClassifierSystem(str(system))


def try_machine(rng):
    machine = pushgp.Interpreter(**random_limits(rng))
    cases = [typed_case(rng) for _ in range(rng.randint(1, 9))]
    programs = [typed_program(rng) for _ in range(20)]
    machine.execute_many(programs, cases, rng.choice(["integer", "string", "vector_string"]))


TRIES = {name[4:]: trial for name, trial in vars().items() if name.startswith("try_")}


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TRIES)))
@click.option("--seconds", default=120.0, help="For each.")
@click.option("--seed", default=0)
def texts(names, seconds, seed):
    """Each grammar, and the machine. Only an InputError may come of any text."""
    for name in names or TRIES:
        end, used = time.monotonic() + seconds, 0
        for tries in count(1):
            try:
                with suppress(pushgp.InputError):
                    TRIES[name](random.Random(f"{seed} {tries}"))
                    used += 1
            except Exception:
                click.echo(f"{name} failed on try {tries} of seed {seed}")
                raise
            if time.monotonic() > end:
                break
        click.echo(f"{name}: {tries:,} tries, of which {used:,} were accepted")


@main.command()
@click.option("--millions", default=100)
@click.option("--seed", default=0)
def programs(millions, seed):
    """Random programs of up to 30 atoms, from every instruction, on two cases for 100 steps."""
    rng, batch = random.Random(seed), 20_000
    literals = [value for value in VALUES if "formula" not in value]
    engine = pushgp.PushEngine(atoms=dict.fromkeys(ALL, 1) | dict.fromkeys(INPUTS + literals, 8))
    for number in range(millions * 1_000_000 // batch):
        stage = Stage(seed, number, "fuzz")
        cases = [(typed_case(rng), [0]) for _ in range(2)]
        problem = pushgp.Problem(cases, step_limit=100)
        made = engine.express(engine.start(batch, stage), stage)
        problem.errors(made, str, np.arange(2), 1)
    click.echo(f"{millions} million programs ran")


if __name__ == "__main__":
    main()
