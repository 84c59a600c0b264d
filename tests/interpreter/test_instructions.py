"""Edges that the recorded cases leave out."""

import sys

import pytest
from comparisons import printed

from pushgp import execute

HUGE = sys.float_info.max


@pytest.mark.parametrize(
    ("program", "stack", "expected"),
    [
        ("1000000000000 1 integer_add", "integer", [10**12]),
        ("1000000000000 -1000000000000 integer_mult", "integer", [-(10**12)]),
        ("-1e300 integer_fromfloat", "integer", [-(10**12)]),
        ("-7 2 integer_div -7 2 integer_mod", "integer", [-3, 1]),
        ("999999999999 1000000000000 integer_div", "integer", [0]),
        ("-1 1000000000000 integer_mod", "integer", [10**12 - 1]),
        ("7 0 integer_div integer_mod", "integer", [7, 0]),
        ("1e308 1e308 float_mult -1.0 1e-320 float_div", "float", [HUGE, -HUGE]),
        ("1.0 0.1 float_mod", "float", [1.0 % 0.1]),
        ("-1.0 0.0 float_mult", "float", [0.0]),
        ("1.0 0.0 formula_div 1.0 float_add", "float", [HUGE]),
        ("-1.0 formula_sqrt code_fromfloat", "code", ["0.0"]),
        ("-1.0 formula_sqrt integer_fromfloat", "integer", [0]),
        ("code_quote 3 code_quote (1 2) code_container", "code", ["()"]),
        ("code_quote 1 code_quote ((2 (1)) 1) code_container", "code", ["(1)"]),
        ("code_quote false code_quote (0 false) code_position", "integer", [1]),
        ("code_quote 1 code_quote (1) code_quote ((1)) code_subst", "code", ["(1)"]),
        ("exec_eq 1 1.0 exec_eq 1 true exec_eq (1) (1)", "boolean", [False, False, True]),
        ("5 7 exec_do*range code_quote", "code", ["(6 7 exec_do*range code_quote)"]),
    ],
)
def test_edge(program, stack, expected):
    assert repr(printed(execute(program))[stack]) == repr(expected)
