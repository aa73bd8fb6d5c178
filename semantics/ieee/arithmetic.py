"""Every float operation, bit for bit, on arrays of bit patterns.

An approximate operation gives the exact function, rounded: one of the results that its error allows.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.types import BF16, F32, F64, TF32, Type
from equikern.semantics.ieee import formats, rounding
from equikern.semantics.ieee.formats import Bits, Doubles, decode, encode

Evaluator = Callable[..., Bits]

ONE = np.array(1.0)

COMPARISONS = {Op.FEQ: operator.eq, Op.FLT: operator.lt, Op.FLE: operator.le}

# These take the format and the rounding first.
_ROUNDED: dict[Op, Callable[..., Doubles]] = {
    Op.FADD: rounding.add,
    Op.FSUB: lambda type, mode, a, b: rounding.add(type, mode, a, -b),
    Op.FMUL: rounding.multiply,
    Op.FMA: rounding.fma,
    Op.FDIV: rounding.divide,
    Op.RCP: lambda type, mode, a: rounding.divide(type, mode, ONE, a),
    Op.SQRT: rounding.root,
    Op.ROUND: lambda type, mode, a: formats.TO_WHOLE[mode](a),
}

FUNCTIONS: dict[Op, Callable[..., Doubles]] = {
    Op.FNEG: np.negative,
    Op.FABS: np.abs,
    Op.CONVERT: np.asarray,
    Op.RSQRT: lambda a: 1 / np.sqrt(a),
    Op.EXP: np.exp,
    Op.EXP2: np.exp2,
    Op.LOG: np.log,
    Op.LOG2: np.log2,
    Op.SIN: np.sin,
    Op.COS: np.cos,
    Op.TANH: np.tanh,
    Op.ERF: np.vectorize(math.erf, otypes=[np.float64]),
}

# NumPy's own single precision rounds these correctly.
_NATIVE: dict[Op, Callable[..., Doubles]] = {
    Op.FADD: np.add,
    Op.FSUB: np.subtract,
    Op.FMUL: np.multiply,
    Op.FDIV: np.divide,
    Op.SQRT: np.sqrt,
}


@functools.cache
def evaluator(operation: Operation) -> Evaluator:
    """The function from the operands' bits to the result's. Operands broadcast, and may be Python integers."""
    compute = _SPECIAL.get(operation.op, _arithmetic)
    plain = operation.rounding is Rounding.NEAREST and not operation.flags & ~Flag.FUSABLE
    if plain and operation.type == F32:
        compute = _native if operation.op in _NATIVE else _native_fma if operation.op is Op.FMA else compute

    def evaluate(*operands: ArrayLike) -> Bits:
        with np.errstate(all="ignore"):
            return np.asarray(compute(operation, *(np.asarray(bits, np.uint64) for bits in operands)), np.uint64)

    return evaluate


def formats_of(operation: Operation) -> tuple[Type, Type]:
    """The types that an operation reads and writes."""
    assert operation.type is not None
    return operation.source or operation.type, operation.type


@functools.cache
def flushes(operation: Operation) -> tuple[bool, bool]:
    """Whether subnormal operands become zeros, and whether results do. A conversion flushes only its f32 side."""
    source, type = formats_of(operation)
    ftz, converts = Flag.FTZ in operation.flags, operation.op is Op.CONVERT
    return ftz and (not converts or source == F32), ftz and (not converts or type == F32)


@functools.cache
def nan_sources(operation: Operation) -> tuple[int, ...]:
    """The operands whose NaN comes out with its payload, the first that is one. Otherwise a NaN is the usual one."""
    if F64 not in formats_of(operation):
        return ()
    arity = len(operation.op.signature.split()) - 2
    return (0, 1) if operation.op is Op.FDIV else ((0,), (1, 0), (1, 2, 0))[arity - 1]


def moves_bits(operation: Operation) -> bool:
    """Whether this is a conversion that only appends zeros, and so leaves a NaN as it is."""
    source, type = formats_of(operation)
    same = source == type != TF32 and type.bits >= 32
    return operation.op is Op.CONVERT and not operation.flags and (same or (source, type) == (BF16, F32))


def rounds_bits(operation: Operation) -> bool:
    """Whether this is the conversion to tf32 that works on the pattern, and may turn a NaN into a number."""
    return operation.op is Op.CONVERT and operation.type == TF32 and operation.rounding is Rounding.AWAY


def reads_upper_word(operation: Operation) -> bool:
    """Whether this is a coarse f64 approximation, which takes some NaNs for infinities."""
    return operation.type == F64 and Flag.APPROX | Flag.FTZ in operation.flags and operation.data is None


def nan_integer(operation: Operation) -> int:
    """What a NaN converts to."""
    source, type = formats_of(operation)
    return 1 << (type.bits - 1) if 64 in (source.bits, type.bits) else 0


def integer_limits(type: Type, flags: Flag) -> tuple[int, int]:
    return (-(1 << (type.bits - 1)), type.mask >> 1) if Flag.SIGNED in flags else (0, type.mask)


def _native(operation: Operation, *operands: Bits) -> Bits:
    result = np.asarray(_NATIVE[operation.op](*(bits.astype(np.uint32).view(np.float32) for bits in operands)))
    return np.where(np.isnan(result), formats.nan_bits(F32), result.view(np.uint32))


def _native_fma(operation: Operation, *operands: Bits) -> Bits:
    """To round the sum to a double first does harm only if that lands on a tie, or among the subnormals."""
    a, b, c = (bits.astype(np.uint32).view(np.float32) for bits in operands)
    total = np.asarray(np.multiply(a, b, dtype=np.float64) + c)
    result = np.array(total.astype(np.float32).view(np.uint32), np.uint64)
    doubtful = (total.view(np.uint64) & np.uint64(2**29 - 1) == 2**28) | ~((np.abs(total) >= 2.0**-126) | (total == 0))
    if doubtful.any():
        result[doubtful] = _arithmetic(operation, *(bits[doubtful] for bits in np.broadcast_arrays(*operands)))
    return result


def _read(operation: Operation, bits: Bits) -> Doubles:
    source = formats_of(operation)[0]
    x = decode(source, bits)
    return np.where(np.abs(x) < 2.0 ** formats.least_exponent(source), x * 0, x) if flushes(operation)[0] else x


def _write(operation: Operation, x: Doubles) -> Bits:
    """Round, and apply the modifiers."""
    type, flags = formats_of(operation)[1], operation.flags
    if flushes(operation)[1]:
        # Doubling takes a number just below the normal range to where it rounds at full precision.
        tiny = np.abs(formats.rounded(type, 2 * x, operation.rounding)) < 2.0 ** (formats.least_exponent(type) + 1)
        x = np.where(tiny, x * 0, x)
    if Flag.SATFINITE in flags:
        x = np.clip(x, -float(formats.largest(type)), float(formats.largest(type)))
    if Flag.RELU in flags:
        x = np.where(x <= 0, 0.0, x)
    if Flag.SAT in flags:
        x = np.where(x > 0, np.minimum(x, 1.0), 0.0)
    bits = encode(type, x, operation.rounding)
    return np.where(np.isnan(x), np.uint64(formats.nan_bits(type)), bits) if type == F64 else bits


def _arithmetic(operation: Operation, *operands: Bits) -> Bits:
    op, (source, type) = operation.op, formats_of(operation)
    if reads_upper_word(operation):
        operands = tuple(bits >> np.uint64(32) << np.uint64(32) for bits in operands)
    values = [_read(operation, bits) for bits in operands]
    if op in (Op.FMIN, Op.FMAX):
        x = _extreme(operation, *values)
    elif op is Op.FDIV and Flag.APPROX in operation.flags and operation.data is None:
        x = np.where(np.abs(values[1]) > 2.0**126, values[0] * (0 / values[1]), values[0] / values[1])
    elif op in _ROUNDED:
        x = _ROUNDED[op](type, operation.rounding, *values)
    else:
        x = FUNCTIONS[op](*values)
    result = _write(operation, x)
    if Flag.SAT not in operation.flags:
        for i in reversed(nan_sources(operation)):
            nan = np.uint64(formats.nan_bits(F32)) if source == F32 and flushes(operation)[0] else operands[i]
            result = np.where(np.isnan(values[i]) & np.isnan(x), _carry_payload(source, type, nan), result)
    return result


def _extreme(operation: Operation, a: Doubles, b: Doubles) -> Doubles:
    below = (a < b) | ((a == b) & np.signbit(a))
    chosen = np.where(below == (operation.op is Op.FMIN), a, b)
    if Flag.NAN in operation.flags:
        return np.where(np.isnan(a) | np.isnan(b), math.nan, chosen)
    return np.where(np.isnan(a), b, np.where(np.isnan(b), a, chosen))


def _carry_payload(source: Type, type: Type, bits: Bits | np.uint64) -> Bits:
    """A NaN in another format, with its sign and the top of its payload, made quiet."""
    sign = bits >> np.uint64(source.bits - 1) << np.uint64(type.bits - 1)
    payload = bits << np.uint64(65 - source.bits + source.exponent_bits) | np.uint64(1 << 63)
    return np.asarray(sign | np.uint64(formats.infinity_bits(type)) | payload >> np.uint64(64 - type.fraction_bits))


def _convert(operation: Operation, bits: Bits) -> Bits:
    source, type = formats_of(operation)
    if moves_bits(operation):
        return bits << np.uint64(type.bits - source.bits)
    result = _arithmetic(operation, bits)
    if rounds_bits(operation):
        unit = np.uint64(1 << formats.padding(type))
        nan = (bits & ~(unit - np.uint64(1))) - unit * np.uint64(Flag.SATFINITE in operation.flags)
        return np.where(np.isnan(decode(source, bits)), nan, result)
    return result


def _copysign(operation: Operation, size: Bits, sign: Bits) -> Bits:
    bit = np.uint64(formats.sign_bit(formats_of(operation)[1]))
    return size & ~bit | sign & bit


def _compare(operation: Operation, a: Bits, b: Bits) -> Bits:
    return np.asarray(COMPARISONS[operation.op](_read(operation, a), _read(operation, b)))


def _to_float(operation: Operation, bits: Bits) -> Bits:
    source, type = formats_of(operation)
    spare = np.uint64(64 - source.bits)
    wide = np.asarray(bits << spare)
    whole = wide.view(np.int64) >> np.int64(spare) if Flag.SIGNED in operation.flags else wide >> spare
    high, low = np.ldexp((whole >> 32).astype(np.float64), 32), (whole & 0xFFFFFFFF).astype(np.float64)
    return _write(operation, rounding.add(type, operation.rounding, high, low) + 0.0)


def _to_int(operation: Operation, bits: Bits) -> Bits:
    type = formats_of(operation)[1]
    low, high = integer_limits(type, operation.flags)
    x = np.maximum(formats.TO_WHOLE[operation.rounding](_read(operation, bits)), float(low))
    size = np.abs(x).astype(np.uint64)
    whole = np.where(x >= float(high + 1), np.uint64(high), np.where(x < 0, -size, size) & np.uint64(type.mask))
    return np.where(np.isnan(x), np.uint64(nan_integer(operation)), whole)


_SPECIAL: dict[Op, Evaluator] = {
    Op.CONVERT: _convert,
    Op.COPYSIGN: _copysign,
    Op.TO_FLOAT: _to_float,
    Op.TO_INT: _to_int,
    **dict.fromkeys(COMPARISONS, _compare),
}
