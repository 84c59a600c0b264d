# The machine's memory, and the loop that takes steps.

cdef enum:
    STEPS_BETWEEN_POLLS = 1 << 14


@cython.final
cdef class MachineOwner:
    """One thread's machine, with room for the worst that its limits allow."""

    cdef Machine machine
    cdef Group fresh
    cdef int64_t step_limit
    cdef int stack_limit
    cdef list buffers

    def __init__(self, limits, int longest_formula, input_stacks, int cases, uint64_t seed):
        cdef Machine* m = &self.machine
        cdef int stack
        self.buffers = []
        self.step_limit = limits.step_limit
        self.stack_limit = limits.stack_limit
        m.point_limit = limits.point_limit
        m.seed = seed

        cdef size_t slots = max(self.stack_limit, longest_formula) + 1  # with the spare
        cdef size_t inputs = len(input_stacks), row_bytes = STRIDE * sizeof(double), height
        for stack in range(SHARED_STACKS):
            self.fresh.items[stack] = <Item*>reserve(self.buffers, cases * slots * sizeof(Item))
        for stack in range(SHARED_STACKS, stack_count):
            height = inputs + 1 if stack == CASES else 2 * slots if stack == COUNTERS else slots
            m.rows[stack] = <double*>reserve(self.buffers, height * row_bytes)
        m.keys = <double*>reserve(self.buffers, row_bytes)
        m.parked = <Group*>reserve(self.buffers, cases * sizeof(Group))

        cdef size_t arena_points = limits.memory_limit // sizeof(Node)
        self.fresh.arena = <Node*>reserve(self.buffers, arena_points * sizeof(Node))
        m.arena_end = self.fresh.arena + arena_points

        cdef int32_t* stacks = <int32_t*>reserve(self.buffers, inputs * sizeof(int32_t))
        for index, name in enumerate(input_stacks):
            stacks[index] = per_case_stack(name)
        m.input_stacks = stacks
        self.fresh.depth[CASES] = inputs + 1

    cdef void load_case(
        self, Py_ssize_t lane, Py_ssize_t case, const double* inputs
    ) noexcept nogil:
        """Cases keep their lanes' contents from program to program, though not their order."""
        cdef double* slot = self.machine.rows[CASES] + lane
        cdef Py_ssize_t index
        slot[0] = case
        for index in range(self.fresh.depth[CASES] - 1):
            slot[(index + 1) * STRIDE] = inputs[index]

    cdef void clear(self, int formula_points, Py_ssize_t cases) noexcept nogil:
        cdef Machine* m = &self.machine
        # A straight line ends by itself, so it gets all the steps and depth that it needs.
        m.step_limit = max(self.step_limit, formula_points)
        m.stack_limit = max(self.stack_limit, formula_points)
        m.group = self.fresh
        m.group.count = cases
        m.parked_count = 0
        m.ending = FINISHED
        cover_group(m)


cdef inline void load_program(Machine* m, Item program, bint push_code) noexcept nogil:
    push_item(m, EXEC, program)
    if push_code:
        push_item(m, CODE, program)


cdef int per_case_stack(str name) except -1:
    cdef int stack = STACKS[name]
    if stack < SHARED_STACKS:
        raise ValueError(f"the {name} stack holds no value per case")
    return stack


cdef inline bint can_run(Machine* m, const Instruction* instruction) noexcept nogil:
    cdef int shortfall = 0, need
    for need in range(MAX_NEEDS):
        shortfall |= m.group.depth[instruction.need_stack[need]] - instruction.need_count[need]
    return shortfall >= 0


cdef bint take_steps(Machine* m, int64_t most) noexcept nogil:
    """Run the group for at most so many steps, a power of two. True while it has more to take."""
    cdef const Instruction* instruction
    cdef Item item
    if m.ending != FINISHED:
        return False
    # Pauses fall on round step counts, so a case meets the same ones in any group.
    m.pause = min(m.step_limit, (m.group.steps & -most) + most)
    while m.group.depth[EXEC] > 0 and m.group.steps < m.pause:
        item = pop_item(m, EXEC)
        m.group.steps += 1
        instruction = &instructions[item.op]
        if can_run(m, instruction):
            instruction.body(m, item)
    if m.ending == FINISHED and m.group.depth[EXEC] > 0:
        if m.group.steps < m.step_limit:
            return True
        m.ending = STEP_LIMIT
    return False
