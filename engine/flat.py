"""Flat launches: threads that never cooperate, and know only `block * width + thread`.

Where a row is no multiple of the block, each block lies differently across the rows and would be a case of its own.
A flat launch can run as one thread with a symbolic number instead, which a division splits into a row and a column.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from equikern.engine.team import Geometry, Team, Triple
from equikern.ir.ops import Op, Space
from equikern.ir.program import Immediate, Instruction, Kernel, Operand
from equikern.semantics.affine import Affine
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import Vector
from equikern.semantics.symbols import Symbol

MIN_BLOCKS = 16
MAX_PHASES = 8  # ways in which a block may lie across a row, for blocks still to be the better cases

_DIVIDING = {Op.DIV, Op.REM, Op.MULHI}
_SOLITARY = {Op.SPECIAL, Op.PARAM, Op.ADDRESS, Op.CALL, Op.LOAD, Op.STORE, Op.CHECK, Op.NOTE, Op.UNSUPPORTED}
_SOLITARY |= {Op.JUMP, Op.BRANCH, Op.EXIT, Op.COPY, Op.SELECT, Op.EXTRACT, Op.CONCAT, Op.UNDEFINED}
_SOLITARY |= {Op.ADD, Op.SUB, Op.MUL, Op.MIN, Op.MAX, Op.AND, Op.OR, Op.XOR, Op.SHL, Op.SHR, Op.EXTEND, Op.EQ, Op.LT}
_SOLITARY |= {Op.POPCOUNT, Op.CLZ, Op.REVERSE, *_DIVIDING}


class Strand(Team):
    """One thread of a flat launch. It is told that it is in block 0, and has its whole number for a thread index."""

    def __init__(self, geometry: Geometry, indices: list[Affine]) -> None:
        super().__init__(geometry, indices, 1)
        self.threads = self.threads[:1]

    def special(self, name: str, threads: Vector) -> Affine:
        if name == "block.x":
            return Affine({})
        return super().special("block.x" if name == "thread.x" else name, threads)

    def block_at(self, number: int, value: Callable[[Symbol], int]) -> Triple:
        x, y, z = super().block_at(number, value)
        return x // self.geometry.block[0], y, z


def is_ragged(kernel: Kernel, geometry: Geometry, buffers: Iterable[Buffer]) -> bool:
    """Whether many blocks are likely to differ only in where rows begin."""
    width = geometry.block[0]
    strides = {stride for buffer in buffers for stride in buffer.strides if stride % width}
    divides = any(step.operation.op in _DIVIDING for block in kernel.blocks for step in block.instructions)
    awkward = any(stride // math.gcd(stride, width) > MAX_PHASES for stride in strides)
    return geometry.grid[0] >= MIN_BLOCKS and (divides or awkward)


class _Multiple(NamedTuple):
    """`factor` times a special register, or times 1."""

    of: str | None
    factor: int


def is_flat(kernel: Kernel, geometry: Geometry) -> bool:
    """Whether the block's and the thread's x only ever meet in a multiple of the thread's number, which cannot wrap."""
    steps = [step for block in kernel.blocks for step in block.instructions]
    width, count = geometry.block[0], geometry.block[0] * geometry.grid[0]
    shares = any(variable.space is Space.SHARED for variable in kernel.variables)
    if shares or math.prod((*geometry.block, *geometry.cluster)) != width or count >= 1 << 31:
        return False
    most = {None: 1, "block.x": geometry.grid[0], "thread.x": count}
    writes = Counter(result for step in steps for result in step.results)
    known: dict[Operand, _Multiple] = {}
    for step in steps:
        if step.predicate is None and len(step.results) == 1 == writes[step.results[0]]:
            multiple = _multiple(step, known, width)
            if multiple and 0 < multiple.factor * most[multiple.of] < 1 << step.results[0].type.bits - 1:
                known[step.results[0]] = multiple
    return all(_is_blind(step, known, width) for step in steps)


def _multiple(step: Instruction, known: dict[Operand, _Multiple], width: int) -> _Multiple | None:
    positive = {o for o in step.operands if isinstance(o, Immediate) and not o.bits >> (o.type.bits - 1)}
    operands = [
        _Multiple(None, o.bits) if isinstance(o, Immediate) and o in positive else known.get(o) for o in step.operands
    ]
    match step.operation.op, operands:
        case Op.SPECIAL, _ if step.operation.data in ("block.x", "thread.x"):
            return _Multiple(str(step.operation.data), 1)
        case Op.SPECIAL, _ if step.operation.data == "block_dim.x":
            return _Multiple(None, width)
        case Op.COPY | Op.EXTEND, [operand]:
            return operand
        case Op.MUL, [_Multiple() as a, _Multiple() as b] if not (a.of and b.of):
            return _Multiple(a.of or b.of, a.factor * b.factor)
        case Op.SHL, [_Multiple() as a, _Multiple(None, places)] if places < 64:
            return _Multiple(a.of, a.factor << places)
    return None


def _is_blind(step: Instruction, known: dict[Operand, _Multiple], width: int) -> bool:
    """Whether an instruction cannot tell a strand from the thread that it stands for."""
    op = step.operation.op
    if op not in _SOLITARY and not op.is_float:
        return False
    if step.results and step.results[0] in known:
        return True
    if op is Op.SPECIAL:
        return step.operation.data not in ("block.x", "thread.x", "lane")
    parts = dict(known[operand] for operand in step.operands if operand in known and known[operand].of)
    if len(parts) < 2:
        return not parts
    adds = op is Op.ADD or (op is Op.OR and parts["block.x"].bit_count() == 1)
    return adds and parts["block.x"] == parts["thread.x"] * width
