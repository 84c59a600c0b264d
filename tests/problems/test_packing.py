from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from reference_trees import CONTROL, GATES, evaluate, programs, read

from pushgp import PrimitiveSet, Problem, parse
from pushgp.interpreter import Programs

NAMES = list("ABCDEFGH")
CASES = [(row, [sum(row) % 3 == 0]) for row in product([False, True], repeat=8)]
PRIMITIVES = PrimitiveSet("boolean", [*GATES, "IF"], inputs=dict.fromkeys(NAMES, "boolean"))
PROBLEM = Problem(CASES, primitives=PRIMITIVES)
LOGIC = {**dict.fromkeys(GATES, "bb b"), "NOT": "b b", "IF": "bbb b"}
WORDS = ["in1", "in2", "in5", "in8"] * 3 + ["tree_nand", "tree_nor", "tree_select", "()"]
WORDS += [f"boolean_{name}" for name in ("and", "or", "xor", "not", "dup", "pop", "swap", "rot")]
WORDS += ["boolean_invert_first_then_and", "boolean_invert_second_then_and", "tree_call:0"]
WORDS += ["tree_subroutines", "tree_boolean_argument:1", "tree_boolean_return:1", "(in3 tree_nor)"]
SAMPLES = st.sampled_from([1, 63, 64, 65, 130, 256]).map(
    lambda count: np.random.default_rng(count).permutation(256)[:count]
)


def errors_both_ways(program, cases):
    """A batch is packed only if all its programs can be."""
    alone, other = Programs.of_code([program], parse), parse("(1 integer_pop)")
    assert alone.are_bitwise(8)
    assert not Programs.of_code([program, other], parse).are_bitwise(8)
    (packed,) = PROBLEM.case_errors([program], cases)
    assert packed.tolist() == PROBLEM.case_errors([program, other], cases)[0].tolist()
    assert PROBLEM.total_errors(alone, str, cases, 1).tolist() == [packed.sum()]
    return packed.tolist()


@given(programs(LOGIC, {"b": NAMES}, gives="b", deepest=3), SAMPLES)
def test_trees(text, cases):
    forms = read(text)
    wrong = [
        evaluate(forms, GATES | dict(zip(NAMES, row, strict=True)), CONTROL) != wanted
        for row, (wanted,) in (CASES[case] for case in cases)
    ]
    assert errors_both_ways(PRIMITIVES.parse(text), cases) == wrong


@given(st.lists(st.sampled_from(WORDS), max_size=20), SAMPLES)
def test_push_programs(words, cases):
    errors_both_ways(parse(f"({' '.join(words)})"), cases)
