import pytest

from pushgp import parse
from pushgp.push.differences import common_form, difference


@pytest.mark.parametrize(
    ("before", "after", "diff"),
    [
        ("(1 (2))", "(1 (2))", "(1 (2))"),
        ("(1 2)", "(3 1 2)", "({+3+} 1 2)"),
        ("(1 2 3)", "(1 3)", "(1 [-2-] 3)"),
        ("(1 (2) 3)", "(1 (4) 3)", "(1 ([-2-]{+4+}) 3)"),
        ('(1 "a (b")', '(1 "a (c")', '(1 [-"a (b"-]{+"a (c"+})'),
    ],
)
def test_difference(before, after, diff):
    assert difference(parse(before), parse(after)) == diff


@pytest.mark.parametrize(
    ("programs", "form"),
    [
        (["(1 2)"], "(1 2)"),
        (["(1 2 3)", "(4 2 3)", "(1 2 5)"], "(? 2 ?)"),
        (["(1 2)", "(1 3 4 2)", "(1 2)"], "(1 ? 2)"),
    ],
)
def test_common_form(programs, form):
    assert common_form(list(map(parse, programs))) == form
