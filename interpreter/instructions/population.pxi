# Pushpop's instructions: for building a child, and for using other programs.

cdef void child_from_code(Machine* m, Item atom) noexcept nogil:
    push_item(m, CHILD, pop_item(m, CODE))

define("child_fromcode", child_from_code, "code -- child", "Moves the item to the child stack.")


cdef void code_from_child(Machine* m, Item atom) noexcept nogil:
    push_item(m, CODE, pop_item(m, CHILD))

define("code_fromchild", code_from_child, "child -- code", "Moves the item to the code stack.")


cdef inline void borrow(Machine* m, Item atom, Company company, Py_ssize_t start) noexcept nogil:
    cdef const double* distance = top(m, INTEGER)
    cdef Py_ssize_t i
    if company.count == 0:
        return
    for i in range(m.group.count):
        m.keys[i] = whole_modulo(start + distance[i], company.count)
    i = <Py_ssize_t>agree(m, m.keys)
    drop(m, INTEGER, 1)
    i = i if company.order == NULL else company.order[i]
    push_item(m, own_stack(atom), company.programs + i * company.spacing)


cdef void borrow_neighbour(Machine* m, Item atom) noexcept nogil:
    borrow(m, atom, m.setting.neighbours, m.setting.place)

define_each(
    ("code", "exec"), "neighbour_to_T", borrow_neighbour, "integer -- T",
    "The program n places from this one, round the population. Does nothing without a population.",
)


cdef void borrow_elder(Machine* m, Item atom) noexcept nogil:
    borrow(m, atom, m.setting.elders, 0)

define_each(
    ("code", "exec"), "elder_to_T", borrow_elder, "integer -- T",
    "The last generation's nth best program, counted from 0, modulo its size. Does nothing if "
    "there was none.",
)
