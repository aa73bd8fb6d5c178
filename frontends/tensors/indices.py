"""Arithmetic on sizes and axes, as polynomials: simplifying it, and deciding what holds at every size."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import reduce

from attrs import frozen

from equikern.ir.source import InputError
from equikern.ir.tensor import INDEX, Apply, Axis, Element, Expr, Number, Size, evaluate, show, walk, whole

ZERO, ONE = whole(0), whole(1)
MAX_POINTS = 4096  # sizes are tried one by one only if there are no more combinations than this
MAX_MONOMIALS = 64
_HUGE = 1 << 63

Monomial = frozenset[tuple[Expr, int]]  # atoms and their powers
Polynomial = dict[Monomial, int | Fraction]
_UNIT: Monomial = frozenset()


@frozen
class _Scope:
    sizes: Mapping[str, Sequence[int]]
    assume: tuple[Expr, ...]


_scope: ContextVar[_Scope] = ContextVar("scope")


@contextmanager
def scope(sizes: Mapping[str, Sequence[int]], assume: Sequence[Expr] = ()) -> Iterator[None]:
    """Within this, a `Size` takes the given values, and only those that meet `assume`."""
    token = _scope.set(_Scope(sizes, tuple(assume)))
    try:
        yield
    finally:
        _scope.reset(token)


def is_index(expr: Expr) -> bool:
    """Whether it is made of sizes and axes alone, and is defined everywhere."""
    return not any(
        isinstance(part, Element) or (isinstance(part, Apply) and part.function == "index")
        for part in walk([expr], deep=False)
    )


# Polynomials.


def _atom(expr: Expr) -> Polynomial:
    return {frozenset([(expr, 1)]): 1}


def _sum(left: Polynomial, right: Polynomial, scale: int | Fraction = 1) -> Polynomial:
    total = dict(left)
    for monomial, coefficient in right.items():
        total[monomial] = total.get(monomial, 0) + scale * coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for (first, a), (second, b) in itertools.product(left.items(), right.items()):
        total = _sum(total, {frozenset((Counter(dict(first)) + Counter(dict(second))).items()): a * b})
    return total


def _expand(expr: Expr) -> Polynomial:
    match expr:
        case Number(value):
            return {_UNIT: int(value)} if value else {}
        case Apply("add" | "sub" as function, (left, right), dtype) if dtype == INDEX:
            return _sum(_expand(left), _expand(right), 1 if function == "add" else -1)
        case Apply("neg", (operand,), dtype) if dtype == INDEX:
            return _sum({}, _expand(operand), -1)
        case Apply("mul", (left, right), dtype) if dtype == INDEX:
            first, second = _expand(left), _expand(right)
            if len(first) * len(second) <= MAX_MONOMIALS:
                return _product(first, second)
    return _atom(expr)


def _write(polynomial: Polynomial) -> Expr:
    total: Expr | None = None
    for monomial, coefficient in sorted(polynomial.items(), key=lambda term: (term[1] < 0, not term[0])):
        factors = sorted((atom for atom, power in monomial for _ in range(power)), key=show)
        scale = int(coefficient) if total is None else abs(int(coefficient))
        if scale != 1 or not factors:
            factors.insert(0, whole(scale))
        term = reduce(lambda a, b: Apply("mul", (a, b), INDEX), factors)
        total = term if total is None else Apply("add" if coefficient > 0 else "sub", (total, term), INDEX)
    return total or ZERO


# Bounds.


def bounds(expr: Expr) -> tuple[int | Fraction, int | Fraction]:
    """An interval that holds an integer expression, if nothing in it wraps."""
    match expr:
        case Number(value):
            return int(value), int(value)
        case Size(name):
            values = _scope.get().sizes[name]
            return (values[0], values[-1]) if isinstance(values, range) else (min(values), max(values))
        case Axis(extent):
            return 0, max(bounds(extent)[1] - 1, 0)
        case Apply("add" | "sub" | "mul" | "neg") if (polynomial := _expand(expr)) != _atom(expr):
            return _interval(polynomial)
        case Apply("minimum" | "maximum" | "floordiv" | "mod" as function, (left, right), dtype) if dtype == INDEX:
            (a, b), (c, d) = bounds(left), bounds(right)
            if function in ("minimum", "maximum"):
                pick = min if function == "minimum" else max
                return pick(a, c), pick(b, d)
            if c > 0 and function == "mod":
                return 0, d - 1
            if c > 0 and a > -_HUGE and b < _HUGE:
                return min(a // c, a // d), max(b // c, b // d)
    return -_HUGE, _HUGE


def _interval(polynomial: Polynomial) -> tuple[int | Fraction, int | Fraction]:
    low: int | Fraction = 0
    high: int | Fraction = 0
    for monomial, coefficient in polynomial.items():
        ends = [coefficient]
        for atom, power in monomial:
            limits = bounds(atom)
            for _ in range(power):
                products = [end * limit for end in ends for limit in limits]
                ends = [min(products), max(products)]
        low, high = low + min(ends), high + max(ends)
    return low, high


def _below(atom: Expr, sign: int) -> list[Polynomial]:
    """Polynomials p with sign * p <= sign * atom, that are made of simpler atoms."""
    match atom:
        case Axis(extent):
            return [{} if sign > 0 else _sum(_expand(extent), {_UNIT: -1})]
        case Apply("floordiv", (left, Number(divisor)), dtype) if divisor > 0 and dtype == INDEX:
            exact = Apply("mod", (left, whole(int(divisor))), INDEX)
            slack = 0 if sign < 0 or _is_assumed_zero(exact) else int(divisor) - 1
            return [_sum({}, _sum(_expand(left), {_UNIT: -slack}), Fraction(1, int(divisor)))]
        case Apply("mod", (_, right), dtype) if sign < 0 and bounds(right)[0] > 0 and dtype == INDEX:
            return [_sum(_expand(right), {_UNIT: -1})]
        case Apply(function, operands, dtype) if function == ("maximum" if sign > 0 else "minimum") and dtype == INDEX:
            return [_expand(operand) for operand in operands]
    return []


def _is_assumed_zero(expr: Expr) -> bool:
    assume = _scope.get().assume if _scope.get(None) else ()
    return any(isinstance(fact, Apply) and fact.function == "eq" and fact.operands == (expr, ZERO) for fact in assume)


def _is_nonnegative(polynomial: Polynomial, depth: int = 8) -> bool:
    """Bound it by intervals, replacing one atom after another by its worst case."""
    if _interval(polynomial)[0] > -1:  # the true value is an integer
        return True
    for monomial, coefficient in polynomial.items() if depth else ():
        for atom, power in monomial:
            cofactor = monomial - {(atom, power)}
            worst = _below(atom, 1 if coefficient > 0 else -1) if power == 1 else []
            if worst and _interval({cofactor: 1})[0] >= 0:
                rest = _sum(polynomial, {monomial: coefficient}, -1)
                return any(_is_nonnegative(_sum(rest, _product(p, {cofactor: coefficient})), depth - 1) for p in worst)
    return False


def at_most(left: Expr, right: Expr) -> bool:
    """Whether left <= right is known to hold throughout."""
    return _is_nonnegative(_sum(_expand(right), _expand(left), -1))


def within(position: Expr, extent: Expr) -> bool:
    return at_most(ZERO, position) and at_most(add(position, ONE), extent)


def equal(left: Expr, right: Expr) -> bool:
    """Whether two extents are known to be equal at every size."""
    if left == right or (at_most(left, right) and at_most(right, left)):
        return True
    points, complete = _points(left, right)
    return complete and all(evaluate(left, point) == evaluate(right, point) for point in points)


def difference(left: Expr, right: Expr) -> str:
    """Why two extents are not `equal`, for a message."""
    for point in _points(left, right)[0]:
        if evaluate(left, point) != evaluate(right, point):
            at = ", ".join(f"{name} = {value}" for name, value in point.items())
            return f"{show(left)} is not {show(right)}{at and ' at ' + at}"
    return f"{show(left)} could not be shown to be {show(right)} at every size"


def _points(*exprs: Expr) -> tuple[Iterator[dict[str, int]], bool]:
    """Values of the sizes that matter to these expressions, and whether those are all the values."""
    current = _scope.get(_Scope({}, ()))
    names = _sizes_in(exprs)
    facts = [fact for fact in current.assume if _sizes_in([fact]) & names]
    ordered = sorted(names | _sizes_in(facts))
    values = [current.sizes[name] for name in ordered]
    complete = math.prod(map(len, values)) <= MAX_POINTS
    if not complete:
        values = [each[: max(2, int(MAX_POINTS ** (1 / len(values))))] for each in values]
    points = (dict(zip(ordered, point, strict=True)) for point in itertools.product(*values))
    return (p for p in itertools.islice(points, MAX_POINTS) if all(evaluate(fact, p) for fact in facts)), complete


def _sizes_in(exprs: Sequence[Expr]) -> set[str]:
    return {part.name for part in walk(exprs) if isinstance(part, Size)}


# Simplifying constructors.


def add(left: Expr, right: Expr) -> Expr:
    return _write(_sum(_expand(left), _expand(right)))


def sub(left: Expr, right: Expr) -> Expr:
    return _write(_sum(_expand(left), _expand(right), -1))


def mul(*factors: Expr) -> Expr:
    product: Expr = ONE
    for factor in factors:
        product = _write(_expand(Apply("mul", (product, factor), INDEX)))
    return product


def minimum(left: Expr, right: Expr) -> Expr:
    return left if at_most(left, right) else right if at_most(right, left) else Apply("minimum", (left, right), INDEX)


def maximum(left: Expr, right: Expr) -> Expr:
    return right if at_most(left, right) else left if at_most(right, left) else Apply("maximum", (left, right), INDEX)


def divide(dividend: Expr, divisor: Expr) -> tuple[Expr, Expr]:
    """The quotient, rounded down, and the remainder: (q d + r) // d is q + r // d."""
    if divisor == ZERO:
        raise InputError(f"{show(dividend)} is divided by zero")
    if isinstance(dividend, Number) and isinstance(divisor, Number):
        return whole(int(dividend.value // divisor.value)), whole(int(dividend.value % divisor.value))
    multiples: Polynomial = {}
    rest = _expand(dividend)
    if len(by := _expand(divisor)) == 1:
        ((factors, scale),) = by.items()
        multiples = {m - factors: c // scale for m, c in rest.items() if factors <= m and not c % scale}
        rest = _sum(rest, _product(multiples, by), -1)
    quotient, remainder = _write(multiples), _write(rest)
    if within(remainder, divisor):
        return quotient, remainder
    operands = (remainder, divisor)
    return add(quotient, Apply("floordiv", operands, INDEX)), Apply("mod", operands, INDEX)


def cdiv(dividend: Expr, divisor: Expr) -> Expr:
    if at_most(ONE, divisor):
        return divide(add(dividend, sub(divisor, ONE)), divisor)[0]
    return sub(ZERO, divide(sub(ZERO, dividend), divisor)[0])


def simplify(expr: Expr) -> Expr:
    """An index in which nothing wraps, with its sums and products collected and its divisions reduced."""
    match expr:
        case Apply(function, (left, right), dtype) if dtype == INDEX and function in _SIMPLIFIERS:
            return _SIMPLIFIERS[function](simplify(left), simplify(right))
    return expr


_SIMPLIFIERS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "add": add,
    "sub": sub,
    "mul": mul,
    "minimum": minimum,
    "maximum": maximum,
    "floordiv": lambda a, b: divide(a, b)[0],
    "mod": lambda a, b: divide(a, b)[1],
}
