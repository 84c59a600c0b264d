"""Hashes by which distinct genomes and behaviours are counted."""

from libc.stdint cimport int32_t, uint64_t

from pushgp.interpreter cimport NAME_LITERAL, STRING_LITERAL, Node, double_bits, node_hash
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
