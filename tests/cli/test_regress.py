import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from click.testing import CliRunner

from pushgp.cli import main

PLANETS = str(Path(__file__).parents[2] / "examples" / "planets.csv")


def run(*arguments):
    return CliRunner().invoke(main, ["regress", *arguments, "--evaluations", "20000"])


@pytest.fixture
def gas(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"run": range(100), "T (K)": rng.uniform(200, 400, 100)})
    frame["[red]V"] = rng.uniform(1, 9, 100)
    frame["p"] = 8.314 * frame["T (K)"] / frame["[red]V"] + rng.normal(0, 1, 100)
    frame.to_csv(tmp_path / "gas.csv", index=False)
    return str(tmp_path / "gas.csv")


@pytest.mark.parametrize("seed", "0123")
def test_kepler(seed):
    lines = [" ".join(line.split()) for line in run(PLANETS, "--seed", seed).stdout.splitlines()]
    assert lines[1:4] == ["planet not used: text", "a input", "T target"]
    assert "T = a**1.5" in lines


def test_json(gas):
    result = run(gas, "--ignore", "run", "--json")
    answer = json.loads(result.stdout)
    assert answer["symbols"] == {"T_K": "T (K)", "red_V": "[red]V"}
    gas_constant = sympy.sympify(answer["formula"]) * sympy.sympify("red_V / T_K")
    assert float(gas_constant) == pytest.approx(8.314, abs=0.01)
    assert (answer["size"], answer["test_rows"]) == (5, 20)
    assert 0.9999 < answer["r2_test"] < 1
    assert answer["front"][answer["index"]]["formula"] == answer["formula"]
    assert "[red]V" in result.stderr


def test_a_small_table_has_no_test_score_and_any_column_can_be_the_target():
    answer = json.loads(run(PLANETS, "--target", "a", "--json").stdout)
    assert answer["r2_test"] is None
    assert float(sympy.sympify(answer["formula"]).subs("T", 8)) == pytest.approx(4, rel=0.01)


def test_an_index_overrides_the_choice():
    answer = json.loads(run(PLANETS, "--index", "0", "--loss", "squared", "--json").stdout)
    assert float(answer["formula"]) == pytest.approx(36.755, rel=0.01)  # the mean period


def test_a_wrong_index_still_shows_the_front():
    result = run(PLANETS, "--index", "99")
    assert result.exit_code == 2
    assert "a**1.5" in result.stdout


def test_dropped_rows_are_named(tmp_path):
    (tmp_path / "gaps.csv").write_text("x;y\n1;2,5\n2;\n3;7,5\n4;10\n5;12,5\n6;15\n")
    result = run(str(tmp_path / "gaps.csv"), "--missing", "drop")
    assert "Rows dropped for gaps (1): 3" in result.stdout
    assert "y = 2.5*x\n" in result.stdout


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("", [], "empty"),
        ("x,y\n1,2\n3,4,5\n6,7\n", [], "row 3"),
        ("x,y\n1,2\n3,oops\n6,7\n", [], "row 3, column 'y'"),
        ("x,y\na,b\nc,d\n", [], "text"),
        ("x,y\n1,2\n3,\n6,7\n", [], "--missing drop"),
        ("x,y\n1,2\n3,4\n", ["--target", "z"], "'z'"),
        ("x,y\n1,2\n3,4\n", ["--operators", "+,sine"], "did you mean 'sin'"),
        ("x,y\n1,2\n3,4\n", ["--set", "crossover"], "KEY=VALUE"),
        ("x,y\n1,2\n3,4\n", ["--set", "crossover=7"], "crossover must be"),
        ("x,y\n1,2\n3,4\n", ["--population", "0"], "population must be"),
    ],
)
def test_bad_input(tmp_path, text, flags, message):
    (tmp_path / "table.csv").write_text(text)
    result = run(str(tmp_path / "table.csv"), *flags, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_one_seed_gives_one_result_in_any_process(gas):
    command = [sys.executable, "-m", "pushgp", "regress", gas, "--evaluations", "20000", "--json"]
    other = subprocess.run([*command, "--jobs", "1"], capture_output=True, text=True, check=True)
    assert other.stdout == run(gas, "--json", "--jobs", "2").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_best(gas):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "pushgp", "regress", gas, "--time", "60", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        while b"T_K/red_V" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        answer = json.load(process.stdout)
    os.close(screen)
    assert b"generation" in shown
    assert (process.returncode, answer["stop_reason"]) == (130, "interrupted")
    assert answer["r2_test"] > 0.999
