"""Comparisons and selections."""

from __future__ import annotations

from collections.abc import Callable

from equikern.frontends.ptx import syntax
from equikern.frontends.ptx.builder import constant, operation
from equikern.frontends.ptx.context import Context, Unsupported, rule
from equikern.frontends.ptx.rules.bits import LOGIC, SCALARS
from equikern.frontends.ptx.rules.floats import FLOATS, FTZ
from equikern.frontends.ptx.types import Kind
from equikern.ir.ops import Flag, Op
from equikern.ir.program import Immediate, Operand
from equikern.ir.types import BOOL, Type, integer

_COMPARED = SCALARS | FLOATS

# A relation is an operation, whether its operands are swapped, and whether its result is negated.
_INTEGER = {
    "eq": (Op.EQ, False, False),
    "ne": (Op.EQ, False, True),
    "lt": (Op.LT, False, False),
    "gt": (Op.LT, True, False),
    "ge": (Op.LT, False, True),
    "le": (Op.LT, True, True),
}
_UNSIGNED = {**_INTEGER, "lo": _INTEGER["lt"], "hi": _INTEGER["gt"], "hs": _INTEGER["ge"], "ls": _INTEGER["le"]}
_FLOAT: dict[str, tuple[Op | str, bool, bool]] = {
    "eq": (Op.FEQ, False, False),
    "lt": (Op.FLT, False, False),
    "le": (Op.FLE, False, False),
    "gt": (Op.FLT, True, False),
    "ge": (Op.FLE, True, False),
    "neu": (Op.FEQ, False, True),
    "geu": (Op.FLT, False, True),
    "gtu": (Op.FLE, False, True),
    "leu": (Op.FLT, True, True),
    "ltu": (Op.FLE, True, True),
    "ne": ("apart", False, False),
    "equ": ("apart", False, True),
    "num": ("ordered", False, False),
    "nan": ("ordered", False, True),
}


def _relation(c: Context, kind: Kind) -> Callable[[Operand, Operand], Operand]:
    type = kind.element
    op, swapped, negated = c.choose(_FLOAT) if type.is_float else c.choose(_INTEGER if kind.signed else _UNSIGNED)
    flags = c.flags(FTZ) if type.is_float else kind.sign if op is Op.LT else Flag.NONE

    def test(op: Op, a: Operand, b: Operand) -> Operand:
        return c.apply(operation(op, BOOL, type, flags), a, b)

    def holds(a: Operand, b: Operand) -> Operand:
        if isinstance(op, Op):
            result = test(op, b, a) if swapped else test(op, a, b)
        elif op == "apart":
            result = c.compute(Op.OR, test(Op.FLT, a, b), test(Op.FLT, b, a))
        else:
            result = c.compute(Op.AND, test(Op.FEQ, a, a), test(Op.FEQ, b, b))
        return c.negate(result) if negated else result

    return holds


def _compare(c: Context, kind: Kind, with_opposite: bool) -> list[Operand]:
    """The truth of the relation in each field, each combined with the last operand if the instruction says how."""
    holds, combine = _relation(c, kind), c.take(LOGIC)
    a, b, *other = c.inputs(kind.register, kind.register, *([BOOL] if combine else []))
    truths = [holds(x, y) for x, y in zip(c.split(a, kind.element), c.split(b, kind.element), strict=True)]
    if with_opposite and kind.fields == 1:
        truths.append(c.negate(truths[0]))
    return [c.compute(LOGIC[combine], truth, *other) for truth in truths] if combine else truths


@rule("setp")
def set_predicate(c: Context) -> None:
    result = c.operands(3, optional=1)[0]
    results = list(result) if isinstance(result, syntax.Pair) else [result]
    for name, truth in zip(results, _compare(c, c.kind(_COMPARED), len(results) == 2), strict=False):
        c.assign(name, truth)


@rule("set")
def set_value(c: Context) -> None:
    result, kind = c.kind(_COMPARED), c.kind(_COMPARED)
    type = result.element
    if type.is_float and result.fields != kind.fields:
        raise Unsupported
    true = _power_of_two(type, 0) if type.is_float else constant(-1, integer(result.register.bits // kind.fields))
    c.output(c.join([c.select(truth, true, 0) for truth in _compare(c, kind, with_opposite=False)]))


@rule("selp")
def select(c: Context) -> None:
    type = c.kind(SCALARS).element
    a, b, condition = c.inputs(type, type, BOOL)
    c.output(c.apply(operation(Op.SELECT, type), condition, a, b))


@rule("slct")
def select_by_sign(c: Context) -> None:
    type, source = c.kind(SCALARS).element, c.kind(("s32", "f32")).element
    a, b, sign = c.inputs(type, type, source)
    if source.is_float:
        c.output(c.select(c.apply(operation(Op.FLE, BOOL, source, c.flags(FTZ)), constant(0, source), sign), a, b))
    else:
        c.output(c.select(c.compute(Op.LT, sign, 0, signed=True), b, a))


def _power_of_two(type: Type, exponent: int) -> Immediate:
    """One past the greatest exponent gives infinity."""
    return Immediate((1 << (type.exponent_bits - 1)) - 1 + exponent << type.fraction_bits, type)


@rule("testp")
def classify(c: Context) -> None:
    type = c.kind(("f32", "f64")).element
    half = 1 << (type.exponent_bits - 1)
    (a,), infinity, least_normal = c.inputs(type), _power_of_two(type, half), _power_of_two(type, 2 - half)
    size = c.apply(operation(Op.FABS, type), a)

    def test(op: Op, x: Operand, y: Operand) -> Operand:
        return c.apply(operation(op, BOOL, type), x, y)

    def subnormal() -> Operand:
        return c.compute(Op.AND, test(Op.FLT, constant(0, type), size), test(Op.FLT, size, least_normal))

    tests: dict[str, Callable[[], Operand]] = {
        "number": lambda: test(Op.FEQ, a, a),
        "notanumber": lambda: c.negate(test(Op.FEQ, a, a)),
        "finite": lambda: test(Op.FLT, size, infinity),
        "infinite": lambda: test(Op.FEQ, size, infinity),
        "subnormal": subnormal,
        "normal": lambda: c.compute(Op.XOR, test(Op.FLT, size, infinity), subnormal()),  # zero counts as normal
    }
    c.output(c.choose(tests)())
