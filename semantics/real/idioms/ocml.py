"""The sequences that AMD's OCML inlines where a function has no instruction of its own."""

from __future__ import annotations

from equikern.ir.ops import Op
from equikern.semantics.real.idioms.idiom import Idiom
from equikern.semantics.real.idioms.libdevice import function
from equikern.semantics.real.idioms.values import Value, horner, where


def tanh(x: Value) -> Value:
    size, square = abs(x), x * x
    small = square * (size * horner(square, 0xBBBAC73D, 0x3CA908C9, 0xBD5C1C4E, 0x3E088382, 0xBEAAAA99)) + size
    large = ((size * 2.0).apply(Op.EXP) + 1.0).apply(Op.RCP) * -2.0 + 1.0
    return where(size < 0.625, small, large).apply(Op.COPYSIGN, x)


def erf(x: Value) -> Value:
    size = abs(x)
    small = horner(x * x, 0xBA1345E1, 0x3BA10414, 0xBCDAC9B8, 0x3DE703BE, 0xBEC09330, 0x3E0375D0)
    large = horner(size, 0x378E98AB, 0xB9C68948, 0x3B7CD369, 0xBCC618B2, 0x3DDA74E4, 0x3F228AFD, 0x3E03C728)
    return where(size < 1.0, size * small + size, 1.0 - (-(size * large + size)).apply(Op.EXP)).apply(Op.COPYSIGN, x)


def rsqrt(x: Value) -> Value:
    tiny = x < 0x00800000
    root = where(tiny, x * 2.0**24, x).apply(Op.RSQRT)
    return where(tiny, root * 2.0**12, root)


OCML = tuple(
    Idiom(f"ocml {name}", f"the sequence that OCML inlines for {name} stands for that function", key, (spelt,), meaning)
    for name, key, spelt, meaning in (
        ("tanh", 0x3F200000, tanh, function(Op.TANH)),
        ("erf", 0x378E98AB, erf, function(Op.ERF)),
        ("rsqrt", 0x4B800000, rsqrt, function(Op.RSQRT)),
    )
)
