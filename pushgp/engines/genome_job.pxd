from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from pushgp.interpreter cimport Job, Node
from pushgp.streams cimport Stream


cdef struct Run:
    const Node* nodes
    int size


cdef inline Node* append(Node* end, Run run) noexcept nogil:
    memcpy(end, run.nodes, run.size * sizeof(Node))
    return end + run.size


cdef inline int splice(Node* child, Run whole, Run old, Run new) noexcept nogil:
    """Write `whole` with `new` in place of its part `old`, and give the size."""
    cdef int before = old.nodes - whole.nodes
    cdef Node* end = append(append(child, Run(whole.nodes, before)), new)
    return append(end, Run(old.nodes + old.size, whole.size - before - old.size)) - child


cdef class GenomeJob(Job):
    cdef Node[:, ::1] genes
    cdef int32_t[::1] lengths
    cdef const Node[:, ::1] source_genes
    cdef const int32_t[::1] source_lengths
    cdef const Py_ssize_t[:, ::1] parents
    cdef const double[::1] thresholds
    cdef int capacity
    cdef uint64_t key
    cdef const Py_ssize_t[::1] rows
    cdef bint has_parents, has_rows

    cdef void await_parents(self, Py_ssize_t slot) noexcept nogil
    cdef Run source(self, Py_ssize_t index) noexcept nogil
    cdef Run parent(self, Py_ssize_t slot, int which) noexcept nogil
    cdef int pick_variation(self, Stream* stream) noexcept nogil
    cdef int fill(self, Stream* stream, Node* child, Py_ssize_t slot) noexcept nogil
