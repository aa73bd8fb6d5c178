"""Computed values as affine functions of a few inputs, on many small boxes of them at once.

Rounding errors and curvature go into a radius, which shrinks to the rounding errors alone as the boxes do. Integers are
unsigned numbers. Within one binade a float's bits are affine in it, which is how tricks with bits are followed.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.types import Type, integer
from equikern.semantics import integers
from equikern.semantics.ieee import accuracy, formats, intervals, reach
from equikern.semantics.ieee.arithmetic import COMPARISONS, flushes, formats_of, integer_limits
from equikern.semantics.ieee.formats import Bits, Doubles
from equikern.semantics.ieee.intervals import DERIVATIVES, EXTENSIONS, SLACK, TINY, Interval, Mask
from equikern.semantics.ieee.reach import NEVER, Reach

_ROUNDOFF = 2.0**-50  # of the doubles in which a form is kept


class Form(NamedTuple):
    """A finite value is within `radius` of `center + sum(slopes * t)`, where t in [-1, 1] places each input.

    `positive` is set where the sign bit is known to be clear, and `negative` where it is known to be set.
    """

    center: Doubles
    slopes: Doubles  # by input, then by box
    radius: Doubles
    reach: Reach
    positive: Mask = NEVER
    negative: Mask = NEVER

    @property
    def spread(self) -> Doubles:
        return np.asarray((np.abs(self.slopes).sum(axis=0) + self.radius) * SLACK)

    @property
    def is_point(self) -> Mask:
        return np.asarray((self.reach.values.low == self.reach.values.high) & ~self.reach.nan)


_FLAT = np.zeros((1, 1))


def flat(results: Reach) -> Form:
    """A form that knows only its range."""
    low, high = results.values.low, results.values.high
    center = np.nan_to_num(low / 2 + high / 2, posinf=0, neginf=0)
    return Form(center, _FLAT, np.asarray((results.values - intervals.point(center)).most), results)


def variable(place: int, count: int, low: Doubles, high: Doubles) -> Form:
    form = flat(Reach(Interval(low, high)))
    slopes = np.zeros((count, len(low)))
    slopes[place] = form.radius
    return Form(form.center, slopes, np.zeros(()), form.reach, ~np.signbit(low), np.signbit(high))


def linear(terms: Sequence[tuple[ArrayLike, Form]], constant: ArrayLike = 0.0, radius: ArrayLike = 0.0) -> Form:
    """A sum of multiples of forms. Its reach is left for `settled` to say."""
    center = sum((np.multiply(scale, x.center) for scale, x in terms), np.asarray(constant, np.float64))
    slopes = sum((np.multiply(scale, x.slopes) for scale, x in terms), _FLAT)
    size = sum((np.abs(scale) * (np.abs(x.center) + x.spread) for scale, x in terms), np.abs(constant))
    loose = sum((np.abs(scale) * x.radius for scale, x in terms), np.asarray(radius, np.float64))
    return Form(center, slopes, (loose + size * _ROUNDOFF + TINY) * SLACK, reach.ANYTHING)


def chosen(mask: ArrayLike, a: Form, b: Form) -> Form:
    results = Reach(a.reach.values.where(mask, b.reach.values), np.where(mask, a.reach.nan, b.reach.nan))
    center, slopes, radius, positive, negative = (
        np.where(mask, x, y) for x, y in zip(a[:3] + a[4:], b[:3] + b[4:], strict=True)
    )
    return Form(center, slopes, radius, results, positive, negative)


def settled(form: Form, results: Reach, valid: ArrayLike = True) -> Form:
    """Let a form and a range tighten each other."""
    valid = np.logical_and(valid, results.finite & np.isfinite(form.center + form.spread))
    values = (results.values & intervals.point(form.center).widened(form.spread)).where(valid, results.values)
    plain = flat(Reach(values, results.nan))
    return chosen(valid & (form.radius < plain.radius), Form(*form[:3], plain.reach), plain)


def apply(operation: Operation, operands: Sequence[Form]) -> Form:
    op, (source, type) = operation.op, formats_of(operation)
    if op is Op.SELECT:
        truth, a, b = operands
        either = flat(Reach(a.reach.values | b.reach.values, a.reach.nan | b.reach.nan))
        return chosen(truth.is_point, chosen(truth.center > 0.5, a, b), either)
    if op in COMPARISONS:
        return flat(Reach(Interval(*reach.compare(operation, *(x.reach for x in operands)))))
    if op is Op.TO_INT:
        return _to_int(operation, *operands)
    if op is Op.TO_FLOAT:
        operands = [_read(source, operation.flags, *operands)]
    return _float(operation, operands) if op.is_float else _integer(operation, type, operands)


# Floats.


def _float(operation: Operation, operands: Sequence[Form]) -> Form:
    results = reach.reach(operation, [x.reach for x in operands])
    values = [x.reach.values for x in operands]
    valid = functools.reduce(np.logical_and, (x.reach.finite for x in operands))
    if flushes(operation)[0]:
        tiny = accuracy.least_normal(formats_of(operation)[0])
        operands = [_blurred(x, tiny * (x.reach.values.least < tiny)) for x in operands]
    exact = _exact(operation.op, operands)
    (relative, absolute), size = accuracy.error_of(operation, values), np.abs(exact.center) + exact.spread
    if operation.op is Op.ROUND:
        absolute = absolute + 1
    low, high = reach.clamp_of(operation)
    if operation.flags & (Flag.SAT | Flag.RELU | Flag.SATFINITE):
        valid = valid & (exact.center - exact.spread > low) & (exact.center + exact.spread < high)
    if operation.rounding is not Rounding.NEAREST:  # rounding inward hides an overflow
        valid = valid & (size < float(formats.largest(formats_of(operation)[1])))
    form = settled(exact._replace(radius=(exact.radius + relative * size + absolute) * SLACK), results, valid)
    return form._replace(positive=~form.reach.nan) if operation.op is Op.FABS else form


def _blurred(x: Form, radius: ArrayLike) -> Form:
    return linear([(1, x)], radius=radius)._replace(reach=Reach(x.reach.values.widened(radius)))


def _exact(op: Op, operands: Sequence[Form]) -> Form:
    a, b = operands[0], operands[min(1, len(operands) - 1)]
    match op:
        case Op.FADD | Op.FSUB:
            return linear([(1, a), (1 if op is Op.FADD else -1, b)])
        case Op.FMUL:
            return _product(a, b)
        case Op.FMA:
            return linear([(1, _product(a, b)), (1, operands[2])])
        case Op.FDIV:
            return _product(a, _smooth(Op.RCP, b))
        case Op.FNEG:
            return linear([(-1, a)])
        case Op.FABS:
            return linear([(_sign(a, zero_will_do=True), a)])
        case Op.COPYSIGN:
            return linear([(_sign(a, zero_will_do=True) * _sign(b), a)])
        case Op.FMIN | Op.FMAX:
            x, y = (a.reach.values, b.reach.values)[:: 1 if op is Op.FMAX else -1]
            return chosen(x.low >= y.high, a, chosen(y.low >= x.high, b, flat(reach.ANYTHING)))
    return _smooth(op, a) if op in DERIVATIVES else a


def _sign(x: Form, zero_will_do: bool = False) -> Doubles:
    """NaN where it is not known."""
    values, beyond = x.reach.values, np.greater_equal if zero_will_do else np.greater
    known = [(beyond(values.low, 0) & ~x.reach.nan) | x.positive, (beyond(0, values.high) & ~x.reach.nan) | x.negative]
    return np.select(known, [1.0, -1.0], math.nan)


def _product(a: Form, b: Form) -> Form:
    return linear([(b.center, a), (a.center, b)], -a.center * b.center, a.spread * b.spread)


def _smooth(op: Op, x: Form) -> Form:
    """By the mean value theorem."""
    middle = intervals.point(x.center)
    value, slope = flat(Reach(EXTENSIONS[op](middle))), flat(Reach(DERIVATIVES[op](x.reach.values | middle)))
    offset = x._replace(center=np.zeros(()))
    return linear([(slope.center, offset)], value.center, value.radius + slope.radius * x.spread)


# Bits.


def reinterpreted(x: Form, source: Type, type: Type) -> Form:
    """The same bits as another type."""
    if source.is_float and type.is_float:
        return reinterpreted(_bits_of(source, x), integer(source.bits), type)
    if source.is_float:
        return _bits_of(source, x)
    if not type.is_float:
        return x
    if type.bits > 32:
        return flat(reach.ANYTHING)
    first, last = _ends(x)
    a, b = formats.decode(type, first), formats.decode(type, last)
    nan = np.isnan(a) | np.isnan(b) | (np.signbit(a) != np.signbit(b))
    results = Reach(intervals.WHOLE.where(nan, Interval(np.minimum(a, b), np.maximum(a, b))), nan)
    unit = _unit(type, first)
    return settled(linear([(unit, x)], a - unit * first), results, _one_binade(type, first, last))


def _bits_of(type: Type, x: Form) -> Form:
    sign, size = _sign(x), abs(x.reach.values)
    near, far = (formats.encode(type, np.copysign(end, sign)) for end in (size.low, size.high))
    known = ~np.isnan(sign) & ~x.reach.nan & (type.bits <= 32)
    results = Reach(Interval(near, far).where(known, _whole(type)))
    unit = _unit(type, near)
    return _counted(
        linear([(1 / unit, x)], near - formats.decode(type, near) / unit), results, known & _one_binade(type, near, far)
    )


def _one_binade(type: Type, first: Bits, last: Bits) -> Mask:
    return np.asarray((first ^ last) >> np.uint64(type.bits - 1 - type.exponent_bits) == 0)


def _unit(type: Type, bits: Bits) -> Doubles:
    """What one more in the pattern adds to the number."""
    x = formats.decode(type, bits)
    power = np.where(x == 0, formats.least_exponent(type), formats.exponent(type, x))
    return np.asarray(
        np.copysign(np.ldexp(1.0, power - type.fraction_bits) if not formats.padding(type) else math.nan, x)
    )


def _whole(type: Type) -> Interval:
    return Interval(0.0, float(type.mask))


def _ends(x: Form) -> tuple[Bits, Bits]:
    return np.asarray(x.reach.values.low).astype(np.uint64), np.asarray(x.reach.values.high).astype(np.uint64)


def _counted(form: Form, results: Reach, valid: ArrayLike = True) -> Form:
    """As `settled`, for a whole number."""
    form = settled(form, results, valid)
    whole = flat(Reach(Interval(np.ceil(form.reach.values.low), np.floor(form.reach.values.high))))
    return chosen(whole.is_point, whole, form._replace(reach=whole.reach))


def _wrapped(type: Type, form: Form, values: Interval, least: float = 0.0) -> Form:
    """A whole number, brought into the type's values from `least` up."""
    modulus = 2.0**type.bits
    turns = np.floor((values.low - least) / modulus)
    same = (turns == np.floor((values.high - least) / modulus)) & (values.most < 2.0**52)
    results = Reach((values - intervals.point(turns * modulus)).where(same, Interval(least, least + type.mask)))
    return _counted(linear([(1, form)], -turns * modulus), results, same)


