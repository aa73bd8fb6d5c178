"""A kernel as it would be if some of its integers did not wrap: all that is computed from them gets a 64-bit twin."""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterator, Mapping

from attrs import evolve

from equikern.engine.causes.slices import Slices
from equikern.engine.causes.trail import Site
from equikern.ir.ops import Flag, Op, Operation
from equikern.ir.program import Immediate, Instruction, Kernel, Operand, Register
from equikern.ir.types import BOOL, I64
from equikern.semantics.integers import signed
from equikern.semantics.rewrite import plain

_READ_SIGN = {Op.DIV, Op.REM, Op.MIN, Op.MAX, Op.SHR, Op.LT}
_CARRY = {Op.COPY, Op.SELECT, Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.SHL, *_READ_SIGN} - {Op.LT}


def widened(kernel: Kernel, wraps: Container[Site], arguments: Mapping[str, int], indices_only: bool) -> Kernel:
    """`arguments` are the true values of parameters. With `indices_only`, what reaches no address or branch wraps."""
    slices = Slices(kernel)
    scope = slices.behind([*slices.addresses(), *slices.conditions()]) if indices_only else slices.instructions
    wide = {i.results[0] for i in scope if (i.span, i.operation) in wraps or _argument(i, arguments) is not None}
    carriers = [i for i in scope if i.operation.op in _CARRY and 1 < i.results[0].type.bits < 64 and not _is_sign(i)]
    while fresh := {i.results[0] for i in carriers if not wide.isdisjoint(i.operands)} - wide:
        wide |= fresh
    if not wide:
        return kernel
    rewriter = _Rewriter(wide, arguments)
    blocks = [
        evolve(block, instructions=tuple(new for old in block.instructions for new in rewriter.rewritten(old)))
        for block in kernel.blocks
    ]
    return evolve(kernel, blocks=tuple(blocks))


def _is_sign(instruction: Instruction) -> bool:
    """Whether it takes the sign bit, wherever that is."""
    count = instruction.operands[-1] if instruction.operation.op is Op.SHR else None
    return isinstance(count, Immediate) and count.bits == instruction.results[0].type.bits - 1


def _argument(instruction: Instruction, arguments: Mapping[str, int]) -> int | None:
    return arguments.get(str(instruction.operation.data)) if instruction.operation.op is Op.PARAM else None


class _Rewriter:
    def __init__(self, wide: set[Register], arguments: Mapping[str, int]) -> None:
        self._twins: dict[Operand, Register] = {register: Register(f"{register.name} wide", I64) for register in wide}
        self._arguments, self._numbers = arguments, itertools.count()

    def rewritten(self, old: Instruction) -> Iterator[Instruction]:
        operation, op, twins, made = old.operation, old.operation.op, self._twins, []
        is_signed = Flag.SIGNED in operation.flags

        def emit(operation: Operation, result: Register, *operands: Operand) -> Register:
            made.append(Instruction(operation, (result,), operands, old.span, old.predicate))
            return result

        def wide(operand: Operand) -> Operand:
            extends_sign = is_signed or op not in _READ_SIGN
            if operand in twins or operand.type.bits in (1, 64):
                return twins.get(operand, operand)
            if isinstance(operand, Immediate):
                return Immediate(
                    signed(operand.bits, operand.type.bits) & I64.mask if extends_sign else operand.bits, I64
                )
            fresh = Register(f"wide {next(self._numbers)}", I64)
            return emit(plain(Op.EXTEND, I64, operand.type, extends_sign), fresh, operand)

        result, reads_twin = next(iter(old.results), None), not twins.keys().isdisjoint(old.operands)
        if result and op in (Op.LT, Op.EQ) and reads_twin:
            emit(plain(op, BOOL, I64, is_signed), result, *map(wide, old.operands))
        elif result and op is Op.EXTEND and reads_twin and result.type.bits == 64:
            emit(plain(Op.COPY, I64), result, wide(old.operands[0]))
        elif result and reads_twin and _is_sign(old):
            twin = twins.get(result) or Register(f"wide {next(self._numbers)}", I64)
            emit(plain(op, I64, None, is_signed), twin, wide(old.operands[0]), Immediate(63, I64))
            emit(Operation(Op.EXTRACT, result.type, I64, data=0), result, twin)
        elif result and result in twins and (op in _CARRY or (op is Op.EXTRACT and not operation.data)):
            same = plain(Op.COPY, I64) if op is Op.EXTRACT else plain(op, I64, None, is_signed)
            twin = emit(same, twins[result], *map(wide, old.operands))
            emit(Operation(Op.EXTRACT, result.type, I64, data=0), result, twin)
        else:
            made.append(old)
            for result in filter(twins.__contains__, old.results):
                if (exact := _argument(old, self._arguments)) is not None:
                    emit(plain(Op.COPY, I64), twins[result], Immediate(exact & I64.mask, I64))
                else:
                    emit(plain(Op.EXTEND, I64, result.type, True), twins[result], result)
        yield from made
