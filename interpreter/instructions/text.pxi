# Values as text, text as numbers, and printing.

cdef enum:
    LONGEST_NUMERAL = 400


cdef int spell_float(char* text, double x) noexcept nogil:
    """The shortest digits that read back, laid out as Python does."""
    x = finite(x)
    cdef double size = math.fabs(x)
    cdef int digits = 15 if size >= DBL_MIN else 1, length, i
    cdef bint has_point = False
    while True:
        length = snprintf(text, 32, "%.*g", digits, x)
        if digits == 17 or strtod(text, NULL) == x:
            break
        digits += 1
    # Python turns to exponents at 1e16, but %g at a size that depends on the digits.
    if 1e15 <= size < 1e16:
        length = snprintf(text, 32, "%.1f", x)
    elif size >= 1e16 and digits == 17:
        length = snprintf(text, 32, "%.16e", x)
    for i in range(length):
        if text[i] == c',':  # the locale's decimal mark
            text[i] = c'.'
        has_point |= text[i] == c'.' or text[i] == c'e'
    return length if has_point else length + snprintf(text + length, 3, ".0")


cdef Sequence spelt(int stack, const double* value, double* room) noexcept nogil:
    cdef char text[40]
    cdef int length
    if stack == STRING:
        return sequence_at(value[0])
    if stack == CHAR:
        return Sequence(value, 1)
    if stack == FLOAT:
        length = spell_float(text, value[0])
    elif stack == INTEGER:
        length = snprintf(text, 32, "%lld", <long long>value[0])
    else:
        length = snprintf(text, 32, "true") if value[0] else snprintf(text, 32, "false")
    for i in range(length):
        room[i] = text[i]
    return Sequence(room, length)


cdef double string_from_value(Case* case, const double* x) noexcept nogil:
    cdef double room[40]
    return joined(case, EMPTY, spelt(case.stack, x, room))

define_casewise_each(
    ("integer", "float", "boolean", "char"), "string_fromT", string_from_value, "T -- string",
    "The value as text.",
)


cdef double print_value(Case* case, const double* x) noexcept nogil:
    cdef double room[40]
    return joined(case, sequence_at(x[0]), spelt(case.stack, x + 1, room))

define_casewise_each(
    ("integer", "float", "boolean", "char", "string"), "print_T", print_value, "output T -- output",
    "Adds the value to the output.",
)


cdef double print_newline(Case* case, const double* x) noexcept nogil:
    cdef double newline = c'\n'
    return joined(case, sequence_at(x[0]), Sequence(&newline, 1))

define_casewise("print_newline", print_newline, "output -- output", "Adds a newline to the output.")


cdef inline bint skip_one(Sequence* text, double a, double b) noexcept nogil:
    cdef bint found = text.length > 0 and (text.items[0] == a or text.items[0] == b)
    text[0] = Sequence(text.items + found, text.length - found)
    return found


cdef inline Py_ssize_t skip_digits(Sequence* text) noexcept nogil:
    cdef Py_ssize_t count = 0
    while count < text.length and is_digit(text.items[count]):
        count += 1
    text[0] = Sequence(text.items + count, text.length - count)
    return count


cdef double number_from_string(Case* case, const double* x) noexcept nogil:
    cdef Sequence whole = sequence_at(x[0]), rest = whole
    cdef char text[LONGEST_NUMERAL + 1]
    skip_one(&rest, c'+', c'-')
    cdef Py_ssize_t digits = skip_digits(&rest)
    if case.stack == FLOAT:
        if skip_one(&rest, c'.', c'.'):
            digits += skip_digits(&rest)
        if skip_one(&rest, c'e', c'E'):
            skip_one(&rest, c'+', c'-')
            digits *= skip_digits(&rest) > 0
    if digits == 0 or rest.length > 0 or whole.length > LONGEST_NUMERAL:
        return math.NAN
    for i in range(whole.length):
        text[i] = decimal_mark() if whole.items[i] == c'.' else <char>whole.items[i]
    text[whole.length] = 0
    return within(strtod(text, NULL), DBL_MAX if case.stack == FLOAT else INTEGER_BOUND)

define_casewise_each(
    NUMBER_STACKS, "T_fromstring", number_from_string, "string -- T",
    "The number that the string spells. Does nothing if it spells none.",
)


cdef char decimal_mark() noexcept nogil:
    cdef char text[8]
    snprintf(text, 8, "%.1f", 0.5)
    return text[1]
