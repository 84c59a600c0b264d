# What other compiled modules may use of the machine. Its source is in interpreter/.

from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport int32_t, int64_t


cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__has_attribute)
    #  if __has_attribute(target_clones) && !defined(PUSHGP_PLAIN)
    #    define PUSHGP_CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
    #  endif
    #endif
    #ifndef PUSHGP_CLONES
    #  define PUSHGP_CLONES
    #endif
    """
    # The return type of a function that is compiled once per vector width, and chosen at load.
    ctypedef void vectorised "PUSHGP_CLONES void"


ctypedef fused real:
    float
    double


# Code is a flat run of nodes: a list, then its items. An item is a pointer to its first node.
cdef struct Node:
    int32_t op
    int32_t points  # nodes in this item, itself included
    double value  # a literal's value, an input's index or a list's length


# The ops that are not named instructions. Named ones follow, in the order of their definitions.
cpdef enum Op:
    LIST
    INTEGER_LITERAL
    FLOAT_LITERAL
    BOOLEAN_LITERAL
    INPUT
    VARIABLE  # an input read as a float, whatever its type


cdef class Buffer:
    cdef void* start  # uninitialised, aligned for the widest vector, and freed with the object
    cdef void* allocation


cdef class Code:
    cdef Node* nodes
    cdef readonly int points
    cdef readonly int inputs  # how many inputs it reads
    cdef readonly int formula_depth  # of the stack that it needs; 0 if it is not a formula
    cdef readonly bint needs_every_input


# Numbered tasks that threads share. A subclass defines `work`, which each thread calls once.
cdef class Job:
    cdef Py_ssize_t size, chunk, claimed
    cdef PyThread_type_lock lock
    cdef unsigned long caller
    cdef double last_poll
    cdef bint cancelled

    cdef int claim(self, Py_ssize_t* start, Py_ssize_t* stop) except -1 nogil
    cdef int keep_going(self) except -1 nogil


# A formula is a straight-line Push program: variables, floats and formula instructions.
cdef enum:
    PACK = 16  # formulas run on whole packs of rows, so every row takes the same kernel


cdef struct Interval:
    double low, high  # both NaN where the formula may be undefined or unbounded


# Room for one formula to run on one block of rows. Rows of `values` and `slopes` are `stride` long.
cdef struct Tape:
    void* values
    void* slopes  # NULL when no derivative is wanted: `values` is then reused as a stack
    const void** results  # where each node's values are
    int32_t* stack
    int32_t* first_argument
    char* uniform  # whether a node is the same on every row
    char* varies  # whether a node depends on a constant
    Interval* bounds
    Py_ssize_t stride


cdef class TapeOwner:
    cdef Tape tape
    cdef list buffers


cdef int arity_of(int op) noexcept nogil

# `columns` holds one run of rows per variable, `spacing` apart.
cdef const real* run_formula(
    Tape* tape, const Node* nodes, int size, const real* columns, Py_ssize_t spacing, int packs
) noexcept nogil

# After run_formula: leaves the formula's slope in each constant in that node's row of `slopes`.
cdef void differentiate(
    Tape* tape, const Node* nodes, int size, real* slopes, int packs
) noexcept nogil

cdef Interval bound_formula(
    Tape* tape, const Node* nodes, int size, const Interval* ranges
) noexcept nogil
