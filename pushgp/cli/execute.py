"""`pushgp exec`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from pushgp.cli.shared import Command, json_option, seed_option, write_json
from pushgp.errors import InputError
from pushgp.interpreter import MAX_INTEGER, Op
from pushgp.push.formulas import parse_formula, parse_tree
from pushgp.push.literals import LITERAL_OPS, spell, spell_char
from pushgp.push.machine import Interpreter, State
from pushgp.push.programs import Program, parse
from pushgp.push.syntax import MAX_CHARACTERS
from pushgp.push.values import CODE_STACKS, Char

CORE_STACKS = ("integer", "float", "boolean", "code", "exec")  # in JSON even when empty
PARSERS: dict[str, Callable[[str], Program]] = {
    "push": parse,
    "tree": parse_tree,
    "formula": parse_formula,
}


def limit_option(name: str, help_text: str) -> Callable[[Command], Command]:
    flag = f"--{name.replace('_', '-')}"
    return click.option(flag, default=getattr(Interpreter, name), help=help_text)


@click.command("exec", epilog="Example: pushgp exec '(in1 in1 integer_mult)' --input 7 --trace")
@click.argument("program")
@click.option("--input", "inputs", metavar="V", multiple=True, help="Read by in1, in2, and so on.")
@click.option("--syntax", type=click.Choice(list(PARSERS)), default="push", help="Of PROGRAM.")
@click.option("--trace", is_flag=True, help="Show the stacks after each step.")
@click.option("--push-code", is_flag=True, help="Start with the program on the code stack too.")
@limit_option("step_limit", "The most steps.")
@limit_option("point_limit", "The most points in code that an instruction builds.")
@limit_option("stack_limit", "The most items on a stack.")
@limit_option("memory_limit", "The most bytes of code built in all.")
@limit_option("length_limit", "The most items in a string or vector that an instruction builds.")
@limit_option("heap_limit", "The most bytes of strings and vectors built in all.")
@seed_option
@json_option
def execute(
    program: str,
    inputs: tuple[str, ...],
    syntax: str,
    trace: bool,
    push_code: bool,
    seed: int,
    as_json: bool,
    **limits: Any,
) -> None:
    """Execute PROGRAM and show its stacks, bottom first. PROGRAM is text, or - to read it."""
    interpreter = Interpreter(**limits)
    parsed = PARSERS[syntax](_standard_input() if program == "-" else program)
    values = [_read_input(text) for text in inputs]
    state = interpreter.execute(parsed, values, seed=seed, push_code=push_code)
    steps = interpreter.trace(parsed, values, seed=seed, push_code=push_code) if trace else ()

    if as_json:
        result = _as_json(state) | {"finished": state.finished, "limit": state.limit}
        write_json(result | ({"trace": [_as_json(step) for step in steps]} if trace else {}))
        return
    for step in steps:
        click.echo(f"{step.steps:>5}  {' | '.join(_stack_lines(step))}")
    for line in _stack_lines(state) or ["All stacks are empty."]:
        click.echo(line)
    ending = f"Stopped by --{state.limit.replace('_', '-')}" if state.limit else "Finished"
    click.echo(f"{ending} after {state.steps:,} step{'' if state.steps == 1 else 's'}.")


def _standard_input() -> str:
    try:
        return sys.stdin.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"standard input is not text: {error}") from None


def _as_json(state: State) -> dict[str, Any]:
    stacks = {name: items for name, items in state.stacks.items() if items or name in CORE_STACKS}
    return {"stacks": stacks, "steps": state.steps}


def _stack_lines(state: State) -> list[str]:
    lines = []
    for name, items in state.stacks.items():
        spelling = spell_char if name == "char" else str if name in CODE_STACKS else spell
        if items:
            lines.append(f"{name}: {' '.join(map(spelling, items))}")
    return lines


def _read_input(text: str) -> Any:
    """An input is written as a Push literal."""
    with suppress(InputError):
        (op, value), *_ = parse(text).to_nodes()
        if op in LITERAL_OPS.values():
            return Char(value) if op == Op.CHAR_LITERAL else value
    raise InputError(
        f"--input {text[:40]!r} is not a Push literal, such as true, 2.5, '\"text\"', '[1 2]' "
        f"or an integer within ±{MAX_INTEGER:,}"
    )
