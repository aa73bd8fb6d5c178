"""Sets of finite reals, bounded by doubles that are rounded outward. An infinite end only means "unbounded"."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

_LIBM_ERROR = 2.0**-48  # relative; far more than any libm's few ulps
_TINY = sys.float_info.min


class Interval(NamedTuple):
    """`nonzero` excludes 0, which keeps exp(x) positive where its lower end has underflowed."""

    low: float
    high: float
    nonzero: bool = False

    @property
    def signs(self) -> frozenset[int]:
        zero = self.low <= 0 <= self.high and not self.nonzero
        return frozenset([-1] * (self.low < 0) + [0] * zero + [1] * (self.high > 0))

    @property
    def apart(self) -> bool:
        """Whether no member is zero."""
        return self.nonzero or self.low > 0 or self.high < 0

    @property
    def positive(self) -> bool:
        return self.low >= 0 and self.apart

    def negated(self) -> Interval:
        return Interval(-self.high, -self.low, self.nonzero)

    def plus(self, other: Interval) -> Interval:
        same_side = (self.low >= 0 and other.low >= 0) or (self.high <= 0 and other.high <= 0)
        low, high = _sum(self.low, other.low, -math.inf), _sum(self.high, other.high, math.inf)
        return Interval(low, high, same_side and (self.apart or other.apart))

    def times(self, other: Interval) -> Interval:
        (a, b, _), (c, d, _) = self, other
        if c >= 0:
            low, high = _product(a, c if a >= 0 else d, -math.inf), _product(b, d if b >= 0 else c, math.inf)
        elif d <= 0:
            return self.negated().times(other.negated())
        else:
            low = min(_product(a, d, -math.inf), _product(b, c, -math.inf))
            high = max(_product(a, c, math.inf), _product(b, d, math.inf))
        return Interval(low, high, self.apart and other.apart)

    def inverse(self) -> Interval:
        """Of the members that are not zero."""
        if self.low < 0 < self.high or self.low == self.high == 0:
            return Interval(-math.inf, math.inf, True)
        if self.low < 0:
            return self.negated().inverse().negated()
        high = math.nextafter(1 / self.low, math.inf) if self.low else math.inf
        return Interval(math.nextafter(1 / self.high, 0), high, True)

    def power(self, exponent: int) -> Interval:
        if exponent < 0:
            return self.power(-exponent).inverse()
        if exponent == 1:
            return self
        half = self.magnitude().power(exponent // 2)
        return half.times(half).times(self) if exponent % 2 else half.times(half)

    def magnitude(self) -> Interval:
        return Interval(max(self.low, -self.high, 0.0), max(-self.low, self.high), self.nonzero)

    def maximum(self, other: Interval) -> Interval:
        nonzero = self.positive or other.positive or (self.apart and other.apart)
        return Interval(max(self.low, other.low), max(self.high, other.high), nonzero)

    def minimum(self, other: Interval) -> Interval:
        return self.negated().maximum(other.negated()).negated()

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high), self.apart and other.apart)

    def meet(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), min(self.high, other.high), self.nonzero or other.nonzero)

    def exp(self) -> Interval:
        return _rising(math.exp, self, 1.0).meet(POSITIVE)

    def log(self) -> Interval:
        """Of the positive members."""
        high = _outward(math.log(self.high), math.inf) if self.high > 0 else math.inf
        return Interval(_outward(math.log(self.low), -math.inf) if self.low > 0 else -math.inf, high)

    def sqrt(self) -> Interval:
        """Of the members that are not negative."""
        low, high, _ = _rising(math.sqrt, Interval(max(self.low, 0.0), max(self.high, 0.0)), 0.0)
        return Interval(max(low, 0.0), high, self.apart)

    def tanh(self) -> Interval:
        return _rising(math.tanh, self, 0.0)

    def erf(self) -> Interval:
        return _rising(math.erf, self, 0.0)

    def floor(self) -> Interval:
        low, high = (float(math.floor(end)) if math.isfinite(end) else end for end in self[:2])
        return Interval(low, high)

    def whole(self) -> Interval:
        """After rounding to a whole number, in any direction."""
        return Interval(self.floor().low, -self.negated().floor().low)


REALS = Interval(-math.inf, math.inf)
POSITIVE = Interval(0.0, math.inf, True)
NOT_NEGATIVE = Interval(0.0, math.inf)
UNIT_BALL = Interval(-1.0, 1.0)
ZERO_TO_ONE = Interval(0.0, 1.0)
PI = Interval(math.pi, math.nextafter(math.pi, 4))


def between(low: Fraction | float, high: Fraction | float) -> Interval:
    return Interval(_double(low, -math.inf), _double(high, math.inf), bool(low > 0 or high < 0))


@functools.lru_cache(4096)
def exactly(value: Fraction | float) -> Interval:
    return between(value, value)


def _double(value: Fraction | float, towards: float) -> float:
    try:
        near = float(value)
    except OverflowError:
        return math.nextafter(math.inf if value > 0 else -math.inf, towards)
    return near if near == value or (near > value) == (towards > 0) else math.nextafter(near, towards)


def _sum(a: float, b: float, towards: float) -> float:
    total = a + b
    return total if total - a == b and total - b == a else math.nextafter(total, towards)


def _product(a: float, b: float, towards: float) -> float:
    if not a or not b:
        return 0.0
    product = a * b
    if not product:  # underflowed, but its sign is known
        return math.nextafter(0.0, towards) if ((a > 0) == (b > 0)) == (towards > 0) else 0.0
    exact = abs(a) == 1 or abs(b) == 1 or (a.is_integer() and b.is_integer() and abs(product) < 2**53)
    return product if exact else math.nextafter(product, towards)


def _outward(value: float, towards: float) -> float:
    if math.isinf(value):
        return value if value == towards else math.copysign(1e308, value)
    return value + math.copysign(abs(value) * _LIBM_ERROR + _TINY, towards)


def _rising(function: Callable[[float], float], interval: Interval, at_zero: float) -> Interval:
    def end(x: float, towards: float) -> float:
        try:
            return _outward(function(x), towards) if x else at_zero
        except OverflowError:
            return _outward(math.inf, towards)

    return Interval(end(interval.low, -math.inf), end(interval.high, math.inf))
