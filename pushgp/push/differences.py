"""What programs keep and change, word by word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from pushgp.push.programs import Program

VARIES = "?"

_MARKS = {"kept": ("", ""), "removed": ("[-", "-]"), "added": ("{+", "+}")}
_WORD = re.compile(r'"(?:\\.|[^"\\])*"|\\.[^\s()]*|[()]|[^\s()"]+')


def words_of(program: Program | str) -> list[str]:
    return _WORD.findall(str(program))


def _joined(words: Sequence[str]) -> str:
    tight = [a == "(" or b == ")" for a, b in zip(["(", *words], words, strict=False)]
    return "".join(word if close else f" {word}" for word, close in zip(words, tight, strict=True))


def changes(before: Program | str, after: Program | str) -> list[tuple[str, str]]:
    """Runs of text that are "kept", "removed" or "added", with the spaces between them."""
    old, new = words_of(before), words_of(after)
    parts: list[tuple[str, str]] = []
    last = "("
    for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        is_kept = change == "equal"
        if last != "(" and not (is_kept and new[k] == ")"):
            parts.append(("kept", " "))
        runs = [("kept", new[k:m])] if is_kept else [("removed", old[i:j]), ("added", new[k:m])]
        parts += [(kind, _joined(words)) for kind, words in runs if words]
        last = new[m - 1] if is_kept else ""
    return parts


def difference(before: Program | str, after: Program | str) -> str:
    return "".join(text.join(_MARKS[kind]) for kind, text in changes(before, after))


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


def kind_of_change(old: list[str], new: list[str]) -> str:
    def shape(words: list[str]) -> list[str]:
        return [word if word in "()" else "" for word in words]

    def is_within(part: list[str], whole: list[str]) -> bool:
        rest = iter(whole)
        return all(word in rest for word in part)

    if shape(old) == shape(new):
        return "copies itself" if old == new else "changes atoms"
    if is_within(shape(old), shape(new)):
        return "adds code" if is_within(old, new) else "adds code and changes atoms"
    return "removes code" if is_within(new, old) else "rebuilds itself"