def _read(type: Type, flags: Flag, x: Form) -> Form:
    return _wrapped(type, x, x.reach.values, float(integer_limits(type, flags)[0]))


def _to_int(operation: Operation, x: Form) -> Form:
    type = formats_of(operation)[1]
    tiny = accuracy.least_normal(formats_of(operation)[0]) * flushes(operation)[0]
    whole = reach.exact_values(operation, [x.reach.values.widened(tiny)])
    clamped = whole.clipped(*map(float, integer_limits(type, operation.flags))).where(~x.reach.nan, intervals.WHOLE)
    inside = (clamped.low == whole.low) & (clamped.high == whole.high)
    return _wrapped(type, chosen(inside, linear([(1, x)], radius=1), flat(Reach(clamped))), clamped)


def _integer(operation: Operation, type: Type, operands: Sequence[Form]) -> Form:
    rule = _INTEGER_RULES.get(operation.op)
    form = rule(operation, type, *operands) if rule else flat(Reach(_whole(type)))
    if operation.op in (Op.CALL, Op.DIV, Op.REM):
        return form
    value = np.asarray(integers.evaluator(operation)(*(_ends(x)[0] for x in operands)), np.float64)
    known = functools.reduce(np.logical_and, (x.is_point & (x.center < 2.0**52) for x in operands), value < 2.0**52)
    return chosen(known, flat(reach.only(value)), form)


