"""The machine, and the reference that other tests lean on, against stacks recorded from Clojush."""

import json
import re

import pytest
from comparisons import printed
from reference_push import INSTRUCTIONS, STACKS, Machine

from pushgp import execute
from pushgp.interpreter import DEFINITIONS

FORMULA_NAMES = "add sub mult div neg abs square sqrt pow exp log sin cos tanh"
LITERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE]-?[0-9]+)?|true|false")


@pytest.fixture(scope="module")
def core(shared_data):
    return set((shared_data / "push" / "README.md").read_text().split("```")[-2].split())


def words_of(case):
    return {
        word for word in re.findall(r"[^\s()]+", case["program"]) if not LITERAL.fullmatch(word)
    }


def test_the_instructions_are_the_core_and_the_formula_ones(core):
    assert len(core) == 119
    assert set(INSTRUCTIONS) == core
    assert set(DEFINITIONS) == core | {f"formula_{name}" for name in FORMULA_NAMES.split()}


@pytest.mark.parametrize("file", ["core_programs", "instructions"])
@pytest.mark.parametrize(
    "run",
    [lambda text: printed(execute(text)), lambda text: Machine(text).run().printed()],
    ids=["machine", "reference"],
)
def test_recorded_stacks(shared_data, core, file, run):
    lines = (shared_data / "push" / f"{file}.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if words_of(case) <= core]
    assert set().union(*map(words_of, cases)) == core
    assert file == "instructions" or len(cases) == len(lines)
    for case in cases:
        expected = {name: [] for name in STACKS} | case["stacks"]
        expected["float"] = pytest.approx(expected["float"], rel=1e-9, abs=1e-9)
        assert run(case["program"]) == expected, case["program"]
