"""How far apart two sequences are."""

from libc.stdint cimport int32_t

from pushgp.interpreter cimport Sequence


cdef Py_ssize_t edit_distance(
    Kind kind, Sequence a, Sequence b, Tolerance tolerance
) noexcept nogil:
    """Levenshtein's distance, after what the two share at each end is set aside."""
    cdef int32_t costs[LONGEST_EDIT + 1]
    cdef int32_t diagonal, left
    cdef Py_ssize_t i, j
    while a.length > 0 and b.length > 0 and matches(kind, a.items[0], b.items[0], tolerance):
        a, b = Sequence(a.items + 1, a.length - 1), Sequence(b.items + 1, b.length - 1)
    while min(a.length, b.length) > 0 and matches(
        kind, a.items[a.length - 1], b.items[b.length - 1], tolerance
    ):
        a.length, b.length = a.length - 1, b.length - 1
    if max(a.length, b.length) > LONGEST_EDIT:
        j = max(a.length, b.length)
        for i in range(min(a.length, b.length)):
            j -= matches(kind, a.items[i], b.items[i], tolerance)
        return j
    for j in range(b.length + 1):
        costs[j] = j
    for i in range(a.length):
        diagonal = i
        left = i + 1
        for j in range(b.length):
            diagonal += not (
                a.items[i] == b.items[j] if kind == EXACT
                else matches(kind, a.items[i], b.items[j], tolerance)
            )
            left = min(left + 1, min(costs[j + 1] + 1, diagonal))
            diagonal, costs[j + 1] = costs[j + 1], left
    return costs[b.length] if b.length > 0 else a.length
