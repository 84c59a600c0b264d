# The instructions that strings and vectors share. One whose result would pass the length limit
# does nothing. A function's arguments are in the order of its effect, and NaN means "do nothing".

VECTOR_STACKS = ("vector_integer", "vector_float", "vector_boolean", "vector_string")


cdef int define_sequence(
    str name, str string_name, CaseFunction function, str effect, str doc
) except -1:
    define_casewise_each(VECTOR_STACKS, f"T_{name}", function, effect, doc)
    return define_casewise_each(("string",), f"T_{string_name or name}", function, effect, doc)


cdef inline Py_ssize_t clamped(double index, Py_ssize_t least, Py_ssize_t most) noexcept nogil:
    return <Py_ssize_t>lesser(greater(index, least), most)


cdef inline double item_at(double handle, double index) noexcept nogil:
    cdef Sequence s = sequence_at(handle)
    return s.items[<Py_ssize_t>whole_modulo(index, s.length)] if s.length > 0 else math.NAN


cdef inline double part(Case* case, double handle, double start, double stop) noexcept nogil:
    cdef Sequence s = sequence_at(handle)
    cdef Py_ssize_t first = clamped(start, 0, s.length)
    if s.length == 0:
        return handle
    return view(case, s.items + first, clamped(stop, first, s.length) - first)


cdef double sequence_length(Case* case, const double* x) noexcept nogil:
    return sequence_at(x[0]).length

define_sequence("length", None, sequence_length, "T -- integer", "Counts the items.")


cdef double sequence_is_empty(Case* case, const double* x) noexcept nogil:
    return sequence_at(x[0]).length == 0

define_sequence(
    "emptyvector", "emptystring", sequence_is_empty, "T -- boolean", "Whether it has no items."
)


cdef double sequence_first(Case* case, const double* x) noexcept nogil:
    return item_at(x[0], 0)

define_sequence("first", None, sequence_first, "T -- E", "The first item. Does nothing if empty.")


cdef double sequence_last(Case* case, const double* x) noexcept nogil:
    return item_at(x[0], -1)

define_sequence("last", None, sequence_last, "T -- E", "The last item. Does nothing if empty.")


cdef double sequence_nth(Case* case, const double* x) noexcept nogil:
    return item_at(x[0], x[1])

define_sequence(
    "nth", None, sequence_nth, "T integer -- E", "Item n, modulo the length. Does nothing if empty."
)


cdef double sequence_rest(Case* case, const double* x) noexcept nogil:
    return part(case, x[0], 1, math.INFINITY)

define_sequence("rest", None, sequence_rest, "T -- T", "All but the first item.")


cdef double sequence_butlast(Case* case, const double* x) noexcept nogil:
    return part(case, x[0], 0, sequence_at(x[0]).length - 1)

define_sequence("butlast", None, sequence_butlast, "T -- T", "All but the last item.")


cdef double sequence_take(Case* case, const double* x) noexcept nogil:
    return part(case, x[0], 0, x[1])

define_sequence("take", None, sequence_take, "T integer -- T", "The first n items.")


cdef double sequence_slice(Case* case, const double* x) noexcept nogil:
    return part(case, x[0], x[1], x[2])

define_sequence(
    "subvec", "substring", sequence_slice, "T integer integer -- T",
    "The items from the second integer up to the top one. Both are clamped.",
)


cdef double sequence_concat(Case* case, const double* x) noexcept nogil:
    return joined(case, sequence_at(x[0]), sequence_at(x[1]))

define_sequence("concat", None, sequence_concat, "T T -- T", "The second's items, then the top's.")


cdef double sequence_conj(Case* case, const double* x) noexcept nogil:
    return joined(case, sequence_at(x[0]), Sequence(x + 1, 1))

define_sequence("conj", "conjchar", sequence_conj, "T E -- T", "Adds the item at the end.")


cdef double sequence_reverse(Case* case, const double* x) noexcept nogil:
    cdef Sequence s = sequence_at(x[0])
    cdef double handle
    cdef double* items = new_sequence(case, s.length, &handle)
    for i in range(s.length if items != NULL else 0):
        items[i] = s.items[s.length - 1 - i]
    return handle

define_sequence("reverse", None, sequence_reverse, "T -- T", "The items, last first.")


cdef int compare_numbers(const void* a, const void* b) noexcept nogil:
    cdef double first = (<const double*>a)[0], second = (<const double*>b)[0]
    return (first > second) - (first < second)


cdef int compare_strings(const void* a, const void* b) noexcept nogil:
    cdef Sequence first = sequence_at((<const double*>a)[0])
    cdef Sequence second = sequence_at((<const double*>b)[0])
    cdef Py_ssize_t i
    for i in range(min(first.length, second.length)):
        if first.items[i] != second.items[i]:
            return compare_numbers(first.items + i, second.items + i)
    return (first.length > second.length) - (first.length < second.length)


cdef double sequence_sort(Case* case, const double* x) noexcept nogil:
    cdef Sequence s = sequence_at(x[0])
    cdef double handle
    cdef double* items = copy_of(case, s, &handle)
    if items != NULL and case.element == STRING:
        qsort(items, s.length, sizeof(double), compare_strings)
    elif items != NULL:
        qsort(items, s.length, sizeof(double), compare_numbers)
    return handle

define_sequence("sort", None, sequence_sort, "T -- T", "The items, least first.")


cdef double sequence_indexof(Case* case, const double* x) noexcept nogil:
    cdef Sequence s = sequence_at(x[0])
    for i in range(s.length):
        if same_value(case.element, s.items[i], x[1]):
            return i
    return -1

