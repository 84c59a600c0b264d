"""Running the command line."""

import json
import sys

from click.testing import CliRunner

from pushgp.cli import main

PUSHGP = [sys.executable, "-m", "pushgp"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def answer(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, (result.output, result.exception)
    return json.loads(result.stdout)


def refusal(*arguments):
    result = run(*arguments)
    assert result.exit_code == 2, (result.output, result.exception)
    return result.stderr
