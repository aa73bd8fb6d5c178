"""Float formats: from bits to numbers, and back by rounding. Every format fits in a double."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equikern.ir.ops import Rounding
from equikern.ir.types import BF16, F8E4M3, F16, F32, F64, TF32, Type

Bits = NDArray[np.uint64]
Doubles = NDArray[np.float64]


def _away(x: Doubles) -> Doubles:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


TO_WHOLE: dict[Rounding, Callable[[Doubles], Doubles]] = {
    Rounding.NEAREST: np.rint,
    Rounding.AWAY: _away,
    Rounding.ZERO: np.trunc,
    Rounding.DOWN: np.floor,
    Rounding.UP: np.ceil,
}


def least_exponent(type: Type) -> int:
    """That of the least normal number."""
    return 2 - (1 << (type.exponent_bits - 1))


def padding(type: Type) -> int:
    """How many low bits are not part of the number."""
    return type.bits - 1 - type.exponent_bits - type.fraction_bits


def has_infinity(type: Type) -> bool:
    return type != F8E4M3


def sign_bit(type: Type) -> int:
    return 1 << (type.bits - 1)


def nan_bits(type: Type) -> int:
    """The NaN that arithmetic gives."""
    return 0xFFF8 << 48 if type == F64 else (sign_bit(type) - 1) >> padding(type) << padding(type)


def infinity_bits(type: Type) -> int:
    """What a positive number overflows to, which is NaN in a format without infinities."""
    if not has_infinity(type):
        return nan_bits(type)
    return ((1 << type.exponent_bits) - 1) << (type.bits - 1 - type.exponent_bits)


def largest_bits(type: Type) -> int:
    return infinity_bits(type) - (1 << padding(type))


@functools.cache
def largest(type: Type) -> Fraction:
    """The greatest finite number."""
    return Fraction(exact(type, largest_bits(type)))


def decode(type: Type, bits: ArrayLike) -> Doubles:
    patterns = np.asarray(bits, np.uint64)
    if type == F64:
        return patterns.view(np.float64)
    if type.bits < 32:
        return np.asarray(_table(type)[patterns & np.uint64(type.mask)])
    if type == TF32:
        patterns = patterns >> np.uint64(padding(type)) << np.uint64(padding(type))
    with np.errstate(invalid="ignore"):
        return np.asarray(patterns).astype(np.uint32).view(np.float32).astype(np.float64)


@functools.cache
def _table(type: Type) -> Doubles:
    size = np.arange(sign_bit(type))
    field, fraction = np.divmod(size, 1 << type.fraction_bits)
    significand = fraction + ((field > 0) << type.fraction_bits)
    values = np.ldexp(significand, np.maximum(field - 1, 0) + least_exponent(type) - type.fraction_bits)
    values[infinity_bits(type) :] = math.nan
    if has_infinity(type):
        values[infinity_bits(type)] = math.inf
    return np.concatenate([values, -values])


def exponent(type: Type, values: Doubles) -> NDArray[np.int32]:
    """The exponent as stored, so that subnormals have the least normal one. That of zero means nothing."""
    return np.asarray(np.maximum(np.frexp(values)[1] - 1, least_exponent(type)))


def rounded(type: Type, values: ArrayLike, rounding: Rounding = Rounding.NEAREST) -> Doubles:
    """The numbers of the format that doubles round to. Overflow gives an infinity, even where it has none."""
    x = np.asarray(values, np.float64)
    if type == F64:
        return x
    with np.errstate(all="ignore"):
        if type == F32 and rounding is Rounding.NEAREST:
            return x.astype(np.float32).astype(np.float64)
        unit = exponent(type, x) - type.fraction_bits
        y = np.ldexp(TO_WHOLE[rounding](np.ldexp(x, -unit)), unit)
    top = float(largest(type))
    above = top if rounding in (Rounding.ZERO, Rounding.DOWN) else math.inf
    below = -top if rounding in (Rounding.ZERO, Rounding.UP) else -math.inf
    return np.where(np.isinf(x), x, np.where(y > top, above, np.where(y < -top, below, y)))


def encode(type: Type, values: ArrayLike, rounding: Rounding = Rounding.NEAREST) -> Bits:
    """Round, and give the bits. A NaN keeps its payload only as an f64."""
    native = type in (F32, F16) and rounding is Rounding.NEAREST  # the cast below rounds
    x = np.asarray(values, np.float64) if native else rounded(type, values, rounding)
    if type == F64:
        return x.view(np.uint64)
    with np.errstate(all="ignore"):
        if type == F16:
            bits: ArrayLike = x.astype(np.float16).view(np.uint16)
        elif type in (F32, TF32, BF16):
            bits = x.astype(np.float32).view(np.uint32) >> (32 - type.bits)
        else:
            size = np.searchsorted(_table(type)[: infinity_bits(type)], np.abs(x))
            bits = size + np.signbit(x) * sign_bit(type)
    return np.where(np.isnan(x), nan_bits(type), bits).astype(np.uint64)


def exact(type: Type, bits: int) -> Fraction | float:
    """A float only for an infinity or NaN."""
    value = float(decode(type, bits))
    return Fraction(value) if math.isfinite(value) else value


def nearest(type: Type, value: Fraction | float, rounding: Rounding = Rounding.NEAREST) -> int:
    """The bits of one number, rounded once."""
    if isinstance(value, float):
        return int(encode(type, value, rounding))
    return int(encode(type, round_fraction(type, Fraction(value), rounding)))


def round_fraction(type: Type, value: Fraction, rounding: Rounding) -> float:
    """As `rounded`, for a number that no double may hold."""
    if not value:
        return 0.0
    size = abs(value)
    power = size.numerator.bit_length() - size.denominator.bit_length()
    power -= size < Fraction(2) ** power
    unit = Fraction(2) ** (max(power, least_exponent(type)) - type.fraction_bits)
    inward = rounding in (Rounding.ZERO, Rounding.DOWN if value > 0 else Rounding.UP)
    if rounding is Rounding.NEAREST:
        size = round(size / unit) * unit
    elif rounding is Rounding.AWAY:
        size = math.floor(size / unit + Fraction(1, 2)) * unit
    else:
        size = (math.floor if inward else math.ceil)(size / unit) * unit
    result = float(min(size, largest(type))) if inward or size <= largest(type) else math.inf
    return result if value > 0 else -result
