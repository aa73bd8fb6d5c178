"""Rigorous bounds on rounding error, one exact operation or one rounding at a time.

A bound has a relative and an absolute part. Which mixture serves best depends on what reads the value later, so an
estimate keeps one for each of `TRADES`: the relative error that is worth taking on to be rid of an absolute one.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.semantics.ieee import formats, reach
from equikern.semantics.ieee.accuracy import NO_ERROR, Error, ulps
from equikern.semantics.ieee.arithmetic import formats_of
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.intervals import DERIVATIVES, SLACK, TINY, WHOLE, ZERO, Interval
from equikern.semantics.ieee.reach import Reach

TRADES = np.array([-1.0, 0.0, *2.0 ** np.arange(-56, -26, 3), *2.0 ** np.arange(-26, 0)])  # the first is all absolute
_NONE = np.zeros_like(TRADES)


@frozen(eq=False)
class Estimate:
    """A value as the reals have it, and as the hardware computes it.

    Where the computed value is finite, the two differ by at most `relative * |ideal| + absolute`, for each entry of
    those. Where it is infinite, the ideal one is at least `spill` from zero, on the same side.
    """

    ideal: Interval
    computed: Reach
    relative: Doubles
    absolute: Doubles
    spill: float = -math.inf

    @functools.cached_property
    def signature(self) -> bytes:
        """Equal just for equal estimates."""
        (values, nan), ideal = self.computed, self.ideal
        ends = np.array([ideal.low, ideal.high, values.low, values.high, nan, self.spill], np.float64)
        return ends.tobytes() + self.relative.tobytes() + self.absolute.tobytes()

    @property
    def error(self) -> float:
        return float(self.absolute[0])

    @property
    def relative_error(self) -> float:
        return float(np.min(self.relative + _over(self.absolute, self.ideal.least)))

    @property
    def is_faithful(self) -> bool:
        """Whether the bounds leave nothing out: it is never NaN, and infinite only where the ideal value is."""
        return bool(self.computed.finite or (self.spill == math.inf and not self.computed.nan))

    @property
    def is_exact(self) -> bool:
        return self.is_faithful and not self.error

    def twin(self) -> Estimate:
        """The same bounds for another value. The very same ones, twice in a product, mean a square."""
        computed = Reach(self.computed.values | self.computed.values, self.computed.nan)
        return Estimate(self.ideal | self.ideal, computed, self.relative, self.absolute, self.spill)

    def within(self, ideal: Interval, error: float = math.inf) -> Estimate:
        """With more known of the ideal value, or of the error."""
        absolute = np.concatenate([[min(error, self.error)], self.absolute[1:]])
        return estimate(self.ideal & ideal, self.computed, self.relative, absolute, self.spill)


def _times(a: ArrayLike, b: ArrayLike) -> Doubles:
    """Of bounds: zero times anything is zero, and nothing else underflows to it."""
    return np.where(np.logical_and(a, b), np.multiply(a, b) + TINY, 0.0)


def _over(a: ArrayLike, b: ArrayLike) -> Doubles:
    return np.where(np.equal(a, 0), 0.0, np.fmin(np.divide(a, np.abs(b)), math.inf) + TINY)


def _beyond(x: float, step: float) -> float:
    return math.nextafter(x + step, step * math.inf) if step else x


def exact(values: Interval) -> Estimate:
    return Estimate(values, Reach(values), _NONE, _NONE, math.inf)


def estimate(
    ideal: Interval,
    computed: Reach,
    relative: ArrayLike = 0.0,
    absolute: ArrayLike = math.inf,
    spill: float = -math.inf,
) -> Estimate:
    """Let each of the bounds tighten the others."""
    low, high, first, last = map(float, (ideal.low, ideal.high, computed.values.low, computed.values.high))
    least, most = max(low, -high, 0.0), max(-low, high)
    r, a = (_NONE + relative) * SLACK, np.fmin((_NONE + absolute) * SLACK, math.inf)
    r, a = np.where(r < 1, r, 0), np.where(r < 1, a, math.inf)

    def error_at(size: float) -> float:
        return float((_times(r, size) + a).min()) * SLACK

    apart = 0.0 if first == math.inf or last == -math.inf else max(last - low, high - first, 0.0) * SLACK
    worst = min(error_at(most), apart)
    share = min(float((r + _over(a, least)).min()), float(_over(worst, least))) * SLACK
    plain, traded = (a >= worst) | (TRADES < 0), share <= TRADES
    r, a = np.where(traded, share, np.where(plain, 0, r)), np.where(traded, 0, np.where(plain, worst, a))
    if math.isfinite(first) and (floor := _beyond(low, -error_at(abs(low)))) <= last:
        first = max(first, floor)
    if math.isfinite(last) and (ceiling := _beyond(high, error_at(abs(high)))) >= first:
        last = min(last, ceiling)
    return Estimate(ideal, computed if computed.nan else Reach(Interval(first, last)), r, a, spill)


def unknown() -> Estimate:
    return estimate(WHOLE, reach.ANYTHING)


def of_exact(operation: Operation, operands: Sequence[Estimate]) -> Estimate:
    """An operation that does not round, on operands that have errors. FADD takes any number of them."""
    op = operation.op
    if op is Op.FADD:
        return _sum(operation, operands)
    if len(operands) == 2 and operands[0] is not operands[1]:
        operands = [operands[0], operands[1].twin()]  # a rounding shares its operand's interval
    ideal = reach.exact_values(operation, [x.ideal for x in operands])
    computed = reach.unrounded(operation, [x.computed for x in operands])
    x = operands[0]
    if op in (Op.FNEG, Op.FABS):
        return Estimate(ideal, computed, x.relative, x.absolute, x.spill)
    if op is Op.FMUL:
        return _product(ideal, computed, *operands)
    if op in (Op.EXP, Op.EXP2):
        return _exponential(ideal, computed, x, 1 if op is Op.EXP else math.log(2) * SLACK)
    if not all(operand.is_faithful for operand in operands):
        return estimate(ideal, computed)
    if op is Op.FMAX:
        return joined(operands, ideal, computed)
    if op is Op.COPYSIGN:
        fixed = (operands[1].ideal | operands[1].computed.values).least > 0
        return estimate(ideal, computed, x.relative, x.absolute if fixed else math.inf)
    if op in (Op.ROUND, Op.TO_INT):
        return estimate(ideal, computed, 0, x.error and np.floor(x.error) + 1)
    return estimate(ideal, computed, *_through(op, x))


def joined(cases: Sequence[Estimate], ideal: Interval, computed: Reach, gap: float = 0.0) -> Estimate:
    """A value that is one of several, or the greatest of them. `gap` is a further error."""
    relative, absolute = np.max([x.relative for x in cases], axis=0), np.max([x.absolute for x in cases], axis=0)
    spill = min(math.inf if x.computed.finite else x.spill for x in cases)
    return estimate(ideal, computed, relative, np.maximum(absolute, gap), -math.inf if gap else spill)


def _have_one_sign(terms: Sequence[Estimate]) -> bool:
    return all(x.ideal.low >= 0 for x in terms) or all(x.ideal.high <= 0 for x in terms)


def _sum(operation: Operation, terms: Sequence[Estimate]) -> Estimate:
    ideal, computed = terms[0].ideal, terms[0].computed
    for x in terms[1:]:
        ideal, computed = ideal + x.ideal, reach.unrounded(operation, [computed, x.computed])
    spill = math.inf
    for place, x in enumerate(terms):
        if not x.computed.finite:
            rest = sum(float(y.ideal.most) for other, y in enumerate(terms) if other != place) * SLACK
            spill = min(spill, x.spill / SLACK - rest if rest < math.inf else -math.inf)
    if not _have_one_sign(terms):
        return estimate(ideal, computed, 0, math.fsum(x.error for x in terms), spill)
    relative, absolute = np.max([x.relative for x in terms], axis=0), np.sum([x.absolute for x in terms], axis=0)
    return estimate(ideal, computed, relative, absolute * (1 + len(terms) * 2.0**-52), spill)


def _product(ideal: Interval, computed: Reach, a: Estimate, b: Estimate) -> Estimate:
    relative = a.relative + b.relative + a.relative * b.relative
    cross = _times(a.ideal.most * (1 + a.relative), b.absolute) + _times(b.ideal.most * (1 + b.relative), a.absolute)
    if a is b:  # 2 |x| e <= t x^2 + e^2 / t, which keeps a variance's error small where it is small
        rest = _over(_times(*[a.absolute * (1 + a.relative)] * 2), np.abs(TRADES))
        trade = (TRADES > 0) & (rest < cross)
        relative, cross = relative + trade * TRADES, np.where(trade, rest, cross)
    spills = (
        x.spill * float(y.ideal.least) / SLACK if x.spill > 0 and (y.ideal | y.computed.values).least > 0 else -math.inf
        for x, y in ((a, b), (b, a))
        if not x.computed.finite
    )
    return estimate(ideal, computed, relative, cross + _times(a.absolute, b.absolute), min(spills, default=math.inf))


def _exponential(ideal: Interval, computed: Reach, x: Estimate, scale: float) -> Estimate:
    """An error in the exponent is a relative one, and one that grows with -x is outrun by the decay."""
    vanished = 0.0 if x.computed.values.low > -math.inf else np.exp(-x.spill * scale / SLACK**2) + TINY
    relative = np.expm1(x.error * scale)
    near_zero = (_times(x.relative, np.maximum(x.ideal.high, 0)) + x.absolute) * scale
    far = np.exp(x.absolute * scale) * (x.absolute * scale + x.relative / (math.e * (1 - x.relative)))
    decayed = np.min(np.maximum(_times(np.expm1(near_zero), ideal.high), far))
    absolute = np.minimum(decayed, _times(relative, ideal.high))
    proportional = (TRADES >= 0) & (relative < 1)
    return estimate(
        ideal, computed, np.where(proportional, relative, 0), np.where(proportional, 0, absolute) + vanished
    )


def _through(op: Op, x: Estimate) -> tuple[ArrayLike, ArrayLike]:
    """The relative and absolute error of a smooth function."""
    between, share = x.ideal | x.computed.values, min(x.relative_error, 1.0)
    slope = DERIVATIVES[op](between).most
    absolute, grown = _times(slope, x.error), _over(share, 1 - share)
    if op in (Op.LOG, Op.LOG2):
        return 0, np.minimum(absolute, grown / (1 if op is Op.LOG else math.log(2)))
    if op in (Op.TANH, Op.ERF):  # odd and concave, so |x f'(x)| <= |f(x)|
        steepest = DERIVATIVES[op](ZERO).most
        return x.relative / (1 - x.relative), np.where(TRADES < 0, absolute, _times(steepest, x.absolute))
    if op is Op.SQRT:
        absolute = np.minimum(absolute, np.sqrt(x.error))
        if share == 1:
            return x.relative, np.where(TRADES < 0, absolute, np.sqrt(x.absolute))
        relative = share / (1 + math.sqrt(1 - share))
    else:
        relative = float(np.minimum(grown, _over(x.error, x.computed.values.least))) if op is Op.RCP else math.inf
    proportional = (TRADES >= 0) & (relative < 1)
    return np.where(proportional, relative, 0), np.where(proportional, 0, absolute)


def of_rounding(operation: Operation, x: Estimate, error: Error) -> Estimate:
    """What an operation makes of its exact result."""
    computed, type = reach.rounded(operation, x.computed, error), formats_of(operation)[1]
    u, eta = error if x.computed.values.least < math.inf else NO_ERROR
    relative, absolute = x.relative + u + x.relative * u, x.absolute + _times(x.absolute, u) + eta
    threshold, size = float(formats.largest(type)), x.computed.values.most
    if Flag.APPROX in operation.flags:
        threshold = (threshold - float(eta)) / (1 + float(u))
    else:
        # The error of a rounding is that of the power of two below.
        size = np.where(np.isinf(size), size, np.ldexp(0.5, np.frexp(np.nextafter(size, 0))[1]))
        if operation.rounding is Rounding.NEAREST:
            threshold = min(threshold * (1 + float(ulps(type, 0.25).relative)), np.finfo(np.float64).max)
    relative[0], absolute[0] = 0, x.error + _times(u, size) + eta
    if operation.rounding is not Rounding.NEAREST and x.computed.values.most > threshold:
        absolute[:] = math.inf  # rounding inward stops at the greatest number
    own = (
        math.inf if x.computed.values.least == math.inf else np.max((threshold - x.absolute) / (1 + x.relative)) / SLACK
    )
    return estimate(x.ideal, computed, relative, absolute, min(own, math.inf if x.computed.finite else x.spill))


def of_summation(operation: Operation, x: Estimate, terms: Sequence[Estimate], error: Error) -> Estimate:
    """What a tensor core, or additions in an open order, make of an exact sum."""
    computed = reach.summed(formats_of(operation)[1], [term.computed for term in terms], error)
    u, eta = error
    if _have_one_sign(terms):
        relative, absolute = np.max([t.relative for t in terms], axis=0), np.sum([t.absolute for t in terms], axis=0)
        return estimate(x.ideal, computed, relative + u + relative * u, absolute * (1 + u) + eta)
    size = math.fsum(float(term.computed.values.most) for term in terms)
    return estimate(x.ideal, computed, 0, x.error + _times(u, size) + eta)
