# Counted loops.
#
# In Push, a loop leaves `(next last exec_do*range body)` on the exec stack, under its body. Real
# code like that would split a group whose cases count differently. So a frame stands in for it,
# with the counters in per-case rows, and is spelt out only if the program looks at it.

# Instructions that loops write into code. Those from other files are looked up after them.
cdef int EXEC_DO_RANGE, CODE_DO_RANGE, CODE_QUOTE, INTEGER_POP


cdef inline bint is_frame(Item item) noexcept nogil:
    return EXEC_LOOP <= item.op <= CASE_LITERAL


cdef inline bint is_loop(Item item) noexcept nogil:
    return EXEC_LOOP <= item.op <= CODE_LOOP


cdef inline int wrapper_length(int op) noexcept nogil:
    return 4 if op == EXEC_LOOP else 5


cdef inline double index_in_round(double first, double last, double round) noexcept nogil:
    return first + round if last > first else first - round


cdef inline void write_indices(Machine* m, double* to, int counters, double round) noexcept nogil:
    cdef const double* first = row(m, COUNTERS, counters)
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        to[i] = index_in_round(first[i], first[i + STRIDE], round)


cdef inline void push_frame(
    Machine* m, int op, Item body, int counters, double round
) noexcept nogil:
    cdef Frame* frame = <Frame*>allocate(m, (sizeof(Frame) + sizeof(Node) - 1) // sizeof(Node))
    if frame != NULL:
        frame.head = Node(op, 1 if body == NULL else wrapper_length(op) + body.points, round)
        frame.body = body
        frame.counters = counters
        push_item(m, EXEC, &frame.head)


cdef inline int claim_counters(Machine* m) noexcept nogil:
    """Two rows above those that frames still use, or -1 when the execution has ended.

    This may spell frames out, so the rule of `agree` holds for it.
    """
    cdef int free_from = 0, height
    cdef Item item
    if m.group.depth[COUNTERS] > 0:
        # A frame that is another's body has lower rows than its owner, so it needs no visit.
        for height in range(m.group.depth[EXEC]):
            item = m.group.items[EXEC][height]
            if is_frame(item):
                free_from = max(free_from, (<const Frame*>item).counters + 2)
    if free_from >= 2 * m.stack_limit:
        # Frames inside frames can use up the rows of a shallow stack. Real code needs none.
        if not spell_out(m, m.group.depth[EXEC]):
            return -1
        free_from = 0
    m.group.depth[COUNTERS] = free_from + 2
    return free_from


cdef inline bint agree_on_last_round(Machine* m, int counters, double round) noexcept nogil:
    cdef const double* first = row(m, COUNTERS, counters)
    cdef double* keys = m.keys
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        keys[i] = 1.0 if math.fabs(first[i + STRIDE] - first[i]) == round else 0.0
    return agree(m, keys) != 0


cdef inline void begin_round(
    Machine* m, int op, Item body, int counters, double round, bint last
) noexcept nogil:
    write_indices(m, push(m, INTEGER), counters, round)
    if not last:
        push_frame(m, op, body, counters, round + 1)
    push_item(m, EXEC, body)


cdef vectorised resume_loop(Machine* m, Item item) noexcept nogil:
    """Take all the steps from a frame to its body at once, unless a limit falls among them."""
    cdef const Frame* frame = <const Frame*>item
    cdef int length = wrapper_length(item.op)
    if (
        m.group.steps + length - 1 > m.pause
        or m.group.depth[EXEC] + length > m.stack_limit
        or m.group.depth[INTEGER] + 2 > m.stack_limit
        or m.group.depth[CODE] == m.stack_limit
    ):
        unpack_frame(m, frame)
        return
    last = agree_on_last_round(m, frame.counters, item.value)
    m.group.steps += length - 1
    begin_round(m, item.op, frame.body, frame.counters, item.value, last)


cdef void unpack_frame(Machine* m, const Frame* frame) noexcept nogil:
    if m.group.depth[EXEC] + wrapper_length(frame.head.op) > m.stack_limit:
        halt(m, STACK_LIMIT)
        return
    if frame.head.op == CODE_LOOP:
        push_item(m, EXEC, atom_of(CODE_DO_RANGE))
    push_item(m, EXEC, frame.body)
    push_item(m, EXEC, atom_of(CODE_QUOTE if frame.head.op == CODE_LOOP else EXEC_DO_RANGE))
    m.last_index = Frame(Node(LAST_INDEX, 1, 0), NULL, frame.counters)
    m.next_index = Frame(Node(NEXT_INDEX, 1, frame.head.value), NULL, frame.counters)
    push_item(m, EXEC, &m.last_index.head)
    push_item(m, EXEC, &m.next_index.head)


cdef vectorised push_next_index(Machine* m, Item item) noexcept nogil:
    write_indices(m, push(m, INTEGER), (<const Frame*>item).counters, item.value)


cdef vectorised push_last_index(Machine* m, Item item) noexcept nogil:
    copy_row(m, push(m, INTEGER), row(m, COUNTERS, (<const Frame*>item).counters + 1))


cdef vectorised push_case_literal(Machine* m, Item item) noexcept nogil:
    """A frame for a literal that differs by case. Its value is its stack."""
    copy_row(m, push(m, <int>item.value), row(m, COUNTERS, (<const Frame*>item).counters))


cdef int EXEC_LOOP = define_op(resume_loop)
cdef int CODE_LOOP = define_op(resume_loop)
cdef int CASE_LITERAL = define_op(push_case_literal)
cdef int NEXT_INDEX = define_op(push_next_index)
cdef int LAST_INDEX = define_op(push_last_index)


cdef void agree_on_code(Machine* m, Item item) noexcept nogil:
    """Go on with the cases for which an item from the exec stack is the same code."""
    cdef const Frame* frame
    while is_loop(item):
        frame = <const Frame*>item
        write_indices(m, m.keys, frame.counters, item.value)
        agree(m, m.keys)
        agree(m, row(m, COUNTERS, frame.counters + 1))
        item = frame.body
    if item.op == CASE_LITERAL:
        agree(m, row(m, COUNTERS, (<const Frame*>item).counters))


cdef Node counter_literal(Machine* m, const Frame* frame, bint last) noexcept nogil:
    cdef const double* first = row(m, COUNTERS, frame.counters)
    if last:
        return Node(INTEGER_LITERAL, 1, first[STRIDE])
    return Node(INTEGER_LITERAL, 1, index_in_round(first[0], first[STRIDE], frame.head.value))


cdef void write_code(Machine* m, Node* to, Item item) noexcept nogil:
    """Write the code that an item stands for in the group's first case."""
    while is_loop(item):
        to[0] = Node(LIST, item.points, wrapper_length(item.op))
        to[1] = counter_literal(m, <const Frame*>item, False)
        to[2] = counter_literal(m, <const Frame*>item, True)
        to[3] = atom_of(CODE_QUOTE if item.op == CODE_LOOP else EXEC_DO_RANGE)[0]
        if item.op == CODE_LOOP:
            to[item.points - 1] = atom_of(CODE_DO_RANGE)[0]
        to += 4
        item = (<const Frame*>item).body
    if item.op == NEXT_INDEX or item.op == LAST_INDEX:
        to[0] = counter_literal(m, <const Frame*>item, item.op == LAST_INDEX)
    elif item.op == CASE_LITERAL:
        value = row(m, COUNTERS, (<const Frame*>item).counters)[0]
        to[0] = Node(literal_op(<int>item.value), 1, value)
    else:
        write_nodes(to, item, item.points)


cdef bint spell_out(Machine* m, int count) noexcept nogil:
    """Make the top items of the exec stack real code. False when the execution has ended.

    This may split the group, so the rule of `agree` holds for it.
    """
    cdef Item item
    cdef Node* code
    cdef int below
    for below in range(count):
        agree_on_code(m, peek_item(m, EXEC, below))
    for below in range(count):
        item = peek_item(m, EXEC, below)
        if is_frame(item):
            code = allocate(m, item.points)
            if code == NULL:
                return False
            write_code(m, code, item)
            m.group.items[EXEC][m.group.depth[EXEC] - 1 - below] = code
    return True


cdef inline int loop_op(int stack) noexcept nogil:
    return EXEC_LOOP if stack == EXEC else CODE_LOOP


cdef vectorised do_range(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom), counters = claim_counters(m)
    if counters < 0:
        return
    copy_row(m, row(m, COUNTERS, counters), top(m, INTEGER) - STRIDE)
    copy_row(m, row(m, COUNTERS, counters + 1), top(m, INTEGER))
    last = agree_on_last_round(m, counters, 0)
    drop(m, INTEGER, 2)
    begin_round(m, loop_op(stack), pop_item(m, stack), counters, 0, last)

define_each(
    ("exec", "code"), "T_do*range", do_range, "T integer integer -- integer exec exec",
    "Runs the item once for each index from the second integer to the top one, pushing the index.",
)
EXEC_DO_RANGE = DEFINITIONS["exec_do*range"].op
CODE_DO_RANGE = DEFINITIONS["code_do*range"].op


cdef inline bint agree_on_positive_count(Machine* m) noexcept nogil:
    cdef const double* count = top(m, INTEGER)
    cdef double* keys = m.keys
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        keys[i] = 1.0 if count[i] > 0 else 0.0
    return agree(m, keys) != 0


cdef vectorised count_from_zero(Machine* m, int stack, Item body, int counters) noexcept nogil:
    cdef const double* count = pop(m, INTEGER)
    cdef double* first = row(m, COUNTERS, counters)
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        first[i + STRIDE] = count[i] - 1
        first[i] = 0
    drop(m, stack, 1)
    push_frame(m, loop_op(stack), body, counters, 0)


cdef vectorised do_count(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    if agree_on_positive_count(m):
        counters = claim_counters(m)
        if counters >= 0:
            count_from_zero(m, stack, peek_item(m, stack, 0), counters)

define_each(
    ("exec", "code"), "T_do*count", do_count, "T integer -- exec",
    "Runs the item n times, pushing 0 to n - 1. Does nothing unless n is positive.",
)


cdef vectorised do_times(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    if agree_on_positive_count(m) and (stack == CODE or spell_out(m, 1)):
        counters = claim_counters(m)
        if counters < 0:
            return
        body = join(m, just(atom_of(INTEGER_POP)), items_of(peek_item(m, stack, 0)))
        if body != NULL:
            count_from_zero(m, stack, body, counters)

define_each(
    ("exec", "code"), "T_do*times", do_times, "T integer -- exec",
    "Runs the item n times, and pushes no index. Does nothing unless n is positive.",
)
