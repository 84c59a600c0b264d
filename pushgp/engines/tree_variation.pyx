"""Growing and varying whole populations of trees.

A tree is a run of nodes in postfix order, so a subtree is a run that ends at its root.
"""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from pushgp.engines.genome_job cimport GenomeJob, Run, append, splice
from pushgp.streams cimport Stream, below, normal, uniform
from pushgp.interpreter cimport FLOAT_LITERAL, VARIABLE, Node, arity_of

import numpy as np


cdef enum:
    CAPACITY = 1024
    ATTEMPTS = 8  # at a child within the limits, before its parent is copied instead
    MUTATION_DEPTH = 2

MAX_SIZE = CAPACITY


# In the order of the engine's rates.
cdef enum Variation:
    CROSSOVER
    POINT_MUTATION
    SUBTREE_MUTATION
    INSERTION
    DELETION


cdef inline Run subtree_at(Run tree, int root) noexcept nogil:
    cdef int start = root + 1, awaited = 1
    while awaited > 0 and start > 0:
        start -= 1
        awaited += arity_of(tree.nodes[start].op) - 1
    return Run(tree.nodes + start, root + 1 - start)


cdef int depth_of(const Node* nodes, int size) noexcept nogil:
    """In edges: a leaf has depth 0."""
    cdef int depths[CAPACITY]
    cdef int height = 0, point, depth, _argument
    for point in range(size):
        depth = 0
        for _argument in range(min(arity_of(nodes[point].op), height)):
            height -= 1
            depth = max(depth, depths[height] + 1)
        depths[height] = depth
        height += 1
    return depths[0]


cdef class TreeJob(GenomeJob):
    cdef const int32_t[::1] functions
    cdef const double[::1] constant_scales
    cdef double constant_share
    cdef int variables, max_size, max_depth

    def __init__(self, engine, children, uint64_t key, genomes=None, parents=None):
        GenomeJob.__init__(self, children, key, genomes, parents, engine.rates)
        self.functions = np.array(engine.functions, np.int32)
        self.constant_scales = np.array(engine.constant_scales, np.float64)
        self.constant_share, self.variables = engine.constant_share, engine.variables
        self.max_size, self.max_depth = engine.max_size, engine.max_depth

    @cython.final
    cdef Node random_leaf(self, Stream* stream) noexcept nogil:
        if uniform(stream) >= self.constant_share:
            return Node(VARIABLE, 1, below(stream, self.variables))
        cdef double scale = self.constant_scales[below(stream, self.constant_scales.shape[0])]
        return Node(FLOAT_LITERAL, 1, scale * normal(stream))

    @cython.final
    cdef Node random_function(self, Stream* stream) noexcept nogil:
        return Node(self.functions[below(stream, self.functions.shape[0])], 1, 0)

    @cython.final
    cdef Run grow(self, Stream* stream, Node* room, int depth, bint full) noexcept nogil:
        """A random tree, written from its root backwards to fill the end of `room`."""
        cdef int awaited[CAPACITY]  # the depth left to each subtree that is still to come
        cdef int count = 1, start = self.max_size, left, _argument
        cdef Node node
        awaited[0] = depth
        while count > 0:
            count -= 1
            left = awaited[count]
            start -= 1
            node = self.random_function(stream)
            if (
                left == 0
                or count + arity_of(node.op) > start
                or (not full and left < depth and uniform(stream) < 0.5)
            ):
                node = self.random_leaf(stream)
            room[start] = node
            for _argument in range(arity_of(node.op)):
                awaited[count] = left - 1
                count += 1
        return Run(room + start, self.max_size - start)


@cython.final
cdef class RampedHalfAndHalf(TreeJob):
    """Koza (1992): the slots take each depth in turn, and half of each depth are full trees."""

    cdef int shallowest, deepest

    def __init__(self, engine, children, uint64_t key):
        TreeJob.__init__(self, engine, children, key)
        self.shallowest, self.deepest = engine.initial_depths

    cdef int fill(self, Stream* stream, Node* child, Py_ssize_t slot) noexcept nogil:
        cdef Node room[CAPACITY]
        cdef int depth = self.shallowest + slot // 2 % (self.deepest - self.shallowest + 1)
        return append(child, self.grow(stream, room, min(depth, self.max_depth), slot % 2)) - child


@cython.final
cdef class Breeding(TreeJob):
    """Makes each child by one variation, chosen by the engine's rates."""

    cdef int fill(self, Stream* stream, Node* child, Py_ssize_t slot) noexcept nogil:
        cdef Node room[2 * CAPACITY + 1]
        cdef Run tree = self.parent(slot, 0), old, new
        cdef int size, _attempt
        for _attempt in range(ATTEMPTS):
            old = subtree_at(tree, below(stream, tree.size))
            new = self.replacement(stream, old, self.parent(slot, 1), room)
            size = tree.size - old.size + new.size
            if new.size > 0 and size <= self.max_size:
                splice(child, tree, old, new)
                if depth_of(child, size) <= self.max_depth:
                    return size
        return append(child, tree) - child

    cdef Run replacement(self, Stream* stream, Run old, Run mate, Node* room) noexcept nogil:
        """What takes a subtree's place. It is empty if the chosen variation does not apply."""
        cdef int variation = self.pick_variation(stream)
        if variation == CROSSOVER:
            return subtree_at(mate, below(stream, mate.size))
        if variation == POINT_MUTATION:
            return self.with_new_root(stream, old, room)
        if variation == SUBTREE_MUTATION:
            return self.grow(stream, room, below(stream, MUTATION_DEPTH + 1), False)
        if variation == INSERTION:
            return self.under_new_root(stream, old, room)
        return subtree_at(old, below(stream, old.size - 1)) if old.size > 1 else Run(room, 0)

    cdef Run with_new_root(self, Stream* stream, Run old, Node* room) noexcept nogil:
        cdef int op = old.nodes[old.size - 1].op
        cdef Node root = self.random_leaf(stream) if old.size == 1 else self.random_function(stream)
        if arity_of(root.op) != arity_of(op) or (old.size > 1 and root.op == op):
            return Run(room, 0)
        append(room, old)
        room[old.size - 1] = root
        return Run(room, old.size)

    cdef Run under_new_root(self, Stream* stream, Run old, Node* room) noexcept nogil:
        cdef Node root = self.random_function(stream)
        cdef int place = below(stream, arity_of(root.op)), argument
        cdef Node* end = room
        for argument in range(arity_of(root.op)):
            if argument == place:
                end = append(end, old)
            else:
                end[0] = self.random_leaf(stream)
                end += 1
        end[0] = root
        return Run(room, end + 1 - room)
