# Code that Python holds. It is checked once, here, so that the machine can trust it.

MAX_INPUTS = 100_000


cdef class Code:
    """An immutable item of code, made from (op, value) pairs in depth-first order."""

    def __init__(self, nodes, bint needs_every_input=False):
        cdef Py_ssize_t size = len(nodes), point
        cdef double awaited = 1
        cdef Node* node
        if self.nodes != NULL:
            raise TypeError("code cannot be changed")
        self.nodes = <Node*>PyMem_Malloc(max(size, 1) * sizeof(Node))
        if self.nodes == NULL:
            raise MemoryError(f"cannot hold {size} points of code")
        for point in range(size):
            node = &self.nodes[point]
            node.op, node.value = nodes[point]
            if awaited == 0 or not is_sound(node):
                raise ValueError(f"point {point} of the code is malformed")
            awaited += (node.value if node.op == LIST else 0) - 1
            if node.op == INPUT or node.op == VARIABLE:
                self.inputs = max(self.inputs, <int>node.value + 1)
        if awaited != 0:
            raise ValueError("the code ends inside a list")
        count_points(self.nodes, size)
        self.points = size
        self.formula_depth = formula_depth(self.nodes)
        self.needs_every_input = needs_every_input

    def __dealloc__(self):
        PyMem_Free(self.nodes)

    def to_nodes(self):
        return node_pairs(self.nodes, self.points)


cdef list node_pairs(const Node* nodes, int size):
    return [(nodes[point].op, nodes[point].value) for point in range(size)]


cdef bint is_sound(const Node* node) except -1:
    cdef double value = node.value
    cdef bint whole = value == math.trunc(value)
    if node.op == LIST:
        return whole and 0 <= value < INT32_MAX
    if node.op == INTEGER_LITERAL:
        return whole and math.fabs(value) <= INTEGER_BOUND
    if node.op == FLOAT_LITERAL:
        return math.isfinite(value)
    if node.op == BOOLEAN_LITERAL:
        return value == 0 or value == 1
    if node.op == INPUT or node.op == VARIABLE:
        return whole and 0 <= value < MAX_INPUTS
    return LAST_INDEX < node.op < op_count and value == 0


cdef int formula_depth(Item code) noexcept nogil:
    """How deep the float stack gets, if this is a straight-line formula; else 0."""
    cdef int depth = 0, deepest = 0, point, op
    for point in range(1, code.points):
        op = code[point].op
        if op != VARIABLE and op != FLOAT_LITERAL and not 0 < arity_of(op) <= depth:
            return 0
        depth += 1 - arity_of(op)
        deepest = max(deepest, depth)
    return deepest if depth == 1 else 0


cdef Code checked_code(item):
    if not isinstance(item, Code) or (<Code>item).points == 0:
        raise TypeError(f"expected a parsed program, not {type(item).__name__}")
    return <Code>item


cdef inline int formula_points(Code code) noexcept:
    return code.points if code.formula_depth > 0 else 0
