# Counter-based random streams: SplitMix64 (Steele, Lea and Flood 2014), started from a hash.
# Each offspring slot has its own, so a run does not depend on which thread fills which slot.

from libc.math cimport M_PI, cos, log, sqrt
from libc.stdint cimport uint64_t


cdef struct Stream:
    uint64_t counter


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline Stream stream_for(uint64_t key, uint64_t slot) noexcept nogil:
    cdef Stream stream
    stream.counter = scramble(key + scramble(slot))
    return stream


cdef inline uint64_t random_bits(Stream* stream) noexcept nogil:
    stream.counter += 0x9E3779B97F4A7C15ULL
    return scramble(stream.counter)


cdef inline double uniform(Stream* stream) noexcept nogil:
    return (random_bits(stream) >> 11) * (1.0 / 9007199254740992.0)


cdef inline Py_ssize_t below(Stream* stream, Py_ssize_t count) noexcept nogil:
    return <Py_ssize_t>(uniform(stream) * count)


cdef inline double normal(Stream* stream) noexcept nogil:
    cdef double radius = sqrt(-2 * log(1 - uniform(stream)))
    return radius * cos(2 * M_PI * uniform(stream))
