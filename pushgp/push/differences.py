"""What programs keep and change, word by word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from pushgp.push.programs import Program

REMOVED, ADDED = ("[-", "-]"), ("{+", "+}")
VARIES = "?"

_WORD = re.compile(r'"(?:\\.|[^"\\])*"|\\.[^\s()]*|[()]|[^\s()"]+')


def words_of(program: Program) -> list[str]:
    return _WORD.findall(str(program))


def _joined(words: Sequence[str]) -> str:
    tight = [a == "(" or b == ")" for a, b in zip(["(", *words], words, strict=False)]
    return "".join(word if close else f" {word}" for word, close in zip(words, tight, strict=True))


def difference(before: Program, after: Program) -> str:
    old, new = words_of(before), words_of(after)
    words: list[str] = []
    for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            words += new[k:m]
            continue
        parts = [
            _joined(part).join(marks)
            for part, marks in ((old[i:j], REMOVED), (new[k:m], ADDED))
            if part
        ]
        words.append("".join(parts))
    return _joined(words)


def common_form(programs: Sequence[Program]) -> str:
    """What they all have, with a `?` wherever they differ."""
    form = words_of(programs[0])
    for program in programs[1:]:
        matcher, shared = SequenceMatcher(None, form, words_of(program), autojunk=False), [""]
        for change, i, j, _, _ in matcher.get_opcodes():
            if change == "equal":
                shared += form[i:j]
            else:
                shared.append(VARIES)
        form = shared[1:]
    return _joined(form)
