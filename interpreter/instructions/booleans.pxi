# Booleans.

cdef vectorised boolean_and(Machine* m, Item atom) noexcept nogil:
    binary(m, BOOLEAN, BOOLEAN, lesser)

define("boolean_and", boolean_and, "boolean boolean -- boolean", "Whether both are true.")


cdef vectorised boolean_or(Machine* m, Item atom) noexcept nogil:
    binary(m, BOOLEAN, BOOLEAN, greater)

define("boolean_or", boolean_or, "boolean boolean -- boolean", "Whether either is true.")


cdef inline double opposite(double a) noexcept nogil:
    return 1 - a


cdef vectorised boolean_not(Machine* m, Item atom) noexcept nogil:
    unary(m, BOOLEAN, BOOLEAN, opposite)

define("boolean_not", boolean_not, "boolean -- boolean", "The opposite.")


cdef inline double is_not_zero(double a) noexcept nogil:
    return 1.0 if a != 0 else 0.0


cdef vectorised boolean_from_number(Machine* m, Item atom) noexcept nogil:
    unary(m, own_stack(atom), BOOLEAN, is_not_zero)

define_each(
    NUMBER_STACKS, "boolean_fromT", boolean_from_number, "T -- boolean", "Whether it is not zero."
)


cdef inline double differ(double a, double b) noexcept nogil:
    return math.fabs(a - b)


cdef vectorised boolean_xor(Machine* m, Item atom) noexcept nogil:
    binary(m, BOOLEAN, BOOLEAN, differ)

define("boolean_xor", boolean_xor, "boolean boolean -- boolean", "Whether just one is true.")


cdef vectorised only_the_second(Machine* m, Item atom) noexcept nogil:
    binary(m, BOOLEAN, BOOLEAN, is_greater)

define(
    "boolean_invert_first_then_and", only_the_second, "boolean boolean -- boolean",
    "Whether the second is true and the top is not.",
)


cdef vectorised only_the_top(Machine* m, Item atom) noexcept nogil:
    binary(m, BOOLEAN, BOOLEAN, is_less)

define(
    "boolean_invert_second_then_and", only_the_top, "boolean boolean -- boolean",
    "Whether the top is true and the second is not.",
)
