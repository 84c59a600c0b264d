"""Who descends from whom, by first parents. It holds the living and their ancestors."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pushgp.evolution.pedigrees import copy_runs, find_in_lines, line_to, mark_ancestors
from pushgp.evolution.population import Errors, Genomes, Indices, Population

Hashes = NDArray[np.uint64]

_COLUMNS = {
    **dict.fromkeys(("id", "parent", "mate", "founder", "generation", "start", "size"), np.int64),
    **{"error": np.float64, "hash": np.uint64},
}
_SLACK = 4  # generations' worth of the dead, so that pruning costs little for each birth


class Line(NamedTuple):
    """From the founder down. Errors are those at birth."""

    genomes: Genomes
    errors: Errors
    generations: Indices


class Ancestry:
    """Everyone gets a record at birth, in order of id. A genome is stored once it has a child."""

    def __init__(self) -> None:
        self._columns: dict[str, NDArray[Any]] = {n: np.empty(0, t) for n, t in _COLUMNS.items()}
        self._genes = np.empty(0, np.uint8)
        self._gene = self._genes.dtype
        self._count = self._bytes = self._born = self._after_pruning = 0
        self._of_parents = np.zeros(2**16, bool)  # by hash; it spares most walks up a line
        self.pinned: int | None = None  # an id that is kept after its line has died out

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self._count]

    def enrol(
        self, population: Population, couples: Indices, generation: int, elders: Population | None
    ) -> Indices:
        """Ids for the last of a population, whose two parents are indices of `elders`, or -1."""
        (mothers, mates), count, history = couples.T, len(couples), population.genomes.history
        records = np.full(len(elders or ()) + 1, -1)  # the last is for those without a mother
        if elders:
            records[mothers] = 0
            chosen = np.flatnonzero(records[:-1] == 0)
            records[chosen], records[-1] = self._store(elders, chosen), -1
        ids, errors = np.arange(self._born, self._born + count), population.errors[-count:]
        parents = records[mothers]
        row = {"id": ids, "parent": parents, "generation": generation, "error": errors}
        row |= {"mate": -1, "founder": ids}
        if elders and elders.ids is not None:
            row["mate"] = np.append(elders.ids, -1)[mates]
            row["founder"] = np.where(parents < 0, ids, self["founder"][parents])
        row |= {"start": 0, "size": 0, "hash": 0 if history is None else history["hash"][-count:]}
        for name, values in row.items():
            self._columns[name] = _with_room(self._columns[name], self._count + count)
            self._columns[name][self._count : self._count + count] = values
        vars(self).update(_count=self._count + count, _born=self._born + count)
        return ids

    def pin(self, population: Population, index: int) -> None:
        self.pinned = int(self["id"][self._store(population, np.array([index]))[0]])

    def prune(self, living: Indices, now: bool = False) -> None:
        """Forget the dead who have no living descendant, once there are enough of them."""
        if not now and self._count < 2 * self._after_pruning + _SLACK * len(living):
            return
        kept = np.zeros(self._count, bool)
        kept[self.records_of(living if self.pinned is None else np.append(living, self.pinned))] = (
            True
        )
        mark_ancestors(kept.view(np.uint8), self["parent"])
        new_places = np.append(np.cumsum(kept) - 1, -1)
        pruned = copy(self)  # and swapped in at once, so that Ctrl-C cannot leave it half done
        pruned._columns = {name: self[name][kept] for name in _COLUMNS}
        pruned._count = pruned._after_pruning = int(kept.sum())
        pruned["parent"][:] = new_places[pruned["parent"]]
        pruned._genes, pruned._bytes = np.empty(self._bytes, np.uint8), 0
        pruned["start"][:] = pruned._append(self._genes, pruned["start"], pruned["size"])
        pruned._of_parents = np.zeros(max(2**16, 1 << (32 * len(pruned)).bit_length()), bool)
        pruned._of_parents[pruned._buckets(pruned["hash"][pruned["size"] > 0])] = True
        vars(self).update(vars(pruned))

    def errors_to(self, individual: int) -> list[float]:
        return list(self["error"].take(self._records_to(individual)).tolist())

    def line_to(self, individual: int) -> Line:
        """The last genome is empty, unless it is pinned or has a child."""
        records = np.array(self._records_to(individual))
        return Line(self.genomes_of(records), self["error"][records], self["generation"][records])

    def founders_of(self, ids: Indices) -> Indices:
        return self["founder"][self.records_of(ids)]

    def state(self, living: Population) -> dict[str, Any]:
        """For a checkpoint. It prunes the store first, and adds the genomes of the living."""
        assert living.ids is not None
        self._store(living, np.arange(len(living)))
        self.prune(living.ids, now=True)
        columns = {name: self[name] for name in _COLUMNS if name not in ("start", "size")}
        genomes = self.genomes_of(np.arange(self._count))
        return {"columns": columns, "genomes": genomes, "born": self._born, "pinned": self.pinned}

    @classmethod
    def restored(
        cls, columns: dict[str, Any], genomes: Genomes, born: int, pinned: int | None
    ) -> "Ancestry":
        store, count = cls(), len(genomes)
        store._count = store._after_pruning = count
        store._born, store.pinned = born, pinned
        for name, kind in _COLUMNS.items():
            store._columns[name] = np.zeros(count, kind)
            store[name][:] = 0 if name in ("start", "size") else columns[name]
        if (store["parent"] >= np.arange(count)).any():
            raise ValueError("a parent is younger than its child")
        store._store(Population(genomes, store["error"], ids=store["id"]), np.arange(count))
        return store

    def genomes_of(self, records: Indices) -> Genomes:
        sizes, width = self["size"][records], self._gene.itemsize
        genomes = Genomes.blank(len(records), max(sizes.max() // width, 1), self._gene)
        genomes.lengths[:] = sizes // width
        rows = np.arange(len(records)) * genomes.genes.strides[0]
        copy_runs(_as_bytes(genomes), rows, self._genes, self["start"][records], sizes)
        return genomes

    def ancestors_have(self, individuals: Indices, hashes: Hashes) -> NDArray[np.bool_]:
        """Whether each individual has an ancestor with that hash."""
        possible = self._of_parents[self._buckets(hashes)]
        found, parents = np.zeros(possible.sum(), np.uint8), self["parent"]
        starts = parents[self.records_of(individuals[possible])]
        find_in_lines(found, starts, hashes[possible], parents, self["hash"])
        possible[possible] = found
        return possible

    def _records_to(self, individual: int) -> list[int]:
        return line_to(self._columns["parent"], int(self["id"].searchsorted(individual)))

    def records_of(self, ids: Indices) -> Indices:
        records: Indices = ids - (self._born - self._count)  # right since the last pruning
        older = np.flatnonzero(records < self._after_pruning)
        records[older] = np.searchsorted(self["id"], ids[older])
        return records

    def _buckets(self, hashes: Hashes) -> Hashes:
        return hashes & np.uint64(len(self._of_parents) - 1)

    def _store(self, population: Population, indices: Indices) -> Indices:
        """Keep these genomes, and give their records."""
        assert population.ids is not None
        genomes, records = population.genomes, self.records_of(population.ids[indices])
        is_new, self._gene = self["size"][records] == 0, genomes.genes.dtype
        new, rows = records[is_new], indices[is_new]
        sizes = genomes.lengths[rows].astype(np.int64) * self._gene.itemsize
        row_bytes = genomes.genes.shape[1] * self._gene.itemsize
        self["start"][new] = self._append(_as_bytes(genomes), rows * row_bytes, sizes)
        self["size"][new] = sizes
        self._of_parents[self._buckets(self["hash"][new])] = True
        return records

    def _append(self, source: NDArray[np.uint8], starts: Indices, sizes: Indices) -> Indices:
        places = self._bytes + np.cumsum(sizes) - sizes
        self._bytes += int(sizes.sum())
        self._genes = _with_room(self._genes, self._bytes)
        copy_runs(self._genes, places, source, starts, sizes)
        return places


def _as_bytes(genomes: Genomes) -> NDArray[np.uint8]:
    return genomes.as_bytes.reshape(-1)


def _with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger
