"""Every result that the hardware may give, for operands within intervals."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.types import F32, TF32, Type
from equikern.semantics.ieee import accuracy, formats, rounding
from equikern.semantics.ieee.arithmetic import flushes, formats_of, rounds_bits
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.intervals import EXTENSIONS, ONE, SLACK, WHOLE, ZERO, Interval, Mask, point

NEVER = np.array(False)
TRUNCATION = Operation(Op.CONVERT, TF32, F32, rounding=Rounding.ZERO)  # what a tensor core does to a tf32 operand


class Reach(NamedTuple):
    """`values` holds the results other than NaN. A zero may have either sign."""

    values: Interval
    nan: Mask = NEVER

    @property
    def finite(self) -> Mask:
        return ~self.nan & (self.values.most < math.inf)


ANYTHING = Reach(WHOLE, ~NEVER)


def only(values: Doubles) -> Reach:
    return Reach(point(values), np.isnan(values))


def clamp_of(operation: Operation) -> tuple[float, float]:
    if Flag.SAT in operation.flags:
        return 0.0, 1.0
    top = float(formats.largest(formats_of(operation)[1])) if Flag.SATFINITE in operation.flags else math.inf
    return 0.0 if Flag.RELU in operation.flags else -top, top


def reach(operation: Operation, operands: Sequence[Reach]) -> Reach:
    """Of an operation that gives a float."""
    source, type = formats_of(operation)
    surely = Flag.FUSABLE not in operation.flags  # a fused product is not flushed
    if flushes(operation)[0]:
        flushed = {id(x): Reach(_flushed(source, x.values, surely), x.nan) for x in operands}
        operands = [flushed[id(x)] for x in operands]
    exact, nan = unrounded(operation, operands)
    if operation.op in (Op.FADD, Op.FMA) and operation.rounding is not Rounding.NEAREST and operation.data is None:
        exact = _directed_sum(operation, *(x.values for x in operands))
    exact = exact.clipped(*clamp_of(operation))
    if Flag.SAT in operation.flags:
        exact, nan = (exact | ZERO).where(nan, exact), NEVER
    error = accuracy.error_before_flushing(operation, [x.values for x in operands])
    values, nan = rounded(operation, Reach(exact, nan), error)
    return Reach(_flushed(type, values, surely) if flushes(operation)[1] else values, nan)


def unrounded(operation: Operation, operands: Sequence[Reach]) -> Reach:
    exact = exact_values(operation, [x.values for x in operands])
    if operation.op in (Op.FMIN, Op.FMAX) and Flag.NAN not in operation.flags:
        a, b = operands
        return Reach(exact | b.values.where(a.nan, exact) | a.values.where(b.nan, exact), a.nan & b.nan)
    return Reach(exact, _gives_nan(operation.op, operands))


def rounded(operation: Operation, exact: Reach, error: accuracy.Error) -> Reach:
    """What an operation makes of its exact results. A product that may be fused also reaches those themselves."""
    type, (values, nan) = formats_of(operation)[1], exact
    if operation.data == accuracy.EXACT:
        return exact
    if Flag.APPROX in operation.flags:
        values, nan = _approximated(operation, values, error), nan | np.isinf(error.absolute)
    else:
        values = Interval(*(formats.rounded(type, end, operation.rounding) for end in (values.low, values.high)))
    if flushes(operation)[1]:
        # Even the least normal number may be flushed, if it was rounded up to.
        values = (values | ZERO).where(values.least <= accuracy.least_normal(type), values)
    if operation.op is Op.FMUL and Flag.FUSABLE in operation.flags:
        values |= exact.values
    if not formats.has_infinity(type):
        nan = nan | np.isinf(values.most)
    return Reach(WHOLE.where(nan & rounds_bits(operation), values), nan)


def exact_values(operation: Operation, operands: Sequence[Interval]) -> Interval:
    """Before any rounding to the format, and before any clamp."""
    if operation.op in (Op.ROUND, Op.TO_INT):
        whole = formats.TO_WHOLE[operation.rounding]
        return Interval(whole(operands[0].low), whole(operands[0].high))
    return EXTENSIONS[operation.op](*operands)


def dot_reach(operation: Operation, operands: Sequence[Reach]) -> Reach:
    """Over the operands c, a0, b0, a1, b1, ..."""
    c, *factors = operands
    if operation.source == TF32:
        factors = [reach(TRUNCATION, [x]) for x in factors]
    products = [
        Reach(a.values * b.values, ~(a.finite & b.finite)) for a, b in zip(factors[::2], factors[1::2], strict=True)
    ]
    error = accuracy.dot_error(operation, functools.reduce(np.maximum, (x.values.most for x in factors)))
    return summed(formats_of(operation)[1], [c, *products], error)


def summed(type: Type, terms: Sequence[Reach], error: accuracy.Error) -> Reach:
    """A sum whose error is relative to the sum of its terms' magnitudes, as any partial sum is."""
    values = [term.values for term in terms]
    size = sum(map(abs, values), ZERO).high
    radius = (error.relative * size + error.absolute) * SLACK
    result = _within(type, sum(values, ZERO).widened(radius))
    positive = functools.reduce(np.logical_and, (x.low >= 0 for x in values))
    finite = functools.reduce(
        np.logical_and, (~term.nan for term in terms), size + radius < float(formats.largest(type))
    )
    return Reach(result.clipped(np.where(positive, 0, -math.inf), math.inf).where(finite, WHOLE), ~finite)


