"""Hashes by which distinct genomes and behaviours are counted."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from pushgp.interpreter cimport NAME_LITERAL, STRING_LITERAL, Buffer, Node, double_bits, node_hash
from pushgp.streams cimport scramble

import numpy as np


def genome_hashes(const Node[:, ::1] genes, const int32_t[::1] lengths):
    hashes = np.empty(lengths.shape[0], np.uint64)
    cdef uint64_t[::1] out = hashes
    cdef uint64_t total, word
    cdef const Node* gene
    for row in range(lengths.shape[0]):
        total = 0
        for point in range(lengths[row]):
            gene = &genes[row, point]
            word = double_bits(gene.value) + gene.op + 2
            if STRING_LITERAL <= gene.op <= NAME_LITERAL:
                word = node_hash(gene)
            total = total * 0xBF58476D1CE4E5B9ULL + (word ^ word >> 31)
        out[row] = total
    return hashes


def behaviour_hashes(const double[:, ::1] errors):
    hashes = np.zeros(errors.shape[0], np.uint64)
    cdef uint64_t[::1] out = hashes
    cdef uint64_t total, word
    cdef Py_ssize_t row, case
    with nogil:
        for row in range(errors.shape[0]):
            total = 0
            for case in range(errors.shape[1]):
                word = double_bits(errors[row, case])
                total += scramble(word + <uint64_t>(case + 1) * 0x9E3779B97F4A7C15ULL)
            out[row] = total
    return hashes


def count_distinct(const uint64_t[::1] hashes):
    cdef size_t mask = 15, slot
    cdef Py_ssize_t count = 0
    while mask < 4 * <size_t>hashes.shape[0]:
        mask = 2 * mask + 1
    cdef Buffer room = Buffer((mask + 1) * sizeof(int32_t))
    cdef int32_t* firsts = <int32_t*>memset(room.start, -1, (mask + 1) * sizeof(int32_t))
    for row in range(hashes.shape[0]):
        slot = scramble(hashes[row]) & mask
        while firsts[slot] >= 0 and hashes[firsts[slot]] != hashes[row]:
            slot = (slot + 1) & mask
        count += firsts[slot] < 0
        firsts[slot] = row
    return count


def tally(const int64_t[::1] ordered):
    """Each distinct number, with how often it occurs."""
    pairs = np.empty((ordered.shape[0], 2), "<i8")
    cdef int64_t[:, ::1] out = pairs
    cdef Py_ssize_t last = -1
    for row in range(ordered.shape[0]):
        if last < 0 or out[last, 0] != ordered[row]:
            last += 1
            out[last, 0], out[last, 1] = ordered[row], 0
        out[last, 1] += 1
    return pairs[:last + 1]
