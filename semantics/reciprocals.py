"""Division as compilers spell it: the high half of a product with a reciprocal, then corrections and shifts.

The steps on the way are no affine functions of the dividend, so they are left as terms. After each, `quotient` reads
the terms as floor(x * ratio), and sees whether that is a division by a whole number over the range of x.
"""

from __future__ import annotations

import functools
import math
from fractions import Fraction
from typing import NamedTuple

from equikern.ir.ops import Flag, Op, Operation
from equikern.semantics import values
from equikern.semantics.affine import Affine, nonzero
from equikern.semantics.cases import Case
from equikern.semantics.integers import signed
from equikern.semantics.lanes import Terms
from equikern.semantics.rewrite import operand_type
from equikern.semantics.values import Value

MARGIN = 256  # a multiplier that is not so many times its divisor would look like a reciprocal by chance
MAX_STEPS = 8


class Scaled(NamedTuple):
    """floor(x * ratio), where x is not negative."""

    x: Affine
    ratio: Fraction


def begins_division(case: Case, operation: Operation, *operands: Value) -> bool:
    """Whether this is the product with a reciprocal. Only speed depends on the answer."""
    product = _product(case, operation, *operands) if operation.op in (Op.MULHI, Op.SHR) else None
    return product is not None and _is_reciprocal(product.ratio)


@functools.lru_cache
def _is_reciprocal(ratio: Fraction) -> bool:
    """Whether it is 2^n / d rounded up, perhaps less the 1 that did not fit in a register."""
    if abs(ratio.numerator) <= MARGIN:
        return False
    for multiplier in (ratio.numerator, ratio.numerator + ratio.denominator):
        power = ratio.denominator
        while multiplier > 0 and (divisor := -(-power // multiplier)) * MARGIN < multiplier:
            if divisor > 2 and multiplier * divisor - power < divisor:
                return True
            power *= 2
    return False


def quotient(case: Case, value: Terms) -> Affine | None:
    scaled = _read(case, value, MAX_STEPS)
    if scaled is None or scaled.ratio <= 0:
        return None
    x, ratio = scaled
    most, divisor = case.hull(x)[1], math.ceil(1 / ratio)
    if most * ratio < 1:
        return Affine({})
    # x * ratio is x / divisor and a little more, which must not reach the next multiple of 1 / divisor.
    return case.divide(x, divisor)[0] if (ratio * divisor - 1) * most < 1 else None


def _product(case: Case, operation: Operation, a: Value, b: Value) -> Scaled | None:
    bits = operand_type(operation).bits
    if isinstance(a, int) and operation.op is Op.MULHI:
        a, b = b, a
    if not isinstance(a, Affine) or not isinstance(b, int):
        return None
    a = a.reduced(bits)
    least, most = case.hull(a)
    if not a.terms or least < 0 or most >> bits - 1:
        return None
    if operation.op is Op.MULHI:
        return Scaled(a, Fraction(signed(b, bits) if Flag.SIGNED in operation.flags else b, 1 << bits))
    return Scaled(a.primitive, Fraction(a.content, 1 << b)) if b < bits else None


def _step(value: Value) -> tuple[Operation, list[Value]] | None:
    """The operation that made every lane, and its operands."""
    if not isinstance(value, Terms) or value.shape.support:
        return None
    first, *others = value.shape.templates
    if not isinstance(first.head, Operation) or any(other.head != first.head for other in others):
        return None
    return first.head, [values.operand(value, position) for position in range(len(first.children))]


def _read(case: Case, value: Value, depth: int) -> Scaled | None:
    """An integer that is congruent to the value."""
    if not depth or not (step := _step(value)):
        return None
    operation, operands = step
    match operation.op, operands:
        case Op.MULHI | Op.SHR, (a, b) if not isinstance(a, Terms):
            return _product(case, operation, a, b)
        case Op.SHR, (a, int(places)) if places < operand_type(operation).bits:
            inner = _exact(case, operation, _read(case, a, depth - 1))
            return inner and Scaled(inner.x, inner.ratio / (1 << places))
        case Op.EXTEND, (a,):
            return _exact(case, operation, _read(case, a, depth - 1))
        case Op.EXTRACT, (a,) if operation.data == 0:
            return _read(case, a, depth - 1)
        case Op.ADD, (a, b):
            return _sum(case, operation, a, b, depth - 1) or _sum(case, operation, b, a, depth - 1)
    return None


def _exact(case: Case, operation: Operation, scaled: Scaled | None) -> Scaled | None:
    """The operand, if it is the very number that the operation reads, signed or not."""
    fits = scaled and 0 <= scaled.ratio * case.hull(scaled.x)[1] < 1 << operand_type(operation).bits - 1
    return scaled if fits else None


def _sum(case: Case, operation: Operation, t: Value, other: Value, depth: int) -> Scaled | None:
    """`t + x`, or `t + (x - t) / 2`, which is their mean."""
    if (scaled := _read(case, t, depth)) is None:
        return None
    if _same(other, scaled.x):
        return Scaled(scaled.x, scaled.ratio + 1)
    match _step(other):
        case Operation(op=Op.SHR), (gap, int(1)) if 0 <= scaled.ratio <= 1:
            match _step(gap):
                case Operation(op=Op.SUB), (x, Terms() as less) if less == t and _same(x, scaled.x):
                    whole = _exact(case, operation, Scaled(scaled.x, Fraction(1)))
                    return whole and Scaled(scaled.x, (scaled.ratio + 1) / 2)
    return None


def _same(value: Value, x: Affine) -> bool:
    return isinstance(value, Affine) and not (difference := value - x).terms and not nonzero(difference.offset)
