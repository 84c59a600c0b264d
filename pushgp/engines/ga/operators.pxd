# The genetic operators, on strings packed into words. Position 0 is a word's highest bit, so a
# field reads as it is written. Bits past a string's end are 0.

from libc.math cimport log, log1p
from libc.stdint cimport uint64_t
from libc.string cimport memset

from pushgp.streams cimport Stream, below, random_bits, uniform


cdef inline Py_ssize_t words_for(Py_ssize_t length) noexcept nogil:
    return (length + 63) >> 6


cdef inline uint64_t bit_for(Py_ssize_t place) noexcept nogil:
    return (<uint64_t>1) << (63 - (place & 63))


cdef inline bint bit_at(const uint64_t* string, Py_ssize_t place) noexcept nogil:
    return (string[place >> 6] & bit_for(place)) != 0


cdef inline uint64_t field(const uint64_t* string, Py_ssize_t start, int width) noexcept nogil:
    """From 1 to 64 bits, as a number."""
    cdef int offset = start & 63
    cdef uint64_t bits = string[start >> 6] << offset
    if offset + width > 64:
        bits |= string[(start >> 6) + 1] >> (64 - offset)
    return bits >> (64 - width)


cdef inline int ones(uint64_t word) noexcept nogil:
    word -= (word >> 1) & 0x5555555555555555ULL
    word = (word & 0x3333333333333333ULL) + ((word >> 2) & 0x3333333333333333ULL)
    return (((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56


cdef inline uint64_t from_gray(uint64_t code) noexcept nogil:
    code ^= code >> 32
    code ^= code >> 16
    code ^= code >> 8
    code ^= code >> 4
    code ^= code >> 2
    return code ^ (code >> 1)


cdef inline void copy_bits(
    uint64_t* to, Py_ssize_t place, const uint64_t* source, Py_ssize_t start, Py_ssize_t count
) noexcept nogil:
    cdef int width, shift
    cdef uint64_t mask
    while count > 0:
        width = min(count, 64 - (place & 63))
        shift = 64 - (place & 63) - width
        mask = (~(<uint64_t>0) >> (64 - width)) << shift
        to[place >> 6] = (to[place >> 6] & ~mask) | (field(source, start, width) << shift)
        place, start, count = place + width, start + width, count - width


cdef inline double gap_scale(double rate) noexcept nogil:
    """What `gap` needs, to pick each place with this chance. It is 1 for no chance."""
    return 1 / log1p(-rate) if rate > 0 else 1


cdef inline Py_ssize_t gap(Stream* stream, double scale) noexcept nogil:
    """The places to skip before the next that is picked, so that the cost is per pick."""
    if scale > 0:
        return 1 << 30
    return <Py_ssize_t>min(log(1 - uniform(stream)) * scale, <double>(1 << 30))


cdef inline void mutate(
    Stream* stream, uint64_t* string, Py_ssize_t length, double scale
) noexcept nogil:
    cdef Py_ssize_t place = gap(stream, scale)
    while place < length:
        string[place >> 6] ^= bit_for(place)
        place += 1 + gap(stream, scale)


# Where a crossover cuts: at so many points or, with none, at each boundary with some chance.
cdef struct Crossing:
    Py_ssize_t points
    double rate, scale
    Py_ssize_t unit  # bits that stay together


cdef inline Crossing crossing_of(Py_ssize_t points, double rate, Py_ssize_t unit) noexcept nogil:
    cdef Crossing crossing
    crossing.points, crossing.rate, crossing.unit = points, rate, unit
    crossing.scale = gap_scale(rate)
    return crossing


cdef inline bint add_cut(uint64_t* mask, Py_ssize_t place) noexcept nogil:
    """Turn the rest of a word over, unless it is cut there already."""
    cdef uint64_t word = mask[place >> 6]
    if (word ^ (word >> 1)) & bit_for(place):
        return False
    mask[place >> 6] = word ^ (~(<uint64_t>0) >> (place & 63))
    return True


cdef inline void draw_mask(
    Stream* stream, uint64_t* mask, Py_ssize_t length, const Crossing* crossing
) noexcept nogil:
    """Set the bits that a child takes from its second parent."""
    cdef Py_ssize_t word, place, words = words_for(length), units = length // crossing.unit
    cdef Py_ssize_t wanted = min(crossing.points, units - 1)
    cdef uint64_t carry = 0
    if crossing.points == 0 and crossing.rate == 0.5 and crossing.unit == 1:
        for word in range(words):
            mask[word] = random_bits(stream)
        return
    memset(mask, 0, words * sizeof(uint64_t))
    while wanted > 0:
        wanted -= add_cut(mask, (1 + below(stream, units - 1)) * crossing.unit)
    if crossing.points == 0:
        place = 1 + gap(stream, crossing.scale)
        while place < units:
            add_cut(mask, place * crossing.unit)
            place += 1 + gap(stream, crossing.scale)
    for word in range(words):
        mask[word] ^= carry
        carry = 0 - (mask[word] & 1)


cdef inline void cross(
    Stream* stream,
    uint64_t* child,
    const uint64_t* mother,
    const uint64_t* father,
    Py_ssize_t length,
    const Crossing* crossing,
) noexcept nogil:
    cdef Py_ssize_t word
    draw_mask(stream, child, length, crossing)
    for word in range(words_for(length)):
        child[word] = mother[word] ^ ((mother[word] ^ father[word]) & child[word])
