from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def copy_runs(
    to: _Array, places: _Array, source: _Array, starts: _Array, sizes: _Array
) -> None: ...
def mark_ancestors(marked: _Array, parents: _Array) -> None: ...
def line_to(parents: _Array, record: int) -> list[int]: ...
def find_in_lines(
    found: _Array, records: _Array, wanted: _Array, parents: _Array, hashes: _Array
) -> None: ...
