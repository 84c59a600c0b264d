"""Press Ctrl-C at each line of the ancestry store's third pruning in turn."""

import signal
import sys
from collections import Counter

import pushgp
from pushgp.evolution.ancestry import Ancestry


def interrupted_at(line):
    visits = Counter()

    def trace(frame, event, _):
        if frame.f_code is not Ancestry.prune.__code__:
            return None
        visits[event, frame.f_lineno] += 1
        if (event, frame.f_lineno) == ("line", line) and visits[event, line] == 3:
            signal.raise_signal(signal.SIGINT)
        return trace

    sys.settrace(trace)
    try:
        return pushgp.evolve("sextic", population_size=200, max_generations=40)
    finally:
        sys.settrace(None)


signal.signal(signal.SIGINT, signal.default_int_handler)
for line in sorted({line for *_, line in Ancestry.prune.__code__.co_lines() if line}):
    run = interrupted_at(line)
    assert not run.lineage or run.lineage[-1].program == run.best.program, line
