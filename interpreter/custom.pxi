# Instructions written in Python. Each takes the GIL once for a whole group.

cdef dict python_functions = {}


def define_python(str name, function, str effect, str doc):
    """`function(columns, count)` gets a list per argument, and gives a list per result.

    If it raises, an attribute `lane` on the exception says which case was at fault.
    """
    python_functions[define(name, apply_python, effect, doc)] = function


cdef void apply_python(Machine* m, Item atom) noexcept nogil:
    with gil:
        try:
            call_python(m, atom.op)
        except BaseException as error:
            lane = min(max(getattr(error, "lane", 0), 0), m.group.count - 1)
            (<list>m.failures).append((error, <Py_ssize_t>row(m, CASES, CASE_NUMBER)[lane]))
            halt(m, FAILED)


cdef int call_python(Machine* m, int op) except -1:
    cdef const Signature* signature = &signatures[op]
    cdef const double* rows[MAX_ARGUMENTS]
    cdef Case case = case_for(m, EXEC)
    cdef Py_ssize_t count = m.group.count, lane, slots
    cdef double* results
    find_arguments(m, signature, rows)
    arguments = []
    for place in range(signature.take_count):
        stack = signature.takes[place]
        arguments.append([python_value(stack, rows[place][lane]) for lane in range(count)])
    columns = python_functions[op](arguments, count)

    drop_arguments(m, signature)
    for place in range(signature.give_count):
        stack = signature.gives[place]
        results = push(m, stack)
        for lane in range(count):
            slots = slots_for(stack, columns[place][lane])
            charge(m, lane, slots)
            if slots > 0 and heap_used(m)[lane] > m.heap_slots:  # the limit ends this case
                results[lane] = handle_of(&EMPTY)
            else:
                results[lane] = lane_value(&case, stack, columns[place][lane])
    m.group.heap = case.heap
    return 0
