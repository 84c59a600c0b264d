import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pushgp.cli import main


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, ["exec", *arguments], input=stdin)


def test_json():
    inputs = ["--input", "-4", "--input", "2.5", "--input", "true"]
    result = run("(in1 3 integer_add in2 in3 code_quote (1 (in1)))", *inputs, "--json")
    assert json.loads(result.stdout) == {
        "stacks": {
            "integer": [-1],
            "float": [2.5],
            "boolean": [True],
            "code": ["(1 (in1))"],
            "exec": [],
        },
        "steps": 7,
        "finished": True,
        "limit": None,
    }


def test_trace():
    assert run("-", "--trace", stdin="(2 3\ninteger_lt)").stdout.splitlines() == [
        "    0  exec: (2 3 integer_lt)",
        "    1  exec: integer_lt 3 2",
        "    2  integer: 2 | exec: integer_lt 3",
        "    3  integer: 2 3 | exec: integer_lt",
        "    4  boolean: true",
        "boolean: true",
        "Finished after 4 steps.",
    ]
    trace = json.loads(run("(2 3 integer_add)", "--trace", "--json").stdout)["trace"]
    assert [state["stacks"]["integer"] for state in trace] == [[], [], [2], [2, 3], [5]]


def test_a_limit_is_not_a_failure():
    result = run("(exec_y ())", "--step-limit", "50")
    assert result.exit_code == 0
    assert result.stdout.endswith("Stopped by --step-limit after 50 steps.\n")


@pytest.mark.parametrize(
    ("syntax", "text", "expected"),
    [("tree", "(SQRT (* d (* d d)))", 8.0), ("formula", "1/(x0 - 4)", "inf")],
)
def test_trees_and_formulas(syntax, text, expected):
    result = run(text, "--syntax", syntax, "--input", "4", "--json")
    assert json.loads(result.stdout)["stacks"]["float"] == [expected]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["(1 (2"], "line 1, column 4: this '(' is never closed"),
        (["(1))"], "line 1, column 4: this ')' closes nothing"),
        (
            ["(1 integer_ad)"],
            "column 4: unknown instruction 'integer_ad'; did you mean 'integer_add'",
        ),
        ([""], "empty"),
        (["(in2)", "--input", "1"], "input"),
        (["(in1)", "--input", "one"], "--input 'one' is not"),
        (["(in1)", "--input", "(1 2)"], "--input '(1 2)' is not"),
        (["1", "--step-limit", "-1"], "step_limit must be"),
    ],
)
def test_bad_input(arguments, message):
    result = run(*arguments, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_it_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "pushgp", "exec", "(1 2 integer_add)"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "lark" in loaded
    assert not loaded & {"numpy", "pandas", "sklearn", "sympy", "rich"}


def test_strings_chars_vectors_names_and_output():
    inputs = ["--input", '"a b"', "--input", r"\space", "--input", "[1 2]"]
    arguments = ["(in1 in2 in3 :x 7 print_integer)", *inputs]
    assert set(run(*arguments).stdout.splitlines()[:-1]) == {
        'string: "a b"',
        r"char: \space",
        "vector_integer: [1 2]",
        "name: :x",
        'output: "7"',
    }
    stacks = json.loads(run(*arguments, "--json").stdout)["stacks"]
    assert {name: items for name, items in stacks.items() if items} == {
        "string": ["a b"],
        "char": [" "],
        "vector_integer": [[1, 2]],
        "name": [":x"],
        "output": ["7"],
    }
