# Names. One that is bound runs what it is bound to; any other goes to the name stack.

cdef Item bound_to(Machine* m, Item name) noexcept nogil:
    cdef const Binding* binding = m.group.bindings
    while binding != NULL and not same_code(binding.name, name):
        binding = binding.earlier
    if binding == NULL:
        return NULL
    return binding.meaning


cdef void run_name(Machine* m, Item name) noexcept nogil:
    cdef Item meaning = NULL
    if not m.group.quoting:
        meaning = bound_to(m, name)
    m.group.quoting = False
    if meaning == NULL:
        push_item(m, NAME, name)
    else:
        push_item(m, EXEC, meaning)


cdef void name_quote(Machine* m, Item atom) noexcept nogil:
    m.group.quoting = True

define("name_quote", name_quote, "--", "Sends the next name to the name stack, even if bound.")


cdef void stack_define(Machine* m, Item atom) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef Item meaning = NULL
    if stack >= SHARED_STACKS:
        meaning = agree_on_literal(m, stack)
    elif stack == CODE or spell_out(m, 1):
        meaning = peek_item(m, stack, 0)
    if meaning == NULL:
        return
    cdef Binding* binding = <Binding*>allocate(m, (sizeof(Binding) - 1) // sizeof(Node) + 1)
    if binding != NULL:
        drop(m, stack, 1)
        binding[0] = Binding(pop_item(m, NAME), meaning, m.group.bindings)
        m.group.bindings = binding

define_each(
    [stack for stack in EVERY_STACK if stack not in ("name", "child")], "T_define", stack_define,
    "name T --", "Binds the name to the item.",
)


cdef void code_definition(Machine* m, Item atom) noexcept nogil:
    drop(m, NAME, replace_code(m, 0, bound_to(m, peek_item(m, NAME, 0))))

define(
    "code_definition", code_definition, "name -- code",
    "What the name is bound to. Does nothing if it is not bound.",
)


cdef void code_from_name(Machine* m, Item atom) noexcept nogil:
    push_item(m, CODE, pop_item(m, NAME))

define("code_fromname", code_from_name, "name -- code", "The name as an atom.")
