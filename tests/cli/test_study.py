import json

import pytest
from builders import FOUNDER, GROWER, SOLUTION
from click.testing import CliRunner

from pushgp.cli import main

SHORT = ["--population", 200, "--generations", 8, "--jobs", 1, "--seed", 1]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def answer(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_the_papers_solution_scores_no_error():
    result = answer("score", "cubic", SOLUTION)
    assert (result["error"], result["hits"], result["cases"]) == (0, 10, 10)
    assert answer("score", "cubic", SOLUTION, "--engine", "push")["error"] > 0


def test_children():
    assert answer("children", GROWER, "--count", 2) == {
        "children": ["(7 code_quote 7 code_append)"] * 2,
        "diffs": ["({+7+} code_quote 7 code_append)"] * 2,
        "discrepancies": [3, 3],
        "form": "(7 code_quote 7 code_append)",
        "childless": 0,
    }
    assert f"(? {' '.join(FOUNDER.split())[1:]}" in run("children", FOUNDER, "--seed", 0).stdout


@pytest.mark.parametrize("engine", ["push", "tree", "autopush", "pushpop"])
def test_a_lineage_runs_from_a_founder_to_the_best(engine):
    result = answer("evolve", "quartic", "--engine", engine, *SHORT)
    founder, *rest = lineage = result["lineage"]
    assert founder["discrepancy"] is None
    assert founder["generation"] == 0 or engine in ("autopush", "pushpop")
    assert all(step["discrepancy"] >= 0 for step in rest)
    born = [step["generation"] for step in lineage if step["generation"] is not None]
    assert born == sorted(set(born))
    assert lineage[-1]["program"] == result["best"]["program"]
    if engine in ("push", "tree"):
        for step in lineage:
            scored = answer("score", "quartic", step["program"], "--engine", engine)
            assert step["error"] == pytest.approx(scored["error"])
    assert "founder" in run("evolve", "quartic", "--engine", engine, "--lineage", *SHORT).stdout


def test_a_rule_from_a_file(tmp_path):
    path = tmp_path / "own.py"
    path.write_text("def never(birth):\n    return False\ndef faulty(birth):\n    birth.age\n")
    census = answer("evolve", "sextic", "--rule", f"{path}:never", *SHORT)["census"]
    assert (census["births"], census["refusals"]["never"] > 0) == (0, True)
    for name, complaint in [("faulty", "line 4: AttributeError"), ("nevr", "never")]:
        result = run("evolve", "sextic", "--rule", f"{path}:{name}", *SHORT)
        assert (result.exit_code > 0, complaint in result.stderr) == (True, True)
