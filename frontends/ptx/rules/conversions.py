"""`cvt`, between any two types."""

from __future__ import annotations

from equikern.frontends.ptx.builder import operation
from equikern.frontends.ptx.context import Context, Unsupported, rule
from equikern.frontends.ptx.rules.floats import FTZ, ROUNDINGS
from equikern.frontends.ptx.rules.integers import clamp
from equikern.frontends.ptx.types import KINDS, Kind
from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.types import F16, F32, I32, TF32

_CONVERTED = frozenset(KINDS) - {"pred", "u16x2", "s16x2", "f32x2", "e4m3", "e5m2"}
_TO_WHOLE = {f"{name}i": rounding for name, rounding in ROUNDINGS.items()}
_TO_FLOAT = {**ROUNDINGS, "rna": Rounding.AWAY}
_CLAMPS = {**FTZ, "sat": Flag.SAT, "relu": Flag.RELU, "satfinite": Flag.SATFINITE}


@rule("cvt")
def convert(c: Context) -> None:
    result, source = c.kind(_CONVERTED), c.kind(_CONVERTED)
    if result.fields == 2 and source.element is F32:
        values = c.inputs(F32, F32)[::-1]  # the first goes into the upper half
    elif result.fields == source.fields and source.element is not TF32:
        values = list(c.split(c.read(c.operands(2)[1], source.register, wider=True), source.element))
    else:
        raise Unsupported
    if result.element.is_float or source.element.is_float:
        step = _conversion(c, result, source)
        value = c.join([c.apply(step, value) for value in values])
    elif c.has("sat"):
        value = clamp(c, values[0], source, result.element, result.signed)
    else:
        value = c.resize(values[0], result.element, source.signed)
    c.assign(c.arguments[0], value, result.signed)


def _conversion(c: Context, result: Kind, source: Kind) -> Operation:
    to, of = result.element, source.element
    if not to.is_float:
        c.has("sat")  # it clamps in any case
        return operation(Op.TO_INT, to, of, c.flags(FTZ) | result.sign, c.choose(_TO_WHOLE))
    flags = c.flags(_CLAMPS)
    if not of.is_float:
        return operation(Op.TO_FLOAT, to, of, flags | source.sign, c.choose(ROUNDINGS))
    if to is of and (whole := c.take(_TO_WHOLE)):
        return operation(Op.ROUND, to, None, flags, _TO_WHOLE[whole])
    if to is F16:
        flags &= ~Flag.FTZ  # the hardware flushes neither side, whatever the ISA says of the operand
    if to is of and not flags and to.bits > 16:  # a narrower NaN loses its payload
        return operation(Op.COPY, to)
    return operation(Op.CONVERT, to, of, flags, c.choose(_TO_FLOAT, Rounding.NEAREST))


@rule("cvt.pack")
def convert_and_pack(c: Context) -> None:
    c.require("sat")
    result, source = c.kind([letter + bits for letter in "us" for bits in ("2", "4", "8", "16")]), c.kind(("s32",))
    type = result.element
    high, low, *rest = c.inputs(I32, I32, *([I32] if type.bits < 16 and c.has("b32") else []))
    pair = c.resize(c.join([clamp(c, value, source, type, result.signed) for value in (low, high)]), I32)
    c.output(c.compute(Op.OR, pair, c.compute(Op.SHL, rest[0], 2 * type.bits)) if rest else pair)
