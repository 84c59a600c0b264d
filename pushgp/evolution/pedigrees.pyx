"""The ancestry store's loops. A record's parent is an earlier record, or -1."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy


def copy_runs(
    uint8_t[::1] to,
    const int64_t[::1] places,
    const uint8_t[::1] source,
    const int64_t[::1] starts,
    const int64_t[::1] sizes,
):
    for run in range(sizes.shape[0]):
        if sizes[run] > 0:
            memcpy(&to[places[run]], &source[starts[run]], sizes[run])


def mark_ancestors(uint8_t[::1] marked, const int64_t[::1] parents):
    for record in range(marked.shape[0] - 1, -1, -1):
        if marked[record] and parents[record] >= 0:
            marked[parents[record]] = True


def line_to(const int64_t[::1] parents, int64_t record):
    """From the founder down."""
    line = []
    while record >= 0:
        line.append(record)
        record = parents[record]
    return line[::-1]


def find_in_lines(
    uint8_t[::1] found,
    const int64_t[::1] records,
    const uint64_t[::1] wanted,
    const int64_t[::1] parents,
    const uint64_t[::1] hashes,
):
    cdef int64_t record
    for line in range(records.shape[0]):
        record = records[line]
        while record >= 0 and hashes[record] != wanted[line]:
            record = parents[record]
        found[line] = record >= 0
