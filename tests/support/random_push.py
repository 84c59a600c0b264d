"""Random programs, cases and limits. Loops and looks at the exec stack are common in them."""

import random

from hypothesis import strategies as st
from reference_push import INSTRUCTIONS

CORE = sorted(INSTRUCTIONS)
LITERALS = [
    "0",
    "1",
    "2",
    "3",
    "-2",
    "999999999999",
    "0.0",
    "0.5",
    "-2.5",
    "1e+308",
    "true",
    "false",
]
INPUTS = ["in1", "in1", "in2", "in3", "in4"]
LOOPS = [
    f"{counters} {loop}"
    for stack, quote in (("exec", ""), ("code", "code_dup "))
    for counters, loop in (
        ("in1", f"{quote}{stack}_do*count"),
        ("in1", f"{quote}{stack}_do*times"),
        ("in1 in2", f"{quote}{stack}_do*range"),
        ("3 in1", f"{quote}{stack}_do*range"),
    )
]
LOOKS = [name for name in CORE if name.startswith("exec_") and name != "exec_flush"]
LOOKS += ["code_quote", "code_quote", "code_map", "in1 exec_yank", "in2 exec_shove", "in4 exec_if"]
KINDS = [CORE, CORE, LITERALS, INPUTS, LOOPS, LOOPS, LOOKS, LOOKS, ["("], [")"]]


def balanced(phrases):
    words, depth = [], 0
    for phrase in phrases:
        if phrase != ")" or depth:
            words.append(phrase)
            depth += (phrase == "(") - (phrase == ")")
    return f"({' '.join(words)}{')' * depth})"


def random_program(rng, kinds=KINDS):
    return balanced(rng.choice(rng.choice(kinds)) for _ in range(rng.randint(3, 40)))


def random_case(rng):
    """Two integers, a float and a boolean."""
    return (
        rng.choice([*range(-2, 7), 40, -(10**12)]),
        rng.randint(-1, 4),
        rng.choice([0.0, 1.0, -1.5, 1e300, rng.uniform(-9, 9)]),
        rng.random() < 0.5,
    )


def random_limits(rng):
    return {
        "step_limit": rng.choice([rng.randint(0, 60), rng.randint(60, 400), 400]),
        "point_limit": rng.choice([rng.randint(1, 20), 100]),
        "stack_limit": rng.choice([rng.randint(1, 40), 1000]),
    }


# Hypothesis's own lists shrink well, but are mostly too short to nest loops.
rngs = st.integers(0, 2**32).map(random.Random)
phrases = st.one_of(*map(st.sampled_from, KINDS))
programs = st.lists(phrases, max_size=40).map(balanced) | rngs.map(random_program)
