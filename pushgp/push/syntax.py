"""Running a Lark grammar over text, with errors that name their place."""

import math
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from pushgp.errors import InputError

MAX_CHARACTERS = 2_000_000


@cache
def _parser(grammar: str, builder: type[Transformer[Token, Any]]) -> Lark:
    # LALR builds its result as it reads, so no depth of nesting makes it recurse.
    return Lark.open_from_package(
        "pushgp.grammars", f"{grammar}.lark", parser="lalr", transformer=builder()
    )


def read(text: str, grammar: str, builder: type[Transformer[Token, Any]]) -> Any:
    if not isinstance(text, str):
        raise InputError(f"expected text to parse, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    try:
        return _parser(grammar, builder).parse(text)
    except UnexpectedCharacters as error:
        unclosed = error.char == '"' and grammar == "push"
        cause = (
            "this string is never closed" if unclosed else f"unexpected character {error.char!r}"
        )
        raise InputError(place_of(error) + cause) from None
    except UnexpectedToken as error:
        raise InputError(_describe(error.token, error.state.value_stack)) from None


def place_of(word: Token | UnexpectedCharacters) -> str:
    return f"line {word.line}, column {word.column}: "


def float_of(word: Token) -> float:
    if not math.isfinite(value := float(word)):
        raise InputError(f"{place_of(word)}{word[:30]} is too large for a float")
    return value


def _describe(token: Token, read_so_far: list[Any]) -> str:
    unclosed: list[Token] = []
    for word in (item for item in read_so_far if isinstance(item, Token)):
        if word == "(":
            unclosed.append(word)
        elif word == ")":
            unclosed.pop()
    if token.type != "$END":
        stray = token == ")" and not unclosed
        return place_of(token) + (
            "this ')' closes nothing" if stray else f"unexpected {token[:30]!r}"
        )
    if unclosed:
        return f"{place_of(unclosed[-1])}this '(' is never closed"
    if not token.end_pos:
        return "the text is empty"
    return f"{place_of(token)}something must follow this"
