"""The functions of tensor expressions, in terms of the IR's operations."""

from __future__ import annotations

from fractions import Fraction

from attrs import evolve

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.source import Stuck
from equikern.ir.tensor import Apply, Exact, Expr, Number, dtype_of, float_operation, show
from equikern.ir.types import BOOL, TRUTH, DType
from equikern.semantics import lanes, values
from equikern.semantics.cases import Undecided
from equikern.semantics.ieee import formats
from equikern.semantics.rewrite import plain
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.terms import Ideal, node
from equikern.semantics.values import Value

MAX_EXPONENT = 1024

_SIGNLESS = {name: Op[name.upper()] for name in ("add", "sub", "mul", "and", "or", "xor", "shl")}
_SIGNED = {"maximum": Op.MAX, "minimum": Op.MIN, "shr": Op.SHR}


def number(value: Exact | str, dtype: DType) -> Value:
    if isinstance(value, float):
        return formats.nearest(dtype.type, value)
    if isinstance(value, str) or dtype.type.is_float:
        return lanes.uniform(node(Ideal(dtype.type, value if isinstance(value, str) else Fraction(value))))
    return int(value) & dtype.type.mask


def apply(semantics: Symbolic, function: str, dtype: DType, *operands: Value) -> Value:
    """A function of operands of this type."""
    type, signed = dtype.type, dtype.signed
    if type.is_float:
        return semantics.apply(float_operation(function, type), *operands)
    match function, operands:
        case "eq", _:
            return semantics.apply(plain(Op.EQ, BOOL, type), *operands)
        case "lt", _:
            return semantics.apply(plain(Op.LT, BOOL, type, signed), *operands)
        case "le", (a, b):
            return semantics.negate(apply(semantics, "lt", dtype, b, a))
        case "not", (a,):
            return apply(semantics, "xor", dtype, a, type.mask)
        case "neg", (a,):
            return apply(semantics, "sub", dtype, 0, a)
        case "abs", (a,):
            return apply(semantics, "maximum", dtype, a, apply(semantics, "neg", dtype, a)) if signed else a
        case "floordiv" | "mod", (a, b):
            return _divide(semantics, dtype, a, b)[function == "mod"]
    if function in _SIGNED:
        return semantics.apply(plain(_SIGNED[function], type, signed=signed), *operands)
    return semantics.apply(plain(_SIGNLESS[function], type), *operands)


def unordered(semantics: Symbolic, function: str, dtype: DType, a: Value, b: Value) -> Value:
    """One step of a reduction, marked so that no semantics that rounds takes its order for granted."""
    if dtype.type.is_float and function in ("add", "mul"):
        return semantics.apply(evolve(float_operation(function, dtype.type), data="unordered"), a, b)
    return apply(semantics, function, dtype, a, b)


def _divide(semantics: Symbolic, dtype: DType, a: Value, b: Value) -> tuple[Value, Value]:
    """The quotient, rounded down, and the remainder."""
    type, case = dtype.type, semantics.case
    dividend = None if isinstance(a, values.KNOWN) else values.as_number(a, type.bits)
    if dividend and isinstance(b, int) and 0 < b < 1 << (type.bits - 1):
        try:
            whole, rest = case.divide(case.wrap(dividend, type.bits, dtype.signed), b)
            return values.of_number(whole, type.bits), values.of_number(rest, type.bits)
        except Undecided:
            pass
    quotient, remainder = (semantics.apply(plain(op, type, signed=dtype.signed), a, b) for op in (Op.DIV, Op.REM))
    if not dtype.signed:
        return quotient, remainder

    def do(function: str, *operands: Value) -> Value:
        return apply(semantics, function, dtype, *operands)

    # The machine rounds toward zero, which is too high where the remainder's sign is not the divisor's.
    high = semantics.select(do("lt", b, 0), do("lt", 0, remainder), do("lt", remainder, 0), 1)
    return (
        semantics.select(high, do("sub", quotient, 1), quotient, type.bits),
        semantics.select(high, do("add", remainder, b), remainder, type.bits),
    )


def cast(semantics: Symbolic, value: Value, source: DType, target: DType) -> Value:
    old, new = source.type, target.type
    if source == TRUTH and new.is_float:
        return semantics.select(value, number(1, target), number(0, target), new.bits)
    if old.is_float and new.is_float:
        return semantics.apply(plain(Op.CONVERT, new, old), value)
    if old.is_float:
        flags = Flag.SIGNED if target.signed else Flag.NONE
        return semantics.apply(Operation(Op.TO_INT, new, old, flags, Rounding.ZERO), value)
    if new.is_float:
        if isinstance(value, int):  # such as a size, which is not to be mistaken for a kernel's rounded literal
            return number(value - (value > source.limits[1]) * (1 << old.bits), target)
        return semantics.apply(plain(Op.TO_FLOAT, new, old, source.signed), value)
    if new.bits > old.bits:
        return semantics.apply(plain(Op.EXTEND, new, old, source.signed), value)
    return semantics.apply(plain(Op.EXTRACT, new, old, data=0), value) if new.bits < old.bits else value


def power(base: Expr, exponent: Expr, known_base: Exact | None, known_exponent: Exact | None) -> Expr:
    """A power in the other functions, if it is known enough to say where it is defined."""
    dtype = dtype_of(base)
    one = Number(1, dtype)

    def of(function: str, *operands: Expr) -> Expr:
        return Apply(function, operands, dtype)

    def whole_power(count: int) -> Expr:
        if count <= 1:
            return base if count else one
        half = whole_power(count // 2)
        return of("mul", of("mul", half, half), base) if count % 2 else of("mul", half, half)

    if known_exponent is not None and -MAX_EXPONENT <= known_exponent <= MAX_EXPONENT and not 2 * known_exponent % 1:
        count, halves = divmod(abs(int(2 * known_exponent)), 2)
        result = whole_power(count)
        if halves:
            result = of("mul", result, of("sqrt", base)) if count else of("sqrt", base)
        if known_exponent >= 0:
            return result
        if dtype.type.is_float:
            return of("div", one, result)
    if known_base == 2:
        return of("exp2", exponent) if dtype.type.is_float else of("shl", one, exponent)
    if dtype.type.is_float and ((known_base or 0) > 0 or (known_exponent or 0) % 1):
        return of("exp", of("mul", exponent, of("log", base)))
    raise Stuck(f"the spec's power {show(of('pow', base, exponent))} needs a fixed exponent or a fixed positive base")
