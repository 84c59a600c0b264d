"""A recursive evaluator of trees, written from the docs. A tree is a word, or a list of trees."""

import math
import operator
import re

from hypothesis import strategies as st


def read(text):
    """The definitions, then the main tree."""
    lists = [[]]
    for word in re.findall(r"[()]|[^\s()]+", text):
        if word == "(":
            lists.append([])
        else:
            item = lists.pop() if word == ")" else word
            lists[-1].append(item)
    return lists[0]


def size(tree):
    if isinstance(tree, str):
        return 1
    return 1 + sum(map(size, tree[3:] if tree[0] == "DEFUN" else tree[1:]))


def depth(tree):
    if isinstance(tree, str):
        return 0
    return depth(tree[3]) if tree[0] == "DEFUN" else 1 + max(map(depth, tree[1:]))


def evaluate(forms, strict, lazy=None):
    """A `strict` primitive gets its arguments' values; a `lazy` one, functions that give them."""
    *definitions, main = forms
    subroutines = {name: (parameters, body) for _, name, parameters, body in definitions}

    def value(tree, scope):
        name, *arguments = [tree] if isinstance(tree, str) else tree
        if lazy and name in lazy:
            return lazy[name](*(lambda a=a: value(a, scope) for a in arguments))
        values = [value(argument, scope) for argument in arguments]
        if name in subroutines:
            parameters, body = subroutines[name]
            return value(body, dict(zip(parameters, values, strict=True)))
        if name in strict:
            return strict[name](*values) if callable(strict[name]) else strict[name]
        return scope[name] if name in scope else float(name) if "." in name else int(name)

    return value(main, {})


CONTROL = {
    "IF": lambda test, then, otherwise: then() if test() else otherwise(),
    "PROGN2": lambda *parts: [part() for part in parts][-1],
    "PROGN3": lambda *parts: [part() for part in parts][-1],
}
GATES = {
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "NOT": operator.not_,
    "NAND": lambda a, b: not (a and b),
    "NOR": lambda a, b: not (a or b),
}
SHARED = {"EQ": operator.eq, "LT": operator.lt, "GT": operator.gt, **GATES}
FLOATS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "NEG": operator.neg, **SHARED}
FLOATS["%"] = lambda a, b: a / b if b else 1.0


def _bounded(function):
    return lambda a, b: max(-(10**12), min(function(a, b), 10**12))


INTEGERS = {name: _bounded(FLOATS[name]) for name in "+-*"} | SHARED
INTEGERS["%"] = lambda a, b: math.trunc(a / b) if b else 1


class Stacking:
    """Runs a program from one start. A value is a letter, True for T, or False for NIL."""

    def __init__(self, forms, start, goal="UNIVERSAL"):
        self.goal, self.stack, self.moves, self.rounds = goal, list(start), 0, 0
        self.most_rounds = math.ceil(25 * len(goal) / 9)
        strict = {
            "CS": lambda: self.stack[-1] if self.stack else False,
            "TB": lambda: self.right > 0 and goal[self.right - 1],
            "NN": lambda: self.right < len(goal) and goal[self.right],
            "MS": self.to_stack,
            "MT": self.to_table,
        }
        evaluate(forms, strict | SHARED, {"DU": self.do_until})

    @property
    def right(self):
        pairs = enumerate(zip(self.stack, self.goal, strict=False))
        return next((level for level, (a, b) in pairs if a != b), len(self.stack))

    @property
    def error(self):
        return (len(self.stack) - self.right) + (len(self.goal) - self.right)

    def to_stack(self, block):
        if moved := isinstance(block, str) and block not in self.stack:
            self.stack.append(block)
        self.moves += moved
        return moved

    def to_table(self, block):
        if moved := block in self.stack:
            self.stack.pop()
        self.moves += moved
        return moved

    def do_until(self, work, test):
        own = 0
        while not test():
            if own == self.most_rounds or self.rounds == 4 * self.most_rounds:
                return False
            own, self.rounds = own + 1, self.rounds + 1
            work()
        return True


SANTA_FE = """0: 1-3; 1: 3; 2: 3,25-27; 3: 3,24,29; 4: 3,24,29; 5: 3-6,8-12,21-22; 6: 12,29;
7: 12,20; 8: 12,20; 9: 12,20,29; 10: 20; 11: 12; 12: 12,29; 13: 12,20; 14: 12,20,26-28; 15: 17,23;
17: 12; 18: 12,16,24; 19: 12,16,27; 20: 12,16; 21: 12,16; 22: 12,26; 23: 12,23; 24: 3-4,7-11,16;
25: 1,16; 26: 1,16; 27: 1,8-14; 28: 1,7; 29: 7; 30: 2-5"""
FOOD = frozenset(
    (int(row), column)
    for row, spans in re.findall(r"(\d+): ([\d,-]+)", SANTA_FE)
    for first, last in re.findall(r"(\d+)-?(\d*)", spans)
    for column in range(int(first), int(last or first) + 1)
)


class Foraging:
    """Runs a program again and again, until the food or the moves are used up."""

    def __init__(self, forms, food=FOOD, limit=600):
        self.food, self.place, self.heading, self.moves = set(food), (0, 0), (0, 1), 0
        self.limit = limit
        strict = {name: lambda name=name: self.act(name) for name in ("MOVE", "LEFT", "RIGHT")}
        lazy = CONTROL | {"IF-FOOD-AHEAD": lambda a, b: a() if self.ahead in self.food else b()}
        while self.food and self.moves < limit:
            evaluate(forms, strict, lazy)

    @property
    def ahead(self):
        return (self.place[0] + self.heading[0]) % 32, (self.place[1] + self.heading[1]) % 32

    def act(self, name):
        if not self.food or self.moves == self.limit:
            return
        self.moves += 1
        down, across = self.heading
        if name == "MOVE":
            self.place = self.ahead
            self.food.discard(self.place)
        else:
            self.heading = (-across, down) if name == "LEFT" else (across, -down)


@st.composite
def programs(draw, functions, leaves, gives="t", deepest=4, most_arguments=3):
    """Text. Types are letters. `functions` has effects such as "tt b"; `leaves`, words by type."""

    def tree(kind, levels, known, parameters):
        names = [name for name, effect in known.items() if effect[-1] == kind]
        if levels > 0 and names and draw(st.integers(0, 4)):
            name = draw(st.sampled_from(names))
            parts = [tree(part, levels - 1, known, parameters) for part in known[name][:-2]]
            return f"({' '.join([name, *parts])})"
        if parameters and kind == gives and draw(st.integers(0, 2)):
            return draw(st.sampled_from(parameters))
        return draw(st.sampled_from(leaves[kind]))

    known, texts = dict(functions), []
    for number, arity in enumerate(draw(st.lists(st.integers(0, most_arguments), max_size=2))):
        parameters = [f"ARG{place}" for place in range(arity)]
        body = tree(gives, 2, known, parameters)
        texts.append(f"(DEFUN ADF{number} ({' '.join(parameters)}) {body})")
        known = {f"ADF{number}": f"{gives * arity} {gives}", **known}
    return " ".join([*texts, tree(gives, deepest, known, [])])
