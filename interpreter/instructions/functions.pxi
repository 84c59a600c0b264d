# More arithmetic on integers and floats.

cdef inline void adjust(Machine* m, Item atom, Unary function) noexcept nogil:
    cdef int stack = own_stack(atom)
    cdef double bound = INTEGER_BOUND if stack == INTEGER else DBL_MAX
    cdef double* x = top(m, stack)
    for i in range(lanes(m)):
        x[i] = within(function(x[i]), bound)


cdef inline double inc_of(double x) noexcept nogil:
    return x + 1


cdef vectorised number_inc(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, inc_of)

define_each(NUMBER_STACKS, "T_inc", number_inc, "T -- T", "One more.")


cdef inline double dec_of(double x) noexcept nogil:
    return x - 1


cdef vectorised number_dec(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, dec_of)

define_each(NUMBER_STACKS, "T_dec", number_dec, "T -- T", "One less.")


cdef inline double negate_of(double x) noexcept nogil:
    return -x


cdef vectorised number_negate(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, negate_of)

define_each(NUMBER_STACKS, "T_negate", number_negate, "T -- T", "The negative.")


cdef inline double abs_of(double x) noexcept nogil:
    return math.fabs(x)


cdef vectorised number_abs(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, abs_of)

define_each(NUMBER_STACKS, "T_abs", number_abs, "T -- T", "The magnitude.")


cdef inline double square_of(double x) noexcept nogil:
    return x * x


cdef vectorised float_square(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, square_of)

define_each(("float",), "T_square", float_square, "T -- T", "The square.")


cdef inline double sqrt_of(double x) noexcept nogil:
    return math.sqrt(x)


cdef vectorised float_sqrt(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, sqrt_of)

define_each(("float",), "T_sqrt", float_sqrt, "T -- T", "The square root; 0 for a negative.")


cdef inline double floor_of(double x) noexcept nogil:
    return math.floor(x)


cdef vectorised float_floor(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, floor_of)

define_each(("float",), "T_floor", float_floor, "T -- T", "Rounds down.")


cdef inline double ceiling_of(double x) noexcept nogil:
    return math.ceil(x)


cdef vectorised float_ceiling(Machine* m, Item atom) noexcept nogil:
    adjust(m, atom, ceiling_of)

define_each(("float",), "T_ceiling", float_ceiling, "T -- T", "Rounds up.")


cdef inline double is_at_most(double a, double b) noexcept nogil:
    return 1.0 if a <= b else 0.0


cdef vectorised number_lte(Machine* m, Item atom) noexcept nogil:
    binary(m, own_stack(atom), BOOLEAN, is_at_most)

define_each(
    NUMBER_STACKS, "T_lte", number_lte, "T T -- boolean", "Whether the second is at most the top."
)


cdef inline double is_at_least(double a, double b) noexcept nogil:
    return 1.0 if a >= b else 0.0


cdef vectorised number_gte(Machine* m, Item atom) noexcept nogil:
    binary(m, own_stack(atom), BOOLEAN, is_at_least)

define_each(
    NUMBER_STACKS, "T_gte", number_gte, "T T -- boolean", "Whether the second is at least the top."
)


cdef double float_log2(Case* case, const double* x) noexcept nogil:
    return finite(math.log2(x[0]))

define_casewise(
    "float_log2", float_log2, "float -- float", "The logarithm to base 2; 0 for a negative."
)


cdef double float_log10(Case* case, const double* x) noexcept nogil:
    return finite(math.log10(x[0]))

define_casewise(
    "float_log10", float_log10, "float -- float", "The logarithm to base 10; 0 for a negative."
)


cdef double float_arcsin(Case* case, const double* x) noexcept nogil:
    return finite(math.asin(x[0]))

define_casewise(
    "float_arcsin", float_arcsin, "float -- float", "The inverse sine; 0 outside its domain."
)


cdef double float_arccos(Case* case, const double* x) noexcept nogil:
    return finite(math.acos(x[0]))

define_casewise(
    "float_arccos", float_arccos, "float -- float", "The inverse cosine; 0 outside its domain."
)


cdef double float_arctan(Case* case, const double* x) noexcept nogil:
    return finite(math.atan(x[0]))

define_casewise("float_arctan", float_arctan, "float -- float", "The inverse tangent.")


cdef double float_tan(Case* case, const double* x) noexcept nogil:
    return finite(math.tan(x[0]))

define_casewise("float_tan", float_tan, "float -- float", "The tangent, of radians.")


cdef double number_pow(Case* case, const double* x) noexcept nogil:
    cdef double result = 0 if x[0] == 0 and x[1] != 0 else math.pow(x[0], x[1])
    return whole_part(result) if case.stack == INTEGER else finite(result)

define_casewise_each(
    NUMBER_STACKS, "T_pow", number_pow, "T T -- T",
    "The second to the power of the top; 0 where that is undefined.",
)
