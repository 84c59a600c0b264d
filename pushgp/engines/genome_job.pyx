"""What all jobs that write genomes share."""

from libc.stdint cimport uint64_t

from pushgp.interpreter cimport Job, Node, prefetch
from pushgp.streams cimport Stream, stream_for, uniform

import numpy as np


cdef class GenomeJob(Job):
    """Fills each slot of `children` from that slot's own random stream."""

    def __init__(self, children, uint64_t key, sources=None, parents=None, rates=(1,)):
        Job.__init__(self, len(children), 256)
        self.genes, self.lengths, self.key = children.genes, children.lengths, key
        self.capacity = children.genes.shape[1]
        self.parents, self.has_parents = parents, parents is not None
        self.thresholds = np.cumsum(rates) / sum(rates)
        if sources is not None:
            self.source_genes, self.source_lengths = sources.genes, sources.lengths

    def only(self, rows):
        """Fill just these rows."""
        self.rows, self.has_rows, self.size = rows, True, len(rows)
        return self

    def work(self):
        cdef Py_ssize_t start = 0, stop = 0, slot, row
        cdef Stream stream
        with nogil:
            while self.claim(&start, &stop):
                for slot in range(start, stop):
                    if self.has_parents and slot + 1 < stop:
                        self.await_parents(slot + 1)
                    stream = stream_for(self.key, slot)
                    row = self.rows[slot] if self.has_rows else slot
                    self.lengths[row] = self.fill(&stream, &self.genes[row, 0], slot)

    cdef void await_parents(self, Py_ssize_t slot) noexcept nogil:
        cdef Run mother = self.parent(slot, 0), father = self.parent(slot, 1)
        prefetch(mother.nodes, mother.size)
        prefetch(father.nodes, father.size)
        prefetch(&self.genes[slot, 0], mother.size)

    cdef Run source(self, Py_ssize_t index) noexcept nogil:
        return Run(&self.source_genes[index, 0], self.source_lengths[index])

    cdef Run parent(self, Py_ssize_t slot, int which) noexcept nogil:
        return self.source(self.parents[slot, which])

    cdef int pick_variation(self, Stream* stream) noexcept nogil:
        cdef double chance = uniform(stream)
        cdef int variation = 0
        while variation + 1 < self.thresholds.shape[0] and chance >= self.thresholds[variation]:
            variation += 1
        return variation

    cdef int fill(self, Stream* stream, Node* child, Py_ssize_t slot) noexcept nogil:
        return 0
