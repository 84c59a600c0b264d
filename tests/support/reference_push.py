"""The core instructions in plain Python, one case at a time, with loops as real code.

Code is a word or a tuple of code, so that 1, 1.0 and true differ. An instruction takes its
arguments off the stacks and gives (stack, item) pairs to push. If it raises, it does nothing.
"""

import math
import operator
import sys
from functools import lru_cache, partial

from pushgp import evaluate_formulas, parse_formula

STACKS = ("integer", "float", "boolean", "code", "exec")
BOUNDS = {"integer": 10**12, "float": sys.float_info.max}
STACK_OF_TYPE = {int: "integer", float: "float", bool: "boolean"}
INSTRUCTIONS = {}


class Refused(Exception):
    pass


def read(text):
    lists = [[]]
    for word in text.replace("(", " ( ").replace(")", " ) ").split():
        if word == "(":
            lists.append([])
        else:
            item = tuple(lists.pop()) if word == ")" else word
            lists[-1].append(item)
    return lists[0][0]


def show(code):
    return code if isinstance(code, str) else f"({' '.join(map(show, code))})"


def listed(code):
    return (code,) if isinstance(code, str) else code


def points(code):
    """Every sub-item, depth first."""
    return [code] if isinstance(code, str) else [code, *(p for c in code for p in points(c))]


def require(condition):
    if not condition:
        raise Refused


class Machine:
    def __init__(self, text, inputs=(), step_limit=10_000, point_limit=100, stack_limit=10_000):
        self.stacks = {name: [] for name in STACKS} | {"exec": [read(text)]}
        self.inputs, self.point_limit = inputs, point_limit
        self.steps, self.limit = 0, None
        self.step_limit, self.stack_limit = step_limit, stack_limit

    def run(self):
        while self.stacks["exec"] and not self.limit:
            if self.steps == self.step_limit:
                self.limit = "step_limit"
                break
            self.steps += 1
            for stack, item in self.perform(self.stacks["exec"].pop()):
                self.stacks[stack].append(item)
            if max(map(len, self.stacks.values())) > self.stack_limit:
                self.limit = "stack_limit"
        return self

    def perform(self, item):
        if isinstance(item, tuple):
            return to("exec", *reversed(item))
        if item not in INSTRUCTIONS:
            value = self.value_of(item)
            return to(STACK_OF_TYPE[type(value)], value)
        takes, body = INSTRUCTIONS[item]
        taken = []
        try:
            for stack in takes:
                require(self.stacks[stack])
                taken.append(self.stacks[stack].pop())
            return body(self, *taken)
        except (Refused, ZeroDivisionError):
            return reversed(list(zip(takes, taken, strict=False)))

    def value_of(self, word):
        if word.startswith("in"):
            return self.inputs[int(word[2:]) - 1]
        if word in ("true", "false"):
            return word == "true"
        return int(word) if word.lstrip("-").isdigit() else float(word)

    def small(self, code):
        require(len(points(code)) <= self.point_limit)
        return code

    def printed(self):
        return self.stacks | {name: list(map(show, self.stacks[name])) for name in ("code", "exec")}


def to(stack, *items):
    return [(stack, item) for item in items]


def define(name, takes, body):
    """`body` gets the machine, then the arguments, top first."""
    INSTRUCTIONS[name] = takes.split(), body


def function(name, takes, gives, compute):
    def body(m, *arguments):
        value = compute(*reversed(arguments))
        if gives in BOUNDS:
            value = max(-BOUNDS[gives], min(BOUNDS[gives], value)) + 0  # no -0.0
        return to(gives, value)

    define(name, takes, body)


def builder(name, takes, build):
    define(name, takes, lambda m, *arguments: to("code", m.small(build(*arguments))))


def flush(stack, m):
    m.stacks[stack].clear()
    return []


def depth(stack, m):
    return to("integer", len(m.stacks[stack]))


def move(stack, how, m, index):
    items = m.stacks[stack]
    require(items)
    place = len(items) - 1 - max(0, min(index, len(items) - 1))
    if how == "shove":
        items.insert(place, items.pop())
        return []
    return to(stack, items.pop(place) if how == "yank" else items[place])


for T in STACKS:
    define(f"{T}_pop", T, lambda m, a: [])
    define(f"{T}_dup", T, lambda m, a, T=T: to(T, a, a))
    define(f"{T}_swap", f"{T} {T}", lambda m, a, b, T=T: to(T, a, b))
    define(f"{T}_rot", f"{T} {T} {T}", lambda m, a, b, c, T=T: to(T, b, a, c))
    define(f"{T}_flush", "", partial(flush, T))
    define(f"{T}_stackdepth", "", partial(depth, T))
    function(f"{T}_eq", f"{T} {T}", "boolean", operator.eq)
    for how in ("yank", "yankdup", "shove"):
        define(f"{T}_{how}", "integer", partial(move, T, how))

WAVES = [parse_formula("sin(x0)"), parse_formula("cos(x0)")]


@lru_cache(4096)
def wave(which, x):
    """The machine's own, as a last bit can decide a branch. Its accuracy is tested apart."""
    return evaluate_formulas([WAVES[which]], [[x]]).item()


