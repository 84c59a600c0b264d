"""Ctrl-C stops compiled work."""

import signal
from threading import Timer

import pytest

from pushgp import Interpreter, parse
from pushgp.interpreter import Columns, Execution
from pushgp.push import batches

ENDLESS = parse("(code_quote (code_dup code_do*) code_dup code_do*)")  # and needs no memory
VM = Interpreter(step_limit=2**31 - 1)


@pytest.fixture
def interrupt():
    """Python raises a signal that compiled code ignored too, so tests check that work is left."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = Timer(0.05, signal.raise_signal, [signal.SIGINT])

    def interrupt(function, *arguments):
        def run():
            timer.start()
            function(*arguments)

        with pytest.raises(KeyboardInterrupt):
            run()

    yield interrupt
    timer.cancel()
    signal.signal(signal.SIGINT, before)


def test_execute(interrupt, monkeypatch):
    execution = Execution(ENDLESS, VM, Columns([], [[]]), {}, 0, False)
    monkeypatch.setattr("pushgp.push.machine.Execution", lambda *_: execution)
    interrupt(VM.execute, ENDLESS)
    assert execution.step()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_execute_many(interrupt, monkeypatch, n_jobs):
    make_batch, steps = batches.TopOfStack, []

    class WatchedBatch:
        def __init__(self, *arguments):
            self.batch = make_batch(*arguments)

        def __getattr__(self, name):
            return getattr(self.batch, name)

        def record_in(self, *arrays):
            steps.append(arrays[3])
            steps[0].fill(0)
            self.batch.record_in(*arrays)

    monkeypatch.setattr(batches, "TopOfStack", WatchedBatch)
    interrupt(lambda: VM.execute_many([ENDLESS] * 2, [[]] * 129 * 16, n_jobs=n_jobs))
    assert not steps[0].any()
    assert VM.execute_many(["1"] * 200, [[]], n_jobs=n_jobs).values.sum() == 200
