"""The shortest condition that parts the sizes at which a kernel is right from those at which it is wrong."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve, frozen

from equikern.engine.ranges.formulas import joined, negation, number, truth
from equikern.engine.ranges.space import Sizes, Space
from equikern.ir.tensor import Expr, Size, show

MAX_TESTS = 4
_BEAM = 3  # tests that are followed up at each step


@frozen
class Test:
    """`bounded` holds the axes of a product, if the test compares that with a number which lies between two samples."""

    expr: Expr
    holds: Callable[[Sizes], bool]
    cost: float
    bounded: tuple[int, ...] = ()
    opposite: Expr | None = None
    modulus: int = 0

    def negated(self) -> Test:
        expr, cost = self.opposite or negation(self.expr), self.cost + (0.01 if self.bounded else 0.5)
        return evolve(self, expr=expr, holds=lambda sizes: not self.holds(sizes), cost=cost)


@frozen
class Rule:
    """Each test either must hold ("and") or is enough ("or"). With no tests, no size is right."""

    steps: tuple[tuple[Test, str], ...] = ()

    @property
    def cost(self) -> float:
        return sum(test.cost for test, _ in self.steps) + sum(0.2 for _, join in self.steps[:-1] if join == "or")

    @property
    def expr(self) -> Expr:
        if not self.steps:
            return joined("or", [])
        expr = self.steps[-1][0].expr
        for join, group in itertools.groupby(reversed(self.steps[:-1]), key=lambda step: step[1]):
            expr = joined(join, [*reversed([test.expr for test, _ in group]), expr])
        return expr

    def __str__(self) -> str:
        return show(self.expr) if self.steps else "never"

    def holds(self, sizes: Sizes, flipped: Test | None = None) -> bool:
        answer = False
        for test, join in self.steps:
            answer = test.holds(sizes) != (test is flipped)
            if answer == (join == "or"):
                break
        return answer

    def hinges_on(self, test: Test, sizes: Sizes) -> bool:
        return self.holds(sizes) != self.holds(sizes, flipped=test)


def product(sizes: Sizes, axes: Sequence[int]) -> int:
    return math.prod(sizes[axis] for axis in axes)


def roundest(low: int, high: int) -> int:
    """The number from `low` to `high` that ends in the most binary zeros."""
    return high & -(1 << max(((low - 1) ^ high).bit_length() - 1, 0)) if low > 0 else min(high, 0)


def _edge(below: int, above: int) -> int:
    """The last number on the lower side: a round one, or the one before it."""
    last, first = roundest(below, above - 1), roundest(below + 1, above)
    return first - 1 if first & -first > last & -last else last


def fit(space: Space, good: Sequence[Sizes], bad: Sequence[Sizes]) -> Rule | None:
    if not good:
        return Rule()
    rules = (min(_rules(space, good, bad, n), key=lambda rule: rule.cost, default=None) for n in range(MAX_TESTS))
    return next(filter(None, rules), None)


def _rules(space: Space, good: Sequence[Sizes], bad: Sequence[Sizes], further: int) -> Iterator[Rule]:
    for join, kept, others in ("and", good, bad), ("or", bad, good):
        tried = [(test, list(filter(test.holds, others))) for test in _tests(space, kept, others)]
        useful = sorted((pair for pair in tried if len(pair[1]) < len(others)), key=lambda p: (len(p[1]), p[0].cost))
        for test, left in useful[:_BEAM] if further else useful:
            step = test if join == "and" else test.negated(), join
            if not left:
                yield Rule((step,))
            elif further:
                right, wrong = (good, left) if join == "and" else (left, bad)
                yield from (Rule((step, *rule.steps)) for rule in _rules(space, right, wrong, further - 1))


def _tests(space: Space, kept: Sequence[Sizes], others: Sequence[Sizes]) -> Iterator[Test]:
    """Tests that all of `kept` pass."""
    names, varying = [Size(name) for name in space.axes], space.varying
    groups = [axes for count in (1, 2, len(varying)) for axes in itertools.combinations(varying, count)]
    for axes in dict.fromkeys(groups):
        factors: list[Expr] = [names[axis] for axis in axes]
        expr = functools.reduce(functools.partial(number, "mul"), factors)
        least = math.prod(space.values(axis)[0] for axis in axes)
        inside, outside = (sorted({product(sizes, axes) for sizes in side}) for side in (kept, others))
        for test in (*_bounds(expr, axes, inside, outside, least), *_remainders(expr, axes, inside)):
            yield evolve(test, cost=test.cost + 0.6 * (len(axes) - 1))
    for pair in itertools.permutations(varying, 2):
        yield from (test for test in _relations(names, *pair) if all(map(test.holds, kept)))


def _bounds(
    expr: Expr, axes: tuple[int, ...], kept: Sequence[int], others: Sequence[int], least: int
) -> Iterator[Test]:
    if above := [value for value in others if value > kept[-1]]:
        high = _edge(kept[-1], above[0])
        at_most = truth("eq" if high == least else "le", expr, high)
        yield Test(at_most, lambda sizes: product(sizes, axes) <= high, 1, axes, truth("lt", high, expr))
    if below := [value for value in others if value < kept[0]]:
        low = _edge(below[-1], kept[0]) + 1
        under = truth("eq" if low - 1 == least else "le", expr, low - 1)
        yield Test(truth("le", low, expr), lambda sizes: product(sizes, axes) >= low, 1.05, axes, under)


def _remainders(expr: Expr, axes: tuple[int, ...], kept: Sequence[int]) -> Iterator[Test]:
    def congruence(modulus: int, cost: float) -> Test:
        rest = kept[0] % modulus
        test = truth("eq", number("mod", expr, modulus), rest)
        return Test(test, lambda sizes: product(sizes, axes) % modulus == rest, cost, modulus=modulus)

    divisor, period, multiple = math.gcd(*kept), math.gcd(*(value - kept[0] for value in kept)), math.lcm(*kept)
    if divisor > 1:
        yield congruence(divisor, 1)
    if period > max(divisor, 1):
        yield congruence(period, 1.4)
    if not period:
        yield Test(truth("eq", expr, kept[0]), lambda sizes: product(sizes, axes) == kept[0], 1.1)
    if len(kept) > 2 and kept[0] > 0 and multiple == kept[-1]:  # powers of two, or the divisors of a block's size
        divides = truth("eq", number("mod", multiple, expr), 0)
        yield Test(divides, lambda sizes: _divides(product(sizes, axes), multiple), 1.5)


def _relations(names: Sequence[Size], i: int, j: int) -> Iterator[Test]:
    yield Test(truth("eq", names[i], names[j]), lambda sizes: sizes[i] == sizes[j], 1.2)
    yield Test(truth("le", names[i], names[j]), lambda sizes: sizes[i] <= sizes[j], 1.3)
    yield Test(truth("lt", names[i], names[j]), lambda sizes: sizes[i] < sizes[j], 1.4)
    yield Test(truth("eq", number("mod", names[i], names[j]), 0), lambda sizes: _divides(sizes[j], sizes[i]), 1.5)


def _divides(divisor: int, value: int) -> bool:
    return divisor != 0 and value % divisor == 0