def _sum(operation: Operation, type: Type, a: Form, b: Form) -> Form:
    op = Op.FADD if operation.op is Op.ADD else Op.FSUB
    return _wrapped(type, _exact(op, [a, b]), EXTENSIONS[op](a.reach.values, b.reach.values))


def _scaled(type: Type, x: Form, scale: ArrayLike, known: ArrayLike = True) -> Form:
    """Times a power of two, rounded down."""
    values = Interval(*(np.floor(np.multiply(end, scale)) for end in (x.reach.values.low, x.reach.values.high)))
    lost = np.less(scale, 1) / 2
    return _wrapped(type, linear([(scale, x)], -lost, lost), values.where(known, intervals.WHOLE))


def _shift(operation: Operation, type: Type, x: Form, count: Form) -> Form:
    if operation.op is Op.SHL:
        return _scaled(type, x, np.exp2(np.minimum(count.center, 64)), count.is_point)
    return _scaled(type, _read(type, operation.flags, x), np.exp2(-np.minimum(count.center, 64)), count.is_point)


def _masked(operation: Operation, type: Type, a: Form, b: Form) -> Form:
    """One operand must be constant, and keep all the bits that vary in the other or none."""
    x, mask = chosen(b.is_point, a, b), chosen(b.is_point, b, a)
    (first, last), bits, function = _ends(x), _ends(mask)[0], integers.evaluator(operation)
    varying = np.ldexp(1.0, np.frexp(first ^ last)[1]).astype(np.uint64) - np.uint64(1)
    low, high = (np.asarray(function(end, bits), np.float64) for end in (first & ~varying, first | varying))
    known, kept = mask.is_point & (type.bits <= 32), high - low == varying
    moved = low - (first & ~varying)
    values = (x.reach.values + intervals.point(moved)).where(kept, Interval(low, high))
    results = Reach(values.where(known & (kept | (operation.op is not Op.XOR)), _whole(type)))
    return _counted(linear([(1, x)], moved), results, known & kept)


