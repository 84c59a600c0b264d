# The instructions that every stack has.

EVERY_STACK = tuple(stack for stack in STACKS if stack != "output")
EQ_DOC = "Whether the top two items are equal."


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
    return agree_on_count(m, depth_under_count(m, stack) - 1)


cdef inline int agree_on_count(Machine* m, double most) noexcept nogil:
    """Pop an integer, clamped between 0 and `most`."""
    cdef const double* index = top(m, INTEGER)
    cdef double* keys = m.keys
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        keys[i] = greater(lesser(index[i], most), 0)
    cdef int count = <int>agree(m, keys)
    drop(m, INTEGER, 1)
    return count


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
    elif stack != EXEC or spell_out(m, 2):
        same = same_code(peek_item(m, stack, 0), peek_item(m, stack, 1))
        drop(m, stack, 2)
        push_value(m, BOOLEAN, same)


cdef double sequences_eq(Case* case, const double* x) noexcept nogil:
    return same_value(case.stack, x[0], x[1])

for stack_name in EVERY_STACK:
    if stack_name in ELEMENTS:
        define_casewise_each([stack_name], "T_eq", sequences_eq, "T T -- boolean", EQ_DOC)
    else:
        define_each([stack_name], "T_eq", stack_eq, "T T -- boolean", EQ_DOC)


cdef inline double are_equal(double a, double b) noexcept nogil:
    return 1.0 if a == b else 0.0


cdef vectorised stack_empty(Machine* m, Item atom) noexcept nogil:
    push_value(m, BOOLEAN, m.group.depth[own_stack(atom)] == 0)

define_each(EVERY_STACK, "T_empty", stack_empty, "-- boolean", "Whether the stack has no items.")


cdef vectorised stack_deepdup(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef int height = agree_on_index(m, stack)
    copy_to_top(m, stack, m.group.depth[stack] - 1 - height)

define_each(
    EVERY_STACK, "T_deepdup", stack_deepdup, "T integer -- T T",
    "Copies the item n above the bottom to the top; n is clamped to the stack.",
)


cdef inline int depth_under_count(Machine* m, int stack) noexcept nogil:
    return m.group.depth[stack] - (stack == INTEGER)


cdef vectorised stack_dup_times(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom), _copy
    cdef int copies = agree_on_count(m, max(m.point_limit - depth_under_count(m, stack), 0) + 1)
    drop(m, stack, copies == 0)
    for _copy in range(copies - 1):
        copy_to_top(m, stack, 0)

define_each(
    EVERY_STACK, "T_dup_times", stack_dup_times, "T integer -- T",
    "Leaves n of the top item, or none. It does not fill the stack past the point limit.",
)


cdef vectorised stack_dup_items(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom), depth = depth_under_count(m, stack), _copy
    cdef int count = agree_on_count(m, min(depth, m.point_limit - depth))
    for _copy in range(count):
        copy_to_top(m, stack, count - 1)

define_each(
    EVERY_STACK, "T_dup_items", stack_dup_items, "integer -- T",
    "Copies the top n items. It does not fill the stack past the point limit.",
)
