# What lists, literals and inputs do when they come off the exec stack.

cdef void unpack_list(Machine* m, Item code) noexcept nogil:
    cdef Py_ssize_t depth = m.group.depth[EXEC], length = <Py_ssize_t>code.value, i
    cdef Item* slots = m.group.items[EXEC] + depth
    if depth + length > m.stack_limit:
        halt(m, STACK_LIMIT)
        return
    m.group.depth[EXEC] += length
    code += 1
    for i in range(length - 1, -1, -1):
        slots[i] = code
        code += code.points


cdef vectorised push_literal(Machine* m, Item atom) noexcept nogil:
    push_value(m, own_stack(atom), atom.value)


cdef vectorised push_input(Machine* m, Item atom) noexcept nogil:
    cdef int index = <int>atom.value
    if index + 1 >= m.group.depth[CASES]:
        halt(m, NO_SUCH_INPUT)
        return
    cdef int stack = FLOAT if atom.op == VARIABLE else m.input_stacks[index]
    copy_row(m, push(m, stack), row(m, CASES, index + 1))


# In the order of `Op`.
define_op(unpack_list)
for stack_name in ("integer", "float", "boolean"):
    instructions[define_op(push_literal)].stack = STACKS[stack_name]
define_op(push_input)
define_op(push_input)


cdef inline int literal_op(int stack) noexcept nogil:
    return INTEGER_LITERAL + stack - INTEGER
