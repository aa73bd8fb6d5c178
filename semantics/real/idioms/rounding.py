"""Rounding of an f32 to bf16 or tf32, spelt with integer additions and shifts.

The addition can carry a NaN's payload into its exponent and sign. So where the code does not test for NaN itself,
it is a conversion only for numbers, and a NaN keeps whatever bits the code gives it.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

from equikern.ir.ops import Op, Rounding
from equikern.ir.types import BF16, F32, I32, TF32
from equikern.semantics.real.idioms.idiom import Formula, Idiom
from equikern.semantics.real.idioms.values import Value, where

_BF16_NANS = (0x7FC0, 0x7FFF, 0xFFC0, 0xFFFF)


def _is_number(x: Value) -> Value:
    return x.equals(x)


def _biased(x: Value, dropped: int) -> Value:
    """The bits, with just under half a unit added, and one more if the last bit that is kept is odd."""
    return x.bits + ((x.bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)


def _bf16(x: Value) -> Value:
    return x.apply(Op.CONVERT, to=BF16)


def _tested(spelling: Formula, nan: Formula, x: Value) -> Value:
    return where(_is_number(x), spelling(x), nan(x))


def _to_bf16(name: str, meaning: Formula, place: Formula, *others: Formula) -> Iterator[Idiom]:
    """`place` takes the result from a word with the bf16 value in its lower half."""
    spellings = (lambda x: place(_biased(x, 16) >> 16), *others)
    nans: list[Formula] = [
        lambda x: place((x.bits >> 16) | 0x40),
        lambda x: place(x.bits >> 16) | place(x.bits.like(64)),
    ]
    nans += [functools.partial(lambda nan, x: place(x.bits.like(nan)), nan) for nan in _BF16_NANS]
    tested = tuple(functools.partial(_tested, spelling, nan) for spelling in spellings for nan in nans)
    note = "integer arithmetic that rounds an f32 to bf16 stands for that conversion"
    yield Idiom(f"{name}, NaN tested", note, 0x7FFF, tested, meaning, floats_only=True)
    yield Idiom(name, note, 0x7FFF, spellings, meaning, when=_is_number, floats_only=True)


def _to_tf32(name: str, key: int, spelling: Formula, rounding: Rounding) -> Idiom:
    def meaning(x: Value) -> Value:
        return x.apply(Op.CONVERT, to=TF32, rounding=rounding).apply(Op.CONVERT, to=F32)

    note = "integer arithmetic that rounds an f32 to tf32 stands for that conversion"
    return Idiom(name, note, key, (spelling,), meaning, when=_is_number, floats_only=True)


ROUNDINGS = (
    *_to_bf16("bf16", _bf16, lambda word: word.field(0, 16), lambda x: _biased(x, 16).field(16, 16)),
    *_to_bf16("bf16 in a word", lambda x: _bf16(x).bits.apply(Op.EXTEND, to=I32), lambda word: word),
    *_to_bf16(
        "bf16 as f32",
        lambda x: _bf16(x).apply(Op.CONVERT, to=F32),
        lambda word: word << 16,
        lambda x: _biased(x, 16) & 0xFFFF0000,
    ),
    _to_tf32("tf32", 0xFFFFE000, lambda x: _biased(x, 13) & 0xFFFFE000, Rounding.NEAREST),
    _to_tf32("tf32, ties away", 0xFFFFE000, lambda x: (x.bits + 0x1000) & 0xFFFFE000, Rounding.AWAY),
)
