"""Simplifying a tree, by way of a sum of products of powers.

SymPy's simplifiers take unbounded time, and this runs on every candidate inside the time limit. A
rule that needs a positive argument uses the signs of the data's columns.
"""

import math
from collections.abc import Collection, Iterable
from functools import reduce
from typing import NamedTuple

from pushgp.interpreter import Op
from pushgp.push.batches import evaluate_formulas
from pushgp.push.operators import OPERATORS
from pushgp.push.programs import Node
from pushgp.push.trees import Tree


class Base(NamedTuple):
    """What is raised to a power: a variable, a sum in brackets, or an operator's result."""

    kind: str
    arguments: tuple["Sum", ...] = ()
    variable: int = 0
    positive: bool = False


Product = tuple[tuple[Base, float], ...]  # bases with their exponents, in order
Sum = tuple[tuple[Product, float], ...]  # products with their coefficients, in order

_VARIABLE, _BRACKETS = "", "~"  # these sort first and last among factors
_ODD, _EVEN = ("sin", "tan", "tanh", "asin", "atan"), ("cos", "abs")


def simplify(
    tree: Tree,
    positive: Collection[int] = (),
    with_exp: bool = True,
    scale: bool = True,
    offset: bool = True,
) -> Tree:
    """An equal tree wherever the variables listed in `positive` are. Its constants are merged.

    `with_exp` lets a constant's power be written with exp. An outermost `scale` or `offset` is
    dropped if it is not wanted. Raises ArithmeticError if a constant in the tree has no finite value.
    """

    def apply(name: str, a: Sum, b: Sum = ()) -> Sum:
        base = _value_of(a) or 0
        if with_exp and name == "pow" and base > 0 and abs(base - round(base)) > 1e-6 * base:
            return _apply("exp", _scale(b, math.log(base)))  # but 2**x and 10**x stay
        return _apply(name, a, b)

    total = tree.fold(
        _constant, lambda index: _alone(Base(_VARIABLE, (), index, index in positive)), apply
    )
    if _value_of(total) is None:
        total = tuple(term for term in total if term[0] or offset)
        total = total if scale else _as_sum(_as_term(total)[0], 1.0)
    return Tree(_write_sum(total), tree.variables)


def _gather(pairs: Iterable[tuple]) -> tuple:  # type: ignore[type-arg]
    """Add up the numbers of equal keys: coefficients in a sum, exponents in a product."""
    totals: dict[object, float] = {}
    for key, number in pairs:
        totals[key] = totals.get(key, 0.0) + number
    if not all(map(math.isfinite, totals.values())):
        raise ArithmeticError("a constant is not finite")
    return tuple(sorted(pair for pair in totals.items() if pair[1] != 0))


def _constant(value: float) -> Sum:
    return _gather([((), value)])


def _alone(base: Base) -> Sum:
    return ((((base, 1.0),), 1.0),)


def _value_of(total: Sum) -> float | None:
    return None if any(product for product, _ in total) else math.fsum(c for _, c in total)


def _scale(total: Sum, factor: float) -> Sum:
    return _gather((product, coefficient * factor) for product, coefficient in total)


def _is_positive(total: Sum) -> bool:
    return all(c > 0 and all(base.positive for base, _ in product) for product, c in total)


def _is_never_negative(total: Sum) -> bool:
    return all(
        c > 0 and all(base.positive or base.kind == "abs" or n % 2 == 0 for base, n in product)
        for product, c in total
    )


def _as_term(total: Sum) -> tuple[Product, float]:
    """A sum as one term. The sum in brackets gives up one coefficient, which was redundant."""
    if len(total) <= 1:
        return total[0] if total else ((), 0.0)
    # The size that most terms share, so that the most coefficients become 1.
    sizes = [abs(coefficient) for product, coefficient in total if product]
    size = math.copysign(max(sizes, key=sizes.count), total[-1][1])
    inside = _gather((product, coefficient / size) for product, coefficient in total)
    return ((Base(_BRACKETS, (inside,), positive=_is_positive(inside)), 1.0),), size


def _as_sum(factors: Iterable[tuple[Base, float]], coefficient: float) -> Sum:
    product: Product = _gather(factors)
    growths = [(base, exponent) for base, exponent in product if base.kind == "exp"]
    if len(growths) > 1 or any(exponent != 1 for _, exponent in growths):
        rate = _gather(term for base, n in growths for term in _scale(base.arguments[0], n))
        others = [factor for factor in product if factor[0].kind != "exp"]
        return _multiply(_as_sum(others, coefficient), _apply("exp", rate))
    if len(product) == 1 and product[0][0].kind == _BRACKETS and product[0][1] == 1:
        return _scale(product[0][0].arguments[0], coefficient)
    return _gather([(product, coefficient)])


def _multiply(a: Sum, b: Sum) -> Sum:
    for total, other in ((a, b), (b, a)):
        if (factor := _value_of(other)) is not None:
            return _scale(total, factor)
    (a_factors, a_coefficient), (b_factors, b_coefficient) = _as_term(a), _as_term(b)
    return _as_sum(a_factors + b_factors, a_coefficient * b_coefficient)


def _raise(total: Sum, exponent: float) -> Sum:
    factors, coefficient = _as_term(total)
    if exponent.is_integer():
        return _as_sum(((base, n * exponent) for base, n in factors), coefficient**exponent)
    # A fractional power spreads over positive factors only; the others stay together.
    spread = [(base, n * exponent) for base, n in factors if base.positive]
    rest = _as_sum([f for f in factors if not f[0].positive], math.copysign(1, coefficient))
    if _value_of(rest) != 1:
        spread.append((Base(_BRACKETS, (rest,)), exponent))
    return _as_sum(spread, abs(coefficient) ** exponent)


