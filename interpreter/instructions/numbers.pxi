# Integers and floats, as in Clojush. Integers saturate, and floats stay finite.

cdef double INTEGER_BOUND = 1e12  # well inside the whole numbers that a double holds exactly

MAX_INTEGER = int(INTEGER_BOUND)
NUMBER_STACKS = ("integer", "float")


cdef inline double within(double x, double bound) noexcept nogil:
    """Clamp to the bound, and turn NaN and -0 into 0."""
    x = bound if x > bound else x
    x = -bound if x < -bound else x
    return x + 0.0 if x == x else 0.0


cdef inline void arithmetic(Machine* m, Item atom, Binary combine) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef double bound = INTEGER_BOUND if stack == INTEGER else DBL_MAX
    cdef double* a = pop(m, stack) - STRIDE
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        a[i] = within(combine(a[i], a[i + STRIDE]), bound)


cdef inline void division(Machine* m, Item atom, Binary divide) noexcept nogil:
    cdef const double* divisor = top(m, own_stack(atom))
    cdef double* keys = m.keys
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        keys[i] = is_not_zero(divisor[i])
    if agree(m, keys):
        arithmetic(m, atom, divide)


cdef inline double sum_of(double a, double b) noexcept nogil:
    return a + b


cdef vectorised number_add(Machine* m, Item atom) noexcept nogil:
    arithmetic(m, atom, sum_of)

define_each(NUMBER_STACKS, "T_add", number_add, "T T -- T", "The sum.")


cdef inline double difference(double a, double b) noexcept nogil:
    return a - b


cdef vectorised number_sub(Machine* m, Item atom) noexcept nogil:
    arithmetic(m, atom, difference)

define_each(NUMBER_STACKS, "T_sub", number_sub, "T T -- T", "The second minus the top.")


cdef inline double product(double a, double b) noexcept nogil:
    return a * b


cdef vectorised number_mult(Machine* m, Item atom) noexcept nogil:
    arithmetic(m, atom, product)

define_each(NUMBER_STACKS, "T_mult", number_mult, "T T -- T", "The product.")


cdef inline double lesser(double a, double b) noexcept nogil:
    return a if a < b else b


cdef vectorised number_min(Machine* m, Item atom) noexcept nogil:
    arithmetic(m, atom, lesser)

define_each(NUMBER_STACKS, "T_min", number_min, "T T -- T", "The lesser.")


cdef inline double greater(double a, double b) noexcept nogil:
    return a if a > b else b


cdef vectorised number_max(Machine* m, Item atom) noexcept nogil:
    arithmetic(m, atom, greater)

define_each(NUMBER_STACKS, "T_max", number_max, "T T -- T", "The greater.")


cdef inline double is_less(double a, double b) noexcept nogil:
    return 1.0 if a < b else 0.0


cdef vectorised number_lt(Machine* m, Item atom) noexcept nogil:
    binary(m, own_stack(atom), BOOLEAN, is_less)

define_each(NUMBER_STACKS, "T_lt", number_lt, "T T -- boolean", "Whether the second is less.")


cdef inline double is_greater(double a, double b) noexcept nogil:
    return is_less(b, a)


cdef vectorised number_gt(Machine* m, Item atom) noexcept nogil:
    binary(m, own_stack(atom), BOOLEAN, is_greater)

define_each(NUMBER_STACKS, "T_gt", number_gt, "T T -- boolean", "Whether the second is greater.")


cdef inline double whole_quotient(double a, double b) noexcept nogil:
    return math.trunc(a / b)  # exact: within the bound, no quotient rounds to a whole number


cdef vectorised integer_div(Machine* m, Item atom) noexcept nogil:
    division(m, atom, whole_quotient)

define_each(
    ("integer",), "T_div", integer_div, "T T -- T",
    "The second over the top, rounded toward zero. Does nothing if the top is 0.",
)


cdef inline double quotient(double a, double b) noexcept nogil:
    return a / b


cdef vectorised float_div(Machine* m, Item atom) noexcept nogil:
    division(m, atom, quotient)

define_each(
    ("float",), "T_div", float_div, "T T -- T",
    "The second over the top. Does nothing if the top is 0.",
)


cdef inline double whole_modulo(double a, double b) noexcept nogil:
    return a - math.floor(a / b) * b


cdef inline double exact_modulo(double a, double b) noexcept nogil:
    cdef double rest = math.fmod(a, b)
    return rest + b if rest != 0 and (rest < 0) != (b < 0) else rest


cdef vectorised number_mod(Machine* m, Item atom) noexcept nogil:
    if own_stack(atom) == INTEGER:
        division(m, atom, whole_modulo)
    else:
        division(m, atom, exact_modulo)

define_each(
    NUMBER_STACKS, "T_mod", number_mod, "T T -- T",
    "The second modulo the top, with the top's sign. Does nothing if the top is 0.",
)


cdef inline double finite(double x) noexcept nogil:
    return within(x, DBL_MAX)


cdef inline void sine_of_top(Machine* m, int quarter_turns) noexcept nogil:
    sine_row(top(m, FLOAT), <const double*>top(m, FLOAT), lanes(m), quarter_turns)
    unary(m, FLOAT, FLOAT, finite)


cdef vectorised float_sin(Machine* m, Item atom) noexcept nogil:
    sine_of_top(m, 0)

define("float_sin", float_sin, "float -- float", "The sine, of radians.")


cdef vectorised float_cos(Machine* m, Item atom) noexcept nogil:
    sine_of_top(m, 1)

define("float_cos", float_cos, "float -- float", "The cosine, of radians.")


cdef vectorised number_from_boolean(Machine* m, Item atom) noexcept nogil:
    copy_row(m, push(m, own_stack(atom)), pop(m, BOOLEAN))

define_each(
    NUMBER_STACKS, "T_fromboolean", number_from_boolean, "boolean -- T", "1 for true, 0 for false."
)


cdef inline double whole_part(double x) noexcept nogil:
    return within(math.trunc(x), INTEGER_BOUND)


cdef vectorised integer_from_float(Machine* m, Item atom) noexcept nogil:
    unary(m, FLOAT, INTEGER, whole_part)

define("integer_fromfloat", integer_from_float, "float -- integer", "Rounds toward zero.")


cdef vectorised float_from_integer(Machine* m, Item atom) noexcept nogil:
    unary(m, INTEGER, FLOAT, finite)

define("float_frominteger", float_from_integer, "integer -- float", "The same number.")