for T, kind in (("integer", int), ("float", float)):
    for name in ("add", "sub", "mod"):
        function(f"{T}_{name}", f"{T} {T}", T, getattr(operator, name))
    for name, compute in (("mult", operator.mul), ("min", min), ("max", max)):
        function(f"{T}_{name}", f"{T} {T}", T, compute)
    for name in ("lt", "gt"):
        function(f"{T}_{name}", f"{T} {T}", "boolean", getattr(operator, name))
    function(f"{T}_fromboolean", "boolean", T, kind)
    function(f"boolean_from{T}", T, "boolean", bool)
    function(f"code_from{T}", T, "code", lambda value: repr(value + 0))
function(
    "integer_div", "integer integer", "integer", lambda a, b: a // b if a * b > 0 else -(-a // b)
)
function("float_div", "float float", "float", operator.truediv)
function("float_sin", "float", "float", partial(wave, 0))
function("float_cos", "float", "float", partial(wave, 1))
function("float_tan", "float", "float", math.tan)
function("integer_fromfloat", "float", "integer", int)
function("float_frominteger", "integer", "float", float)
function("boolean_and", "boolean boolean", "boolean", operator.and_)
function("boolean_or", "boolean boolean", "boolean", operator.or_)
function("boolean_not", "boolean", "boolean", operator.not_)
function("code_fromboolean", "boolean", "code", lambda value: str(value).lower())


def rest_from(code, index):
    require(listed(code))
    return listed(code)[abs(index) % len(listed(code)) :]


def insert(code, graft, point):
    if point == 0:
        return graft
    for index, item in enumerate(code):
        if point <= len(points(item)):
            return (*code[:index], insert(item, graft, point - 1), *code[index + 1 :])
        point -= len(points(item))


def subst(code, old, new):
    if code == old:
        return new
    return code if isinstance(code, str) else tuple(subst(item, old, new) for item in code)


def container(wanted, code):
    for item in () if isinstance(code, str) else code:
        if found := code if item == wanted else container(wanted, item):
            return found
    return ()


def position(wanted, code):
    return listed(code).index(wanted) if wanted in listed(code) else -1


builder("code_append", "code code", lambda a, b: listed(a) + listed(b))
builder("code_cons", "code code", lambda a, b: (b, *listed(a)))
builder("code_list", "code code", lambda a, b: (b, a))
builder("code_wrap", "code", lambda a: (a,))
builder("code_subst", "code code code", subst)
builder("code_insert", "code code integer", lambda a, b, n: insert(a, b, abs(n) % len(points(a))))
function("code_car", "code", "code", lambda a: rest_from(a, 0)[0])
function("code_cdr", "code", "code", lambda a: listed(a)[1:])
function("code_nth", "integer code", "code", lambda a, n: rest_from(a, n)[0])
function("code_nthcdr", "integer code", "code", rest_from)
function("code_extract", "integer code", "code", lambda a, n: points(a)[abs(n) % len(points(a))])
function("code_container", "code code", "code", container)
function("code_contains", "code code", "boolean", lambda a, b: b in points(a))
function("code_member", "code code", "boolean", lambda a, b: a in listed(b))
function("code_position", "code code", "integer", position)
function("code_atom", "code", "boolean", lambda a: isinstance(a, str))
function("code_null", "code", "boolean", lambda a: a == ())
function("code_length", "code", "integer", lambda a: len(listed(a)))
function("code_size", "code", "integer", lambda a: len(points(a)))


def loop(stack, first, last, body):
    if stack == "exec":
        return (str(first), str(last), "exec_do*range", body)
    return (str(first), str(last), "code_quote", body, "code_do*range")


def do_range(stack, m, body, last, index):
    again = [] if index == last else [loop(stack, index + (1 if last > index else -1), last, body)]
    return to("integer", index) + to("exec", *again, body)


def do_count(stack, m, body, count):
    require(count > 0)
    return to("exec", loop(stack, 0, count - 1, body))


def do_times(stack, m, body, count):
    return do_count(stack, m, ("integer_pop", *listed(body)), count)


def code_map(m, code, body):
    calls = [("code_quote", item, body) for item in listed(code)]
    return to("exec", m.small((*calls, "code_wrap", *["code_cons"] * (len(calls) - 1))))


for T in ("exec", "code"):
    define(f"{T}_noop", "", lambda m: [])
    define(f"{T}_do*range", f"{T} integer integer", partial(do_range, T))
    define(f"{T}_do*count", f"{T} integer", partial(do_count, T))
    define(f"{T}_do*times", f"{T} integer", partial(do_times, T))
define("code_map", "code exec", code_map)
define("code_quote", "exec", lambda m, a: to("code", a))
define("code_do", "code", lambda m, a: to("code", a) + to("exec", "code_pop", a))
define("code_do*", "code", lambda m, a: to("exec", a))
define("code_if", "boolean code code", lambda m, true, a, b: to("exec", b if true else a))
define("exec_if", "boolean exec exec", lambda m, true, a, b: to("exec", a if true else b))
define("exec_k", "exec exec", lambda m, a, b: to("exec", a))
define("exec_s", "exec exec exec", lambda m, a, b, c: to("exec", m.small((b, c)), c, a))
define("exec_y", "exec", lambda m, a: to("exec", m.small(("exec_y", a)), a))
