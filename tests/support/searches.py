"""Small searches that no budget of the tests solves, one for each kind of state."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

NOISE = """\
import pushgp

@pushgp.instruction("integer -- integer")
def halve(n):
    return n // 2

def any_size(birth):
    return len(birth.child) > 0

outputs = [831, 12, 407, 955, 230, 618, 74, 389]
problem = pushgp.Problem([([x], [y]) for x, y in enumerate(outputs)], extra_instructions=["halve"])
"""
WORDS = [
    "</script>",
    "=1+1",
    "pear",
    "</script>",
    "fig",
    "=1+1",
    "plum",
    "=1+1",
    "</script>",
    "kiwi",
]
SEARCHES = {
    "tree": ["evolve", "parity-7", "--preset", "architecture", "--set", "elite_share=0.1"],
    "push": ["synthesize", "words.jsonl", "--set", "patience=12"],
    "autopush": [
        "evolve",
        "noise.py:problem",
        "--engine",
        "autopush",
        "--rule",
        "noise.py:any_size",
    ],
    "pushpop": ["synthesize", "words.jsonl", "--engine", "pushpop", "--set", "ancestor=true"],
    "regress": ["regress", "table.csv"],
}
OWN_CODE = {"autopush": ["--problem", "noise.py:problem", "--rule", "noise.py:any_size"]}


def write_inputs(folder):
    (folder / "noise.py").write_text(NOISE)
    cases = [{"inputs": ["ab" * n + str(n * n)], "outputs": [word]} for n, word in enumerate(WORDS)]
    (folder / "words.jsonl").write_text("\n".join(map(json.dumps, cases)))
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 60))
    table = {"</script><img src=x>": a, "=1+1": b, "<b>$y$</b>": a * b + noise / 10}
    pd.DataFrame(table).to_csv(folder / "table.csv", index=False)


def tables_of(path):
    """All that does not depend on the clock."""
    with closing(sqlite3.connect(path)) as connection:
        names = ("generations", "refusals", "champions", "individuals", "living")
        tables = {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}
    return tables | {"generations": [row[:2] + row[3:] for row in tables["generations"]]}


def timeless(result):
    return {key: value for key, value in result.items() if key != "seconds"}
