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
def find_records(records: _Array, wanted: _Array, ids: _Array, unpruned: int) -> None: ...
def link_children(
    links: _Array,
    first: int,
    first_id: int,
    couples: _Array,
    elder_records: _Array,
    lacks_genome: _Array,
) -> None: ...
def store_genomes(
    pool: _Array,
    used: int,
    links: _Array,
    records: _Array,
    genomes: _Array,
    lengths: _Array,
    gene_size: int,
    chosen: _Array,
    of_parents: _Array,
) -> int: ...

COLUMNS: tuple[str, ...]

def errors_to(links: _Array, count: int, individual: int) -> list[float]: ...
