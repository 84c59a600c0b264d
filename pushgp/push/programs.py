"""Push programs, to and from text."""

import re
from typing import Any

from lark import Token, Transformer

from pushgp.errors import InputError, unknown
from pushgp.interpreter import DEFINITIONS, MAX_INPUTS, MAX_INTEGER, Code, Op
from pushgp.push.syntax import float_of, place_of, read

Node = tuple[int, float]
Nested = Node | list["Nested"]

NAMES = {definition.op: name for name, definition in DEFINITIONS.items()}
_WORDS: dict[str, Node] = {
    **{name: (op, 0) for op, name in NAMES.items()},
    "true": (Op.BOOLEAN_LITERAL, 1),
    "false": (Op.BOOLEAN_LITERAL, 0),
    "in": (Op.INPUT, 0),
}
_INPUT = re.compile(r"(formula_)?in([1-9][0-9]{0,8})")


class Program(Code):
    """An immutable item of Push code. `str` gives text that `parse` reads back."""

    def __str__(self) -> str:
        words: list[str] = []
        awaited: list[int] = []  # how many items each open list still lacks
        for op, value in self.to_nodes():
            if awaited:
                words.append("" if words[-1] == "(" else " ")
                awaited[-1] -= 1
            if op == Op.LIST:
                awaited.append(int(value))
            words.append(_spell(op, value))
            while awaited and awaited[-1] == 0:
                words.append(")")
                awaited.pop()
        return "".join(words)

    def __repr__(self) -> str:
        return f"parse({str(self)!r})"

    def __len__(self) -> int:
        return self.points

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self.to_nodes() == other.to_nodes()

    def __hash__(self) -> int:
        return hash(tuple(self.to_nodes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return parse, (str(self),)


def _spell(op: int, value: float) -> str:
    match op:
        case Op.LIST:
            return "("
        case Op.INTEGER_LITERAL:
            return str(int(value))
        case Op.FLOAT_LITERAL:
            return repr(value)
        case Op.BOOLEAN_LITERAL:
            return "true" if value else "false"
        case Op.INPUT:
            return f"in{int(value) + 1}"
        case Op.VARIABLE:
            return f"formula_in{int(value) + 1}"
    return NAMES[op]


class _Builder(Transformer[Token, Any]):
    def start(self, items: list[Nested]) -> Nested:
        return items[0] if len(items) == 1 else items

    def list(self, items: list[Nested]) -> Nested:
        return items

    def INTEGER(self, word: Token) -> Node:
        if abs(float(word)) > MAX_INTEGER:
            raise InputError(
                f"{place_of(word)}{word[:30]} is past the integer bound of ±{MAX_INTEGER:,}"
            )
        return Op.INTEGER_LITERAL, float(word)

    def FLOAT(self, word: Token) -> Node:
        return Op.FLOAT_LITERAL, float_of(word)

    def SYMBOL(self, word: Token) -> Node:
        name = word.lower()
        if name in _WORDS:
            return _WORDS[name]
        if (reads := _INPUT.fullmatch(name)) and int(reads[2]) <= MAX_INPUTS:
            return Op.VARIABLE if reads[1] else Op.INPUT, int(reads[2]) - 1
        raise unknown("instruction", word, [*_WORDS, "in1"], place_of(word))


def parse(text: str) -> Program:
    """Read a Push program, such as `(2 3 integer_add)`."""
    nodes: list[Node] = []
    waiting: list[Nested] = [read(text, "push", _Builder)]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            nodes.append((Op.LIST, len(item)))
            waiting.extend(reversed(item))
        else:
            nodes.append(item)
    return Program(nodes)


def as_program(program: Program | str) -> Program:
    return program if isinstance(program, Program) else parse(program)
