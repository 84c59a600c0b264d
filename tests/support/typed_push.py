"""Random programs, cases and limits over every instruction and type."""

from hypothesis import strategies as st
from random_push import LITERALS, LOOKS, LOOPS, balanced, random_limits, random_program, rngs

from pushgp import Char
from pushgp.interpreter import BUILT_IN, ELEMENTS

ALL = sorted(BUILT_IN)
INPUT_OF = {
    "string": "in5",
    "vector_integer": "in6",
    "vector_float": "in7",
    "vector_boolean": "in8",
    "vector_string": "in9",
}
INPUTS = [f"in{number}" for number in range(1, 11)]
VALUES = [*LITERALS, '""', '"a b"', '"-12"', r"\a", r"\space", "[]", "[2 1]", "[0.5]", "[true]"]
VALUES += ['["b" ""]', ":x", ":y", "1.0 0.0 formula_div", "-1.0 formula_sqrt"]
SEQUENCES = [
    f"{read} {name}"
    for stack, read in INPUT_OF.items()
    for name in ALL
    if stack in name and (stack != "string" or "vector" not in name)
]
ITERATIONS = [f"{read} exec_do*{stack}" for stack, read in INPUT_OF.items() if stack != "string"]
ITERATIONS += ["in5 exec_string_iterate"] * 2
EXEC = [name for name in ALL if name.startswith("exec_") and name != "exec_flush"]
NAMED = [f":x {name}" for name in ALL if name.endswith(("_define", "_definition"))] + [":x"] * 9
NAMED += [f"{INPUT_OF[s]} name_quote :y {s}_define :y" for s in INPUT_OF]
DRAWS = [f"in1 {name}" for name in ALL if name.endswith(("_rand", "_perturb"))]
DRAWS += ["9 code_rand code_do*", *(name for name in ALL if name.startswith("print_"))]
GROWTH = [f"{stack}_dup {stack}_concat" for stack in ELEMENTS if stack != "output"]
KINDS = [ALL, ALL, INPUTS, INPUTS, VALUES, VALUES, SEQUENCES, SEQUENCES, ITERATIONS, ITERATIONS]
KINDS += [EXEC, LOOKS, LOOPS, NAMED, DRAWS, GROWTH, ["("], [")"]]
LONGEST_GIVEN = 6  # of the sequences in literals and inputs


def typed_program(rng):
    return random_program(rng, KINDS)


def typed_case(rng):
    def some(items):
        return tuple(rng.choices(items, k=rng.choice([0, 1, 2, 3, LONGEST_GIVEN])))

    return (
        rng.choice([*range(-2, 7), 40, -(10**12)]),
        rng.randint(-1, 4),
        rng.choice([0.0, 1.0, -1.5, 1e300]),
        rng.random() < 0.5,
        "".join(some('ab 1.-\n"é😀')),
        some([0, 1, -3, 10**12]),
        some([0.0, 0.5, -1e300]),
        some([True, False]),
        some(["", "a", "b a"]),
        Char(rng.choice("a 1é")),
    )


def typed_limits(rng):
    return random_limits(rng) | {
        "length_limit": rng.choice([rng.randint(0, 12), 200]),
        "heap_limit": rng.choice([rng.randint(0, 600), 2**14]),
        "memory_limit": rng.choice([rng.randint(0, 999), 2**18, 2**18]),
    }


phrases = st.one_of(*map(st.sampled_from, KINDS))
typed_programs = st.lists(phrases, max_size=40).map(balanced) | rngs.map(typed_program)
