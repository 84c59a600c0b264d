"""Speed of Push execution: pushgp beside pyshgp, on the same random programs."""

import collections
import collections.abc
from functools import partial
from typing import Any

import click
import numpy as np
import rich
from harness import DATA, import_or_skip, median_seconds, read_or_skip
from numpy.typing import NDArray
from rich.table import Table

import pushgp

STEP_LIMIT = 200
CASES = 100
PYSHGP_SPELLINGS = {
    "integer": "int",
    "boolean": "bool",
    "_from": "_from_",
    "stackdepth": "stack_depth",
    "yankdup": "yank_dup",
    "do*": "do_",
}

Cases = NDArray[np.int64]


class Pyshgp:
    """The programs, translated for pyshgp and ready to execute."""

    def __init__(self, texts: list[str]) -> None:
        # pyshgp imports an alias that Python 3.10 removed.
        collections.Sequence = collections.abc.Sequence  # type: ignore[attr-defined]
        self.atoms = import_or_skip("pyshgp.push.atoms")
        self.interpreter = import_or_skip("pyshgp.push.interpreter").PushInterpreter()
        records = import_or_skip("pyshgp.push.program")
        # pyshgp takes one step more than its limit.
        config = records.PushConfig(step_limit=STEP_LIMIT - 1)
        signature = records.ProgramSignature(arity=1, output_stacks=["int"], push_config=config)
        self.programs = [
            records.Program(code=self.parse(text), signature=signature) for text in texts
        ]

    def parse(self, text: str) -> Any:
        open_lists: list[list[Any]] = [[]]
        for token in text.replace("(", " ( ").replace(")", " ) ").split():
            if token == "(":
                open_lists.append([])
            else:
                item = self.atoms.CodeBlock(open_lists.pop()) if token == ")" else self.atom(token)
                open_lists[-1].append(item)
        return open_lists[0][0]

    def atom(self, token: str) -> Any:
        types = self.interpreter.type_library
        if token == "in1":
            return self.atoms.Input(input_index=0)
        if token in ("true", "false"):
            return self.atoms.Literal(value=token == "true", push_type=types["bool"])
        if token.removeprefix("-").isdigit():
            return self.atoms.Literal(value=int(token), push_type=types["int"])
        for ours, theirs in PYSHGP_SPELLINGS.items():
            token = token.replace(ours, theirs)
        return self.interpreter.instruction_set[token].meta()

    def execute_spread(self, cases: Cases) -> list[Any]:
        """Execute each program on one case, taking the cases in turn. All pairs take minutes."""
        rows = cases.tolist()
        return [
            self.interpreter.run(program, rows[index % len(rows)])[0]
            for index, program in enumerate(self.programs)
        ]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--programs", "count", type=click.IntRange(1), help="Use only the first so many.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="Timings behind each median.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the random inputs.")
def main(count: int | None, repeats: int, seed: int) -> None:
    texts = read_or_skip(DATA / "push" / "speed_programs.txt")[:count]
    peer = Pyshgp(texts)
    programs = [pushgp.parse(text) for text in texts]
    vm = pushgp.Interpreter(step_limit=STEP_LIMIT)
    random_cases = np.random.default_rng(seed).integers(-100, 100, (CASES, 1), endpoint=True)
    settings = {
        f"{CASES} in -100..100": random_cases,
        f"0..{CASES - 1}": np.arange(CASES).reshape(-1, 1),
        "one": random_cases[:1],
    }
    table = Table(
        *("cases", "pushgp", "pyshgp", "ratio", "mean steps", "agree"),
        title=f"Runs/s: {len(texts):,} programs, {STEP_LIMIT} steps at most, one thread",
        caption="Steps are pushgp's. Agree: runs with the same top integer, or none.",
    )
    for name, cases in settings.items():
        ours = partial(vm.execute_many, programs, cases, output="integer", n_jobs=1)
        theirs = partial(peer.execute_spread, cases)
        seconds = median_seconds({"pushgp": ours, "pyshgp": theirs}, repeats)
        our_rate = len(texts) * len(cases) / seconds["pushgp"]
        their_rate = len(texts) / seconds["pyshgp"]
        outputs = ours()
        table.add_row(
            name,
            f"{our_rate:,.0f}",
            f"{their_rate:,.0f}",
            f"{our_rate / their_rate:,.0f}x",
            f"{outputs.steps.mean():.1f}",
            f"{agreement(outputs, theirs()):.1%}",
        )
    rich.print(table)


def agreement(ours: Any, theirs: list[Any]) -> float:
    """The share of pyshgp's runs that end as ours do. The dialects differ, so not all will."""
    same = 0
    for program, their_top in enumerate(theirs):
        run = program, program % ours.values.shape[1]
        our_top = None if ours.missing[run] else ours.values[run]
        same += our_top == (their_top if isinstance(their_top, int | float) else None)
    return same / len(theirs)


if __name__ == "__main__":
    main()
