# The tables of stacks and instructions. The parser, the dispatch and the reference all read them.

cdef enum:
    MAX_INSTRUCTIONS = 1024
    MAX_NEEDS = 3

ctypedef void (*Body)(Machine* m, Item atom) noexcept nogil


cdef struct Instruction:
    Body body
    uint8_t need_stack[MAX_NEEDS]
    uint8_t need_count[MAX_NEEDS]
    uint8_t stack  # the one that a generic instruction was stamped out for
    Node atom  # the instruction as an item of code


cdef Instruction instructions[MAX_INSTRUCTIONS]
cdef int op_count = 0
cdef int stack_count = 0

Definition = namedtuple("Definition", "name op takes gives doc")

STACKS = {}
DEFINITIONS = {}


cdef int define_stack(str name) except -1:
    """Add a stack. One without a name is the machine's own, and programs cannot see it."""
    global stack_count
    if stack_count == MAX_STACKS:
        raise OverflowError(f"the machine has room for {MAX_STACKS} stacks")
    if name is not None:
        STACKS[name] = stack_count
    stack_count += 1
    return stack_count - 1


for stack_name in ("exec", "code", "integer", "float", "boolean", None, None):
    define_stack(stack_name)


cdef int define_op(Body body) except -1:
    global op_count
    cdef int op = op_count
    if op == MAX_INSTRUCTIONS:
        raise OverflowError(f"the machine has room for {MAX_INSTRUCTIONS} instructions")
    op_count += 1
    instructions[op].body = body
    instructions[op].atom = Node(op, 1, 0)
    return op


cdef int define(str name, Body body, str effect, str doc) except -1:
    """Add an instruction. The body runs only if the stacks hold what `effect` takes."""
    cdef int op = define_op(body)
    takes, gives = (tuple(side.split()) for side in effect.split("--"))
    needed = list(dict.fromkeys(takes))
    if len(needed) > MAX_NEEDS:
        raise OverflowError(f"{name} takes from more than {MAX_NEEDS} stacks")
    for slot, stack in enumerate(needed):
        instructions[op].need_stack[slot] = STACKS[stack]
        instructions[op].need_count[slot] = takes.count(stack)
    DEFINITIONS[name] = Definition(name, op, takes, gives, doc)
    return op


cdef int define_each(stacks, str name, Body body, str effect, str doc) except -1:
    """Stamp an instruction out for several stacks. T in the name and effect is the stack."""
    for stack in stacks:
        op = define(name.replace("T", stack), body, effect.replace("T", stack), doc)
        instructions[op].stack = STACKS[stack]
    return 0


cdef inline int own_stack(Item atom) noexcept nogil:
    return instructions[atom.op].stack


cdef inline Item atom_of(int op) noexcept nogil:
    return &instructions[op].atom
