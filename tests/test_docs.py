import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pushgp.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    return [
        shlex.split(line.removeprefix("uv run "), comments=True)[1:]
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if re.match("(uv run )?pushgp ", line)
    ]


@pytest.fixture(autouse=True)
def in_a_copy_of_the_checkout(tmp_path, monkeypatch):
    for folder in ("examples", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_pass_their_own_assertions(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert "assert " in script.read_text(encoding="utf-8")
    if "__main__" in script.read_text(encoding="utf-8"):  # it starts processes
        subprocess.run([sys.executable, script], check=True)
    else:
        runpy.run_path(str(script))


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda p: p.name)
def test_commands(page):
    for arguments in commands(page):
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, (arguments, result.output)
        if arguments[:2] == ["regress", "examples/planets.csv"] and "--json" not in arguments:
            assert "\nT = a**1.5\n" in result.stdout


def test_the_pendulum_example(capsys):
    runpy.run_path("examples/pendulum.py")
    factor = re.search(r"period = ([\d.]+)\*sqrt\(length\)\n", capsys.readouterr().out)[1]
    assert float(factor) == pytest.approx(2.006, abs=0.01)


def test_the_instruction_reference_is_current(capsys):
    runpy.run_path("docs/instructions.py")
    assert capsys.readouterr().out == Path("docs/instructions.md").read_text(encoding="utf-8")


def test_the_lineages_are_those_that_their_commands_give():
    page = Path("docs/lineages.md").read_text(encoding="utf-8")
    shown = re.findall(r"`pushgp (.*)`\n\n```text\n((?s:.*?))```", page)
    assert len(shown) == 2
    for command, text in shown:
        assert CliRunner().invoke(main, command.split()).stdout.startswith(text)


def test_the_default_hierarchy_example():
    results = runpy.run_path("examples/default_hierarchy.py")
    assert (results["alone"], results["together"]) == (0.75, 1)
