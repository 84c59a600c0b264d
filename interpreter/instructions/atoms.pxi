# What lists, literals and inputs do when they come off the exec stack.

cdef void unpack_list(Machine* m, Item code) noexcept nogil:
    cdef Py_ssize_t depth = m.group.depth[EXEC], i
    # A list that holds only a list would put it straight back on top: take that step here.
    while code.points > 1 and code[1].points == code.points - 1 > 1 and m.group.steps < m.pause:
        code, m.group.steps = code + 1, m.group.steps + 1
    cdef Py_ssize_t length = <Py_ssize_t>code.value
    cdef Item* slots = m.group.items[EXEC] + depth
    if depth + length > m.stack_limit:
        halt(m, STACK_LIMIT)
        return
    code += 1
    if m.is_packed:
        # Nothing splits, so atoms that do not use the exec stack need not pass through it.
        while length > 0 and packing[code.op] == PLAIN and m.group.steps < m.pause:
            take_step(m, code)
            code, length = code + 1, length - 1
    m.group.depth[EXEC] += length
    for i in range(length - 1, -1, -1):
        slots[i] = code
        code += code.points


cdef vectorised push_literal(Machine* m, Item atom) noexcept nogil:
    push_value(m, own_stack(atom), atom.value)


cdef void push_empty_vectors(Machine* m) noexcept nogil:
    """An empty vector has no type, so it goes on every vector stack."""
    cdef int stack
    for stack in range(INTEGERS, STRINGS + 1):
        push_value(m, stack, handle_of(&EMPTY))


cdef void push_vector(Machine* m, Item atom) noexcept nogil:
    if sequence_at(atom.value).length == 0:
        push_empty_vectors(m)
    else:
        push_literal(m, atom)


cdef vectorised push_input(Machine* m, Item atom) noexcept nogil:
    cdef int index = <int>atom.value, height = FIRST_INPUT + index
    if height >= m.group.depth[CASES] or (atom.op == VARIABLE and m.input_stacks[index] > BOOLEAN):
        halt(m, NO_SUCH_INPUT)
        return
    cdef int stack = FLOAT if atom.op == VARIABLE else m.input_stacks[index]
    if stack >= INTEGERS and agree_on_length(m, row(m, CASES, height), 1) == 0:
        push_empty_vectors(m)
    else:
        copy_row(m, push(m, stack), row(m, CASES, height))


cdef int define_atoms() except -1:
    """In the order of `Op`."""
    cdef int stack
    define_op(unpack_list)
    for stack in range(INTEGER, INTEGERS):
        instructions[define_op(push_literal)].stack = stack
    for stack in range(INTEGERS, STRINGS + 1):
        instructions[define_op(push_vector)].stack = stack
    define_op(run_name)
    define_op(push_input)
    return define_op(push_input)

define_atoms()


cdef inline int literal_op(int stack) noexcept nogil:
    return INTEGER_LITERAL + stack - INTEGER


cdef inline Node literal_node(int op, double value) noexcept nogil:
    """There is one `[]`, whichever stack it came from."""
    if INTEGERS_LITERAL < op <= STRINGS_LITERAL and sequence_at(value).length == 0:
        op = INTEGERS_LITERAL
    return Node(op, 1, value)
