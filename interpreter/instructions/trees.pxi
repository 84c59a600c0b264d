# What trees compile their loops and subroutines to.

cdef inline void push_test(Machine* m, double rounds_left) noexcept nogil:
    """Run the test, which is the second item, and come back to look at its answer."""
    cdef Item test = peek_item(m, EXEC, 1)
    cdef Node* again = allocate(m, 1)
    if again != NULL:
        again[0] = Node(TREE_UNTIL, 1, rounds_left)
        push_item(m, EXEC, again)
        push_item(m, EXEC, test)


cdef void tree_until(Machine* m, Item atom) noexcept nogil:
    cdef Item action = peek_item(m, EXEC, 0)
    if agree(m, top(m, BOOLEAN)) != 0 or atom.value == 0 or m.group.rounds == m.round_limit:
        drop(m, EXEC, 2)
    else:
        drop(m, BOOLEAN, 1)
        m.group.rounds += 1
        push_test(m, atom.value - 1)
        push_item(m, EXEC, action)

cdef int TREE_UNTIL = define(
    "tree_until", tree_until, "boolean exec exec -- boolean",
    "Unless the boolean is true, or N or the round limit is used up: pops it, runs the next two "
    "items, and comes back with N - 1.",
)


cdef void tree_do_until(Machine* m, Item atom) noexcept nogil:
    push_test(m, atom.value)

take_index([TREE_UNTIL, define(
    "tree_do_until", tree_do_until, "exec exec -- boolean",
    "Runs the second item, a test, then goes on as `tree_until:N`. Leaves the test's last answer.",
)])


cdef void tree_subroutines(Machine* m, Item atom) noexcept nogil:
    if spell_out(m, 1):
        m.group.subroutines = pop_item(m, EXEC)

define(
    "tree_subroutines", tree_subroutines, "exec --",
    "Takes the next item as the list of subroutines.",
)


cdef void tree_call(Machine* m, Item atom) noexcept nogil:
    cdef Span bodies = nothing()
    if m.group.subroutines != NULL:
        bodies = skip(items_of(m.group.subroutines), <int>atom.value)
    if bodies.length == 0:
        return
    cdef Call* call = <Call*>allocate(m, (sizeof(Call) - 1) // sizeof(Node) + 1)
    if call != NULL:
        memcpy(call.depth, m.group.depth, sizeof(call.depth))
        call.caller, m.group.call = m.group.call, call
        push_item(m, EXEC, bodies.start)

take_index([define(
    "tree_call", tree_call, "-- exec",
    "Opens a frame and runs subroutine N, counted from 0. Does nothing if there is none.",
)])


cdef vectorised tree_argument(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    if m.group.call == NULL:
        return
    cdef int height = m.group.call.depth[stack] - 1 - <int>atom.value
    if 0 <= height < m.group.depth[stack]:
        copy_row(m, push(m, stack), row(m, stack, height))

TREE_STACKS = [stack for stack in EVERY_STACK if STACKS[stack] >= SHARED_STACKS]

take_index(define_each(
    TREE_STACKS, "tree_T_argument", tree_argument, "-- T",
    "Copies the item that was N below the top when the frame was opened.",
))


cdef void tree_return(Machine* m, Item atom) noexcept nogil:
    if m.group.call != NULL:
        m.group.call = m.group.call.caller

define("tree_return", tree_return, "--", "Closes the frame.")


cdef vectorised tree_return_value(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef const double* result = top(m, stack)
    drop(m, stack, min(<int>atom.value, m.group.depth[stack] - 1))
    copy_row(m, top(m, stack), result)
    tree_return(m, atom)

take_index(define_each(
    TREE_STACKS, "tree_T_return", tree_return_value, "T -- T",
    "Drops the N items under the top, and closes the frame.",
))
allow_packing(["tree_subroutines", "tree_call"], STEERING)
allow_packing(["tree_boolean_argument", "tree_boolean_return"])
