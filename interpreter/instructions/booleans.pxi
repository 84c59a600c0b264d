# Booleans. Logic works on the bits of a lane, so it is the same whether the lane holds 0.0 or 1.0
# for one case, or a bit for each of 64. A true lane has the bits of `truth`.

ctypedef uint64_t (*Gate)(uint64_t a, uint64_t b) noexcept nogil

packing[<int>LIST], packing[<int>INPUT] = STEERING, PLAIN
allow_packing(["boolean_" + name for name in ("dup", "pop", "swap", "rot")])


cdef inline void apply_gate(Machine* m, Gate gate, uint64_t flipped) noexcept nogil:
    cdef double* a = pop(m, BOOLEAN) - STRIDE
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        a[i] = bits_double(gate(double_bits(a[i]), double_bits(a[i + STRIDE])) ^ flipped)


cdef int define_gate(str name, Body body, str doc) except -1:
    define(name, body, "boolean boolean -- boolean", doc)
    return allow_packing([name])


cdef inline uint64_t both(uint64_t a, uint64_t b) noexcept nogil:
    return a & b


cdef vectorised boolean_and(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, both, 0)

define_gate("boolean_and", boolean_and, "Whether both are true.")


cdef inline uint64_t either(uint64_t a, uint64_t b) noexcept nogil:
    return a | b


cdef vectorised boolean_or(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, either, 0)

define_gate("boolean_or", boolean_or, "Whether either is true.")


cdef vectorised boolean_not(Machine* m, Item atom) noexcept nogil:
    cdef double* a = top(m, BOOLEAN)
    cdef uint64_t truth = m.truth
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        a[i] = bits_double(double_bits(a[i]) ^ truth)

define("boolean_not", boolean_not, "boolean -- boolean", "The opposite.")


cdef inline double is_not_zero(double a) noexcept nogil:
    return 1.0 if a != 0 else 0.0


cdef vectorised boolean_from_number(Machine* m, Item atom) noexcept nogil:
    unary(m, own_stack(atom), BOOLEAN, is_not_zero)

define_each(
    NUMBER_STACKS, "boolean_fromT", boolean_from_number, "T -- boolean", "Whether it is not zero."
)


cdef inline uint64_t just_one(uint64_t a, uint64_t b) noexcept nogil:
    return a ^ b


cdef vectorised boolean_xor(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, just_one, 0)

define_gate("boolean_xor", boolean_xor, "Whether just one is true.")


cdef inline uint64_t only_a(uint64_t a, uint64_t b) noexcept nogil:
    return a & ~b


cdef vectorised only_the_second(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, only_a, 0)

define_gate(
    "boolean_invert_first_then_and", only_the_second,
    "Whether the second is true and the top is not.",
)


cdef inline uint64_t only_b(uint64_t a, uint64_t b) noexcept nogil:
    return b & ~a


cdef vectorised only_the_top(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, only_b, 0)

define_gate(
    "boolean_invert_second_then_and", only_the_top,
    "Whether the top is true and the second is not.",
)


cdef vectorised tree_nand(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, both, m.truth)

define_gate("tree_nand", tree_nand, "Whether either is false.")


cdef vectorised tree_nor(Machine* m, Item atom) noexcept nogil:
    apply_gate(m, either, m.truth)

define_gate("tree_nor", tree_nor, "Whether both are false.")


cdef vectorised tree_select(Machine* m, Item atom) noexcept nogil:
    drop(m, BOOLEAN, 2)
    cdef double* a = top(m, BOOLEAN)
    cdef uint64_t test
    cdef Py_ssize_t i
    for i in range(lanes(m)):
        test = double_bits(a[i])
        a[i] = bits_double(
            test & double_bits(a[i + STRIDE]) | ~test & double_bits(a[i + 2 * STRIDE])
        )

define(
    "tree_select", tree_select, "boolean boolean boolean -- boolean",
    "The second if the third is true, else the top.",
)
allow_packing(["boolean_not", "tree_select"])
