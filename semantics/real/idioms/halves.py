"""The f16 functions of cuda_fp16.h. Each works in f32, then nudges the few results that would be rounded wrongly."""

from __future__ import annotations

from collections.abc import Mapping

from equikern.ir.ops import Op
from equikern.ir.types import F16, F32
from equikern.semantics.real.idioms.idiom import Formula, Idiom
from equikern.semantics.real.idioms.libdevice import LN_2, LOG2_E, function
from equikern.semantics.real.idioms.values import Value, where

_NOTE = "the sequence that cuda_fp16.h inlines for {} stands for that function"
_ONE = 0x3C00
_EXP, _LOG, _LOG2 = function(Op.EXP), function(Op.LOG), function(Op.LOG2)


def _in_f32(formula: Formula, x: Value) -> Value:
    return formula(x.apply(Op.CONVERT, to=F32)).apply(Op.CONVERT, to=F16)


def _nudged(
    name: str, meaning: Formula, estimate: Formula, nudges: Mapping[int, int], by_result: bool = False
) -> Idiom:
    """`nudges` says what is added for which argument, or for which result."""

    def spelling(x: Value) -> Value:
        y = _in_f32(estimate, x)
        for special, nudge in nudges.items():
            y = where((y if by_result else x).equals(special), _ONE, 0, F16).apply(Op.FMA, nudge, y)
        return y

    return Idiom(name, _NOTE.format(name), next(iter(nudges)), (spelling,), lambda x: _in_f32(meaning, x), F16)


def _hexp2(x: Value) -> Value:
    y = x.apply(Op.EXP2)
    return (y * 2.0**-24 + y).apply(Op.CONVERT, to=F16)


HALVES = (
    _nudged(
        "hexp",
        _EXP,
        lambda x: (x * LOG2_E).apply(Op.EXP2),
        {0x1F79: 0x9400, 0x25CF: 0x9400, 0xC13B: 0x0400, 0xC1EF: 0x0200},
    ),
    _nudged(
        "hexp10",
        lambda x: _EXP(x * _LOG(x.like(10.0))),
        lambda x: (x * 0x40549A78).apply(Op.EXP2),
        {0x34DE: 0x9800, 0x9766: 0x9000, 0x9972: 0x1000, 0xA5C4: 0x1000, 0xBF0A: 0x8100},
    ),
    _nudged(
        "hlog",
        _LOG,
        lambda x: x.apply(Op.LOG2) * LN_2,
        {0x160D: 0x9C00, 0x3BFE: 0x8010, 0x3C0B: 0x8080, 0x6051: 0x1C00},
    ),
    _nudged("hlog2", _LOG2, lambda x: x.apply(Op.LOG2), {0xA2E2: 0x8080, 0xBF46: 0x9400}, by_result=True),
    _nudged(
        "hlog10",
        lambda x: _LOG(x) / _LOG(x.like(10.0)),
        lambda x: x.apply(Op.LOG2) * 0x3E9A209B,
        {0x338F: 0x1000, 0x33F8: 0x9000, 0x57E1: 0x9800, 0x719D: 0x9C00},
    ),
    Idiom(
        "hexp2", _NOTE.format("hexp2"), 0x33800000, (_hexp2,), lambda x: function(Op.EXP2)(x).apply(Op.CONVERT, to=F16)
    ),
)
