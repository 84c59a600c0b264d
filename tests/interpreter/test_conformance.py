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


def recorded(shared_data, file):
    lines = (shared_data / "push" / f"{file}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def assert_stacks(found, case):
    expected = {name: [] for name in STACKS} | case["stacks"]
    expected["float"] = pytest.approx(expected["float"], rel=1e-9, abs=1e-9)
    if "vector_float" in expected:
        vectors = expected["vector_float"]
        expected["vector_float"] = [pytest.approx(v, rel=1e-9, abs=1e-9) for v in vectors]
    assert found == expected, case["program"]


def test_the_reference_has_the_core_and_the_machine_has_more(core):
    assert len(core) == 119
    assert set(INSTRUCTIONS) == core
    assert core | {f"formula_{name}" for name in FORMULA_NAMES.split()} <= set(DEFINITIONS)


@pytest.mark.parametrize(
    ("file", "count"), [("instructions", 1786), ("core_programs", 1000), ("typed_programs", 667)]
)
def test_the_machine(shared_data, file, count):
    cases = recorded(shared_data, file)
    assert len(cases) == count
    for case in cases:
        assert_stacks(printed(execute(case["program"])), case)


@pytest.mark.parametrize("file", ["core_programs", "instructions"])
def test_the_reference(shared_data, core, file):
    cases = [case for case in recorded(shared_data, file) if words_of(case) <= core]
    assert set().union(*map(words_of, cases)) == core
    for case in cases:
        assert_stacks(Machine(case["program"]).run().printed(), case)
