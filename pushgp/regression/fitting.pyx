"""Least squares for the constants of whole populations of formulas.

Levenberg-Marquardt (Marquardt 1963). With linear scaling (Keijzer 2003), the best scale and offset
are projected out of each step, as in variable projection (Kaufman 1975).
"""

cimport cython
from libc.math cimport INFINITY, isfinite, sqrt
from libc.stdint cimport int32_t, uint8_t

from pushgp.interpreter cimport (
    FLOAT_LITERAL,
    PACK,
    Buffer,
    Interval,
    Job,
    Node,
    Tape,
    TapeOwner,
    bound_formula,
    differentiate,
    real,
    run_formula,
    vectorised,
)

import numpy as np


cdef enum:
    MAX_UNKNOWNS = 24  # constants past these keep their values

ROWS_PER_PACK = PACK


cdef vectorised dot(double* result, const real* a, const real* b, Py_ssize_t packs) noexcept nogil:
    """Sums each lane of a pack apart, so that every vector width adds in the same order."""
    cdef real sums[PACK]
    cdef Py_ssize_t pack, lane
    for lane in range(PACK):
        sums[lane] = 0
    for pack in range(packs):
        for lane in range(PACK):
            sums[lane] += a[pack * PACK + lane] * b[pack * PACK + lane]
    for lane in range(PACK // 2):
        sums[lane] += sums[lane + PACK // 2]
    for lane in range(PACK // 4):
        sums[lane] += sums[lane + PACK // 4]
    result[0] = (sums[0] + sums[2]) + (sums[1] + sums[3])


cdef inline double inner(const real* a, const real* b, Py_ssize_t packs) noexcept nogil:
    cdef double result
    dot(&result, a, b, packs)
    return result


cdef vectorised multiply(real* out, const real* a, const real* b, Py_ssize_t packs) noexcept nogil:
    for i in range(packs * PACK):
        out[i] = a[i] * b[i]


cdef vectorised subtract(
    real* out, const real* a, real times, const real* b, Py_ssize_t packs
) noexcept nogil:
    for i in range(packs * PACK):
        out[i] = a[i] - times * b[i]


cdef struct Fit:
    double error, scale, offset


# The normal equations of one step. With scaling, the last unknown is the scale's change.
cdef struct Equations:
    int size
    double gram[MAX_UNKNOWNS + 1][MAX_UNKNOWNS + 1]
    double gradient[MAX_UNKNOWNS + 1]


cdef bint solve(
    const Equations* equations, int damped, double damping, double* step
) noexcept nogil:
    """Cholesky's method, with the first unknowns damped in proportion to their own scale."""
    cdef double lower[MAX_UNKNOWNS + 1][MAX_UNKNOWNS + 1]  # the diagonal holds reciprocals
    cdef double rest
    cdef int size = equations.size, i, j, k
    for i in range(size):
        for j in range(i + 1):
            rest = equations.gram[i][j] * (1 + damping if j == i < damped else 1)
            for k in range(j):
                rest -= lower[i][k] * lower[j][k]
            if j < i:
                lower[i][j] = rest * lower[j][j]
            else:  # an unknown that changes nothing new stays as it is
                lower[i][i] = 1 / sqrt(rest) if rest > 0 else 0
        rest = equations.gradient[i]
        for k in range(i):
            rest -= lower[i][k] * step[k]
        step[i] = rest * lower[i][i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            step[i] -= lower[k][i] * step[k]
        step[i] *= lower[i][i]
        if not isfinite(step[i]):
            return False
    return True


@cython.final
cdef class Fitting(Job):
    """Fits the chosen genomes in place, and gives their errors, scales and offsets.

    An error is the mean of (weight × residual)². It is infinite where a formula is not finite.
    """

    cdef Node[:, ::1] genes
    cdef const int32_t[::1] lengths
    cdef const Py_ssize_t[::1] chosen
    cdef const uint8_t[:, ::1] fixed
    cdef const double[:, ::1] ranges
    cdef object sample
    cdef const uint8_t[:, ::1] data  # the columns, then the weighted target, then the weights
    cdef Py_ssize_t rows, packs, columns
    cdef double least_gain
    cdef bint scaled, has_fixed
    cdef int steps
    cdef double[::1] error_view, scale_view, offset_view
    cdef uint8_t[::1] bounded_view
    cdef readonly object errors, scales, offsets, bounded

    def __init__(self, sample, genomes, chosen, int steps, double least_gain, fixed=None):
        """Takes at most `steps` steps, while each promises to cut `least_gain` of the error."""
        Job.__init__(self, len(chosen), 4096 // sample.data.shape[1])
        self.genes, self.lengths, self.chosen = genomes.genes, genomes.lengths, chosen
        self.sample, self.data, self.ranges = sample, sample.data.view(np.uint8), sample.ranges
        self.rows, self.packs = sample.rows, sample.data.shape[1] // PACK
        self.columns, self.scaled = len(sample.ranges), sample.scaled
        self.steps, self.least_gain = steps, least_gain
        self.has_fixed = fixed is not None
        self.fixed = fixed
        self.errors, self.scales, self.offsets = np.empty((3, len(chosen)))
        self.error_view, self.scale_view, self.offset_view = self.errors, self.scales, self.offsets
        self.bounded = np.empty(len(chosen), np.bool_)
        self.bounded_view = self.bounded.view(np.uint8)

    def work(self):
        cdef size_t width = self.sample.data.itemsize, stride = self.packs * PACK
        cdef size_t capacity = self.genes.shape[1]
        cdef TapeOwner owner = TapeOwner(capacity, capacity, stride, width, True)
        cdef Buffer scratch = Buffer(2 * stride * width)
        cdef Py_ssize_t start = 0, stop = 0, task, index
        cdef const uint8_t* fixed
        cdef Node* nodes
        cdef Fit fit
        with nogil:
            while self.claim(&start, &stop):
                for task in range(start, stop):
                    index = self.chosen[task]
                    nodes, size = &self.genes[index, 0], self.lengths[index]
                    fixed = &self.fixed[index, 0] if self.has_fixed else NULL
                    if width == sizeof(float):
                        fit = descend(self, &owner.tape, nodes, size, fixed, <float*>scratch.start)
                    else:
                        fit = descend(self, &owner.tape, nodes, size, fixed, <double*>scratch.start)
                    self.error_view[task] = fit.error
                    self.scale_view[task], self.offset_view[task] = fit.scale, fit.offset
                    self.bounded_view[task] = fit.error < INFINITY and isfinite(
                        bound_formula(&owner.tape, nodes, size, <Interval*>&self.ranges[0, 0]).low
                    )


cdef inline double weigh(Fitting job, real* out, const real* values) noexcept nogil:
    """Apply the weights and, with scaling, take the mean away. Gives that mean."""
    cdef const real* weights = <const real*>&job.data[job.columns + 1, 0]
    cdef double mean = 0
    multiply(out, values, weights, job.packs)
    if job.scaled:
        mean = inner(<const real*>out, weights, job.packs) / job.rows
        subtract(out, <const real*>out, <real>mean, weights, job.packs)
    return mean


cdef Fit measure(
    Fitting job, Tape* tape, const Node* nodes, int size, real* scratch
) noexcept nogil:
    """Run the formula. Its weighted values, then its residuals, are left in `scratch`."""
    cdef const real* target = <const real*>&job.data[job.columns, 0]
    cdef const real* values = scratch
    cdef real* residuals = scratch + tape.stride
    cdef double spread, noise = 1e-8 if real is float else 1e-22
    cdef double smallest = 1e-30 if real is float else 1e-290
    cdef bint varies
    cdef double mean = weigh(
        job, scratch,
        run_formula(tape, nodes, size, <const real*>&job.data[0, 0], tape.stride, job.packs),
    )
    cdef Fit fit = Fit(INFINITY, 1, 0)
    if job.scaled:
        spread = inner(values, values, job.packs)
        if not isfinite(spread):
            return fit
        # A formula that varies only by rounding is a constant: scaling must not magnify that.
        varies = spread > noise * mean * mean * job.rows + smallest
        fit.scale = inner(values, target, job.packs) / spread if varies else 0
        fit.offset = -fit.scale * mean
    subtract(residuals, target, <real>fit.scale, values, job.packs)
    spread = inner(<const real*>residuals, <const real*>residuals, job.packs)
    fit.error = spread / job.rows if isfinite(spread) else INFINITY
    return fit


cdef void linearise(
    Fitting job, Tape* tape, const Node* nodes, int size, const int* unknowns, int count,
    real* scratch, Equations* equations,
) noexcept nogil:
    cdef const real* slopes[MAX_UNKNOWNS + 1]
    cdef real* slope
    cdef int i, j
    differentiate(tape, nodes, size, <real*>tape.slopes, job.packs)
    for i in range(count):
        slopes[i] = slope = <real*>tape.slopes + unknowns[i] * tape.stride
        weigh(job, slope, <const real*>slope)
    slopes[count] = scratch
    equations.size = count + job.scaled
    for i in range(equations.size):
        dot(&equations.gradient[i], slopes[i], <const real*>scratch + tape.stride, job.packs)
        for j in range(i + 1):
            dot(&equations.gram[i][j], slopes[i], slopes[j], job.packs)


cdef Fit descend(
    Fitting job, Tape* tape, Node* nodes, int size, const uint8_t* fixed, real* scratch
) noexcept nogil:
    cdef int unknowns[MAX_UNKNOWNS]
    cdef double before[MAX_UNKNOWNS]
    cdef double step[MAX_UNKNOWNS + 1]
    cdef Equations equations
    cdef int count = 0, failures = 0, i, _step
    cdef double damping = 1e-3
    cdef Fit trial, best = measure(job, tape, nodes, size, scratch)
    for i in range(size):
        if nodes[i].op == FLOAT_LITERAL and count < MAX_UNKNOWNS and not (fixed and fixed[i]):
            unknowns[count] = i
            count += 1
    if count == 0 or best.scale == 0 or best.error == INFINITY:
        return best

    for _step in range(job.steps):
        if failures == 0:
            linearise(job, tape, nodes, size, unknowns, count, scratch, &equations)
        if not solve(&equations, count, damping, step):
            break
        if promised_gain(&equations, step) <= job.least_gain * best.error * job.rows:
            break
        for i in range(count):
            before[i] = nodes[unknowns[i]].value
            nodes[unknowns[i]].value += step[i] / best.scale
        trial = measure(job, tape, nodes, size, scratch)
        if trial.error < best.error and all_finite(nodes, unknowns, count):
            best, failures = trial, 0
            damping = max(damping * 0.05, 1e-6 if real is float else 1e-14)
        else:
            for i in range(count):
                nodes[unknowns[i]].value = before[i]
            failures += 1
            damping *= 30
            if failures * 8 > job.steps:
                break
    return best


cdef inline double promised_gain(const Equations* equations, const double* step) noexcept nogil:
    cdef double gain = 0
    cdef int i
    for i in range(equations.size):
        gain += step[i] * equations.gradient[i]
    return gain


cdef inline bint all_finite(const Node* nodes, const int* unknowns, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        if not isfinite(nodes[unknowns[i]].value):
            return False
    return True
