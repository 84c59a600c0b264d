"""Regression on very long and very wide tables: time against the limit, and peak memory."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import click
import numpy as np

import pushgp

# Rows, columns, the noise's share of the target's spread, and the time limit.
CASES = [
    *((1_000_000, 20, noise, seconds) for noise in (0, 0.1) for seconds in (2, 10)),
    (100_000, 20, 0.1, 10),
    *((1000, 200, noise, 10) for noise in (0, 0.1)),
    (1000, 2000, 0.1, 10),
]


def measure(rows: int, columns: int, noise: float, seconds: float) -> str:
    generator = np.random.default_rng(0)
    X = generator.uniform(1, 5, (rows, columns))
    y = X[:, 3] * X[:, 17] ** 1.7 / X[:, 8] + 9 * np.sin(1.3 * X[:, 11])
    y += generator.normal(0, noise * y.std(), rows)
    model = pushgp.SymbolicRegressor(max_time=seconds, random_state=0)
    start = time.perf_counter()
    model.fit(X, y)
    elapsed = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{elapsed:5.2f} s of {seconds:2}, {peak:4.0f} MB: {model.tree()}"


@click.command(help=__doc__)
def main() -> None:
    for rows, columns, noise, seconds in CASES:
        with ProcessPoolExecutor(1) as pool:  # so that each has its own peak
            result = pool.submit(measure, rows, columns, noise, seconds).result()
        click.echo(f"{rows:>9,} x {columns:<4} noise {noise:<3}  {result}")


if __name__ == "__main__":
    main()
