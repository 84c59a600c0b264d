# Random values and code. A draw depends on the seed, the case's inputs and how many came before.

cdef int define_random(str stack, CaseFunction function, str doc) except -1:
    signatures[define_casewise(f"{stack}_rand", function, f"-- {stack}", doc)].draws = True
    return 0


cdef double integer_rand(Case* case, const double* x) noexcept nogil:
    return below(&case.stream, 21) - 10

define_random("integer", integer_rand, "A random integer from -10 to 10.")


cdef double float_rand(Case* case, const double* x) noexcept nogil:
    return 2 * uniform(&case.stream) - 1

define_random("float", float_rand, "A random float from -1 to 1.")


cdef double boolean_rand(Case* case, const double* x) noexcept nogil:
    return below(&case.stream, 2)

define_random("boolean", boolean_rand, "True or false, at random.")


cdef double char_rand(Case* case, const double* x) noexcept nogil:
    return c' ' + below(&case.stream, 95)

define_random("char", char_rand, "A random printable ASCII char.")


cdef double string_rand(Case* case, const double* x) noexcept nogil:
    cdef Py_ssize_t length = 1 + below(&case.stream, 10)
    cdef double handle
    cdef double* items = new_sequence(case, length, &handle)
    for i in range(length if items != NULL else 0):
        items[i] = char_rand(case, x)
    return handle

define_random("string", string_rand, "From 1 to 10 random printable ASCII chars.")


cdef void write_random_shape(Stream* stream, Node* nodes, int points) noexcept nogil:
    cdef int point, left, size
    nodes[0].points = points
    for point in range(points):
        left = nodes[point].points - 1
        nodes[point] = Node(LIST, left + 1, 0)
        while left > 0:
            size = 1 + <int>below(stream, left)
            nodes[point + nodes[point].points - left].points = size
            nodes[point].value += 1
            left -= size


cdef inline Node random_atom(Machine* m, Stream* stream) noexcept nogil:
    return m.atoms[1 + below(stream, m.atoms.points - 1)]


cdef Stream agree_on_draw(Machine* m, double* integer) noexcept nogil:
    """The stream of cases that draw alike and have one top integer, which is popped."""
    if not m.setting.shares_draws:
        agree(m, row(m, CASES, CASE_KEY))
    integer[0] = math.fabs(agree(m, top(m, INTEGER)))
    drop(m, INTEGER, 1)
    cdef Stream stream = stream_of(m, 0)
    m.group.draws += 1
    return stream


cdef void code_rand(Machine* m, Item atom) noexcept nogil:
    cdef double most
    cdef Stream stream = agree_on_draw(m, &most)
    cdef int points = 1 + <int>below(&stream, max(<int>whole_modulo(most, m.point_limit), 1))
    cdef Node* code = allocate(m, points)
    if code != NULL:
        write_random_shape(&stream, code, points)
        for point in range(points):
            if code[point].points == 1:
                code[point] = random_atom(m, &stream)
    replace_code(m, 0, code)

define(
    "code_rand", code_rand, "integer -- code",
    "Random code of the interpreter's atoms, of up to abs(n) modulo the point limit points.",
)


cdef void code_perturb(Machine* m, Item atom) noexcept nogil:
    cdef double odds
    cdef double point = -1
    cdef Stream stream = agree_on_draw(m, &odds)
    cdef Item source = top_code(m)
    cdef Node* code = allocate(m, source.points)
    if code != NULL:
        write_nodes(code, source, source.points)
        # The gaps between changes are geometric, so only the changes take draws.
        scale = 1 / math.log1p(-1 / odds) if odds > 1 else 0.0
        while True:
            point += 1 + math.floor(math.log(1 - uniform(&stream)) * scale)
            if point >= source.points:
                break
            if code[<int>point].op != LIST:
                code[<int>point] = random_atom(m, &stream)
    replace_code(m, 1, code)

define(
    "code_perturb", code_perturb, "code integer -- code",
    "Puts a random atom in place of each atom, with a chance of one in n's magnitude.",
)
