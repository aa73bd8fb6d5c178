"""Sums, products, quotients and roots of doubles, such that rounding them to a format rounds only once.

A narrow format gets a double that rounds as the exact result does. An f64 gets the rounded result itself.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from equikern.ir.ops import Rounding
from equikern.ir.types import F64, Type
from equikern.semantics.ieee.formats import Doubles, round_fraction


def add(type: Type, rounding: Rounding, a: Doubles, b: Doubles) -> Doubles:
    total = -(-a - b) if rounding is Rounding.DOWN else a + b  # x - x is -0 only when rounding down
    if type != F64:
        return _to_odd(total, two_sum(a, b)[1])
    return total if rounding is Rounding.NEAREST else _redo(total, lambda x, y: x + y, rounding, a, b)


def multiply(type: Type, rounding: Rounding, a: Doubles, b: Doubles) -> Doubles:
    if type != F64 or rounding is Rounding.NEAREST:
        return a * b
    return _redo(a * b, lambda x, y: x * y, rounding, a, b)


def fma(type: Type, rounding: Rounding, a: Doubles, b: Doubles, c: Doubles) -> Doubles:
    if type != F64:
        return add(type, rounding, a * b, c)
    # Boldo and Melquiond's emulation, which holds far from overflow and underflow.
    high, low = _two_product(a, b)
    total, rest = two_sum(c, high)
    quick = total + _to_odd(*two_sum(rest, low))
    safe = _moderate(a) & _moderate(b) & (_moderate(c) | (c == 0)) & (quick != 0) & (rounding is Rounding.NEAREST)
    plain = np.where(np.isinf(c) & np.isfinite(a) & np.isfinite(b), c, add(type, rounding, high, c))
    return _redo(np.where(safe, quick, plain), lambda x, y, z: x * y + z, rounding, a, b, c, where=~safe)


def divide(type: Type, rounding: Rounding, a: Doubles, b: Doubles) -> Doubles:
    """An inexact quotient of 24-bit numbers is too far from every 25-bit number for a double to round onto one."""
    if type != F64 or rounding is Rounding.NEAREST:
        return a / b
    return _redo(a / b, lambda x, y: x / y, rounding, a, b, where=b != 0)


def root(type: Type, rounding: Rounding, a: Doubles) -> Doubles:
    """As for quotients, a double will do for a narrow format."""
    if type != F64 or rounding is Rounding.NEAREST:
        return np.sqrt(a)
    return _redo(np.sqrt(a), _root_to_odd, rounding, a, where=a > 0)


def _root_to_odd(x: Fraction) -> Fraction:
    scale = 1 << 1200  # the square of it clears any double's denominator, and leaves bits to spare
    square = int(x * scale * scale)
    whole = math.isqrt(square)
    return Fraction(whole | (whole * whole != square), scale)


def two_sum(a: Doubles, b: Doubles) -> tuple[Doubles, Doubles]:
    """The rounded sum, and exactly what it lacks."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: Doubles, b: Doubles) -> tuple[Doubles, Doubles]:
    (a1, a0), (b1, b0), product = _halves(a), _halves(b), a * b
    return product, a1 * b1 - product + a1 * b0 + a0 * b1 + a0 * b0


def _halves(x: Doubles) -> tuple[Doubles, Doubles]:
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _moderate(x: Doubles) -> NDArray[np.bool_]:
    return (np.abs(x) > 2.0**-400) & (np.abs(x) < 2.0**400)


def _to_odd(near: Doubles, rest: Doubles) -> Doubles:
    """Of the two doubles around an inexact `near + rest`, the one whose last bit is set."""
    even = np.asarray(near).view(np.uint64) & np.uint64(1) == 0
    return np.where(even & (np.abs(rest) > 0), np.nextafter(near, rest * math.inf), near)


def _redo(
    quick: Doubles,
    function: Callable[..., Fraction],
    rounding: Rounding,
    *operands: Doubles,
    where: NDArray[np.bool_] | bool = True,
) -> Doubles:
    """Work in fractions where the operands are finite. An exact zero keeps the sign that it has in `quick`."""
    result = np.array(quick)
    columns = [column.ravel() for column in np.broadcast_arrays(where, result, *operands)]
    for i in np.flatnonzero(columns[0] & np.isfinite(columns[2:]).all(axis=0)):
        if value := function(*(Fraction(column[i]) for column in columns[2:])):
            result.flat[i] = round_fraction(F64, value, rounding)
        elif result.flat[i]:
            result.flat[i] = -0.0 if rounding is Rounding.DOWN else 0.0
    return result
