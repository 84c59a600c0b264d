"""What a string of the broadcast language means (Holland 1975, section 8.2)."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lark import Token, Transformer

from pushgp.errors import InputError
from pushgp.push.syntax import read

SYMBOLS = "01*:?VWAp'"
_FROM_BOOK = str.maketrans("◇◊▽∇▼△Δ’", "??VVWAA'")  # noqa: RUF001


@dataclass(frozen=True)
class Unit:
    """`kind` is Holland's type, from 1 to 4. `output` is a format, of the bound variables."""

    kind: int
    arguments: tuple[re.Pattern[str], ...]
    output: str
    is_instant: bool


def checked_string(text: object, place: str = "") -> str:
    """In the ten ASCII symbols, and without spaces."""
    if not isinstance(text, str):
        raise InputError(f"{place}a signal is text, not {text!r:.40}")
    text = text.translate(_FROM_BOOK)
    if stray := re.search(rf"[^{SYMBOLS}\s]", text):
        raise InputError(
            f"{place}column {stray.start() + 1}: {stray[0]!r} is not one of {' '.join(SYMBOLS)}"
        )
    return "".join(text.split())


def units_of(string: str) -> list[Unit]:
    """Without the null ones. Each is parsed alone, since a device's offspring share their units."""
    return [unit for part in re.split(r"(?<!')(?=\*)", string)[1:] for unit in _parsed(part)]


@lru_cache(4096)
def _parsed(text: str) -> list[Unit]:
    units: list[Unit] = read(text, "broadcast", _Builder)
    return units


class _Builder(Transformer[Token, Any]):
    argument = list

    def start(self, parts: list[Any]) -> list[Unit]:
        return [part for part in parts if isinstance(part, Unit)]

    def unit(self, parts: list[list[Token]]) -> Unit | None:
        parts = parts[:3]
        kinds = {(1, 1): 1, (0, 1, 1): 2, (1, 0, 1): 3, (1, 1, 1): 4}
        if not (kind := kinds.get(tuple(int(bool(part)) for part in parts))):
            return None
        *arguments, output = filter(None, parts)
        bound: set[str] = set()
        patterns = tuple(re.compile(_pattern(argument, bound)) for argument in arguments)
        is_instant = kind == 4 and not any(word in ("V", "W", "A", "'*") for word in output)
        return Unit(
            kind, patterns, _format(output, set() if kind == 2 else bound, kind), is_instant
        )


def _literal(word: Token) -> str:
    return word.removeprefix("'")


def _any(words: list[Token], place: int) -> str:
    return ".*" if place == len(words) - 1 else "."


def _pattern(words: list[Token], bound: set[str]) -> str:
    """A variable that breaks the book's conventions is a null symbol."""
    affixes = [place for place, word in enumerate(words) if word.type == "AFFIX"]
    is_operative = affixes[:1] == [0] or affixes == [len(words) - 1]
    parts = []
    for place, word in enumerate(words):
        if word.type == "ANY":
            parts.append(_any(words, place))
        elif word.type in ("PLAIN", "QUOTED"):
            parts.append(re.escape(_literal(word)))
        elif word not in bound and (word == "A" or (is_operative and place == affixes[0])):
            parts.append(f"(?P<{word}>{'.' if word == 'A' else '.*?'})")
            bound.add(str(word))
    return "".join(parts)


def _format(words: list[Token], bound: set[str], kind: int) -> str:
    """Of a signal; or, for type 3, of the pattern of the string to delete."""
    parts = []
    for place, word in enumerate(words):
        if word.type in ("AFFIX", "SINGLE"):
            parts.append(f"{{{word}}}" * (word in bound))
        elif kind == 3:
            parts.append(_any(words, place) if word.type == "ANY" else re.escape(_literal(word)))
        else:
            parts.append(_literal(word))
    return "".join(parts)
