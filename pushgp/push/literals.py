"""Push's literals, to and from text."""

import re
from typing import Any

from lark import Token

from pushgp.errors import InputError
from pushgp.interpreter import Op
from pushgp.push.syntax import place_of

LITERAL_OPS = {
    "integer": Op.INTEGER_LITERAL,
    "float": Op.FLOAT_LITERAL,
    "boolean": Op.BOOLEAN_LITERAL,
    "char": Op.CHAR_LITERAL,
    "string": Op.STRING_LITERAL,
    "vector_integer": Op.INTEGERS_LITERAL,
    "vector_float": Op.FLOATS_LITERAL,
    "vector_boolean": Op.BOOLEANS_LITERAL,
    "vector_string": Op.STRINGS_LITERAL,
}
_CHAR_NAMES = {" ": "space", "\n": "newline", "\t": "tab", "\r": "return"}
_ESCAPES = {'"': '"', "\\": "\\", "\n": "n", "\t": "t", "\r": "r"}
_NAMED_CHARS = {name: char for char, name in _CHAR_NAMES.items()}
_ESCAPED = {letter: char for char, letter in _ESCAPES.items()}


def spell(value: Any) -> str:
    """A number, boolean, string or vector as Push text."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        escaped = (f"\\{_ESCAPES[c]}" if c in _ESCAPES else _visible(c, "\\") for c in value)
        return f'"{"".join(escaped)}"'
    if isinstance(value, list | tuple):
        return f"[{' '.join(map(spell, value))}]"
    return repr(value)


def spell_char(char: str) -> str:
    return "\\" + (_CHAR_NAMES.get(char) or _visible(char, ""))


def _visible(char: str, escape: str) -> str:
    if char.isprintable():
        return char
    return f"{escape}u{ord(char):04x}" if ord(char) < 2**16 else f"{escape}U{ord(char):08x}"


def read_string(word: Token) -> str:
    def unescape(escape: re.Match[str]) -> str:
        return _ESCAPED.get(escape[1]) or _numbered(escape[1], word)

    return re.sub(r"\\(u\w{4}|U\w{8}|.)", unescape, word[1:-1], flags=re.DOTALL)


def read_char(word: Token) -> str:
    name = word[1:]
    return name if len(name) == 1 else _NAMED_CHARS.get(name) or _numbered(name, word)


def _numbered(name: str, word: Token) -> str:
    if not re.fullmatch(r"u[0-9a-fA-F]{4}|U00(0[0-9a-fA-F]|10)[0-9a-fA-F]{4}", name):
        raise InputError(f"{place_of(word)}\\{name[:30]} is not a character")
    return chr(int(name[1:], 16))
