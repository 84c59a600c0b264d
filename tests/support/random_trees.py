"""Random trees, as an operator's name and its arguments, and their values by NumPy."""

import numpy as np
from hypothesis import strategies as st

UNARY = {name: getattr(np, name) for name in ("abs", "square", "sqrt", "exp", "log")}
UNARY |= {"neg": np.negative, "sin": np.sin, "cos": np.cos, "tanh": np.tanh}
UNARY |= {"tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}
BINARY = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power}
FUNCTIONS = UNARY | BINARY
EXACT = ["+", "-", "*", "/", "neg", "abs", "square", "sqrt"]  # IEEE rounds these one way


def trees(names=tuple(FUNCTIONS), constants=None):
    def calls(below):
        return st.one_of(st.tuples(st.just(name), *[below] * FUNCTIONS[name].nin) for name in names)

    constants = st.floats(-5, 5) if constants is None else constants
    return st.recursive(st.sampled_from(["x0", "x1", "x2"]) | constants, calls, max_leaves=16)


def prefix(tree):
    return f"({' '.join(map(prefix, tree))})" if isinstance(tree, tuple) else str(tree)


def by_numpy(tree, X, apply=lambda name, *arguments: FUNCTIONS[name](*arguments)):
    if isinstance(tree, tuple):
        with np.errstate(all="ignore"):
            return apply(tree[0], *(by_numpy(argument, X, apply) for argument in tree[1:]))
    return X[:, int(tree[1:])] if isinstance(tree, str) else np.full(len(X), tree, X.dtype)
