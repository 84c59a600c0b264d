import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_push import programs
from reference_push import points, read, show

from pushgp import InputError, execute, parse


@given(programs)
def test_round_trips(text):
    program = parse(text)
    assert str(program) == show(read(text))
    assert len(program) == len(points(read(text)))
    assert {parse(str(program)), pickle.loads(pickle.dumps(program))} == {program}


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**12), 10**12))
def test_numbers_keep_every_digit(real, whole):
    state = execute(str(parse(f"({real} {whole})")))
    assert repr((state["float"], state["integer"])) == repr(([real], [whole]))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1", "1"),
        ("1 2", "(1 2)"),
        ("(()(()))", "(() (()))"),
        ("(+1 .5 1. 1E3 TRUE Integer_Add in)", "(1 0.5 1.0 1000.0 true integer_add in1)"),
        ("(1 ; a ) in a comment\r\n\t2)", "(1 2)"),
        ("\ufeff(1)", "(1)"),
        ("\ufeff1", "1"),
        ("(INTEGER.+ INTEGER.- FLOAT.* FLOAT./)", "(integer_add integer_sub float_mult float_div)"),
        ("(INTEGER.% INTEGER.< FLOAT.> NAME.=)", "(integer_mod integer_lt float_gt name_eq)"),
        ("(CODE.DO*RANGE EXEC.K CODE.DO* FALSE)", "(code_do*range exec_k code_do* false)"),
        ("(Twice EXEC.DEFINE :Other)", "(:twice exec_define :other)"),
        ("(NAME.QUOTE x)", "(name_quote :x)"),
        (r'("a;(\u0041\n"\( \u0020 [1 2.5][])', r'("a;(A\n" \( \space [1.0 2.5] [])'),
    ],
)
def test_spellings(text, printed):
    assert str(parse(text)) == printed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(1\n (2 (3)", r"line 2, column 2: this '\(' is never closed"),
        ("(1) ; (\n)", r"line 2, column 1: this '\)' closes nothing"),
        ("(1\n integer_ad)", "line 2, column 2: .*'integer_ad'; did you mean 'integer_add'"),
        ("(1 twice)", "column 4: unknown instruction 'twice'"),
        ("(x integer_define integer_ad)", "column 19: .*did you mean 'integer_add'"),
        ("(x INTEGER.DEFINE INTEGER.ADDD)", "column 19: .*did you mean 'integer_add'"),
        ('(1 "a)', "column 4: this string is never closed"),
        (r'("\q")', "column 2: .* is not a character"),
        (r"(\spice)", "column 2: .* is not a character"),
        ("([1 true])", "column 2: this mixes boolean and integer"),
        ("([in1])", "column 2: a vector holds"),
        ("(1x)", "column 2: unknown instruction '1x'"),
        ("(in0)", "column 2: unknown instruction 'in0'"),
        ("(nan)", "column 2: unknown instruction 'nan'"),
        ("(1000000000001)", "column 2: .* past the integer bound"),
        ("(1e999)", "column 2: 1e999 is too large"),
        ("", "empty"),
        (" ; nothing", "empty"),
        pytest.param("1 " * 1_000_001, "2,000,002 characters; the limit", id="oversize"),
        (None, "expected text"),
    ],
)
def test_errors(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
