"""Arrays of intervals of extended reals, rounded outward, and the elementary functions on them.

Where a function is undefined on part of an interval, the result is the whole line. NumPy's functions are trusted to
within `LIBRARY_ERROR`, some sixty times their documented error.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equikern.ir.ops import Op
from equikern.semantics.ieee.arithmetic import FUNCTIONS
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.rounding import two_sum

Mask = NDArray[np.bool_]

LIBRARY_ERROR = 2.0**-44
SLACK = 1 + 2.0**-40  # covers the rounding of a few thousand operations on a bound
TINY = 2.0**-1060  # covers whatever underflows


class Interval:
    """Callers silence NumPy's warnings."""

    __slots__ = ("high", "low")

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self.low: Doubles = np.fmax(low, -math.inf)  # an end that is NaN says nothing
        self.high: Doubles = np.fmin(high, math.inf)

    def __repr__(self) -> str:
        return f"[{self.low}, {self.high}]"

    @property
    def most(self) -> Doubles:
        """The greatest magnitude."""
        return np.maximum(-self.low, self.high)

    @property
    def least(self) -> Doubles:
        return np.maximum(np.maximum(self.low, -self.high), 0.0)

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low)

    def __abs__(self) -> Interval:
        return Interval(self.least, self.most)

    def __add__(self, other: Interval) -> Interval:
        return Interval(-_sum_up(-self.low, -other.low), _sum_up(self.high, other.high))

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        """Zero times an infinite end counts as zero."""
        if other is self:
            self = other = abs(self)
        a, b, c, d = np.broadcast_arrays(self.low, self.high, other.low, other.high)
        left, right = np.array([a, a, b, b]), np.array([c, d, c, d])
        zero = (left == 0) | (right == 0)
        corners = np.where(zero, 0.0, left * right)
        exact = zero | ((left.astype(np.float32) == left) & (right.astype(np.float32) == right))
        return _outward(corners, corners, exact, 2.0**-51).merged()

    def merged(self) -> Interval:
        """The hull along the first axis."""
        return Interval(self.low.min(axis=0), self.high.max(axis=0))

    def __or__(self, other: Interval) -> Interval:
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def __and__(self, other: Interval) -> Interval:
        return Interval(np.maximum(self.low, other.low), np.minimum(self.high, other.high))

    def widened(self, radius: ArrayLike) -> Interval:
        return self + Interval(np.negative(radius), radius)

    def clipped(self, low: ArrayLike, high: ArrayLike) -> Interval:
        return Interval(np.minimum(np.maximum(self.low, low), high), np.minimum(np.maximum(self.high, low), high))

    def where(self, mask: ArrayLike, other: Interval) -> Interval:
        return Interval(np.where(mask, self.low, other.low), np.where(mask, self.high, other.high))


def point(value: ArrayLike) -> Interval:
    return Interval(value, value)


def about(value: float) -> Interval:
    """Holds any number that rounds to this double."""
    return Interval(math.nextafter(value, -math.inf), math.nextafter(value, math.inf))


WHOLE, ZERO, ONE, HALF = Interval(-math.inf, math.inf), point(0.0), point(1.0), point(0.5)
LN2 = about(math.log(2))


def _sum_up(a: Doubles, b: Doubles) -> Doubles:
    total, rest = two_sum(a, b)
    return np.where((rest <= 0) | np.isinf(a) | np.isinf(b), total, np.nextafter(total, math.inf))


def _outward(low: Doubles, high: Doubles, exact: ArrayLike, error: float) -> Interval:
    """Widen by a relative error, without crossing zero: a result that underflows keeps its sign."""

    def up(x: Doubles) -> Doubles:
        x = np.maximum(x, -np.finfo(np.float64).max)
        return np.minimum(x + (np.abs(x) * error + TINY), np.where(np.signbit(x), 0.0, math.inf))

    return Interval(np.where(exact, low, -up(-low)), np.where(exact, high, up(high)))


