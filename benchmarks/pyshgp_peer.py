"""pyshgp, made to run pushgp's programs."""

import collections
import collections.abc
from typing import Any

from harness import import_or_skip

STEP_LIMIT = 200
SPELLINGS = {
    "integer": "int",
    "boolean": "bool",
    "_from": "_from_",
    "stackdepth": "stack_depth",
    "yankdup": "yank_dup",
    "do*": "do_",
    "string": "str",
    "butlast": "but_last",
}


def spelling(name: str) -> str:
    for ours, theirs in SPELLINGS.items():
        name = name.replace(ours, theirs)
    return name


class Pyshgp:
    """The programs, translated for pyshgp and ready to execute."""

    def __init__(self, texts: list[str], inputs: int) -> None:
        # pyshgp imports an alias that Python 3.10 removed.
        collections.Sequence = collections.abc.Sequence  # type: ignore[attr-defined]
        self.atoms = import_or_skip("pyshgp.push.atoms")
        self.interpreter = import_or_skip("pyshgp.push.interpreter").PushInterpreter()
        records = import_or_skip("pyshgp.push.program")
        # pyshgp takes one step more than its limit.
        config = records.PushConfig(step_limit=STEP_LIMIT - 1)
        signature = records.ProgramSignature(
            arity=inputs, output_stacks=["int"], push_config=config
        )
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
        if token[:2] == "in" and token[2:].isdigit():
            return self.atoms.Input(input_index=int(token[2:]) - 1)
        if token in ("true", "false"):
            return self.atoms.Literal(value=token == "true", push_type=types["bool"])
        if token.removeprefix("-").isdigit():
            return self.atoms.Literal(value=int(token), push_type=types["int"])
        return self.interpreter.instruction_set[spelling(token)].meta()

    def has(self, name: str) -> bool:
        return spelling(name) in self.interpreter.instruction_set

    def execute_spread(self, rows: list[list[Any]]) -> list[Any]:
        """Execute each program on one case, taking the cases in turn. All pairs take minutes."""
        return [
            self.interpreter.run(program, rows[index % len(rows)])[0]
            for index, program in enumerate(self.programs)
        ]
