"""Boolean problems, with 64 cases in each lane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pushgp.evolution.population import NO_ANSWER, Errors, Indices
from pushgp.interpreter import Columns, Programs
from pushgp.problems.scoring import PackedScoring
from pushgp.push.machine import Interpreter
from pushgp.push.threads import run_job


class TruthTable:
    """Scores programs that `are_bitwise`, and gives the errors that they would get case by case."""

    def __init__(self, inputs: list[list[bool]], outputs: list[list[bool]]) -> None:
        self.columns = np.hstack([np.array(inputs, bool), np.array(outputs, bool)]).T.copy()

    def errors(
        self, programs: Programs, interpreter: Interpreter, cases: Indices, threads: int
    ) -> Errors:
        wrong, silent = self._run(programs, interpreter, cases, threads)
        bits = np.unpackbits(wrong.view(np.uint8), axis=1, count=len(cases))
        errors = bits.astype(np.float64)[:, :, None]
        errors[silent] = NO_ANSWER
        return errors

    def total_errors(
        self, programs: Programs, interpreter: Interpreter, cases: Indices, threads: int
    ) -> Errors:
        wrong, silent = self._run(programs, interpreter, cases, threads)
        return np.where(silent, NO_ANSWER * len(cases), np.bitwise_count(wrong).sum(axis=1))

    def _run(
        self, programs: Programs, interpreter: Interpreter, cases: Indices, threads: int
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        bits = np.zeros((len(self.columns) + 1, -(-len(cases) // 64) * 64), bool)
        bits[:-1, : len(cases)], bits[-1, : len(cases)] = self.columns.take(cases, axis=1), True
        *inputs, wanted, in_use = np.packbits(bits, axis=1).view(np.uint64)
        lanes = Columns(["boolean"] * len(inputs), np.stack(inputs, axis=1).view(np.float64))
        job = PackedScoring(programs, interpreter, lanes, np.arange(len(wanted)), 0, False)
        job.expect(wanted, in_use)
        run_job(job, threads)
        return job.wrong, job.silent
