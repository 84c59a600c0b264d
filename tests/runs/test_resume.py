import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import numpy as np
import pytest
from commands import PUSHGP, answer, refusal
from searches import NOISE, OWN_CODE, SEARCHES, tables_of, timeless

import pushgp

pytestmark = pytest.mark.usefixtures("folder")
SMALL = ["--population", 60, "--jobs", 1]


def generations_in(path):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as file,
    ):
        return file.execute("SELECT COUNT(*) FROM generations").fetchone()[0]
    return 0


@pytest.mark.parametrize("engine", SEARCHES)
def test_a_killed_run_ends_as_the_unbroken_one_does(engine):
    command = [*SEARCHES[engine], *SMALL, "--generations", 150]
    unbroken = answer(*command, "--out", "whole.db")
    arguments = [*PUSHGP, *map(str, command), "--out", "cut.db", "--checkpoint", "0"]
    moment = random.Random(engine).randrange(3, 40)
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        while generations_in("cut.db") < moment and process.poll() is None:
            time.sleep(0.003)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert pushgp.open_run("cut.db").result is None

    resumed = answer("resume", "cut.db", *OWN_CODE.get(engine, ()), "--jobs", 2)
    assert timeless(resumed) == timeless(unbroken) == timeless(answer(*command))
    assert tables_of("cut.db") == tables_of("whole.db")


@pytest.mark.parametrize("keeping", [[], ["--keep-everyone"]])
@pytest.mark.parametrize("engine", SEARCHES)
def test_a_run_extended_step_by_step_is_the_long_run(engine, keeping):
    command = [*SEARCHES[engine], *SMALL, *keeping]
    answer(*command, "--generations", 1, "--out", "steps.db")
    for generations in (2, 13, 14, 20):
        last = answer("resume", "steps.db", "--generations", generations, *OWN_CODE.get(engine, ()))
    assert timeless(last) == timeless(answer(*command, "--generations", 20, "--out", "long.db"))
    assert tables_of("steps.db") == tables_of("long.db")


@pytest.mark.parametrize("keeping", [[], ["--keep-everyone"]])
@pytest.mark.parametrize("engine", SEARCHES)
def test_a_generation_that_the_budget_cut_short_is_made_again(engine, keeping):
    command, again = (
        [*SEARCHES[engine], *SMALL, *keeping],
        ["resume", "steps.db", *OWN_CODE.get(engine, ())],
    )
    answer(*command, "--evaluations", 25, "--out", "steps.db")
    for evaluations in (130, 140, 400):
        last = answer(*again, "--evaluations", evaluations)
        assert timeless(last) == timeless(answer(*again))
    assert timeless(last) == timeless(answer(*command, "--evaluations", 400, "--out", "long.db"))
    assert tables_of("steps.db") == tables_of("long.db")
    assert "already had 400 evaluations" in refusal(*again, "--evaluations", 300)


class Tally(pushgp.World):
    def start(self, wanted):
        self.wanted, self.count = wanted, 0

    @pushgp.action
    def add(self):
        self.count += 1

    def error(self):
        return abs(self.wanted - self.count)


def test_a_case_that_refuted_a_program_is_found_again():
    problem = pushgp.WorldProblem(Tally(), [3], checks=lambda _: [[4]])
    options = {"population_size": 30, "out": "run.db"}
    pushgp.evolve(problem, max_generations=3, **options)
    sizes = []
    pushgp.resume(
        "run.db", problem, max_generations=4, listener=lambda _, e: sizes.append(e.problem.cases)
    )
    assert sizes == [[3, 4]]


def test_ctrl_c_leaves_a_checkpoint_of_that_generation():
    def interrupt(generation, _):
        if generation.number == 4:
            signal.raise_signal(signal.SIGINT)

    options = {"population_size": 50, "max_generations": 9}
    stopped = pushgp.evolve("parity-7", out="run.db", listener=interrupt, **options)
    assert stopped.stop_reason == "interrupted"
    assert len(pushgp.open_run("run.db").generations) == stopped.generation + 1
    whole = pushgp.evolve("parity-7", **options)
    assert timeless(pushgp.resume("run.db").summary) == timeless(whole.summary)


def test_a_run_that_has_ended_gives_its_result_again():
    first = answer("evolve", "parity-7", "--time", 0.05, "--population", 50, "--out", "run.db")
    assert answer("resume", "run.db") == first
    assert answer("resume", "run.db", "--time", 0.3)["generation"] > first["generation"]


def test_settings_may_be_numpys():
    settings = {"max_size": np.int64(30), "initial_depths": (np.int32(1), 2)}
    pushgp.evolve("parity-7", max_generations=1, seed=np.int64(3), settings=settings, out="run.db")
    assert pushgp.resume("run.db", max_generations=2).generation == 1


def test_chars_and_constants_are_stored_with_the_cases():
    cases = [([pushgp.Char(c), [1.5]], [ord(c) * 37 % 101]) for c in "abcdefgh"]
    problem = pushgp.Problem(cases, constants=[pushgp.Char("x"), "x", 2.0], measure="match")
    options = {"population_size": 30}
    pushgp.evolve(problem, max_generations=2, out="run.db", **options)
    whole = pushgp.evolve(problem, max_generations=6, **options)
    assert timeless(pushgp.resume("run.db", max_generations=6).summary) == timeless(whole.summary)


def test_own_code_must_be_named_again_and_be_the_same(folder):
    answer(*SEARCHES["autopush"], *SMALL, "--generations", 2, "--out", "run.db")
    assert b"def halve" not in (folder / "run.db").read_bytes()
    assert "--rule as the run had it: noise.py:any_size" in refusal("resume", "run.db")
    assert "--problem as the run had it" in refusal("resume", "run.db", *OWN_CODE["autopush"][2:])
    (folder / "noise.py").write_text(NOISE + "# edited\n")
    again = ["resume", "run.db", *OWN_CODE["autopush"], "--generations", 3]
    assert "has been edited" in refusal(*again)
    assert answer(*again, "--allow-changes")["generation"] == 2
    assert answer(*again)["generation"] == 2


def test_a_new_budget_replaces_a_presets():
    pushgp.evolve("parity-7", preset="koza", population_size=10, out="run.db")
    assert pushgp.resume("run.db", max_evaluations=600).generation == 59


def test_a_full_disk_leaves_the_last_checkpoint_whole():
    resource = pytest.importorskip("resource")
    command = [*SEARCHES["tree"], *SMALL, "--generations", 60, "--keep-everyone"]
    failed = subprocess.run(
        [*PUSHGP, *map(str, command), "--out", "cut.db", "--checkpoint", "0"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
        capture_output=True,
        text=True,
    )
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)
    assert "cannot write cut.db" in failed.stderr
    assert 0 < len(pushgp.open_run("cut.db").generations) < 60
    assert timeless(answer("resume", "cut.db")) == timeless(answer(*command, "--out", "whole.db"))
    assert tables_of("cut.db") == tables_of("whole.db")
