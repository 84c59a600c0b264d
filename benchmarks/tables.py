"""Real tables: test R² and size for pushgp, pyoperon and a straight line, over three splits.

A quarter of the distinct rows are tested on; rows with equal inputs stay on one side.
"""

from concurrent.futures import ProcessPoolExecutor
from io import StringIO

import click
import numpy as np
import pandas as pd
from harness import DATA, import_or_skip, read_or_skip
from regressors import count_nodes, try_tool
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupShuffleSplit

TABLES = (
    *("abalone", "airfoil", "auto_mpg", "concrete", "energy", "hubble", "mammals"),
    *("nikuradse_1", "nikuradse_2", "ozone", "trees", "wine_red", "yacht"),
)
RUNS = {"pushgp": ("pushgp", 10), "pushgp 2 s": ("pushgp", 2), "pyoperon": ("pyoperon", 10)}
SPLITS = 3
FAILURE = -1.0  # the score of a formula that is undefined on a test row


def score(name: str, seed: int) -> dict[str, float | str]:
    table = pd.read_csv(StringIO("\n".join(read_or_skip(DATA / "tables" / f"{name}.csv"))))
    X, y = table.drop(columns="target").to_numpy(float), table["target"].to_numpy(float)
    groups = np.unique(X, axis=0, return_inverse=True)[1].ravel()
    train, test = next(GroupShuffleSplit(1, test_size=0.25, random_state=seed).split(X, y, groups))
    row = {
        "table": name,
        "line": LinearRegression().fit(X[train], y[train]).score(X[test], y[test]),
    }
    for label, (tool, seconds) in RUNS.items():
        predicted, formula, _ = try_tool(tool, X[train], y[train], X[test], seconds, seed)
        row[label] = r2_score(y[test], predicted) if np.isfinite(predicted).all() else FAILURE
        row[f"{label} size"] = count_nodes(formula)
    return row


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--seed", type=click.IntRange(0), default=0, help="That of the first split.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Processes to spread over.")
def main(seed: int, workers: int) -> None:
    import_or_skip("pyoperon")
    read_or_skip(DATA / "tables" / f"{TABLES[0]}.csv")
    tasks = [(name, seed + split) for name in TABLES for split in range(SPLITS)]
    with ProcessPoolExecutor(workers) as pool:
        rows = pd.DataFrame(pool.map(score, *zip(*tasks, strict=True)))
    means = rows.groupby("table").mean()
    click.echo(means.round(4).to_string())
    click.echo(f"\nMedians over the tables:\n{means.median().round(4).to_string()}")
    click.echo(f"\nMedians over the runs:\n{rows.median(numeric_only=True).round(4).to_string()}")
    for label in ("pushgp", "pushgp 2 s"):
        wins, gap = (means[label] >= means["pyoperon"]).sum(), (means[label] - means["line"]).min()
        click.echo(f"{label}: at least pyoperon's on {wins}; at worst {gap:+.3f} from the line's")


if __name__ == "__main__":
    main()
