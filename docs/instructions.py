"""Prints the instruction reference: `python docs/instructions.py > docs/instructions.md`."""

from pushgp.interpreter import BUILT_IN, DEFINITIONS, INDEXED

INTRODUCTION = """\
# Instructions

This page is printed by `docs/instructions.py`, from the instructions' definitions.

An instruction does nothing unless the stacks hold what it takes. "The top" and "the second" are
its arguments, counted from the top of their stack; "the next item" is the top of the exec stack.
Where a list is wanted, an atom counts as a list of itself. An instruction whose string or vector
would pass the length limit does nothing. `N` is a whole number written with the instruction.

| Instruction | Takes | Gives | |
|---|---|---|---|"""

print(INTRODUCTION)
for name, op, takes, gives, doc in sorted(DEFINITIONS[name] for name in BUILT_IN):
    print(f"| `{name}{':N' * (op in INDEXED)}` | {' '.join(takes)} | {' '.join(gives)} | {doc} |")
