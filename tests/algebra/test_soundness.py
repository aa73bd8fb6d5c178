"""Random pairs of terms that are equal or nearly so. Whatever is proved must hold in exact arithmetic."""

import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from reals import DOMAIN, equal, erf, exp, lift, log, maximum, minimum, prover, proves, read, sqrt, tanh, where

from equikern.ir.types import F32
from equikern.semantics.evaluate import Plan, Point
from equikern.semantics.evaluate.exact import UNKNOWN, Exact, Undecided, cases, is_defined, to_float
from equikern.semantics.ieee import formats
from equikern.semantics.inputs import Inputs
from equikern.semantics.real.intervals import Interval, between

VALUES = {"x": [0, 1, -1, 2, -2, 0.5], "y": [0, 1, -1, 3], "pos": [0.125, 1, 2], "masked": [-math.inf, 0, 1, -1]}
LEAVES = [("x", 0), ("x", 1), ("x", 2), ("y", 0), ("pos", 0), ("masked", 0), ("masked", 1)]
NUMBERS = [0, 0, 1, 1, -1, 2, 0.5, -math.inf]
UNARY = {"neg": operator.neg, "abs": abs, "exp": exp, "log": log, "sqrt": sqrt, "tanh": tanh, "erf": erf}
BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
BINARY |= {"max": maximum, "min": minimum}
TESTS = {"<": operator.lt, "<=": operator.le, "==": equal}
WEIGHTED = [*UNARY, *BINARY, *TESTS, "+", "+", "-", "*", "*", "exp", "max"]


def grow(draw, depth):
    if not depth or draw.random() < 0.1:
        return ("leaf", draw.choice(LEAVES)) if draw.random() < 0.8 else ("number", draw.choice(NUMBERS))
    name = draw.choice(WEIGHTED)
    return (name, *(grow(draw, depth - 1) for _ in range(1 if name in UNARY else 2 if name in BINARY else 4)))


def rewrites(tree, other):
    """Most of these hold only under a side condition, and some only nearly."""
    one, zero = ("number", 1), ("number", 0)
    yield ("-", ("+", tree, other), other)
    yield ("/", ("*", tree, other), other)
    yield ("+", tree, ("*", zero, other))
    yield ("log", ("exp", tree))
    yield ("exp", ("log", tree))
    yield ("*", ("sqrt", tree), ("sqrt", tree))
    yield ("sqrt", ("*", tree, tree))
    yield ("/", one, ("/", one, tree))
    yield ("-", ("+", ("max", tree, other), ("min", tree, other)), other)
    yield ("==", tree, other, other, tree)
    yield ("max", tree, other)
    match tree:
        case ("*" | "/" as name, ("+", a, b), c):
            yield ("+", (name, a, c), (name, b, c))
        case ("exp", ("+" | "-" as name, a, b)):
            yield ("*" if name == "+" else "/", ("exp", a), ("exp", b))
        case ("log" | "sqrt" as name, ("*", a, b)):
            yield ("+" if name == "log" else "*", (name, a), (name, b))
        case ("*" | "+" as name, ("max", a, b), c):
            yield ("max", (name, a, c), (name, b, c))
        case (name, (test, p, q, a, b)) if test in TESTS:
            yield (test, p, q, (name, a), (name, b))
        case ("max", a, b):
            yield from (("<", a, b, b, a), ("<=", b, a, a, b), ("neg", ("min", ("neg", a), ("neg", b))))
        case ("<" | "<=" as name, p, q, a, b):
            yield from (("<=" if name == "<" else "<", q, p, b, a), (name, q, p, b, a))
        case ("abs", a):
            yield from (("<", a, zero, ("neg", a), a), a)
        case ("/", a, b):
            yield ("*", a, ("/", one, b))


def mutate(draw, tree):
    if tree[0] not in ("leaf", "number") and draw.random() < 0.6:
        place = draw.randrange(1, len(tree))
        return (*tree[:place], mutate(draw, tree[place]), *tree[place + 1 :])
    options = list(rewrites(tree, grow(draw, 1)))
    return draw.choice(options[11:] if options[11:] and draw.random() < 0.8 else options)


def build(tree):
    name, *parts = tree
    if name in ("leaf", "number"):
        return read(*parts[0]) if name == "leaf" else lift(parts[0])
    values = [build(part) for part in parts]
    return where(TESTS[name](*values[:2]), *values[2:]) if name in TESTS else (UNARY | BINARY)[name](*values)


def points(draw, count):
    for _ in range(count):
        pins = {leaf: formats.nearest(F32, float(draw.choice(VALUES[leaf[0]]))) for leaf in LEAVES}
        yield Point({}, Inputs(DOMAIN.buffers).pinned(pins))


def agree(kernel, other):
    if kernel is UNKNOWN or other is UNKNOWN or not is_defined(other):
        return True
    if not all(math.isfinite(to_float(value)) for value in (*cases(kernel), other)):
        return all(to_float(value) == to_float(other) for value in cases(kernel))
    return all(arb(value).overlaps(arb(other)) for value in cases(kernel))


def check(seed):
    """Whether the pair was proved."""
    draw = random.Random(seed)
    trees = [grow(draw, draw.choice((1, 2, 2, 3)))] * 2
    for _ in range(draw.randint(1, 3)):
        side = draw.randrange(2)
        trees[side] = mutate(draw, trees[side])
    kernel, other = map(build, trees)
    if kernel.term == other.term or not proves(kernel, other, by=prover(masks=False)):
        return False
    plan, exact = Plan([kernel.term, other.term]), Exact(128, rational=True)
    for point in points(draw, 12):
        try:
            with exact.working():
                assert agree(*(np.ravel(values)[0] for values in plan.run([point], exact))), (trees, point.inputs.pins)
        except Undecided:
            continue
    return True


def test_what_is_proved_is_true():
    assert sum(map(check, range(100))) > 15


OPERATIONS = [
    (Interval.plus, operator.add),
    (Interval.times, operator.mul),
    (Interval.maximum, max),
    (lambda a, b: a.times(b.inverse()), lambda x, y: x / y if y else None),
    (lambda a, b: a.power(3).plus(b.power(-2)), lambda x, y: x**3 + y**-2 if y else None),
]


@pytest.mark.parametrize(("on_intervals", "on_numbers"), OPERATIONS)
def test_intervals_hold_their_members(on_intervals, on_numbers):
    draw = random.Random(0)
    sizes = [0, 1, Fraction(1, 3), 7, Fraction(1, 10**200), 10**200, Fraction(1, 10**400), 10**400, 2**53 + 1]
    for _ in range(300):
        left, right = (sorted(Fraction(draw.choice(sizes)) * draw.choice((1, -1)) for _ in range(3)) for _ in range(2))
        result = on_intervals(between(left[0], left[2]), between(right[0], right[2]))
        value = on_numbers(draw.choice(left), draw.choice(right))
        assert value is None or (result.low <= value <= result.high and (value or not result.nonzero))
