"""A search's live progress, on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.status import Status
from rich.text import Text

from pushgp.evolution.loop import Generation

Search = TypeVar("Search")

REFRESH_SECONDS = 0.25


@contextmanager
def live_progress(
    describe: Callable[[Generation, Search], str],
) -> Iterator[Callable[[Generation, Search], None] | None]:
    """Give a listener that shows `describe`'s text now and then; None off a terminal."""
    due = 0.0

    def show(generation: Generation, search: Search) -> None:
        nonlocal due
        if generation.seconds >= due:
            due = generation.seconds + REFRESH_SECONDS
            status.update(Text(describe(generation, search)))

    with Status("Searching", console=Console(stderr=True)) as status:
        yield show if status.console.is_terminal else None
