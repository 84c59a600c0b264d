"""Who descends from whom, by first parents. It holds the living and their ancestors."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pushgp.evolution import pedigrees
from pushgp.evolution.population import Errors, Genomes, Indices, Population

Hashes = NDArray[np.uint64]

_TYPES = dict.fromkeys(pedigrees.COLUMNS, np.dtype(np.int64)) | {
    "error": np.dtype(np.float64),
    "hash": np.dtype(np.uint64),
}
_PLACES = {name: place for place, name in enumerate(pedigrees.COLUMNS)}
_SLACK = 8  # generations' worth of the dead, so that pruning costs little for each birth


class Line(NamedTuple):
    """From the founder down. Errors are those at birth."""

    genomes: Genomes
    errors: Errors
    generations: Indices


class Ancestry:
    """Everyone gets a record at birth, in order of id. A genome is stored once it has a child."""

    def __init__(self) -> None:
        self._links = np.empty((len(_PLACES), 0), np.int64)  # a row for each of the columns
        self._genes, self._spare = np.empty(0, np.uint8), np.empty(0, np.uint8)
        self._gene = self._genes.dtype
        self._count = self._bytes = self._born = self._after_pruning = 0
        self._of_parents = np.zeros(2**16, np.uint8)  # by hash; it spares most walks up a line
        self.pinned: int | None = None  # an id that is kept after its line has died out

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._links[_PLACES[column], : self._count].view(_TYPES[column])

    def enrol(
        self, population: Population, couples: Indices, generation: int, elders: Population | None
    ) -> Indices:
        """Ids for the last of a population, whose two parents are indices of `elders`, or -1."""
        first, count, history = self._count, len(couples), population.genomes.history
        self._links = _with_room(self._links, first, first + count)
        records = self._records_in(elders) if elders else np.arange(0)
        lacks_genome = np.zeros(len(records), np.uint8)
        pedigrees.link_children(self._links, first, self._born, couples, records, lacks_genome)
        if elders:
            self._store(elders, records, lacks_genome)
        vars(self).update(_count=first + count, _born=self._born + count)
        self["generation"][first:], self["error"][first:] = generation, population.errors[-count:]
        self["hash"][first:] = 0 if history is None else history["hash"][-count:]
        return np.arange(self._born - count, self._born)

    def pin(self, population: Population, index: int) -> None:
        records = self._records_in(population)
        self._store(population, records, np.arange(len(population)) == index)
        self.pinned = int(self["id"][records[index]])

    def pinned_genome(self) -> Genomes:
        return self.genomes_of(self.records_of(np.array([self.pinned])))

    def prune(self, living: Indices, now: bool = False) -> None:
        """Forget the dead who have no living descendant, once there are enough of them."""
        if not now and self._count < 2 * self._after_pruning + _SLACK * len(living):
            return
        kept = np.zeros(self._count, bool)
        kept[self.records_of(living if self.pinned is None else np.append(living, self.pinned))] = 1
        pedigrees.mark_ancestors(kept.view(np.uint8), self["parent"])
        records = np.flatnonzero(kept)
        pruned = copy(self)  # and swapped in at once, so that Ctrl-C cannot leave it half done
        pruned._count = pruned._after_pruning = len(records)
        pruned._links = np.empty((len(_PLACES), self._count + 2 * len(living)), np.int64)
        pruned._links[:, : len(records)] = self._links.take(records, axis=1)
        parents, sizes = pruned["parent"], pruned["size"]
        parents[:] = np.where(parents < 0, -1, np.searchsorted(records, parents))

        pruned._bytes, starts = int(sizes.sum()), np.cumsum(sizes) - sizes
        pruned._genes, pruned._spare = _with_room(self._spare, 0, pruned._bytes), self._genes
        pedigrees.copy_runs(pruned._genes, starts, self._genes, pruned["start"], sizes)
        pruned["start"][:] = starts
        pruned._of_parents = np.zeros(max(2**16, 1 << (32 * len(pruned)).bit_length()), np.uint8)
        pruned._of_parents[pruned._buckets(pruned["hash"][sizes > 0])] = True
        vars(self).update(vars(pruned))

    def errors_to(self, individual: int) -> list[float]:
        return pedigrees.errors_to(self._links, self._count, individual)

    def line_to(self, individual: int) -> Line:
        """The last genome is empty, unless it is pinned or has a child."""
        (last,) = self.records_of(np.array([individual]))
        records = np.array(pedigrees.line_to(self["parent"], last))
        return Line(self.genomes_of(records), self["error"][records], self["generation"][records])

    def founders_of(self, ids: Indices) -> Indices:
        return self["founder"].take(self.records_of(ids))

    def ancestors_have(self, individuals: Indices, hashes: Hashes) -> NDArray[np.bool_]:
        """Whether each individual has an ancestor with that hash."""
        possible = self._of_parents.take(self._buckets(hashes)).view(bool)
        found, parents = np.zeros(possible.sum(), np.uint8), self["parent"]
        starts = parents[self.records_of(individuals[possible])]
        pedigrees.find_in_lines(found, starts, hashes[possible], parents, self["hash"])
        possible[possible] = found
        return possible

    def records_of(self, ids: Indices) -> Indices:
        records = np.empty(len(ids), np.intp)
        pedigrees.find_records(records, ids, self["id"], self._after_pruning)
        return records

    def genomes_of(self, records: Indices) -> Genomes:
        sizes, width = self["size"][records], self._gene.itemsize
        genomes = Genomes.blank(len(records), max(sizes.max() // width, 1), self._gene)
        genomes.lengths[:] = sizes // width
        to, rows = genomes.as_bytes.reshape(-1), np.arange(len(records)) * genomes.as_bytes.shape[1]
        pedigrees.copy_runs(to, rows, self._genes, self["start"][records], sizes)
        return genomes

    def settle(self, living: Population) -> None:
        """Add the genomes of the living, and prune the store now."""
        assert living.ids is not None
        self._store(living, self._records_in(living), np.ones(len(living), bool))
        self.prune(living.ids, now=True)

    def state(self, living: Population) -> dict[str, Any]:
        """For a checkpoint. It settles the store first."""
        self.settle(living)
        columns = {name: self[name] for name in _PLACES if name not in ("start", "size")}
        genomes = self.genomes_of(np.arange(self._count))
        return {"columns": columns, "genomes": genomes, "born": self._born, "pinned": self.pinned}

    @classmethod
    def restored(
        cls, columns: dict[str, Any], genomes: Genomes, born: int, pinned: int | None
    ) -> "Ancestry":
        store, count = cls(), len(genomes)
        store._count = store._after_pruning = count
        store._born, store.pinned = born, pinned
        store._links = np.zeros((len(_PLACES), count), np.int64)
        for name in _PLACES.keys() - {"start", "size"}:
            store[name][:] = columns[name]
        if (store["parent"] >= np.arange(count)).any():
            raise ValueError("a parent is younger than its child")
        store._store(Population(genomes, store["error"]), np.arange(count), np.ones(count, bool))
        return store

    def _records_in(self, population: Population) -> Indices:
        assert population.ids is not None
        return self.records_of(population.ids)

    def _buckets(self, hashes: Hashes) -> Indices:
        return hashes.view(np.intp) & len(self._of_parents) - 1

    def _store(self, population: Population, records: Indices, chosen: NDArray[Any]) -> None:
        genomes, self._gene = population.genomes, population.genomes.genes.dtype
        most = self._bytes + int(genomes.lengths.sum()) * self._gene.itemsize
        self._genes = _with_room(self._genes, self._bytes, most)
        self._bytes = pedigrees.store_genomes(
            *(self._genes, self._bytes, self._links, records, genomes.as_bytes, genomes.lengths),
            *(self._gene.itemsize, chosen.view(np.uint8), self._of_parents),
        )


def _with_room(array: NDArray[Any], used: int, size: int) -> NDArray[Any]:
    """Along its last axis."""
    if size <= array.shape[-1]:
        return array
    larger = np.empty((*array.shape[:-1], 2 * size), array.dtype)
    larger[..., :used] = array[..., :used]
    return larger
