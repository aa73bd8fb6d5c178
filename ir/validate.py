"""What makes a module well formed. Operands are checked against the signatures in `ops`."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from equikern.ir.ops import SPECIALS, Layout, Op, Operation, Table, Tile
from equikern.ir.program import Block, Immediate, Instruction, Kernel, Module
from equikern.ir.source import InputError

TARGETS = {Op.JUMP: 1, Op.BRANCH: 2, Op.EXIT: 0}

_ATOMICS = (Op.ADD, Op.SUB, Op.MIN, Op.MAX, Op.AND, Op.OR, Op.XOR, Op.FADD, Op.FSUB, Op.FMIN, Op.FMAX)
_DATA: dict[Op, type] = {
    **dict.fromkeys((Op.EXTRACT, Op.COPY_ASYNC), int),
    **dict.fromkeys((Op.ADDRESS, Op.CALL, Op.CHECK, Op.NOTE, Op.UNSUPPORTED, Op.COMMIT, Op.WAIT), str),
    **dict.fromkeys((Op.LOAD_TILE, Op.STORE_TILE), Tile),
    **dict.fromkeys((Op.MATMUL, Op.MATMUL_ASYNC), Layout),
}

Widths = tuple[int, ...]


def validate(module: Module) -> Module:
    """The module itself, unless it breaks a rule."""
    for kernel in module.kernels:
        for fault in _kernel_faults(kernel):
            raise InputError(f"malformed IR: {fault}", kernel.span)
        widths: dict[str, int] = {}
        for block in kernel.blocks:
            for instruction in block.instructions:
                if problem := _instruction_fault(instruction, kernel, widths):
                    raise InputError(f"malformed {instruction.operation.op.name}: {problem}", instruction.span)
    return module


def _kernel_faults(kernel: Kernel) -> Iterator[str]:
    labels = {block.label for block in kernel.blocks}
    if not labels:
        yield "the kernel has no block"
    if len(labels) < len(kernel.blocks):
        yield "two blocks share a label"
    if len({variable.name for variable in kernel.variables}) < len(kernel.variables):
        yield "two variables share a name"
    for variable in kernel.variables:
        if variable.initial is not None and len(variable.initial) != variable.size:
            yield f"the initial value of {variable.name} is not of its size"
    for block in kernel.blocks:
        if not _ends_well(block):
            yield f"block {block.label} must end in its one JUMP, BRANCH or EXIT, with its targets and no predicate"
        if not labels.issuperset(block.targets):
            yield f"block {block.label} goes to a block that does not exist"


def _ends_well(block: Block) -> bool:
    if not block.instructions:
        return False
    *body, last = block.instructions
    return (
        TARGETS.get(last.operation.op) == len(block.targets)
        and last.predicate is None
        and not any(instruction.operation.op in TARGETS for instruction in body)
    )


def _instruction_fault(instruction: Instruction, kernel: Kernel, widths: dict[str, int]) -> str | None:
    operation, predicate = instruction.operation, instruction.predicate
    if predicate is not None and widths.setdefault(predicate.name, predicate.type.bits) != 1:
        return f"the predicate {predicate.name} is not one bit"
    shape = []
    for value in (*instruction.results, *instruction.operands):
        bits = value.type.bits
        shape.append(bits)
        if isinstance(value, Immediate):
            if value.bits >> bits:
                return f"{value.bits} does not fit {value.type}"
        elif widths.setdefault(value.name, bits) != bits:
            return f"{value.name} has two widths"
    if operation.op is Op.ADDRESS and not any(
        (variable.name, variable.space) == (operation.data, operation.space) for variable in kernel.variables
    ):
        return f"there is no variable {operation.data} in that space"
    return _operation_fault(operation, tuple(shape), len(instruction.results))


@functools.lru_cache(maxsize=4096)
def _operation_fault(operation: Operation, shape: Widths, count: int) -> str | None:
    results, operands = shape[:count], shape[count:]
    signature = operation.op.signature
    letters = {
        "t": operation.type.bits if operation.type else None,
        "s": operation.source.bits if operation.source else None,
        "a": operation.space.address_bits if operation.space else None,
    }
    for side, widths in zip(signature.split("="), (results, operands), strict=True):
        if not _fits(side.split(), widths, letters):
            return f"widths {list(results)} = {list(operands)} do not meet `{signature}` with {letters}"
    if not isinstance(operation.data, _DATA.get(operation.op, object)):
        return f"its data must be a {_DATA[operation.op].__name__}"
    if operation.align < 1 or operation.align & (operation.align - 1):
        return "the alignment is not a power of two"
    return _side_condition(operation, results, operands)


def _fits(words: list[str], widths: Widths, letters: dict[str, int | None]) -> bool:
    """Repetition is greedy, which suffices for the signatures that there are."""
    rest = list(widths)
    for word in words:
        name = word.rstrip("*?")
        width = letters[name] if name in letters else int(name)
        run = sum(1 for _ in itertools.takewhile(lambda bits: bits == width, rest))  # noqa: B023
        if run == 0 and word == name:
            return False
        del rest[: run if word.endswith("*") else min(run, 1)]
    return not rest


def _side_condition(operation: Operation, results: Widths, operands: Widths) -> str | None:
    """What a signature cannot say."""
    match operation.op, operation.data:
        case Op.EXTRACT, int(position) if not 0 <= position <= operands[0] - results[0]:
            return "the field lies outside its operand"
        case Op.CONCAT, _ if sum(operands) != results[0]:
            return "the parts do not add up to the result"
        case Op.EXTEND, _ if results[0] < operands[0]:
            return "the result is narrower than the operand"
        case Op.SPECIAL, name if name not in SPECIALS:
            return f"{name} is no special value"
        case Op.ATOMIC, kind if kind not in (*_ATOMICS, "exchange", "cas", "inc", "dec"):
            return f"{kind} is no atomic operation"
        case Op.ATOMIC, kind if (kind == "cas") != (len(operands) == 4):
            return "cas takes two values, and the others one"
        case _, Tile(lane, offset) if not len(lane) == len(offset) == len(results) + len(operands) - 2:
            return "the tile does not have a row for each element"
        case _, Layout(m, n, k, a, b, c):
            if operation.op is Op.MATMUL and (len(results), len(operands)) != (len(c), len(a) + len(b) + len(c)):
                return "the layout does not have a row for each element"
            if not all(_covers(table, size) for table, size in ((a, m * k), (b, k * n), (c, m * n)) if table):
                return "the layout does not cover its matrices"
    return None


def _covers(table: Table, size: int) -> bool:
    return {index for row in table for index in row} == set(range(size))