def _ordered(operation: Operation, type: Type, a: Form, b: Form) -> Form:
    source = formats_of(operation)[0]
    a, b = (_read(source, operation.flags, x) for x in (a, b))
    if operation.op in (Op.MIN, Op.MAX):
        op = Op.FMIN if operation.op is Op.MIN else Op.FMAX
        return _wrapped(type, _exact(op, [a, b]), EXTENSIONS[op](a.reach.values, b.reach.values))
    test = Operation(Op.FLT if operation.op is Op.LT else Op.FEQ, type, source)
    return flat(Reach(Interval(*reach.compare(test, a.reach, b.reach))))


_INTEGER_RULES: dict[Op, Callable[..., Form]] = {
    **dict.fromkeys((Op.ADD, Op.SUB), _sum),
    **dict.fromkeys((Op.SHL, Op.SHR), _shift),
    **dict.fromkeys((Op.AND, Op.OR, Op.XOR), _masked),
    **dict.fromkeys((Op.MIN, Op.MAX, Op.LT, Op.EQ), _ordered),
    Op.MUL: lambda operation, type, a, b: _wrapped(type, _product(a, b), a.reach.values * b.reach.values),
    Op.EXTRACT: lambda operation, type, x: _scaled(type, x, 2.0**-operation.data),
    Op.EXTEND: lambda operation, type, x: _scaled(type, _read(operation.source, operation.flags, x), 1.0),
}
