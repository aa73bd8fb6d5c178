"""`wgmma`, and what else four warps do together."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from equikern.frontends.ptx import syntax
from equikern.frontends.ptx.builder import constant, operation
from equikern.frontends.ptx.context import Context, Unsupported, rule
from equikern.frontends.ptx.rules.matrices import Shape, fragment_table
from equikern.ir.ops import Flag, Layout, Op, Table
from equikern.ir.program import Block, Operand
from equikern.ir.types import BOOL, F16, F32, I32, I64, Type

WARPS, ROWS = 4, 16  # in a warpgroup; of A and of D, for each warp
ADDRESS_BITS = 18  # that a descriptor keeps

_SHAPE = re.compile(r"m64n(\d+)k(\d+)")
_ACCUMULATORS = {
    **dict.fromkeys(("f16", "f8e4m3", "f8e5m2"), (F16, F32)),
    **dict.fromkeys(("bf16", "tf32"), (F32,)),
    "i8": (I32,),
}


def shared_window(blocks: Sequence[Block]) -> int | None:
    describes = any(i.operation.op is Op.MATMUL_ASYNC for block in blocks for i in block.instructions)
    return 1 << ADDRESS_BITS if describes else None


def _by_warp(matrix: str, shape: Shape, type: Type) -> Table:
    """Each warp holds its own rows, as it would for `mma`."""
    size = ROWS * (shape.k if matrix == "a" else shape.n)
    table = fragment_table(matrix, shape._replace(m=ROWS), type)
    return tuple(tuple(warp * size + index for warp in range(WARPS) for index in row) for row in table)


@functools.cache
def _layout(shape: Shape, source: Type, result: Type, holds_a: bool, transposed: tuple[bool, bool]) -> Layout:
    a = _by_warp("a", shape, source) if holds_a else ()
    return Layout(*shape, a, (), _by_warp("c", shape, result), "wgmma", transposed)


def _described(c: Context, operand: syntax.Operand) -> list[Operand]:
    """A descriptor's start, two steps and swizzle. A base offset gives a swizzle of 0, which is not modelled."""
    descriptor = c.read(operand, I64)

    def field(position: int, bits: int) -> Operand:
        return c.resize(c.compute(Op.AND, c.compute(Op.SHR, descriptor, position), (1 << bits) - 1), I32)

    mode = field(62, 2)
    swizzle = c.select(c.compute(Op.EQ, field(49, 3), 0), c.compute(Op.SHR, constant(256), mode), 0)
    places = [c.compute(Op.SHL, field(position, ADDRESS_BITS - 4), 4) for position in (0, 16, 32)]
    return [*places, c.select(c.compute(Op.EQ, mode, 0), constant(16), swizzle)]


def _shape(c: Context, source: Type) -> Shape:
    match = next(filter(None, map(_SHAPE.fullmatch, c.modifiers)), None)
    if match is None:
        raise Unsupported
    c.require(match[0])
    shape = Shape(WARPS * ROWS, int(match[1]), int(match[2]))
    if shape.k * source.bits != 256 or shape.n % 8 or not 0 < shape.n <= 256:
        raise Unsupported
    return shape


@rule("wgmma.mma_async")
def multiply(c: Context) -> None:
    c.require("sync", "aligned")
    result, left, right = (c.kind() for _ in range(3))
    type, source = result.element, left.element
    if left != right or type not in _ACCUMULATORS.get(source.name, ()) or not (source.is_float or left.signed):
        raise Unsupported
    shape, flags = _shape(c, source), Flag.ALIGNED
    if not source.is_float:
        flags |= Flag.SIGNED | c.flags({"satfinite": Flag.SATFINITE})
    holds_a = isinstance(c.operands(4, optional=4)[1], syntax.Vector)
    scales, turns = 2 * source.is_float, (2 - holds_a) * (source.bits == 16)
    d, a, b, keeps, *immediates = c.operands(4 + scales + turns)
    if immediates[:scales] not in ([], [1, 1], [-1, -1]) or not set(immediates[scales:]) <= {0, 1}:
        raise Unsupported
    *_, turn_a, turn_b = 0, 0, *immediates[scales:]
    layout = _layout(shape, source, type, holds_a, (bool(turn_a), bool(turn_b)))
    accumulators = c.items(d, len(layout.c) * type.bits // 32)
    places = [*([constant(0)] * 4 if holds_a else _described(c, a)), *_described(c, b)]
    registers = [c.read(item, I32) for item in (*(c.items(a, 4) if holds_a else ()), *accumulators)]
    step = operation(Op.MATMUL_ASYNC, type, source, flags, data=layout)
    results = c.emit(step, *places, c.read(keeps, BOOL), *registers, results=len(accumulators), type=I32)
    for item, value in zip(accumulators, results, strict=True):
        c.assign(item, value)


@rule("wgmma.fence", "wgmma.commit_group")
def mark(c: Context) -> None:
    c.require("sync", "aligned")
    c.operands(0)
    c.emit(operation(Op.FENCE if c.name.endswith("fence") else Op.COMMIT, data="matmul"))


@rule("wgmma.wait_group")
def wait(c: Context) -> None:
    c.require("sync", "aligned")
    if not isinstance(pending := c.operands(1)[0], int):
        raise Unsupported
    c.emit(operation(Op.WAIT, data="matmul"), constant(pending))


@rule("setmaxnreg.inc", "setmaxnreg.dec")
def reallocate(c: Context) -> None:
    c.require("sync", "aligned", "u32")
    c.operands(1)
    c.note("the block has registers enough for what `setmaxnreg` asks")
