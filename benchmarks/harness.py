"""Finding data and peers, and timing rivals on equal terms."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import click

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SHORTEST_SAMPLE_SECONDS = 0.1


def skip(reason: str) -> NoReturn:
    click.echo(f"Skipped: {reason}.")
    sys.exit(0)


def read_or_skip(path: Path) -> list[str]:
    if not path.is_file():
        skip(f"{path} is missing; benchmark data is kept beside the checkout, not in it")
    return path.read_text(encoding="utf-8").splitlines()


def import_or_skip(peer: str) -> ModuleType:
    try:
        return importlib.import_module(peer)
    except ModuleNotFoundError as error:
        skip(f"{error.name} is not installed; run `uv sync --group peers`")


def median_seconds(tasks: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Time one call of each task. Tasks take turns, so a change in load falls on all alike."""
    for warm_up in tasks.values():
        warm_up()
    rounds = [{name: _sample(task) for name, task in tasks.items()} for _ in range(repeats)]
    return {name: statistics.median(seconds[name] for seconds in rounds) for name in tasks}


def _sample(task: Callable[[], object]) -> float:
    calls, elapsed, start = 0, 0.0, time.perf_counter()
    while elapsed < SHORTEST_SAMPLE_SECONDS:
        task()
        calls += 1
        elapsed = time.perf_counter() - start
    return elapsed / calls
