"""Matrix instructions: `mfma` on CDNA and `wmma` on RDNA."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from equikern.frontends.amdgpu import lanes
from equikern.frontends.amdgpu.builder import Value
from equikern.frontends.amdgpu.context import Site
from equikern.frontends.amdgpu.syntax import Unsupported
from equikern.ir.ops import Flag, Layout, Op, Operation, Table
from equikern.ir.types import BF16, F8E4M3, F8E5M2, F16, F32, F64, I8, TF32, Type

NAME = re.compile(r"llvm\.amdgcn\.(mfma|wmma)\.[a-z0-9]+\.(\d{1,2})x\2x(\d{1,3})\.?([a-z]\w+(?:\.[a-z]{2}8)?)(?:\.1k)?")
_INPUTS = {"f64": F64, "f32": F32, "xf32": TF32, "f16": F16, "bf16": BF16, "i8": I8, "iu8": I8}
_OCP_INPUTS = {"fp8.fp8": F8E4M3, "bf8.bf8": F8E5M2}  # gfx942's formats of these names have another bias

_Coordinate = Callable[[int, int], int]  # from an element of a lane, and the lane's group of `size` lanes


def _layout(size: int, depth: int, width: int, held: int, k: _Coordinate, row: _Coordinate, unit: str) -> Layout:
    """Lane `l` holds `held` elements of row `l % size` of A and of that column of B, and some of that column of C."""

    def table(count: int, index: Callable[[int, int, int], int]) -> Table:
        return tuple(tuple(index(e, lane // size, lane % size) for lane in range(width)) for e in range(count))

    a = table(held, lambda e, group, i: i * depth + k(e, group))
    b = table(held, lambda e, group, j: k(e, group) * size + j)
    c = table(size * size // width, lambda e, group, j: row(e, group) * size + j)
    return Layout(size, size, depth, a, b, c, unit)


@functools.cache
def mfma_layout(size: int, depth: int, wide: bool) -> Layout:
    """Results come in bands of four rows, or of one if they are doubles. A 4 by 4 product takes four lanes."""
    width = 4 if size == 4 else 64
    held, band, groups = size * depth // width, 1 if wide else 4, width // size

    def row(e: int, group: int) -> int:
        return (e // band * groups + group) * band + e % band

    return _layout(size, depth, width, held, lambda e, group: group * held + e, row, "mfma")


@functools.cache
def wmma_layout(generation: int, wave: int, bits: int) -> Layout:
    if generation == 11:  # every 16 lanes hold all of A and B
        return _layout(16, 16, wave, 16, lambda e, _: e, lambda e, group: e * wave // 16 + group, "amd.wmma")
    run = 64 // bits
    return _layout(16, 16, 32, 8, lambda e, group: (e // run * 2 + group) * run + e % run, _halves, "amd.wmma")


def _halves(e: int, group: int) -> int:
    return 8 * group + e


def multiply(name: re.Match[str], site: Site) -> Value:
    unit, size, depth, inputs = name[1], int(name[2]), int(name[3]), name[4]
    chip = site.context.target.chip
    source = _INPUTS.get(inputs) or (_OCP_INPUTS.get(inputs) if chip == "gfx950" or chip[:5] == "gfx12" else None)
    if source is None:
        raise Unsupported(f"the format of {inputs} on {chip}")
    return _mfma(site, size, depth, source) if unit == "mfma" else _wmma(site, (size, depth), source)


def _mfma(site: Site, size: int, depth: int, source: Type) -> Value:
    a, b, c = site.values[:3]
    if any(site.immediate(index) for index in (3, 4, 5)):
        raise Unsupported("broadcasts between lanes (cbsz, abid, blgp)")
    if site.context.target.wave != 64 or len(c) != {4: 4, 16: 4, 32: 16}.get(size):
        raise Unsupported("this shape")
    layout = mfma_layout(size, depth, source is F64)
    return _product(site, layout, source, a, b, c, Flag.SIGNED if source is I8 else Flag.NONE)


def _wmma(site: Site, shape: tuple[int, int], source: Type) -> Value:
    builder, target, flags = site.builder, site.context.target, Flag.NONE
    if shape != (16, 16) or not (target.generation == 11 or (target.chip[:6] == "gfx120" and target.wave == 32)):
        raise Unsupported(f"this shape on {target.chip} with {target.wave} lanes")
    a, b, c = site.values[:3]
    if source is I8:
        a, b, c = site.values[1], site.values[3], site.values[4]
        if site.immediate(0) != site.immediate(2) or site.immediate(5):
            raise Unsupported("operands of mixed sign, or clamping")
        flags = Flag.SIGNED if site.immediate(0) else Flag.NONE
    layout = wmma_layout(target.generation, target.wave, source.bits)
    if target.generation == 11:
        copies = lanes.fetch(builder, a + b, lanes.this_lane(builder) & 15)
        for pair in zip(a + b, copies, strict=True):
            builder.check(builder.integer(Op.EQ, *pair), "the copies of a `wmma` operand in a wave differ")
    if len(c) == len(layout.c):
        return _product(site, layout, source, a, b, c, flags)
    half = site.immediate(3)  # of each register that holds a 16-bit result; the other half is left undefined
    result = [builder.undefined(leaf) for leaf in site.results]
    result[half::2] = _product(site, layout, source, a, b, c[half::2], flags)
    return tuple(result)


def _product(site: Site, layout: Layout, source: Type, a: Value, b: Value, c: Value, flags: Flag) -> Value:
    builder, type = site.builder, site.results[0]
    type = BF16 if source is BF16 and type.bits == 16 else type  # which LLVM spells as i16
    factors = builder.regroup(a + b, [source] * 2 * len(layout.a))
    results = tuple(builder.register(type) for _ in c)
    builder.emit(Operation(Op.MATMUL, type, source, flags | Flag.ALIGNED, data=layout), results, factors + c)
    return results
