"""The notation that idioms are written in: Python's operators, on values that stand for nodes or for registers."""

from __future__ import annotations

import functools
import struct
from typing import Any, Protocol

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.types import BOOL, F32, F64, Type, integer

_operation = functools.lru_cache(maxsize=None)(Operation)


class Maker(Protocol):
    def constant(self, value: int, bits: int) -> Any: ...

    def make(self, operation: Operation, *operands: Any) -> Any: ...

    def value(self, handle: Any) -> int | None: ...


class Value:
    """Beside a float value, a Python int gives the bits of a constant, and a Python float its value."""

    __slots__ = ("handle", "maker", "type")

    def __init__(self, maker: Maker, handle: Any, type: Type) -> None:
        self.maker, self.handle, self.type = maker, handle, type

    def like(self, other: Operand) -> Value:
        if isinstance(other, Value):
            return other
        if isinstance(other, float):
            other = int.from_bytes(struct.pack("<d" if self.type is F64 else "<f", other), "little")
        return Value(self.maker, self.maker.constant(other & self.type.mask, self.type.bits), self.type)

    def apply(self, op: Op, *others: Operand, to: Type | None = None, **modifiers: Any) -> Value:
        operation = _operation(op, to or self.type, self.type if to else None, **modifiers)
        handles = [self.like(other).handle for other in others]
        return Value(self.maker, self.maker.make(operation, self.handle, *handles), to or self.type)

    @property
    def literal(self) -> int | None:
        """The bits of a constant."""
        return self.maker.value(self.handle)

    @property
    def bits(self) -> Value:
        return self.cast(integer(self.type.bits))

    @property
    def as_float(self) -> Value:
        return self.cast(F64 if self.type.bits == 64 else F32)

    def cast(self, type: Type) -> Value:
        return Value(self.maker, self.handle, type)

    def field(self, position: int, bits: int) -> Value:
        return self.apply(Op.EXTRACT, to=integer(bits), data=position)

    def below(self, other: Operand) -> Value:
        """Compares integers without a sign, where `<` compares them with one."""
        return self.apply(Op.LT, other, to=BOOL)

    def equals(self, other: Operand) -> Value:
        return self.apply(Op.FEQ if self.type.is_float else Op.EQ, other, to=BOOL)

    def __add__(self, other: Operand) -> Value:
        return self.apply(Op.FADD if self.type.is_float else Op.ADD, other)

    def __sub__(self, other: Operand) -> Value:
        return self.apply(Op.FSUB if self.type.is_float else Op.SUB, other)

    def __rsub__(self, other: Operand) -> Value:
        return self.like(other) - self

    def __mul__(self, other: Operand) -> Value:
        return self.apply(Op.FMUL, other)

    def __truediv__(self, other: Operand) -> Value:
        return self.apply(Op.FDIV, other)

    def __neg__(self) -> Value:
        return self.apply(Op.FNEG)

    def __abs__(self) -> Value:
        return self.apply(Op.FABS)

    def __and__(self, other: Operand) -> Value:
        return self.apply(Op.AND, other)

    def __or__(self, other: Operand) -> Value:
        return self.apply(Op.OR, other)

    def __xor__(self, other: Operand) -> Value:
        return self.apply(Op.XOR, other)

    def __invert__(self) -> Value:
        return self ^ -1

    def __lshift__(self, count: Operand) -> Value:
        return self.apply(Op.SHL, count)

    def __rshift__(self, count: Operand) -> Value:
        return self.apply(Op.SHR, count)

    def __lt__(self, other: Operand) -> Value:
        if self.type.is_float:
            return self.apply(Op.FLT, other, to=BOOL)
        return self.apply(Op.LT, other, to=BOOL, flags=Flag.SIGNED)

    def __gt__(self, other: Operand) -> Value:
        return self.like(other) < self

    def __le__(self, other: Operand) -> Value:
        return self.apply(Op.FLE, other, to=BOOL)

    def __ge__(self, other: Operand) -> Value:
        return self.like(other) <= self


Operand = Value | int | float


def where(condition: Value, then: Operand, otherwise: Operand, type: Type = F32) -> Value:
    """`type` is that of two constant arms."""
    model = then if isinstance(then, Value) else otherwise if isinstance(otherwise, Value) else condition.cast(type)
    arms = model.like(then).handle, model.like(otherwise).handle
    return Value(model.maker, model.maker.make(_operation(Op.SELECT, model.type), condition.handle, *arms), model.type)


def horner(x: Value, leading: Operand, *coefficients: Operand) -> Value:
    return functools.reduce(lambda total, coefficient: total * x + coefficient, coefficients, x.like(leading))


def whole(x: Value, rounding: Rounding = Rounding.NEAREST) -> Value:
    return x.apply(Op.ROUND, rounding=rounding)


def to_float(n: Value) -> Value:
    return n.apply(Op.TO_FLOAT, to=F32, flags=Flag.SIGNED)


def double(low: Value, high: Value) -> Value:
    return low.apply(Op.CONCAT, high, to=integer(64)).as_float
