"""Replacing calls of functions that a file only declares with the spec functions that a contract gives for them."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Iterator, Mapping

from attrs import evolve

from equikern.frontends import tensors
from equikern.frontends.contracts.functions import ELEMENTWISE
from equikern.ir.ops import Op, Operation
from equikern.ir.program import Immediate, Instruction, Kernel, Operand, Register
from equikern.ir.source import InputError
from equikern.ir.tensor import Apply, Element, Expr, Given, Number, float_operation
from equikern.ir.types import DTYPES


def define(kernel: Kernel, externs: Mapping[str, str]) -> Kernel:
    serials = itertools.count()

    def expand(instruction: Instruction) -> list[Instruction]:
        operation = instruction.operation
        if operation.op is not Op.CALL or operation.data not in externs:
            return [instruction]
        return _expansion(instruction, externs[str(operation.data)], serials)

    blocks = (
        evolve(block, instructions=tuple(new for old in block.instructions for new in expand(old)))
        for block in kernel.blocks
    )
    return evolve(kernel, blocks=tuple(blocks))


def _expansion(call: Instruction, function: str, serials: Iterator[int]) -> list[Instruction]:
    name, declared = call.operation.data, call.operation.type
    # PTX may declare a float as so many bits.
    dtype = DTYPES.get(declared.name if declared.is_float else f"f{declared.bits}") if declared else None
    if dtype is None or any(operand.type.bits != dtype.type.bits for operand in call.operands):
        raise InputError(f"`{name}` must take and return floats of one type to stand for {function}")
    if len(call.operands) != (count := len(inspect.signature(ELEMENTWISE[function]).parameters)):
        raise InputError(f"`{name}` is called with {len(call.operands)} arguments, but {function} takes {count}")
    type = dtype.type
    note = Operation(Op.NOTE, data=f"the external function {name} computes {function}")
    code = [evolve(call, operation=note, results=(), operands=())]

    def emit(expr: Expr) -> Operand:
        if isinstance(expr, Element) and isinstance(expr.tensor, Given):
            return call.operands[int(expr.tensor.name)]
        if isinstance(expr, Number):
            assert expr.value in (0, 1)
            one = ((1 << (type.exponent_bits - 1)) - 1) << type.fraction_bits
            return Immediate(one if expr.value else 0, type)
        assert isinstance(expr, Apply)
        operands, result = tuple(map(emit, expr.operands)), Register(f"extern.{next(serials)}", type)
        code.append(evolve(call, operation=float_operation(expr.function, type), results=(result,), operands=operands))
        return result

    formula = ELEMENTWISE[function](*(Given(str(n), (), dtype) for n in range(count)))
    value = emit(tensors.at(tensors.tensor(formula), ()))
    return [*code, evolve(call, operation=Operation(Op.COPY, type), operands=(value,))]
