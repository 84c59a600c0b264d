# Code as data. Where a list is wanted, an atom counts as a list of itself. An instruction whose
# result would pass the point limit does nothing.

cdef inline Item top_code(Machine* m) noexcept nogil:
    return peek_item(m, CODE, 0)


cdef inline Item second_code(Machine* m) noexcept nogil:
    return peek_item(m, CODE, 1)


cdef inline bint replace_code(Machine* m, int count, Item result) noexcept nogil:
    """Put a result in place of the top items, unless a limit kept it from being made."""
    if result != NULL:
        drop(m, CODE, count)
        push_item(m, CODE, result)
    return result != NULL


cdef inline void answer(Machine* m, int count, int stack, double value) noexcept nogil:
    drop(m, CODE, count)
    push_value(m, stack, value)


cdef int agree_on_place(Machine* m, double places) noexcept nogil:
    """The top integer's magnitude, modulo the number of places. The integer stays."""
    cdef const double* index = top(m, INTEGER)
    cdef Py_ssize_t i
    for i in range(m.group.count):
        m.keys[i] = whole_modulo(math.fabs(index[i]), places)
    return <int>agree(m, m.keys)


cdef void code_append(Machine* m, Item atom) noexcept nogil:
    replace_code(m, 2, join_within_limit(m, items_of(top_code(m)), items_of(second_code(m))))

define("code_append", code_append, "code code -- code", "The top's items, then the second's.")


cdef void code_cons(Machine* m, Item atom) noexcept nogil:
    replace_code(m, 2, join_within_limit(m, just(second_code(m)), items_of(top_code(m))))

CODE_CONS = define(
    "code_cons", code_cons, "code code -- code", "Puts the second at the front of the top."
)


cdef void code_list(Machine* m, Item atom) noexcept nogil:
    replace_code(m, 2, join_within_limit(m, just(second_code(m)), just(top_code(m))))

define("code_list", code_list, "code code -- code", "A list of the second and the top.")


cdef void code_wrap(Machine* m, Item atom) noexcept nogil:
    replace_code(m, 1, join_within_limit(m, just(top_code(m)), nothing()))

CODE_WRAP = define("code_wrap", code_wrap, "code -- code", "A list of the item alone.")


cdef void code_car(Machine* m, Item atom) noexcept nogil:
    cdef Span items = items_of(top_code(m))
    if items.length > 0:
        replace_code(m, 1, items.start)

define("code_car", code_car, "code -- code", "The first item. Does nothing to `()`.")


cdef void code_cdr(Machine* m, Item atom) noexcept nogil:
    replace_code(m, 1, join(m, skip(items_of(top_code(m)), 1), nothing()))

define("code_cdr", code_cdr, "code -- code", "The list without its first item.")


cdef void code_nth(Machine* m, Item atom) noexcept nogil:
    cdef Span items = items_of(top_code(m))
    if items.length > 0:
        items = skip(items, agree_on_place(m, items.length))
        drop(m, INTEGER, replace_code(m, 1, items.start))

define(
    "code_nth", code_nth, "code integer -- code",
    "Item n, counted from 0, by magnitude modulo the length. Does nothing to `()`.",
)


cdef void code_nthcdr(Machine* m, Item atom) noexcept nogil:
    cdef Span items = items_of(top_code(m))
    if items.length > 0:
        items = skip(items, agree_on_place(m, items.length))
        drop(m, INTEGER, replace_code(m, 1, join(m, items, nothing())))

define(
    "code_nthcdr", code_nthcdr, "code integer -- code",
    "The list from item n on, counted as in `code_nth`. Does nothing to `()`.",
)


cdef void code_extract(Machine* m, Item atom) noexcept nogil:
    cdef Item code = top_code(m)
    code += agree_on_place(m, code.points)
    drop(m, INTEGER, replace_code(m, 1, code))

define(
    "code_extract", code_extract, "code integer -- code",
    "Point n, counted depth first from the whole, by magnitude modulo the size.",
)


cdef void code_insert(Machine* m, Item atom) noexcept nogil:
    cdef Item code = top_code(m), graft = second_code(m)
    cdef int point = agree_on_place(m, code.points)
    cdef int after = point + code[point].points
    cdef int64_t points = <int64_t>point + graft.points + code.points - after
    cdef Node* result = allocate_within_limit(m, points)
    cdef Node* end
    if result != NULL:
        end = write_nodes(write_nodes(result, code, point), graft, graft.points)
        write_nodes(end, code + after, code.points - after)
        count_points(result, <int>points)
    drop(m, INTEGER, replace_code(m, 2, result))