define_sequence(
    "indexof", "indexofchar", sequence_indexof, "T E -- integer", "The item's first index, or -1."
)


cdef double sequence_contains(Case* case, const double* x) noexcept nogil:
    return sequence_indexof(case, x) >= 0

define_sequence(
    "contains", "containschar", sequence_contains, "T E -- boolean", "Whether it has the item."
)


cdef double sequence_count(Case* case, const double* x) noexcept nogil:
    cdef Sequence s = sequence_at(x[0])
    cdef Py_ssize_t count = 0
    for i in range(s.length):
        count += same_value(case.element, s.items[i], x[1])
    return count

define_sequence(
    "occurrencesof", "occurrencesofchar", sequence_count, "T E -- integer",
    "Counts the items that equal this one.",
)


cdef double with_item(Case* case, double source, double index, double item) noexcept nogil:
    cdef Sequence s = sequence_at(source)
    cdef double handle = source
    cdef double* items = copy_of(case, s, &handle) if s.length > 0 else NULL
    if items != NULL:
        items[<Py_ssize_t>whole_modulo(index, s.length)] = item
    return handle


cdef double sequence_set(Case* case, const double* x) noexcept nogil:
    return with_item(case, x[0], x[2], x[1])

define_sequence(
    "set", "setchar", sequence_set, "T E integer -- T", "Puts the item at n, modulo the length."
)


cdef double sequence_replace_first(Case* case, const double* x) noexcept nogil:
    cdef double index = sequence_indexof(case, x)
    return x[0] if index < 0 else with_item(case, x[0], index, x[2])

define_sequence(
    "replacefirst", "replacefirstchar", sequence_replace_first, "T E E -- T",
    "Puts the top item in place of the first that equals the second.",
)


cdef double sequence_replace(Case* case, const double* x) noexcept nogil:
    cdef Sequence s = sequence_at(x[0])
    cdef double handle
    cdef double* items = new_sequence(case, s.length, &handle)
    for i in range(s.length if items != NULL else 0):
        items[i] = x[2] if same_value(case.element, s.items[i], x[1]) else s.items[i]
    return handle

define_sequence(
    "replace", "replacechar", sequence_replace, "T E E -- T",
    "Puts the top item in place of each that equals the second.",
)


cdef double sequence_remove(Case* case, const double* x) noexcept nogil:
    cdef Sequence s = sequence_at(x[0])
    cdef double handle
    cdef double* items = new_sequence(case, s.length - <Py_ssize_t>sequence_count(case, x), &handle)
    for i in range(s.length if items != NULL else 0):
        if not same_value(case.element, s.items[i], x[1]):
            items[0] = s.items[i]
            items += 1
    return handle

define_sequence(
    "remove", "removechar", sequence_remove, "T E -- T", "Drops each item that equals this one."
)


cdef Py_ssize_t agree_on_length(Machine* m, const double* handles, double most) noexcept nogil:
    for lane in range(m.group.count):
        m.keys[lane] = lesser(sequence_at(handles[lane]).length, most)
    return <Py_ssize_t>agree(m, m.keys)


cdef double* push_rows(Machine* m, int stack, Py_ssize_t count) noexcept nogil:
    """Push several rows, and give the topmost; or NULL, when the stack limit ends the execution."""
    if m.group.depth[stack] + count > m.stack_limit:
        halt(m, STACK_LIMIT)
    if m.ending != FINISHED or count == 0:
        return NULL
    m.group.depth[stack] += count
    return top(m, stack)


cdef void sequence_push_all(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef Py_ssize_t length = agree_on_length(m, top(m, stack), math.INFINITY)
    cdef const double* handles = pop(m, stack)
    cdef double* rows = push_rows(m, element_of[stack], length)
    for lane in range(m.group.count if rows != NULL else 0):
        for i in range(length):
            rows[lane - i * STRIDE] = sequence_at(handles[lane]).items[i]

define_each(
    VECTOR_STACKS, "T_pushall", sequence_push_all, "T -- E", "Pushes every item, the first on top."
)
define_each(
    ("string",), "char_allfromT", sequence_push_all, "T -- E",
    "Pushes every char, the first on top.",
)


cdef void sequence_iterate(Machine* m, Item atom) noexcept nogil:
    """Leaves `body rest instruction body`. The rest differs by case, so it is a frame."""
    cdef int stack = own_stack(atom), counters = 0
    cdef Py_ssize_t length = agree_on_length(m, top(m, stack), 2)
    if length == 0:
        drop(m, stack, 1)
        drop(m, EXEC, 1)
        return
    if length > 1:
        counters = claim_counters(m)
        if counters < 0:
            return
    cdef const double* handles = pop(m, stack)
    cdef double* firsts = push(m, element_of[stack])
    cdef Case case = case_for(m, stack)
    for lane in range(m.group.count):
        firsts[lane] = sequence_at(handles[lane]).items[0]
        if length > 1:
            row(m, COUNTERS, counters)[lane] = sequence_rest(&case, handles + lane)
            charge(m, lane, HEADER_SLOTS)
    m.group.heap = case.heap
    if length > 1:
        body = peek_item(m, EXEC, 0)
        push_item(m, EXEC, atom)
        push_frame(m, CASE_LITERAL, NULL, counters, stack)
        push_item(m, EXEC, body)

define_each(
    VECTOR_STACKS, "exec_do*T", sequence_iterate, "T exec -- E exec",
    "Runs the next item once for each item of the vector, pushing that item.",
)
define_each(
    ("string",), "exec_T_iterate", sequence_iterate, "T exec -- E exec",
    "Runs the next item once for each char of the string, pushing that char.",
)
