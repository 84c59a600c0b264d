# The instructions that every stack has.

EVERY_STACK = tuple(STACKS)


cdef inline void copy_slot(Machine* m, int stack, Py_ssize_t to, Py_ssize_t source) noexcept nogil:
    if stack < SHARED_STACKS:
        m.group.items[stack][to] = m.group.items[stack][source]
    else:
        copy_row(m, row(m, stack, to), row(m, stack, source))


cdef inline void copy_to_top(Machine* m, int stack, int below) noexcept nogil:
    cdef Py_ssize_t height = grow(m, stack)
    copy_slot(m, stack, height, height - 1 - below)


cdef inline void move_slot(
    Machine* m, int stack, Py_ssize_t source, Py_ssize_t to, Py_ssize_t direction
) noexcept nogil:
    """Move an item up (1) or down (-1) the stack; those between close the gap."""
    cdef Py_ssize_t spare = m.group.depth[stack]
    copy_slot(m, stack, spare, source)
    while source != to:
        copy_slot(m, stack, source, source + direction)
        source += direction
    copy_slot(m, stack, to, spare)


cdef inline void move_to_top(Machine* m, int stack, int below) noexcept nogil:
    cdef Py_ssize_t highest = m.group.depth[stack] - 1
    move_slot(m, stack, highest - below, highest, 1)


cdef inline int agree_on_index(Machine* m, int stack) noexcept nogil:
    """Pop an integer, clamped to count down into a stack."""
    cdef double deepest = m.group.depth[stack] - 1 - (stack == INTEGER), clamped
    cdef const double* index = top(m, INTEGER)
    cdef double* keys = m.keys
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        clamped = index[i] if index[i] < deepest else deepest
        keys[i] = clamped if clamped > 0 else 0
    cdef int below = <int>agree(m, keys)
    drop(m, INTEGER, 1)
    return below


cdef void stack_pop(Machine* m, Item atom) noexcept nogil:
    drop(m, own_stack(atom), 1)

define_each(EVERY_STACK, "T_pop", stack_pop, "T --", "Drops the top item.")
INTEGER_POP = DEFINITIONS["integer_pop"].op
CODE_POP = DEFINITIONS["code_pop"].op


cdef void stack_flush(Machine* m, Item atom) noexcept nogil:
    m.group.depth[own_stack(atom)] = 0

define_each(EVERY_STACK, "T_flush", stack_flush, "--", "Empties the stack.")


cdef vectorised stack_dup(Machine* m, Item atom) noexcept nogil:
    copy_to_top(m, own_stack(atom), 0)

define_each(EVERY_STACK, "T_dup", stack_dup, "T -- T T", "Copies the top item.")


cdef vectorised stack_swap(Machine* m, Item atom) noexcept nogil:
    move_to_top(m, own_stack(atom), 1)

define_each(EVERY_STACK, "T_swap", stack_swap, "T T -- T T", "Swaps the top two items.")


cdef vectorised stack_rot(Machine* m, Item atom) noexcept nogil:
    move_to_top(m, own_stack(atom), 2)

define_each(EVERY_STACK, "T_rot", stack_rot, "T T T -- T T T", "Moves the third item to the top.")


cdef vectorised stack_yank(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    move_to_top(m, stack, agree_on_index(m, stack))

define_each(
    EVERY_STACK, "T_yank", stack_yank, "T integer -- T",
    "Moves the item n below the top to the top; n is clamped to the stack.",
)


cdef vectorised stack_yankdup(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    copy_to_top(m, stack, agree_on_index(m, stack))

define_each(
    EVERY_STACK, "T_yankdup", stack_yankdup, "T integer -- T T",
    "Copies the item n below the top to the top; n is clamped to the stack.",
)


cdef vectorised stack_shove(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef int below = agree_on_index(m, stack)
    cdef Py_ssize_t highest = m.group.depth[stack] - 1
    move_slot(m, stack, highest, highest - below, -1)

define_each(
    EVERY_STACK, "T_shove", stack_shove, "T integer -- T",
    "Moves the top item n places down; n is clamped to the stack.",
)


cdef vectorised stack_depth(Machine* m, Item atom) noexcept nogil:
    push_value(m, INTEGER, m.group.depth[own_stack(atom)])

define_each(EVERY_STACK, "T_stackdepth", stack_depth, "-- integer", "Counts the stack's items.")


cdef vectorised stack_eq(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    if stack >= SHARED_STACKS:
        binary(m, stack, BOOLEAN, are_equal)
    elif stack == CODE or spell_out(m, 2):
        same = same_code(peek_item(m, stack, 0), peek_item(m, stack, 1))
        drop(m, stack, 2)
        push_value(m, BOOLEAN, same)

define_each(EVERY_STACK, "T_eq", stack_eq, "T T -- boolean", "Whether the top two items are equal.")


cdef inline double are_equal(double a, double b) noexcept nogil:
    return 1.0 if a == b else 0.0
