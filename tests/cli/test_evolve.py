import json

import pytest
from click.testing import CliRunner

import pushgp
from pushgp.cli import main

OWN = """\
import pushgp

@pushgp.instruction("integer -- integer")
def share_of_twelve(n):
    return 12 // n

problem = pushgp.Problem([([4], [3]), ([0], [0])], extra_instructions=["share_of_twelve"])
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def answer(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_evolve():
    result = answer("evolve", "odd", "--seed", 3)
    assert result.keys() >= {"solved", "generation", "evaluations", "seconds"}
    assert (result["solved"], result["best"]["error"]) == (True, 0)
    assert answer("score", "odd", result["best"]["program"])["hits"] == 40


@pytest.mark.parametrize(
    ("arguments", "hits", "cases"),
    [
        (["odd", "true"], 20, 40),
        (["quartic", "(+ x (* x (+ x (* x (+ x (* x x))))))", "--engine", "tree"], 20, 20),
        (["quartic", "(x**2 + x)*(1 + x**2)", "--engine", "tree"], 20, 20),
        (["quartic", "(x + x**2)", "--engine", "tree"], 1, 20),
    ],
)
def test_score(arguments, hits, cases):
    result = answer("score", *arguments)
    assert (result["hits"], result["cases"], result["error"] == 0) == (hits, cases, hits == cases)


def test_problems(tmp_path):
    assert {"name": "quartic", "engines": ["push", "tree", "autopush", "pushpop"]} in answer(
        "problems"
    )["problems"]
    (path := tmp_path / "own.py").write_text(OWN)
    assert answer("problems", path)["problems"] == [
        {"name": f"{path}:problem", "engines": ["push", "autopush", "pushpop"]}
    ]


def test_an_exception_in_a_users_code_names_the_line_the_program_and_the_case(tmp_path):
    (path := tmp_path / "own.py").write_text(OWN)
    result = run("score", f"{path}:problem", "(in1 share_of_twelve)")
    assert result.exit_code == 1
    for part in ("own.py, line 5: ZeroDivisionError", "(in1 share_of_twelve)", "case: [0]"):
        assert part in result.stderr
    result = run("evolve", f"{path}:problem")
    assert (result.exit_code, "own.py, line 5" in result.stderr) == (1, True)


def test_a_problem_file_can_import_its_neighbour(tmp_path):
    (tmp_path / "neighbour.py").write_text("CASES = [([1], [2])]")
    (path := tmp_path / "own.py").write_text(
        "import neighbour, pushgp\nproblem = pushgp.Problem(neighbour.CASES)"
    )
    assert answer("score", f"{path}:problem", "2")["hits"] == 1


@pytest.mark.parametrize("engine", ["push", "tree"])
def test_the_classic_preset(engine):
    flags = ["--engine", engine, "--preset", "classic", "--generations", 2]
    assert answer("evolve", "quartic", *flags)["generation"] == 1


def test_a_table_of_huge_whole_numbers_holds_floats(tmp_path):
    rows = "".join(f"{n}e30,{n}e30\n" for n in range(6))
    (path := tmp_path / "big.csv").write_text("x,y\n" + rows)
    assert "from (float) to (float)" in run("synthesize", path).stdout


def test_synthesize_from_a_table(tmp_path):
    rows = [f"{'x' * n};{'TRUE' if n > m else 'FALSE'};{m}" for n in range(1, 9) for m in range(9)]
    (path := tmp_path / "cases.csv").write_text("\n".join(["word;longer;limit", *rows]))
    result = answer("synthesize", path, "--target", "longer", "--constants", "0 1")
    assert result["solved"]
    assert pushgp.execute(result["best"]["program"], ["xxxxx", 3])["boolean"][-1] is True


def test_strings_in_a_table_keep_their_spaces(tmp_path):
    rows = "".join(f'"{" " * n}a",{n + 1}\n' for n in range(8))
    (path := tmp_path / "spaces.csv").write_text("text,length\n" + rows)
    assert answer("synthesize", path)["solved"]


LINE = '{"inputs": [%s], "outputs": [%s]}\n'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", "", "no cases"),
        ("a.jsonl", LINE % (1, 1) + "\n{oops\n", "line 3 is not one JSON value"),
        ("a.jsonl", LINE % (1, 1) + LINE % ("true", 1), "integer in line 1, but boolean in line 2"),
        ("a.jsonl", LINE % (1, 1) + LINE % (1, 2), "line 1 and line 2 contradict"),
        ("a.jsonl", LINE % (1, 1) + LINE % (2, 2), "too few cases to keep any back"),
        ("a.jsonl", LINE % ("null", 1), "input 1 of line 1 is None"),
        ("a.csv", "x,y\n1,2\n2,3\nthree,4\n5,6\n", "'x' mixes types: a number in row 2, but text"),
        ("a.csv", "x,y\n1,2\n3,\n4,5\n", "row 3, column 'y' is empty"),
    ],
)
def test_bad_cases(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    result = run("synthesize", tmp_path / name, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["quartik"], "did you mean 'quartic'"),
        (["missing.py:problem"], "no file"),
        (["odd", "--engine", "tree"], "trees need"),
        (["odd", "--set", "genome=flat"], "unknown genome"),
        (["odd", "--set", "samplin=all"], "did you mean 'sampling'"),
    ],
)
def test_bad_flags(arguments, message):
    result = run("evolve", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