define(
    "code_insert", code_insert, "code code integer -- code",
    "The top, with the second in place of point n, counted as in `code_extract`.",
)


cdef int64_t substitute(Node* to, Item code, Item old, Item new) noexcept nogil:
    """Write `code` with `new` for each outermost `old`; with nowhere to write, only count."""
    cdef int64_t points = 0
    cdef int point = 0
    while point < code.points:
        matches = same_code(code + point, old)
        size = new.points if matches else 1
        if to != NULL:
            write_nodes(to + points, new if matches else code + point, size)
        points += size
        point += old.points if matches else 1
    return points


cdef void code_subst(Machine* m, Item atom) noexcept nogil:
    cdef Item code = top_code(m), old = second_code(m), new = peek_item(m, CODE, 2)
    cdef Node* result = allocate_within_limit(m, substitute(NULL, code, old, new))
    if result != NULL:
        count_points(result, <int>substitute(result, code, old, new))
    replace_code(m, 3, result)

define(
    "code_subst", code_subst, "code code code -- code",
    "The top, with the third in place of each occurrence of the second.",
)


cdef void code_container(Machine* m, Item atom) noexcept nogil:
    cdef Item code = top_code(m)
    cdef int found = find_point(code, second_code(m), 1)
    cdef int parent = found - 1
    while parent >= 0 and parent + code[parent].points <= found:
        parent -= 1
    replace_code(m, 2, code + parent if found > 0 else atom_of(LIST))

define(
    "code_container", code_container, "code code -- code",
    "The list in the top that holds the first occurrence of the second, or `()`.",
)


cdef void code_contains(Machine* m, Item atom) noexcept nogil:
    answer(m, 2, BOOLEAN, find_point(second_code(m), top_code(m), 0) >= 0)

define(
    "code_contains", code_contains, "code code -- boolean",
    "Whether the second has the top in it, at any depth.",
)


cdef void code_member(Machine* m, Item atom) noexcept nogil:
    answer(m, 2, BOOLEAN, position_in(items_of(top_code(m)), second_code(m)) >= 0)

define(
    "code_member", code_member, "code code -- boolean", "Whether the second is an item of the top."
)


cdef void code_position(Machine* m, Item atom) noexcept nogil:
    answer(m, 2, INTEGER, position_in(items_of(top_code(m)), second_code(m)))

define(
    "code_position", code_position, "code code -- integer",
    "The index of the second among the top's items, or -1.",
)


cdef void code_atom(Machine* m, Item atom) noexcept nogil:
    answer(m, 1, BOOLEAN, top_code(m).op != LIST)

define("code_atom", code_atom, "code -- boolean", "Whether the item is not a list.")


cdef void code_null(Machine* m, Item atom) noexcept nogil:
    answer(m, 1, BOOLEAN, items_of(top_code(m)).length == 0)

define("code_null", code_null, "code -- boolean", "Whether the item is `()`.")


cdef void code_length(Machine* m, Item atom) noexcept nogil:
    answer(m, 1, INTEGER, items_of(top_code(m)).length)

define("code_length", code_length, "code -- integer", "Counts the list's items.")


cdef void code_size(Machine* m, Item atom) noexcept nogil:
    answer(m, 1, INTEGER, top_code(m).points)

define("code_size", code_size, "code -- integer", "Counts the item's points: its atoms and lists.")


cdef Item agree_on_literal(Machine* m, int stack) noexcept nogil:
    """The top value as code, or NULL at the memory limit. The value stays."""
    cdef const double* values = top(m, stack)
    cdef Py_ssize_t i
    for i in range(m.group.count):
        m.keys[i] = finite(values[i])
    cdef double value = agree(m, m.keys)
    cdef Node* literal = allocate(m, 1)
    if literal != NULL:
        literal[0] = literal_node(literal_op(stack), value)
    return literal


cdef void code_from_value(Machine* m, Item atom) noexcept nogil:
    drop(m, own_stack(atom), replace_code(m, 0, agree_on_literal(m, own_stack(atom))))

define_each(
    ("integer", "float", "boolean"), "code_fromT", code_from_value, "T -- code",
    "The value as a literal.",
)


cdef void code_discrepancy(Machine* m, Item atom) noexcept nogil:
    cdef Item a = top_code(m), b = second_code(m)
    if max(a.points, b.points) > m.point_limit:
        return
    cdef int found = discrepancy(a, b)
    if found < 0:
        halt(m, MEMORY_LIMIT)
    else:
        answer(m, 2, INTEGER, found)

define(
    "code_discrepancy", code_discrepancy, "code code -- integer",
    "Counts the points, lists and atoms alike, that one has more often than the other.",
)