def _apply(name: str, a: Sum, b: Sum = ()) -> Sum:
    match name:
        case "add" | "sub":
            return _gather(a + (b if name == "add" else _scale(b, -1)))
        case "neg":
            return _scale(a, -1)
        case "mult" | "div":
            return _multiply(a, b if name == "mult" else _raise(b, -1.0))
        case "square" | "sqrt":
            return _raise(a, 2.0 if name == "square" else 0.5)
        case "pow":
            if (exponent := _value_of(b)) is not None:
                return _raise(a, exponent)
            return _alone(Base(name, (a, b), positive=_is_positive(a)))
    if OPERATORS[name].arity == 2:
        return _alone(Base(name, (a, b)))
    if (value := _value_of(a)) is not None:
        call = Tree([(Op.FLOAT_LITERAL, value), (OPERATORS[name].op, 0)])
        return _constant(float(evaluate_formulas([call], [[]])[0, 0]))
    return _apply_function(name, a)


def _apply_function(name: str, a: Sum) -> Sum:
    if name in _ODD + _EVEN and a[-1][1] < 0:
        return _scale(_apply_function(name, _scale(a, -1)), -1 if name in _ODD else 1)
    match name, a:
        case "cos", [([(Base("abs", [signed]), 1)], factor)]:
            return _apply_function(name, _scale(signed, factor))
    if name == "abs" and _is_never_negative(a):
        return a
    if name == "exp":
        # exp(c + n log(x) + rest) = exp(c) x^n exp(rest)
        for term in a:
            product, n = term
            rest = tuple(other for other in a if other != term)
            if not product and abs(n) < 100:
                return _scale(_apply("exp", rest), math.exp(n))
            if len(product) == 1 and product[0][0].kind == "log" and product[0][1] == 1:
                return _multiply(_raise(product[0][0].arguments[0], n), _apply("exp", rest))
    if name in ("log", "abs"):
        factors, coefficient = _as_term(a)
        if abs(coefficient) != 1:
            unit = _apply_function(name, _as_sum(factors, math.copysign(1, coefficient)))
            if name == "abs":
                return _scale(unit, abs(coefficient))
            return _gather(unit + _constant(math.log(abs(coefficient))))
        if name == "log" and coefficient == 1 and len(factors) == 1:
            base, n = factors[0]
            if base.kind == "exp":
                return _scale(base.arguments[0], n)
            if base.positive and n != 1:
                return _scale(_apply_function(name, _as_sum([(base, 1.0)], 1.0)), n)
    positive = name == "exp" or (name == "tanh" and _is_positive(a))
    return _alone(Base(name, (a,), positive=positive))


def _call(name: str, *arguments: list[Node]) -> list[Node]:
    return [*(node for argument in arguments for node in argument), (OPERATORS[name].op, 0)]


def _number(value: float) -> list[Node]:
    return [(Op.FLOAT_LITERAL, value)]


def _write_sum(total: Sum) -> list[Node]:
    """The shorter of the plain sum and the sum with what its terms share taken out."""
    if not total:
        return _number(0)
    terms = sorted(total, key=lambda term: (term[1] < 0, not term[0]))
    plain = _write_term(*terms[0])
    for product, coefficient in terms[1:]:
        sign = "sub" if coefficient < 0 else "add"
        plain = _call(sign, plain, _write_term(product, abs(coefficient)))
    if len(total) == 1:
        return plain
    shared = tuple(f for f in total[0][0] if all(f in product for product, _ in total))
    factors, size = _as_term(
        _gather((tuple(f for f in product if f not in shared), c) for product, c in total)
    )
    if shared or abs(size) != 1:
        return min(plain, _write_term(shared + factors, size), key=len)
    return plain


def _write_term(product: Product, coefficient: float) -> list[Node]:
    for index, (base, n) in enumerate(product):
        if coefficient < 0 and base.kind == _BRACKETS and n % 2 == 1 and not base.positive:
            negated = Base(
                _BRACKETS, (_scale(base.arguments[0], -1),)
            )  # a difference takes the sign
            return _write_term(
                (*product[:index], (negated, n), *product[index + 1 :]), -coefficient
            )
    above = _write_factors([(base, n) for base, n in product if n > 0])
    below = _write_factors([(base, -n) for base, n in product if n < 0])
    if coefficient == -1 and above:
        above[0] = _call("neg", above[0])
    elif coefficient != 1 or not above:
        above.insert(0, _number(coefficient))
    return _call("div", _chain(above), _chain(below)) if below else _chain(above)


def _chain(factors: list[list[Node]]) -> list[Node]:
    return reduce(lambda a, b: _call("mult", a, b), factors)


def _write_factors(factors: list[tuple[Base, float]]) -> list[list[Node]]:
    written = [_write_power(_write_base(base), n) for base, n in factors if n != 0.5]
    if roots := [_write_base(base) for base, n in factors if n == 0.5]:
        written.append(_call("sqrt", _chain(roots)))
    return written


def _write_power(base: list[Node], exponent: float) -> list[Node]:
    if exponent == 1:
        return base
    return _call("square", base) if exponent == 2 else _call("pow", base, _number(exponent))


def _write_base(base: Base) -> list[Node]:
    if base.kind == _VARIABLE:
        return [(Op.VARIABLE, base.variable)]
    arguments = [_write_sum(argument) for argument in base.arguments]
    return arguments[0] if base.kind == _BRACKETS else _call(base.kind, *arguments)
