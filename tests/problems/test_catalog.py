import pytest

from pushgp import InputError, find_problem

XNOR = "(DEFUN ADF0 (ARG0 ARG1) (OR (AND ARG0 ARG1) (NOR ARG0 ARG1)))"
LOW, HIGH = "(IF A1 (IF A0 D3 D2) (IF A0 D1 D0))", "(IF A1 (IF A0 D7 D6) (IF A0 D5 D4))"


@pytest.mark.parametrize(
    ("name", "text", "hits", "cases"),
    [
        ("kepler", "(SQRT (* d (* d d)))", 8, 8),
        ("kepler", "(* d (SQRT d))", 8, 8),
        ("kepler", "(- (* d (SQRT d)) (SIN 0.0))", 8, 8),
        ("kepler", "(* d (+ (- d d) (+ (- d d) (SQRT d))))", 8, 8),
        ("kepler", "(* d d)", 1, 8),  # the Earth
        ("kepler", "(* 1.02 (* d (SQRT d)))", 1, 8),  # Mercury, within 0.01 years
        ("kepler", "(/ d (- d d))", 0, 8),
        ("quartic", "(* (+ x (* x x)) (+ (% x x) (* x x)))", 20, 20),
        ("multiplexer-6", LOW, 64, 64),
        ("multiplexer-6", "D0", 16 + 48 // 2, 64),
        ("multiplexer-11", f"(IF A2 {HIGH} {LOW})", 2048, 2048),
        ("multiplexer-11", LOW, 1024 + 512, 2048),
    ],
)
def test_known_programs(name, text, hits, cases):
    assert find_problem(name).score(text)[1:] == (hits, cases)


@pytest.mark.parametrize("bits", range(3, 12))
def test_parity_is_even(bits):
    chain = "".join(f"(ADF0 D{bit} " for bit in range(1, bits)) + "D0" + ")" * (bits - 1)
    right = 0 if bits % 2 else 2**bits  # each XNOR negates the sum once
    assert find_problem(f"parity-{bits}").score(f"{XNOR} {chain}") == (
        2**bits - right,
        right,
        2**bits,
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("santafe", {}, "did you mean 'santa-fe'"),
        ("blocks", {"gaol": "AB"}, "did you mean 'goal'"),
        ("blocks", {"efficient": "yes"}, "efficient must be"),
        ("parity-3", {"bits": 4}, "has no options"),
    ],
)
def test_bad_requests(name, options, message):
    with pytest.raises(InputError, match=message):
        find_problem(name, **options)
