"""`pushgp evolve`, `synthesize`, `score` and `problems`."""

import re
import sys
from typing import TYPE_CHECKING, Any

import click

from pushgp.cli.shared import (
    INTERRUPTED,
    json_option,
    search_options,
    search_parameters,
    write_json,
)
from pushgp.errors import InputError
from pushgp.push.formulas import parse_formula, parse_tree
from pushgp.push.literals import LITERAL_OPS
from pushgp.push.programs import parse
from pushgp.push.values import Char

if TYPE_CHECKING:
    from pushgp.evolution.loop import Generation
    from pushgp.problems.cases import Problem
    from pushgp.runs.examiner import Examiner

CLASSIC = {"selection": "tournament", "sampling": "all"}
PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"max_evaluations": 200_000},
    "classic": {"settings": {"genome": "nested", **CLASSIC}},
}

engine_option = click.option("--engine", type=click.Choice(["push", "tree"]), default="push")


@click.command(epilog="Example: pushgp evolve quartic --engine tree")
@click.argument("problem")
@engine_option
@search_options(PRESETS)
@json_option
def evolve(problem: str, engine: str, as_json: bool, **flags: Any) -> None:
    """Evolve a program for PROBLEM: a built-in name, or file.py:name."""
    classic = {"settings": CLASSIC} if engine == "tree" else PRESETS["classic"]
    parameters = search_parameters(flags, PRESETS | {"classic": classic})
    _search(problem, as_json, engine=engine, **parameters)


@click.command(epilog="Example: pushgp synthesize examples/largest.jsonl --time 30")
@click.argument("cases")
@click.option("--target", metavar="NAME", multiple=True, help="A table's output column.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--keep-back", default=0.2, help="The share of cases that only test a solution.")
@click.option("--instructions", metavar="LIST", help="Use these, not those picked by type.")
@click.option("--constants", metavar="LITERALS", help="Use these, such as '0 1 \"yes\"'.")
@click.option("--measure", type=click.Choice(["distance", "match"]), default="distance")
@click.option("--tolerance", default=1e-6, help="How closely floats must match.")
@click.option("--step-limit", type=int, help="The most steps for one case.")
@search_options(PRESETS)
@json_option
def synthesize(
    cases: str,
    target: tuple[str, ...],
    sheet: str | None,
    keep_back: float,
    constants: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write a Push program from CASES: JSON Lines of inputs and outputs, or a table."""
    from pushgp.problems.cases import Problem
    from pushgp.runs.case_files import read_cases

    parameters = search_parameters(flags, PRESETS)
    rows, names = read_cases(cases, target, sheet)
    values = None if constants is None else _read_constants(constants)
    problem = Problem(rows, names=names, constants=values, **flags)
    types = f"({', '.join(problem.input_stacks)}) to ({', '.join(problem.output_stacks)})"
    click.echo(f"{len(problem):,} cases, from {types}.", err=as_json)
    _search(problem, as_json, keep_back=keep_back, **parameters)


def _read_constants(text: str) -> list[Any]:
    _, *nodes = parse(f"({text}\n)").to_nodes()
    if any(op not in LITERAL_OPS.values() for op, _ in nodes):
        raise InputError('--constants takes only literals, such as: 0 1.5 true "text" \\a [1 2]')
    return [Char(value) if op == LITERAL_OPS["char"] else value for op, value in nodes]


def _describe(generation: "Generation", examiner: "Examiner") -> str:
    return (
        f"{generation.seconds:.1f} s, generation {generation.number:,}. "
        f"The best so far fails {examiner.failures:,} of the training cases."
    )


def _search(problem: "Problem | str", as_json: bool, **parameters: Any) -> None:
    from pushgp.cli.progress import live_progress
    from pushgp.runs.evolve import evolve as run_search

    with live_progress(_describe) as listener:
        run = run_search(problem, listener=listener, **parameters)
    best = run.best
    if as_json:
        write_json(vars(run) | {"best": vars(best)})
    else:
        verdict = "Solved" if run.solved else "Not solved"
        kept = f", with {run.kept_back:,} kept back" if run.solved and run.kept_back else ""
        click.echo(
            f"{best.program}\n\n{verdict}: {best.hits:,} of {best.cases:,} cases right{kept}."
        )
        click.echo(
            f"Generation {run.generation:,}, after {run.seconds:.1f} s. "
            f"To repeat this search, add --seed {run.seed} --evaluations {run.evaluations}"
        )
    if run.stop_reason == "interrupted":
        sys.exit(INTERRUPTED)


@click.command(epilog="Example: pushgp score odd '(in1 2 integer_mod boolean_frominteger)'")
@click.argument("problem")
@click.argument("program")
@engine_option
@json_option
def score(problem: str, program: str, engine: str, as_json: bool) -> None:
    """Score PROGRAM on PROBLEM. With --engine tree, PROGRAM is a prefix tree or a formula."""
    from pushgp.problems.catalog import find_problem

    found = find_problem(problem)  # first, since it may define instructions
    found.check_engine(engine)
    is_prefix = re.match(r"\s*\(\s*([^\s()]+)\s+[^-+*/^]|\s*\(\s*[-+*/^]+\s", program)
    read_tree = parse_tree if is_prefix else parse_formula
    result = found.score(read_tree(program) if engine == "tree" else program)
    if as_json:
        write_json(result._asdict())
    else:
        click.echo(f"Error {result.error:g}; {result.hits:,} of {result.cases:,} cases right.")


@click.command(epilog="Example: pushgp problems examples/digits.py")
@click.argument("files", nargs=-1)
@json_option
def problems(files: tuple[str, ...], as_json: bool) -> None:
    """List the built-in problems, or those in FILES (file.py or file.py:name)."""
    from pushgp.problems.catalog import BUILT_IN, find_problem, problems_in

    found: dict[str, Problem] = {}
    for name in files or BUILT_IN:
        if name.endswith(".py"):
            found |= {f"{name}:{key}": problem for key, problem in problems_in(name).items()}
        else:
            found[name] = find_problem(name)
    if as_json:
        write_json({"problems": [{"name": n, "engines": p.engines} for n, p in found.items()]})
    else:
        for name, problem in found.items():
            click.echo(f"{name}: {len(problem):,} cases; engines: {', '.join(problem.engines)}")
