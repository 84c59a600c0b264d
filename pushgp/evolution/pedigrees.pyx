"""The ancestry store's loops. A record's parent is an earlier record, or -1."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from pushgp.interpreter cimport bits_double

# The rows of `links`. START and SIZE say where a genome's bytes are in the pool.
COLUMNS = ("id", "parent", "mate", "founder", "start", "size", "generation", "error", "hash")

cdef enum:
    ID
    PARENT
    MATE
    FOUNDER
    START
    SIZE
    GENERATION
    ERROR
    HASH


def copy_runs(
    uint8_t[::1] to,
    const int64_t[::1] places,
    const uint8_t[::1] source,
    const int64_t[::1] starts,
    const int64_t[::1] sizes,
):
    for run in range(sizes.shape[0]):
        if sizes[run] > 0:
            memcpy(&to[places[run]], &source[starts[run]], sizes[run])


def mark_ancestors(uint8_t[::1] marked, const int64_t[::1] parents):
    for record in range(marked.shape[0] - 1, -1, -1):
        if marked[record] and parents[record] >= 0:
            marked[parents[record]] = True


def line_to(const int64_t[::1] parents, int64_t record):
    """From the founder down."""
    line = []
    while record >= 0:
        line.append(record)
        record = parents[record]
    return line[::-1]


def find_in_lines(
    uint8_t[::1] found,
    const int64_t[::1] records,
    const uint64_t[::1] wanted,
    const int64_t[::1] parents,
    const uint64_t[::1] hashes,
):
    cdef int64_t record
    for line in range(records.shape[0]):
        record = records[line]
        while record >= 0 and hashes[record] != wanted[line]:
            record = parents[record]
        found[line] = record >= 0


cdef inline int64_t record_of(
    const int64_t* ids, int64_t count, int64_t unpruned, int64_t wanted
) except -1:
    """From `unpruned` on, ids run without a gap. Earlier ones are searched for."""
    cdef int64_t low = count - 1 - (ids[count - 1] - wanted), size = unpruned
    if low < unpruned and not (low >= 0 and ids[low] == wanted):
        low = 0
        while size > 1:
            low += size // 2 * (ids[low + size // 2] <= wanted)
            size -= size // 2
    if not 0 <= low < count or ids[low] != wanted:
        raise LookupError(f"individual {wanted} is not among the living or their ancestors")
    return low


def find_records(
    int64_t[::1] records, const int64_t[::1] wanted, const int64_t[::1] ids, int64_t unpruned
):
    for index in range(wanted.shape[0]):
        records[index] = record_of(&ids[0], ids.shape[0], unpruned, wanted[index])


def link_children(
    int64_t[:, ::1] links,
    int64_t first,
    int64_t first_id,
    const int64_t[:, :] couples,
    const int64_t[::1] elder_records,
    uint8_t[::1] lacks_genome,
):
    """Fill the records from `first` on, and mark the mothers whose genomes are not yet stored."""
    cdef int64_t child, record, mother, mate
    for child in range(couples.shape[0]):
        record, mother, mate = first + child, couples[child, 0], couples[child, 1]
        links[ID, record] = links[FOUNDER, record] = first_id + child
        links[PARENT, record] = links[MATE, record] = -1
        links[START, record] = links[SIZE, record] = 0
        if mother >= 0:
            links[PARENT, record] = elder_records[mother]
            links[FOUNDER, record] = links[FOUNDER, elder_records[mother]]
            lacks_genome[mother] = links[SIZE, elder_records[mother]] == 0
        if mate >= 0 and mate != mother:
            links[MATE, record] = links[ID, elder_records[mate]]


def store_genomes(
    uint8_t[::1] pool,
    int64_t used,
    int64_t[:, ::1] links,
    const int64_t[::1] records,
    const uint8_t[:, ::1] genomes,
    const int32_t[::1] lengths,
    int64_t gene_size,
    const uint8_t[::1] chosen,
    uint8_t[::1] of_parents,
):
    """Gives the bytes of the pool that are then in use. It must have room for every genome."""
    cdef int64_t record
    for row in range(chosen.shape[0]):
        record = records[row]
        if chosen[row] and links[SIZE, record] == 0:
            links[START, record], links[SIZE, record] = used, lengths[row] * gene_size
            memcpy(&pool[used], &genomes[row, 0], links[SIZE, record])
            used += links[SIZE, record]
            of_parents[links[HASH, record] & (of_parents.shape[0] - 1)] = True
    return used


def errors_to(const int64_t[:, ::1] links, int64_t count, int64_t individual):
    cdef int64_t record = record_of(&links[ID, 0], count, count, individual)
    errors = []
    while record >= 0:
        errors.append(bits_double(links[ERROR, record]))
        record = links[PARENT, record]
    return errors[::-1]
