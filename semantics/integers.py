"""Integer and bit operations on known values: a Python integer for all lanes, or a uint64 for each."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from equikern.ir.ops import Flag, Op, Operation

Bits = int | NDArray[np.uint64]  # zero-extended
Evaluator = Callable[..., Bits]


def signed(value: Any, bits: int) -> Any:
    """The two's complement reading of `bits` bits: a Python integer, or int64s."""
    if isinstance(value, np.ndarray):
        return (value << (64 - bits)).view(np.int64) >> (64 - bits)
    half = 1 << (bits - 1)
    return ((value + half) & (2 * half - 1)) - half


def wrapped(value: Any, bits: int) -> Bits:
    """The low bits of a Python integer, or of an array of any integer type."""
    mask = (1 << bits) - 1
    if isinstance(value, np.ndarray):
        return value.astype(np.uint64) & np.uint64(mask)
    return int(value) & mask


def _choose(condition: Any, a: Any, b: Any) -> Any:
    if isinstance(condition, np.ndarray):
        return np.where(condition, np.asarray(a, np.uint64), np.asarray(b, np.uint64))
    return a if condition else b


def _high_half(a: Any, b: Any, bits: int, is_signed: bool) -> Any:
    if bits <= 32:
        high = (a * b) >> bits
    else:
        a0, a1, b0, b1 = a & 0xFFFFFFFF, a >> 32, b & 0xFFFFFFFF, b >> 32
        middle = a1 * b0 + (a0 * b0 >> 32)
        top = a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & 0xFFFFFFFF)) >> 32)
        high = top if bits == 64 else (top << (64 - bits) | wrapped(a * b, 64) >> bits)
    return high - (a >> (bits - 1)) * b - (b >> (bits - 1)) * a if is_signed else high


def _quotient(a: Any, b: Any, bits: int, is_signed: bool) -> Any:
    """All ones for a divisor of zero, which the callers that care treat as undefined."""
    mask = (1 << bits) - 1
    signs = (a >> (bits - 1), b >> (bits - 1)) if is_signed else (0, 0)
    a, b = (_choose(sign, (0 - value) & mask, value) for sign, value in zip(signs, (a, b), strict=True))
    size = a // _choose(b, b, 1)
    return _choose(b, _choose(signs[0] ^ signs[1], (0 - size) & mask, size), mask)


def _shift_right(a: Any, count: Any, bits: int, is_signed: bool) -> Any:
    flip = (a >> (bits - 1)) * ((1 << bits) - 1) if is_signed else 0
    return ((a ^ flip) >> count) ^ flip


def _popcount(a: Any) -> Any:
    return np.bitwise_count(a) if isinstance(a, np.ndarray) else a.bit_count()


def _leading_zeros(a: Any, bits: int) -> Any:
    for step in (1, 2, 4, 8, 16, 32):
        a = a | a >> step
    return bits - _popcount(a)


@functools.cache
def evaluator(operation: Operation) -> Evaluator:
    """The function that a pure operation on integers or bits computes."""
    assert operation.type is not None
    bits, source = operation.type.bits, (operation.source or operation.type).bits
    mask, is_signed = operation.type.mask, Flag.SIGNED in operation.flags
    top = 1 << (source - 1) if is_signed else 0  # flipping the sign bit turns the signed order into the unsigned one
    start = operation.data if isinstance(operation.data, int) else 0
    closed: dict[Op, Evaluator] = {
        Op.COPY: lambda a: a,
        Op.SELECT: _choose,
        Op.EXTRACT: lambda a: a >> start & mask,
        Op.CONCAT: lambda *parts: sum(part << source * place for place, part in enumerate(parts)),
        Op.ADD: lambda a, b: a + b & mask,
        Op.SUB: lambda a, b: a - b & mask,
        Op.MUL: lambda a, b: a * b & mask,
        Op.MIN: lambda a, b: _choose(a ^ top < b ^ top, a, b),
        Op.MAX: lambda a, b: _choose(a ^ top < b ^ top, b, a),
        Op.AND: lambda a, b: a & b,
        Op.OR: lambda a, b: a | b,
        Op.XOR: lambda a, b: a ^ b,
        Op.SHL: lambda a, count: a << _choose(count < 64, count, 64) & mask,
        Op.EXTEND: lambda a: (a ^ top) - top & mask,
    }
    unwrapped: dict[Op, Callable[..., Any]] = {
        Op.MULHI: lambda a, b: _high_half(a, b, bits, is_signed),
        Op.DIV: lambda a, b: _quotient(a, b, bits, is_signed),
        Op.REM: lambda a, b: _choose(b, a - b * _quotient(a, b, bits, is_signed) & mask, mask),
        Op.SHR: lambda a, count: _shift_right(a, count, bits, is_signed),
        Op.POPCOUNT: _popcount,
        Op.CLZ: lambda a: _leading_zeros(a, bits),
        Op.REVERSE: lambda a: sum((a >> place & 1) << (bits - 1 - place) for place in range(bits)),
        Op.EQ: lambda a, b: a == b,
        Op.LT: lambda a, b: a ^ top < b ^ top,
    }
    if operation.op in closed:
        return closed[operation.op]
    function = unwrapped[operation.op]
    return lambda *operands: wrapped(function(*operands), bits)
