import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from pushgp.cli import main

BUILD = "(DU (MS NN) (NOT NN))"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def answer(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("goal", ["AB", "xy"])
def test_score(goal):
    # From "", A, AB, B and BA, it makes 2, 1, 0, 1 and 0 moves. The last two stay 4 from the goal.
    arguments = "score", "blocks", BUILD, "--set", f"goal={goal}"
    assert answer(*arguments) == {"error": 8, "hits": 3, "cases": 5, "moves": 4}
    assert run(*arguments).stdout == "Error 8; 3 of 5 cases right, in 4 moves.\n"


@pytest.mark.parametrize(
    ("start", "moves"), [(["--start", "univer"], 3), (["--start", ""], 9), (["--case", 7], 2)]
)
def test_replay(start, moves):
    frames = answer("replay", "blocks", BUILD, *start)["frames"]
    assert [frame["error"] for frame in frames] == list(range(moves, -1, -1))
    assert [frame["action"] for frame in frames] == [None] + ["MS"] * moves
    text = run("replay", "blocks", BUILD, *start).stdout
    assert "[L]" in text
    assert text.endswith(f"Error 0 after {moves} moves.\n")


def test_draw(tmp_path):
    arguments, image = ["draw", BUILD, "--problem", "blocks"], tmp_path / "tree.svg"
    lines = ["DU", "├── MS", "│   └── NN", "└── NOT", "    └── NN"]
    assert run(*arguments).stdout.splitlines() == lines
    image.write_text("mine")
    assert "--force" in run(*arguments, "--out", image).stderr
    assert image.read_text() == "mine"
    assert run(*arguments, "--out", image, "--force").exit_code == 0
    assert list(ElementTree.parse(image).getroot().itertext()) == ["NN", "MS", "NN", "NOT", "DU"]


def test_blocks_cannot_be_stacked_without_loops():
    result = answer("evolve", "blocks", "--without", "DU", "--generations", 2, "--jobs", 1)
    assert (result["solved"], result["best"]["cases"]) == (False, 986_410)
    assert "DU" not in result["best"]["program"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "blocks", "(DU (MS NN))"], "line 1, column 2: DU takes 2 arguments, not 1"),
        (["score", "blocks", "(MS\n NM)"], "line 2, column 2: unknown primitive 'NM'"),
        (["score", "blocks", "CS", "--set", "goal=NOON"], "repeats N"),
        (["replay", "blocks", "CS", "--start", "UU"], "not a stack"),
        (["replay", "blocks", "CS", "--case", 166], "--case must be"),
        (["replay", "blocks", "CS", "--case", 1, "--start", "U"], "not both"),
        (["replay", "santa-fe", "MOVE", "--start", "7"], "7"),
        (["replay", "kepler", "d"], "no world"),
        (["draw", "(+ 1 2)", "--out", "tree.png"], "should end in .svg"),
        (["evolve", "blocks", "--without", "DO"], "unknown primitive 'DO'"),
    ],
)
def test_errors(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
