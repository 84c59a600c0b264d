from libc.math cimport fabs

from pushgp.interpreter cimport Sequence, sequence_at


cdef enum:
    LONGEST_EDIT = 512  # sequences that differ over more than this are compared item by item

cdef enum Kind:
    EXACT
    FLOAT
    STRING

cdef struct Tolerance:
    double share  # of the wanted value
    double scale  # which counts as at least this


cdef Py_ssize_t edit_distance(Kind kind, Sequence a, Sequence b, Tolerance tolerance) noexcept nogil


cdef inline bint matches(Kind kind, double a, double b, Tolerance tolerance) noexcept nogil:
    if a == b:
        return True
    if kind == STRING:
        return edit_distance(EXACT, sequence_at(a), sequence_at(b), tolerance) == 0
    return kind == FLOAT and fabs(a - b) <= tolerance.share * max(fabs(b), tolerance.scale)
