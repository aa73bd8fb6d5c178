"""Integer operations on `Affine` values: the arithmetic of addresses, guards and trip counts.

Each rule returns an integer congruent to the result, or raises `Split` or `Undecided`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from equikern.ir.ops import Flag, Op, Operation
from equikern.semantics.affine import Affine, extremes, nonzero
from equikern.semantics.cases import Case, Undecided
from equikern.semantics.integers import evaluator, signed, wrapped
from equikern.semantics.rewrite import operand_type

Rule = Callable[..., Affine]


def _exact(case: Case, operation: Operation, number: Affine) -> Affine:
    return case.wrap(number, operand_type(operation).bits, Flag.SIGNED in operation.flags)


def _truth(value: Any) -> Affine:
    return Affine.of(value.astype(np.int64) if isinstance(value, np.ndarray) else int(value))


def _same_everywhere(case: Case, number: Affine) -> int:
    """The value of an operand that a rule needs to be one known number."""
    number = case.expanded(number)
    if number.terms:
        case.pin(number.symbols)
    low, high = extremes(number.offset)
    if low != high:
        raise Undecided("an operand differs between lanes")
    return low


def _floor(case: Case, number: Affine, divisor: int) -> Affine:
    """Also sees the division in `x * magic >> shift`, wherever the two agree over the range of x."""
    scale = number.content
    if number.terms and 1 < scale < divisor and divisor % scale:
        factor = number.primitive
        low, high = case.hull(factor)
        meant = -(-divisor // scale)
        if low >= 0 and (scale * meant - divisor) * high < divisor:
            return case.divide(factor, meant)[0]
    return case.divide(number, divisor)[0]


def _less(case: Case, operation: Operation, a: Affine, b: Affine) -> Affine:
    a, b = _exact(case, operation, a), _exact(case, operation, b)
    if max(abs(end) for number in (a, b) for end in case.hull(number)) >= 1 << 62:
        raise Undecided("a difference may wrap")
    return _truth(case.less(a, b))


def _equal(case: Case, operation: Operation, a: Affine, b: Affine) -> Affine:
    return _truth(case.equal(case.wrap(a - b, operand_type(operation).bits, signed=True), 0))


def _least(case: Case, operation: Operation, a: Affine, b: Affine) -> Affine:
    # Where they are equal either will do, which spares a split at that point.
    a, b = _exact(case, operation, a), _exact(case, operation, b)
    return a if case.hull(a)[1] <= case.hull(b)[0] else b + (a - b) * _less(case, operation, a, b)


def _quotient(case: Case, operation: Operation, a: Affine, b: Affine) -> Affine:
    a, divisor = _exact(case, operation, a), _same_everywhere(case, _exact(case, operation, b))
    sign = 1 - 2 * _truth(case.less(a, 0))
    return case.divide(a * sign, abs(divisor))[0] * sign * (1 if divisor > 0 else -1)


def _shift_left(case: Case, operation: Operation, a: Affine, count: Affine) -> Affine:
    if count.terms:
        raise Undecided("a shift count is not known")
    bits = operand_type(operation).bits
    return a * Affine.of(signed(evaluator(operation)(1, wrapped(count.offset, bits)), bits))


def _shift_right(case: Case, operation: Operation, a: Affine, count: Affine) -> Affine:
    places = _same_everywhere(case, count)
    if not 0 <= places < 63:
        if places != 63:
            raise Undecided("a shift count is out of range")
        negative = _truth(case.less(case.wrap(a, operand_type(operation).bits, signed=True), 0))
        return negative * (-1 if Flag.SIGNED in operation.flags else int(operand_type(operation).bits == 64))
    return _floor(case, _exact(case, operation, a), 1 << places)


def _high_half(case: Case, operation: Operation, a: Affine, b: Affine) -> Affine:
    bits = operand_type(operation).bits
    a, b = _exact(case, operation, a), _exact(case, operation, b)
    if bits > 32 or math.prod(max(map(abs, case.hull(number))) for number in (a, b)) >= 1 << 63:
        raise Undecided("a product is too wide")
    return _floor(case, a * b, 1 << bits)


def _possible_ones(case: Case, number: Affine, bits: int) -> Any:
    """In each lane, a mask that covers every bit that may be set."""
    number = number.reduced(bits)
    if not number.terms:
        return number.offset
    step, (low, high) = number.step & -number.step, case.hull(number)
    top = (1 << high.bit_length()) - 1 if low >= 0 and high < 1 << 62 else -1
    return top & -step | number.offset & step - 1


def _masked(case: Case, number: Affine, mask: int) -> Affine:
    """`number & mask`, as a sum of remainders: one for each place where the mask's bits change."""
    total = number if mask < 0 else Affine({})
    changes = mask ^ mask >> 1
    for place in range(changes.bit_length()):
        if changes >> place & 1:
            if place >= 62:
                raise Undecided("a mask is too wide")
            remainder = case.divide(number, 2 << place)[1]
            total += remainder if mask >> place & 1 else -remainder
    return total


def _and(case: Case, operation: Operation, a: Affine, b: Affine) -> Affine:
    bits = operand_type(operation).bits
    a, b = sorted((case.expanded(a).reduced(bits), case.expanded(b).reduced(bits)), key=lambda number: not number.terms)
    if not a.terms:
        return Affine.of(a.offset & b.offset)
    if not nonzero(_possible_ones(case, a, bits) & _possible_ones(case, b, bits)):
        return Affine({})
    if b.terms:
        raise Undecided("neither operand of a bitwise operation is known")
    step = a.step & -a.step  # below this the bits of `a` are known, and above it the mask must be the same in all lanes
    low, high = extremes(b.offset & -step)
    if low != high:
        raise Undecided("a mask differs between lanes")
    known = a.offset & step - 1
    return _masked(case, a - known, low) + (known & b.offset)


def joining_test(operation: Operation, a: object, b: object) -> Op | None:
    """If a comparison with a constant only asks whether some bits are all clear: how its truths for i and for j
    combine into its truth for i | j."""
    known, ones = b if isinstance(b, int) else a, operand_type(operation).mask
    if not isinstance(known, int):
        return None
    if operation.op is Op.EQ:
        return Op.AND if known == 0 else None
    if Flag.SIGNED in operation.flags:
        return (Op.OR if known == 0 else None) if known is b else Op.AND if known == ones else None
    limit = known if known is b else known + 1
    return None if limit & (limit - 1) else Op.AND if known is b else Op.OR


RULES: dict[Op, Rule] = {
    Op.ADD: lambda case, operation, a, b: a + b,
    Op.SUB: lambda case, operation, a, b: a - b,
    Op.MUL: lambda case, operation, a, b: a * b,
    Op.MULHI: _high_half,
    Op.DIV: _quotient,
    Op.REM: lambda case, operation, a, b: a - b * _quotient(case, operation, a, b),
    Op.MIN: _least,
    Op.MAX: lambda case, operation, a, b: a + b - _least(case, operation, a, b),
    Op.AND: _and,
    Op.OR: lambda case, operation, a, b: a + b - _and(case, operation, a, b),
    Op.XOR: lambda case, operation, a, b: a + b - 2 * _and(case, operation, a, b),
    Op.SHL: _shift_left,
    Op.SHR: _shift_right,
    Op.EXTEND: _exact,
    Op.EQ: _equal,
    Op.LT: _less,
}
