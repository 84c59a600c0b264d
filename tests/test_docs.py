import re
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from pushgp.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


COMMANDS = [
    shlex.split(line.removeprefix("uv run "), comments=True)[1:]
    for page in PAGES
    for block in blocks(page, "sh")
    for line in block.splitlines()
    if re.match("(uv run )?pushgp ", line)
]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_pass_their_own_assertions(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert "assert " in script.read_text(encoding="utf-8")
    runpy.run_path(str(script))


@pytest.mark.parametrize("arguments", COMMANDS, ids=" ".join)
def test_commands(arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    if arguments[0] == "regress" and "--json" not in arguments:
        assert "\nT = a**1.5\n" in result.stdout


def test_the_pendulum_example(capsys):
    runpy.run_path("examples/pendulum.py")
    factor = re.search(r"period = ([\d.]+)\*sqrt\(length\)\n", capsys.readouterr().out)[1]
    assert float(factor) == pytest.approx(2.006, abs=0.01)


def test_the_instruction_reference_is_current(capsys):
    runpy.run_path("docs/instructions.py")
    assert capsys.readouterr().out == Path("docs/instructions.md").read_text(encoding="utf-8")
