"""Machine integers for the solvers, in two theories: bit-vectors, and whole numbers that wrap only where they can."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from equikern.backends import formulas as smt
from equikern.backends.formulas import Formula
from equikern.ir.ops import Flag, Op, Operation
from equikern.semantics.smt.logic import equal, implies, ite, less

Integer = Any  # a theory's own


class Integers(Protocol):
    """EQ and LT give formulas. A division by zero gives an arbitrary value."""

    constraints: list[Formula]

    def constant(self, width: int, bits: int) -> Integer: ...

    def variable(self, name: str, width: int, low: int, high: int) -> Integer: ...

    def select(self, condition: Formula, a: Integer, b: Integer) -> Integer: ...

    def apply(self, operation: Operation, *operands: Integer) -> Integer: ...

    def key(self, a: Integer) -> Formula:
        """A formula that is equal just when the bits are."""

    def number(self, a: Integer, signed: bool) -> Formula: ...

    def of_number(self, number: Formula, width: int, low: int, high: int) -> Integer: ...


def _width(operation: Operation) -> int:
    assert operation.type is not None
    return operation.type.bits


class Vectors:
    """Exact, and best for bit tricks."""

    def __init__(self) -> None:
        self.m = smt.manager()
        self.constraints: list[Formula] = []

    def constant(self, width: int, bits: int) -> Formula:
        return self.m.BV(bits % (1 << width), width)

    def variable(self, name: str, width: int, low: int, high: int) -> Formula:
        variable = smt.symbol(name, smt.bv(width))
        if high - low + 1 < 1 << width:
            above = self.m.BVSub(variable, self.constant(width, low)) if low else variable
            self.constraints.append(self.m.BVULE(above, self.constant(width, high - low)))
        return variable

    def select(self, condition: Formula, a: Formula, b: Formula) -> Formula:
        return ite(condition, a, b)

    def key(self, a: Formula) -> Formula:
        return a

    def number(self, a: Formula, signed: bool) -> Formula:
        return smt.bv_to_int(a, signed)

    def of_number(self, number: Formula, width: int, low: int, high: int) -> Formula:
        return smt.int_to_bv(number, width)

    def apply(self, operation: Operation, *operands: Formula) -> Formula:
        m, op, width, signed = self.m, operation.op, _width(operation), Flag.SIGNED in operation.flags
        a, b = operands[0], operands[-1]
        below, extend = (m.BVSLT, m.BVSExt) if signed else (m.BVULT, m.BVZExt)
        match op:
            case Op.EXTRACT:
                assert isinstance(operation.data, int)
                return m.BVExtract(a, operation.data, operation.data + width - 1)
            case Op.CONCAT:
                return self._joined(list(operands))
            case Op.EXTEND:
                return extend(a, width - a.bv_width()) if width > a.bv_width() else a
            case Op.MULHI:
                return m.BVExtract(m.BVMul(extend(a, width), extend(b, width)), width, 2 * width - 1)
            case Op.MIN | Op.MAX:
                return m.Ite(below(a, b), *((a, b) if op is Op.MIN else (b, a)))
            case Op.LT:
                return below(a, b)
            case Op.EQ:
                return equal(a, b)
            case Op.POPCOUNT | Op.CLZ | Op.REVERSE:
                return self._bitwise(op, [m.BVExtract(a, place, place) for place in range(width)])
        result = getattr(m, _VECTOR_OPERATORS[op][signed])(a, b)
        if op in (Op.DIV, Op.REM):
            by_zero = equal(b, self.constant(width, 0))
            return result if by_zero.is_false() else ite(by_zero, smt.fresh("by zero", smt.bv(width)), result)
        return result

    def _joined(self, parts: list[Formula]) -> Formula:
        """The first is the lowest."""
        return self.m.BVConcat(*reversed(parts)) if len(parts) > 1 else parts[0]

    def _bitwise(self, op: Op, bits: list[Formula]) -> Formula:
        m, width = self.m, len(bits)
        if op is Op.REVERSE:
            return self._joined(bits[::-1])
        count = self.constant(width, 0 if op is Op.POPCOUNT else width)
        for place, bit in enumerate(bits):
            raised = m.BVAdd(count, m.BV(1, width)) if op is Op.POPCOUNT else m.BV(width - 1 - place, width)
            count = m.Ite(m.Equals(bit, m.BV(1, 1)), raised, count)
        return count


_VECTOR_OPERATORS = {  # unsigned, signed
    Op.ADD: ("BVAdd", "BVAdd"),
    Op.SUB: ("BVSub", "BVSub"),
    Op.MUL: ("BVMul", "BVMul"),
    Op.DIV: ("BVUDiv", "BVSDiv"),
    Op.REM: ("BVURem", "BVSRem"),
    Op.AND: ("BVAnd", "BVAnd"),
    Op.OR: ("BVOr", "BVOr"),
    Op.XOR: ("BVXor", "BVXor"),
    Op.SHL: ("BVLShl", "BVLShl"),
    Op.SHR: ("BVLShr", "BVAShr"),
}


class Whole(NamedTuple):
    """A number from `low` to `high` that is congruent to the machine integer, modulo 2 ** width."""

    formula: Formula
    low: int
    high: int
    width: int


class Wholes:
    """Best for addresses and division. Bit tricks become unknown functions, and then a model may be spurious."""

    def __init__(self) -> None:
        self.m = smt.manager()
        self.constraints: list[Formula] = []

    def constant(self, width: int, bits: int) -> Whole:
        half = 1 << (width - 1)
        return self._known((bits + half) % (2 * half) - half, width)

    def variable(self, name: str, width: int, low: int, high: int) -> Whole:
        return self._bounded(smt.symbol(name, smt.INT), low, high, width)

    def select(self, condition: Formula, a: Whole, b: Whole) -> Whole:
        return Whole(ite(condition, a.formula, b.formula), min(a.low, b.low), max(a.high, b.high), a.width)

    def key(self, a: Whole) -> Formula:
        return self.number(a, signed=True)

    def number(self, a: Whole, signed: bool) -> Formula:
        return self._read(a, signed).formula

    def of_number(self, number: Formula, width: int, low: int, high: int) -> Whole:
        return Whole(number, low, high, width)

    def apply(self, operation: Operation, *operands: Whole) -> Integer:
        op, width, signed = operation.op, _width(operation), Flag.SIGNED in operation.flags
        a, b = operands[0], operands[-1]
        match op:
            case Op.ADD | Op.SUB:
                return self._plus(a, b if op is Op.ADD else self._scaled(b, -1))
            case Op.MUL:
                return self._times(a, b)
            case Op.EXTRACT:
                assert isinstance(operation.data, int)
                return self._over(a, 1 << operation.data)._replace(width=width)
            case Op.EQ:
                return self._equal(a, b)
            case Op.AND | Op.OR | Op.XOR:
                return self._logical(op, self._read(a, False), self._read(b, False))
            case Op.SHL | Op.SHR:
                return self._shifted(op, self._read(a, signed) if op is Op.SHR else a, self._read(b, False))
            case Op.CONCAT:
                total = self._known(0, width)
                for part in reversed(operands):
                    total = self._plus(self._scaled(total, 1 << part.width), self._read(part, False))
                return total
            case Op.POPCOUNT | Op.CLZ | Op.REVERSE:
                top = (1 << width) - 1 if op is Op.REVERSE else width
                return self._bounded(smt.apply(f"{op.name} {width}", smt.INT, self.key(a)), 0, top, width)
        return self._on_values(op, self._read(a, signed), self._read(b, signed), width)

    def _on_values(self, op: Op, a: Whole, b: Whole, width: int) -> Integer:
        """The operations that depend on the values themselves, and not only on their residues."""
        match op:
            case Op.EXTEND:
                return a._replace(width=width)
            case Op.LT:
                return less(a.formula, b.formula)
            case Op.MULHI:
                return self._over(self._times(a, b), 1 << width)
            case Op.MIN | Op.MAX:
                pick: Callable[[int, int], int] = min if op is Op.MIN else max
                first, second = (a, b) if op is Op.MIN else (b, a)
                formula = ite(less(a.formula, b.formula), first.formula, second.formula)
                return Whole(formula, pick(a.low, b.low), pick(a.high, b.high), width)
        return self._divided(op, a, b)

    def _known(self, value: int, width: int) -> Whole:
        return Whole(self.m.Int(value), value, value, width)

    def _bounded(self, formula: Formula, low: int, high: int, width: int) -> Whole:
        self.constraints += self.m.LE(self.m.Int(low), formula), self.m.LE(formula, self.m.Int(high))
        return Whole(formula, low, high, width)

    def _plus(self, a: Whole, b: Whole) -> Whole:
        if a.low + b.low == a.high + b.high:
            return self._known(a.low + b.low, a.width)
        if 0 in (a.low | a.high, b.low | b.high):
            return (a if a.low | a.high else b)._replace(width=a.width)
        return Whole(self.m.Plus(a.formula, b.formula), a.low + b.low, a.high + b.high, a.width)

    def _times(self, a: Whole, b: Whole) -> Whole:
        corners = [x * y for x, y in itertools.product((a.low, a.high), (b.low, b.high))]
        if min(corners) == max(corners):
            return self._known(corners[0], a.width)
        factors = sorted((a.formula, b.formula), key=lambda formula: formula.node_id())
        product = Whole(self.m.Times(factors), min(corners), max(corners), a.width)
        return self._read(product, True) if product.high - product.low > 1 << 256 else product

    def _scaled(self, a: Whole, factor: int) -> Whole:
        return a if factor == 1 else self._times(a, self._known(factor, a.width))

    def _over(self, a: Whole, divisor: int) -> Whole:
        """Rounded down."""
        low, high = a.low // divisor, a.high // divisor
        if low == high:
            return self._known(low, a.width)
        return a if divisor == 1 else Whole(smt.div(a.formula, self.m.Int(divisor)), low, high, a.width)

    def _modulo(self, a: Whole, modulus: int) -> Whole:
        if a.low // modulus == a.high // modulus:
            return self._plus(a, self._known(-(a.low // modulus) * modulus, a.width))
        return Whole(smt.mod(a.formula, self.m.Int(modulus)), 0, modulus - 1, a.width)

    def _read(self, a: Whole, signed: bool) -> Whole:
        half = signed << (a.width - 1)
        if -half <= a.low and a.high < (1 << a.width) - half:
            return a
        moved = self._modulo(self._plus(a, self._known(half, a.width)), 1 << a.width)
        return self._plus(moved, self._known(-half, a.width))

    def _equal(self, a: Whole, b: Whole) -> Formula:
        if max(a.high - b.low, b.high - a.low) < 1 << a.width:
            return equal(a.formula, b.formula)
        return equal(self._read(self._plus(a, self._scaled(b, -1)), False).formula, self.m.Int(0))

    def _divided(self, op: Op, a: Whole, b: Whole) -> Whole:
        """Toward zero. SMT-LIB's division is that for a dividend which is not negative."""
        if a.low >= 0 and 0 < b.low == b.high:
            return self._over(a, b.low) if op is Op.DIV else self._modulo(a, b.low)
        m, divide, size = self.m, smt.div if op is Op.DIV else smt.mod, max(-a.low, a.high)
        formula = divide(a.formula, b.formula)
        if a.low < 0:
            mirrored = m.Minus(m.Int(0), divide(self._scaled(a, -1).formula, b.formula))
            formula = m.Ite(less(a.formula, m.Int(0)), mirrored, formula)
        size = size if op is Op.DIV else min(size, max(-b.low, b.high))
        result = Whole(formula, -size if min(a.low, b.low) < 0 else 0, size, a.width)
        if not b.low <= 0 <= b.high:
            return result
        arbitrary = self._bounded(smt.fresh("by zero", smt.INT), 0, (1 << a.width) - 1, a.width)
        return self.select(equal(b.formula, m.Int(0)), arbitrary, result)

    def _shifted(self, op: Op, a: Whole, amount: Whole) -> Whole:
        move = self._scaled if op is Op.SHL else self._over
        last = min(amount.high, a.width)
        result = move(a, 1 << last)
        for places in range(amount.low, last):
            result = self.select(equal(amount.formula, self.m.Int(places)), move(a, 1 << places), result)
        return result

    def _logical(self, op: Op, a: Whole, b: Whole) -> Whole:
        """a | b is a + b - (a & b), and a ^ b is a + b - 2 (a & b)."""
        common = self._masked(a, b.low) if b.low == b.high else self._masked(b, a.low) if a.low == a.high else None
        common = common or self._common(a, b)
        if op is Op.AND:
            return common
        result = self._plus(self._plus(a, b), self._scaled(common, -1 if op is Op.OR else -2))
        top = (1 << max(a.high, b.high).bit_length()) - 1
        return self._bounded(result.formula, max(result.low, 0), min(result.high, top), a.width)

    def _masked(self, a: Whole, mask: int) -> Whole | None:
        runs = list(re.finditer("1+", f"{mask:b}"[::-1]))
        if len(runs) > 4:
            return None
        total = self._known(0, a.width)
        for run in runs:
            field = self._modulo(self._over(a, 1 << run.start()), 1 << len(run[0]))
            total = self._plus(total, self._scaled(field, 1 << run.start()))
        return total

    def _common(self, a: Whole, b: Whole) -> Whole:
        m, x, y = self.m, a.formula, b.formula
        common = smt.apply("AND", smt.INT, x, y)
        self.constraints += m.Equals(common, smt.apply("AND", smt.INT, y, x)), m.LE(common, x), m.LE(common, y)
        self.constraints.append(implies(equal(x, y), m.Equals(common, x)))
        return self._bounded(common, 0, min(a.high, b.high), a.width)