def compare(operation: Operation, a: Reach, b: Reach) -> tuple[Mask, Mask]:
    """Where a comparison must hold, and where it may."""
    x, y = a.values, b.values
    if flushes(operation)[0]:
        x, y = (_flushed(formats_of(operation)[0], values) for values in (x, y))
    if operation.op is Op.FEQ:
        must, may = (x.high <= y.low) & (y.high <= x.low), (x.low <= y.high) & (y.low <= x.high)
        must = must | (a is b)
    elif operation.op is Op.FLT:
        must, may = x.high < y.low, x.low < y.high
    else:
        must, may = x.high <= y.low, x.low <= y.high
    return must & ~a.nan & ~b.nan, may


def _directed_sum(operation: Operation, *operands: Interval) -> Interval:
    """Ends that round as the exact ones do. Moved outward they might not, and a floor would never be certain."""
    a, b = operands if operation.op is Op.FADD else (operands[0] * operands[1], operands[2])
    add = functools.partial(rounding.add, formats_of(operation)[1], operation.rounding)
    return Interval(add(a.low, b.low), add(a.high, b.high))


def _flushed(type: Type, x: Interval, surely: bool = True) -> Interval:
    tiny = accuracy.least_normal(type)
    return ZERO.where(surely & (x.most < tiny), (x | ZERO).where(x.least < tiny, x))


def _approximated(operation: Operation, exact: Interval, error: accuracy.Error) -> Interval:
    scale = ONE.widened(error.relative)
    low, high = ((point(end) * scale).widened(error.absolute) for end in (exact.low, exact.high))
    type, result = formats_of(operation)[1], low | high
    if operation.op is Op.CONVERT:  # of a product that a sum takes unrounded, so it need not be a float
        return result.where(result.most <= float(formats.largest(type)), WHOLE)
    result = _within(type, result)
    if operation.op in (Op.EXP, Op.EXP2, Op.SQRT):
        result = result.clipped(0, math.inf)
    if operation.op in (Op.TANH, Op.ERF) and accuracy.is_library(operation):
        result = result.clipped(-1, 1)
    return result.where(np.isfinite(error.absolute), WHOLE)


def _within(type: Type, x: Interval) -> Interval:
    """The numbers of a format in an interval. Past the greatest there is infinity."""
    top = float(formats.largest(type))
    low, high = formats.rounded(type, x.low, Rounding.UP), formats.rounded(type, x.high, Rounding.DOWN)
    return Interval(np.where(x.low < -top, -math.inf, low), np.where(x.high > top, math.inf, high))


def _gives_nan(op: Op, operands: Sequence[Reach]) -> Mask:
    nan: Mask = functools.reduce(np.logical_or, (x.nan for x in operands))
    a, *others = (x.values for x in operands)
    match op:
        case Op.FADD | Op.FSUB:
            return nan | _opposed(a, others[0] if op is Op.FADD else -others[0])
        case Op.FMUL:
            return nan | _zero_times_infinity(a, others[0])
        case Op.FMA:
            return nan | _zero_times_infinity(a, others[0]) | _opposed(a * others[0], others[1])
        case Op.FDIV:
            zeros = np.maximum(a.least, others[0].least) == 0
            return np.asarray(nan | zeros | np.isinf(np.minimum(a.most, others[0].most)))
        case Op.SQRT | Op.RSQRT | Op.LOG | Op.LOG2:
            return nan | (a.low < 0)
        case Op.SIN | Op.COS:
            return nan | np.isinf(a.most)
    return nan


def _opposed(a: Interval, b: Interval) -> Mask:
    return (np.isposinf(a.high) & np.isneginf(b.low)) | (np.isneginf(a.low) & np.isposinf(b.high))


def _zero_times_infinity(a: Interval, b: Interval) -> Mask:
    return np.asarray((((a.least == 0) & np.isinf(b.most)) | ((b.least == 0) & np.isinf(a.most))) & (a is not b))
