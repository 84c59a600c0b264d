# Conditionals, combinators, and moves between the code and exec stacks.

cdef int CODE_POP, CODE_WRAP, CODE_CONS  # looked up where they are defined


cdef void noop(Machine* m, Item atom) noexcept nogil:
    pass

define_each(("exec", "code"), "T_noop", noop, "--", "Does nothing.")


cdef inline bint agree_on_condition(Machine* m) noexcept nogil:
    cdef bint condition = agree(m, top(m, BOOLEAN)) != 0
    drop(m, BOOLEAN, 1)
    return condition


cdef inline void run_one_of_two(Machine* m, int stack, int below) noexcept nogil:
    cdef Item chosen = peek_item(m, stack, below)
    drop(m, stack, 2)
    push_item(m, EXEC, chosen)


cdef void exec_if(Machine* m, Item atom) noexcept nogil:
    run_one_of_two(m, EXEC, not agree_on_condition(m))

define(
    "exec_if", exec_if, "boolean exec exec -- exec",
    "Runs the next item if the boolean is true, else the one after it.",
)


cdef void code_if(Machine* m, Item atom) noexcept nogil:
    run_one_of_two(m, CODE, agree_on_condition(m))

define(
    "code_if", code_if, "boolean code code -- exec",
    "Runs the second item if the boolean is true, else the top one.",
)


cdef void exec_k(Machine* m, Item atom) noexcept nogil:
    run_one_of_two(m, EXEC, 0)

define("exec_k", exec_k, "exec exec -- exec", "Runs the next item, and drops the one after it.")


cdef void exec_s(Machine* m, Item atom) noexcept nogil:
    # The size is checked first, so that a step that does nothing splits nothing.
    if 1 + <int64_t>peek_item(m, EXEC, 1).points + peek_item(m, EXEC, 2).points > m.point_limit:
        return
    if not spell_out(m, 3):
        return
    a, b, c = peek_item(m, EXEC, 0), peek_item(m, EXEC, 1), peek_item(m, EXEC, 2)
    pair = join(m, just(b), just(c))
    if pair != NULL:
        drop(m, EXEC, 3)
        push_item(m, EXEC, pair)
        push_item(m, EXEC, c)
        push_item(m, EXEC, a)

define("exec_s", exec_s, "exec exec exec -- exec exec exec", "Turns `a b c` into `a c (b c)`.")


cdef void exec_y(Machine* m, Item atom) noexcept nogil:
    if not spell_out(m, 1):
        return
    again = join_within_limit(m, just(atom), just(peek_item(m, EXEC, 0)))
    if again != NULL:
        body = pop_item(m, EXEC)
        push_item(m, EXEC, again)
        push_item(m, EXEC, body)

define("exec_y", exec_y, "exec -- exec exec", "Turns `a` into `a (exec_y a)`: an endless loop.")


cdef void code_quote(Machine* m, Item atom) noexcept nogil:
    if spell_out(m, 1):
        push_item(m, CODE, pop_item(m, EXEC))

CODE_QUOTE = define(
    "code_quote", code_quote, "exec -- code", "Moves the next item to the code stack, unrun."
)


cdef void code_do(Machine* m, Item atom) noexcept nogil:
    push_item(m, EXEC, atom_of(CODE_POP))
    push_item(m, EXEC, peek_item(m, CODE, 0))

define("code_do", code_do, "code -- code exec exec", "Runs the item, then pops the code stack.")


cdef void code_do_popped(Machine* m, Item atom) noexcept nogil:
    push_item(m, EXEC, pop_item(m, CODE))

define("code_do*", code_do_popped, "code -- exec", "Pops the item, then runs it.")


cdef void code_map(Machine* m, Item atom) noexcept nogil:
    if not spell_out(m, 1):
        return
    cdef Item body = peek_item(m, EXEC, 0)
    cdef Span rest = items_of(peek_item(m, CODE, 0))
    cdef int calls = rest.length, conses = max(calls - 1, 0), _done
    cdef int64_t points = 2 + rest.points + calls * (<int64_t>body.points + 2) + conses
    cdef Node* code = allocate_within_limit(m, points)
    if code == NULL:
        return
    code[0] = Node(LIST, <int32_t>points, calls + 1 + conses)
    cdef Node* end = code + 1
    for _done in range(calls):
        end[0] = Node(LIST, 2 + rest.start.points + body.points, 3)
        end[1] = atom_of(CODE_QUOTE)[0]
        end = write_nodes(write_nodes(end + 2, rest.start, rest.start.points), body, body.points)
        rest = skip(rest, 1)
    end = write_nodes(end, atom_of(CODE_WRAP), 1)
    for _done in range(conses):
        end = write_nodes(end, atom_of(CODE_CONS), 1)
    drop(m, CODE, 1)
    drop(m, EXEC, 1)
    push_item(m, EXEC, code)

define(
    "code_map", code_map, "code exec -- exec",
    "Runs the next item on each item of the list, and gathers the results in a list.",
)


cdef void exec_when(Machine* m, Item atom) noexcept nogil:
    drop(m, EXEC, not agree_on_condition(m))

define("exec_when", exec_when, "boolean exec -- exec", "Runs the next item if the boolean is true.")


cdef void exec_do_while(Machine* m, Item atom) noexcept nogil:
    body = peek_item(m, EXEC, 0)
    push_item(m, EXEC, atom_of(EXEC_WHILE))
    push_item(m, EXEC, body)

define(
    "exec_do*while", exec_do_while, "exec -- exec exec exec",
    "Runs the next item, then goes on as `exec_while`.",
)


cdef void exec_while(Machine* m, Item atom) noexcept nogil:
    if m.group.depth[BOOLEAN] > 0 and agree_on_condition(m):
        exec_do_while(m, atom)
    else:
        drop(m, EXEC, 1)

cdef int EXEC_WHILE = define(
    "exec_while", exec_while, "exec -- exec exec exec",
    "Pops a boolean and runs the next item, for as long as there is one and it is true.",
)