def reciprocal(x: Interval) -> Interval:
    return _outward(1 / x.high, 1 / x.low, False, 2.0**-51).where(x.least > 0, WHOLE)


def _rising(op: Op, start: float = -math.inf, bound: float = math.inf) -> Callable[[Interval], Interval]:
    function = np.sqrt if op is Op.SQRT else FUNCTIONS[op]

    def extension(x: Interval) -> Interval:
        values = _outward(function(x.low + 0.0), function(x.high + 0.0), x.most == 0, LIBRARY_ERROR)
        return values.clipped(-bound, bound).where(x.low >= start, WHOLE)

    return extension


def _periodic(op: Op, peak: float) -> Callable[[Interval], Interval]:
    def reaches(x: Interval, phase: float) -> Mask:
        slack = LIBRARY_ERROR * (1 + x.most)
        return ~(np.floor((x.high - phase) / math.tau + slack) < (x.low - phase) / math.tau - slack)

    def extension(x: Interval) -> Interval:
        a, b = FUNCTIONS[op](x.low), FUNCTIONS[op](x.high)
        ends = _outward(np.minimum(a, b), np.maximum(a, b), x.most == 0, LIBRARY_ERROR)
        return Interval(np.where(reaches(x, peak + math.pi), -1, ends.low), np.where(reaches(x, peak), 1, ends.high))

    return extension


def maximum(a: Interval, b: Interval) -> Interval:
    return Interval(np.maximum(a.low, b.low), np.maximum(a.high, b.high))


def copysign(size: Interval, sign: Interval) -> Interval:
    size = abs(size)
    return size.where(sign.low > 0, (-size).where(sign.high < 0, size | -size))


exp, exp2, sqrt = _rising(Op.EXP), _rising(Op.EXP2), _rising(Op.SQRT, start=0)
sin, cos, tanh = _periodic(Op.SIN, math.pi / 2), _periodic(Op.COS, 0), _rising(Op.TANH, bound=1)

EXTENSIONS: dict[Op, Callable[..., Interval]] = {
    Op.FADD: lambda a, b: a + b,
    Op.FSUB: lambda a, b: a - b,
    Op.FMUL: lambda a, b: a * b,
    Op.FMA: lambda a, b, c: a * b + c,
    Op.FDIV: lambda a, b: (a * reciprocal(b)).where(b.least > 0, WHOLE),
    Op.FNEG: lambda a: -a,
    Op.FABS: abs,
    Op.FMIN: lambda a, b: -maximum(-a, -b),
    Op.FMAX: maximum,
    Op.COPYSIGN: copysign,
    Op.RCP: reciprocal,
    Op.SQRT: sqrt,
    Op.RSQRT: lambda a: reciprocal(sqrt(a)),
    Op.EXP: exp,
    Op.EXP2: exp2,
    Op.LOG: _rising(Op.LOG, start=0),
    Op.LOG2: _rising(Op.LOG2, start=0),
    Op.SIN: sin,
    Op.COS: cos,
    Op.TANH: tanh,
    Op.ERF: _rising(Op.ERF, bound=1),
    Op.CONVERT: lambda a: a,
    Op.TO_FLOAT: lambda a: a,
}


def _squared(x: Interval) -> Interval:
    return x * x


DERIVATIVES: dict[Op, Callable[[Interval], Interval]] = {
    Op.RCP: lambda x: -_squared(reciprocal(x)),
    Op.SQRT: lambda x: HALF * reciprocal(sqrt(x)),
    Op.RSQRT: lambda x: -HALF * reciprocal(x * sqrt(x)),
    Op.EXP: exp,
    Op.EXP2: lambda x: LN2 * exp2(x),
    Op.LOG: reciprocal,
    Op.LOG2: lambda x: reciprocal(LN2 * x),
    Op.SIN: cos,
    Op.COS: lambda x: -sin(x),
    Op.TANH: lambda x: ONE - _squared(tanh(x)),
    Op.ERF: lambda x: point(2 / math.sqrt(math.pi)).widened(LIBRARY_ERROR) * exp(-_squared(x)),
}
