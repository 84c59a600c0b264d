# Chars, and the instructions that only strings have. Letters, digits and spaces are ASCII's.

cdef inline bint is_digit(double c) noexcept nogil:
    return c'0' <= c <= c'9'


cdef inline bint is_space(double c) noexcept nogil:
    return c == c' ' or c == c'\n' or c == c'\t'


cdef inline double lower(double c) noexcept nogil:
    return c + 32 if c'A' <= c <= c'Z' else c


cdef inline double upper(double c) noexcept nogil:
    return c - 32 if c'a' <= c <= c'z' else c


cdef double char_is_digit(Case* case, const double* x) noexcept nogil:
    return is_digit(x[0])

define_casewise("char_isdigit", char_is_digit, "char -- boolean", "Whether it is 0 to 9.")


cdef double char_is_letter(Case* case, const double* x) noexcept nogil:
    return lower(x[0]) != upper(x[0])

define_casewise(
    "char_isletter", char_is_letter, "char -- boolean", "Whether it is A to Z or a to z."
)


cdef double char_is_space(Case* case, const double* x) noexcept nogil:
    return is_space(x[0])

define_casewise(
    "char_iswhitespace", char_is_space, "char -- boolean", "Whether it is a space, tab or newline."
)


cdef double char_lower(Case* case, const double* x) noexcept nogil:
    return lower(x[0])

define_casewise("char_lowercase", char_lower, "char -- char", "In lower case.")


cdef double char_upper(Case* case, const double* x) noexcept nogil:
    return upper(x[0])

define_casewise("char_uppercase", char_upper, "char -- char", "In upper case.")


cdef double char_from_number(Case* case, const double* x) noexcept nogil:
    return exact_modulo(math.trunc(finite(x[0])), 128) + 0.0

define_casewise_each(
    NUMBER_STACKS, "char_fromT", char_from_number, "T -- char",
    "The char whose code is the whole part, modulo 128.",
)


cdef double number_from_char(Case* case, const double* x) noexcept nogil:
    return x[0]

define_casewise_each(NUMBER_STACKS, "T_fromchar", number_from_char, "char -- T", "The char's code.")


cdef inline double recased(Case* case, double source, Unary first, Unary others) noexcept nogil:
    cdef Sequence s = sequence_at(source)
    cdef double handle
    cdef double* items = new_sequence(case, s.length, &handle)
    for i in range(s.length if items != NULL else 0):
        items[i] = others(s.items[i]) if i > 0 else first(s.items[i])
    return handle


cdef double string_lower(Case* case, const double* x) noexcept nogil:
    return recased(case, x[0], lower, lower)

define_casewise("string_lowercase", string_lower, "string -- string", "In lower case.")


cdef double string_upper(Case* case, const double* x) noexcept nogil:
    return recased(case, x[0], upper, upper)

define_casewise("string_uppercase", string_upper, "string -- string", "In upper case.")


cdef double string_capitalize(Case* case, const double* x) noexcept nogil:
    return recased(case, x[0], upper, lower)

define_casewise(
    "string_capitalize", string_capitalize, "string -- string",
    "The first char in upper case, and the rest in lower.",
)


cdef Py_ssize_t find_text(Sequence text, Sequence wanted, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t matched
    for at in range(start, text.length - wanted.length + 1):
        matched = 0
        while matched < wanted.length and text.items[at + matched] == wanted.items[matched]:
            matched += 1
        if matched == wanted.length:
            return at
    return -1


cdef double string_includes(Case* case, const double* x) noexcept nogil:
    return find_text(sequence_at(x[0]), sequence_at(x[1]), 0) >= 0

define_casewise(
    "string_includes", string_includes, "string string -- boolean",
    "Whether the second has the top in it.",
)


cdef double string_indexof(Case* case, const double* x) noexcept nogil:
    cdef Py_ssize_t at = find_text(sequence_at(x[0]), sequence_at(x[1]), 0)
    return at if at >= 0 else math.NAN

define_casewise(
    "string_indexof", string_indexof, "string string -- integer",
    "Where the top first is in the second. Does nothing if it is not there.",
)


cdef double replaced(Case* case, const double* x, Py_ssize_t most) noexcept nogil:
    cdef Sequence text = sequence_at(x[0]), old = sequence_at(x[1]), new = sequence_at(x[2])
    cdef Py_ssize_t stride = max(old.length, 1), count = 0, copied = 0, at = -stride, _match
    while count < most:
        at = find_text(text, old, at + stride)
        if at < 0:
            break
        count += 1
    if count == 0:
        return x[0]
    cdef double handle
    cdef double* end = new_sequence(case, text.length + count * (new.length - old.length), &handle)
    if end != NULL:
        at = -stride
        for _match in range(count):
            at = find_text(text, old, at + stride)
            end = write_items(end, text.items + copied, at - copied)
            end = write_items(end, new.items, new.length)
            copied = at + old.length
        write_items(end, text.items + copied, text.length - copied)
    return handle


cdef double string_replace(Case* case, const double* x) noexcept nogil:
    return replaced(case, x, INT32_MAX)

define_casewise(
    "string_replace", string_replace, "string string string -- string",
    "The third, with the top in place of each occurrence of the second.",
)


cdef double string_replace_first(Case* case, const double* x) noexcept nogil:
    return replaced(case, x, 1)

define_casewise(
    "string_replacefirst", string_replace_first, "string string string -- string",
    "The third, with the top in place of the first occurrence of the second.",
)


cdef inline Sequence next_piece(Sequence* text, bint words) noexcept nogil:
    """Take the next word, or else char, off the front. It is empty when none is left."""
    cdef Py_ssize_t start = 0, stop = min(text.length, 1)
    if words:
        while start < text.length and is_space(text.items[start]):
            start += 1
        stop = start
        while stop < text.length and not is_space(text.items[stop]):
            stop += 1
    cdef Sequence piece = Sequence(text.items + start, stop - start)
    text[0] = Sequence(text.items + stop, text.length - stop)
    return piece


cdef void push_pieces(Machine* m, bint words) noexcept nogil:
    cdef Sequence text, piece
    for lane in range(m.group.count):
        text = sequence_at(top(m, STRING)[lane])
        m.keys[lane] = 0
        while next_piece(&text, words).length > 0:
            m.keys[lane] += 1
    cdef Py_ssize_t count = <Py_ssize_t>agree(m, m.keys)
    if count > m.length_limit:
        return
    cdef const double* handles = pop(m, STRING)
    cdef double* rows = push_rows(m, STRING, count)
    cdef Case case = case_for(m, STRING)
    for lane in range(m.group.count if rows != NULL else 0):
        text = sequence_at(handles[lane])
        for i in range(count):
            piece = next_piece(&text, words)
            rows[lane - i * STRIDE] = view(&case, piece.items, piece.length)
        charge(m, lane, count * HEADER_SLOTS)
    m.group.heap = case.heap


cdef void string_split(Machine* m, Item atom) noexcept nogil:
    push_pieces(m, True)

define("string_split", string_split, "string -- string", "Pushes every word, the first on top.")


cdef void string_to_chars(Machine* m, Item atom) noexcept nogil:
    push_pieces(m, False)

define(
    "string_parse_to_chars", string_to_chars, "string -- string",
    "Pushes every char as a string, the first on top.",
)
