# Many programs on many cases. A task is one program on one block, numbered block by block.

cdef struct Entry:
    Item code
    int formula_points


cdef class Batch(Job):
    cdef readonly list programs  # keeps the code alive
    cdef Buffer storage
    cdef Entry* entries
    cdef Py_ssize_t program_count, cases
    cdef int longest_formula, deepest_formula

    def __init__(
        self, list programs, parse, Py_ssize_t cases, Py_ssize_t block, Py_ssize_t cases_per_chunk
    ):
        """The batch takes the list over, and calls `parse` on each item that is not yet code."""
        cdef Code code
        self.programs = programs
        self.program_count = len(self.programs)
        self.cases = cases
        self.storage = Buffer(self.program_count * sizeof(Entry))
        self.entries = <Entry*>self.storage.start
        for index in range(self.program_count):
            if not isinstance(programs[index], Code):
                programs[index] = parse(programs[index])
            code = checked_code(programs[index])
            self.entries[index] = Entry(code.nodes, formula_points(code))
            self.longest_formula = max(self.longest_formula, formula_points(code))
            self.deepest_formula = max(self.deepest_formula, code.formula_depth)
        cdef Py_ssize_t blocks = (cases + block - 1) // block
        # A small block costs little less than one of a few vectors.
        cdef Py_ssize_t cost = max(min(cases, block), 4 * VECTOR)
        Job.__init__(self, self.program_count * blocks, cases_per_chunk // cost)


@cython.final
cdef class ProgramBatch(Batch):
    """Executes programs, and notes the top of one stack for each case."""

    cdef object limits, input_stacks
    cdef const double[:, ::1] inputs
    cdef int64_t[:, ::1] values  # for the float stack, the bits of doubles
    cdef int32_t[:, ::1] steps
    cdef uint8_t[:, ::1] missing, endings
    cdef int output
    cdef uint64_t seed
    cdef bint push_code

    def __init__(
        self, programs, parse, limits, input_stacks, inputs, output, seed, push_code, results
    ):
        Batch.__init__(self, programs, parse, len(inputs), BLOCK, 2048)
        self.limits, self.seed, self.push_code = limits, seed, push_code
        self.input_stacks, self.inputs = input_stacks, inputs
        self.output = per_case_stack(output)
        values, self.missing, self.steps, self.endings = results
        self.values = values.view("int64")

    def work(self):
        cdef MachineOwner owner = MachineOwner(
            self.limits, self.longest_formula, self.input_stacks, min(self.cases, BLOCK), self.seed
        )
        cdef Machine* m = &owner.machine
        cdef Py_ssize_t start = 0, stop = 0, loaded = -1, count = 0, task, program, first, lane
        with nogil:
            while self.claim(&start, &stop):
                for task in range(start, stop):
                    first, program = task // self.program_count * BLOCK, task % self.program_count
                    if first != loaded:
                        loaded, count = first, min(BLOCK, self.cases - first)
                        for lane in range(count):
                            owner.load_case(lane, first + lane, self.inputs_of(first + lane))
                    owner.clear(self.entries[program].formula_points, count)
                    load_program(m, self.entries[program].code, self.push_code)
                    self.run_groups(m, program)

    cdef inline const double* inputs_of(self, Py_ssize_t case) noexcept nogil:
        return &self.inputs[case, 0] if self.inputs.shape[1] > 0 else NULL

    cdef int run_groups(self, Machine* m, Py_ssize_t program) except -1 nogil:
        while True:
            while take_steps(m, STEPS_BETWEEN_POLLS):
                if not self.keep_going():
                    return 0
            self.record(m, program)
            if not resume_parked(m):
                return 0

    cdef inline void record(self, Machine* m, Py_ssize_t program) noexcept nogil:
        cdef bint empty = m.group.depth[self.output] == 0
        cdef const double* cases = row(m, CASES, 0)
        cdef const double* answers = NULL if empty else top(m, self.output)
        cdef bint as_bits = self.output == FLOAT
        cdef double answer
        cdef int64_t* values = &self.values[program, 0]
        cdef int32_t* steps = &self.steps[program, 0]
        cdef uint8_t* missing = &self.missing[program, 0]
        cdef uint8_t* endings = &self.endings[program, 0]
        cdef int32_t taken = <int32_t>m.group.steps
        cdef uint8_t ending = m.ending
        cdef Py_ssize_t lane, case
        for lane in range(m.group.count):
            case = <Py_ssize_t>cases[lane]
            answer = 0 if empty else answers[lane]
            values[case] = <int64_t>double_bits(answer) if as_bits else <int64_t>answer
            steps[case] = taken
            missing[case] = empty
            endings[case] = ending


cdef enum:
    ROW_BLOCK = 512  # a formula's stack and columns then stay in the first-level cache


@cython.final
cdef class FormulaBatch(Batch):
    """Evaluates formulas on the rows of a table, in the table's float width."""

    cdef const float[:, :] single_table
    cdef const double[:, :] double_table
    cdef float[:, ::1] single_out
    cdef double[:, ::1] double_out
    cdef size_t width
    cdef Py_ssize_t columns
    cdef readonly Py_ssize_t misfit  # the first formula that does not suit the table, or -1

    def __init__(self, formulas, parse, table, out):
        cdef Code code
        cdef Py_ssize_t given = table.shape[1]
        Batch.__init__(self, formulas, parse, len(table), ROW_BLOCK, 8192)
        if len(table) > ROW_BLOCK * 16:
            # Threads that each keep to their own blocks load each block once.
            self.chunk = max(self.chunk, min(self.program_count, 1024))
        self.width = table.itemsize
        if self.width == sizeof(float):
            self.single_table, self.single_out = table, out
        else:
            self.double_table, self.double_out = table, out
        self.misfit = -1
        for index in range(self.program_count):
            code = <Code>self.programs[index]
            self.columns = max(self.columns, code.inputs)
            if (
                code.formula_depth == 0
                or code.inputs > given
                or (code.needs_every_input and code.inputs != given)
            ):
                self.misfit, self.size = index, 0
                break

    def work(self):
        cdef Py_ssize_t stride = min(ROW_BLOCK, self.cases + PACK - 1) // PACK * PACK
        cdef TapeOwner owner = TapeOwner(
            self.longest_formula, self.deepest_formula, stride, self.width, False
        )
        cdef Tape* tape = &owner.tape
        cdef Buffer block = Buffer(self.columns * stride * self.width)
        if self.width == sizeof(float):
            evaluate_blocks(self, tape, <float*>block.start, self.single_table, self.single_out)
        else:
            evaluate_blocks(self, tape, <double*>block.start, self.double_table, self.double_out)


cdef int evaluate_blocks(
    FormulaBatch batch, Tape* tape, real* block, const real[:, :] table, real[:, ::1] out
) except -1:
    cdef Py_ssize_t start = 0, stop = 0, loaded = -1, count = 0, task, formula, first, i, column
    cdef Py_ssize_t case
    cdef const real* values
    cdef Item code
    with nogil:
        while batch.claim(&start, &stop):
            for task in range(start, stop):
                first, formula = task // batch.program_count * ROW_BLOCK, task % batch.program_count
                if first != loaded:
                    loaded, count = first, min(ROW_BLOCK, batch.cases - first)
                    for column in range(batch.columns):
                        for i in range(tape.stride):  # the last row pads the block
                            case = first + min(i, count - 1)
                            block[column * tape.stride + i] = table[case, column]
                code = batch.entries[formula].code
                values = run_formula(
                    tape, code + 1, code.points - 1, <const real*>block, tape.stride,
                    (count + PACK - 1) // PACK,
                )
                memcpy(&out[formula, first], values, count * sizeof(real))
    return 0
