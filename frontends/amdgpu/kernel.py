"""Lowers each kernel of a module."""

from __future__ import annotations

import re

import attrs

from equikern.frontends.amdgpu import launch, syntax, target
from equikern.frontends.amdgpu.barriers import join_fences
from equikern.frontends.amdgpu.builder import Builder, Value, constant
from equikern.frontends.amdgpu.context import Context
from equikern.frontends.amdgpu.debug import Origins
from equikern.frontends.amdgpu.function import Frame, Locate
from equikern.frontends.amdgpu.layout import Layouts
from equikern.frontends.amdgpu.memory import Place, parts
from equikern.frontends.amdgpu.parser import parse, parse_type
from equikern.frontends.amdgpu.syntax import Malformed, Unsupported
from equikern.frontends.amdgpu.tidy import tidy
from equikern.frontends.amdgpu.variables import plain_name
from equikern.ir.ops import Flag, Op
from equikern.ir.program import Block, Kernel, Module, Parameter
from equikern.ir.source import InputError, Span
from equikern.ir.types import I64
from equikern.ir.validate import validate

_SCRATCH_POINTERS = 2  # that Triton appends to a kernel's parameters


def lower(text: str, file: str) -> Module:
    """The kernels in a file of LLVM IR."""
    return lower_module(parse(text, file), file, generated=False)


def lower_module(module: syntax.Module, file: str, *, generated: bool, chip: str | None = None) -> Module:
    """`generated` says that `file` is the source which the IR was made from, so that the IR's lines mean nothing."""
    if (triple := re.search(r'triple *= *"([^"]*)', module.header)) and not triple[1].startswith(("amdgcn", "amdgpu")):
        raise InputError(f"the IR is for `{triple[1]}`, not for an AMD GPU", Span(file, 0))
    origins = Origins(module.metadata)

    def locate(line: int, tail: str) -> Span:
        origin = origins.of(tail)
        return origin or Span(file, 0) if generated else Span(file, line, origin=origin)

    triton = not generated and "LLVMDialectModule" in module.header
    kernels = []
    for function in module.functions.values():
        if "amdgpu_kernel" in function.words:
            try:
                kernels.append(_kernel(module, function, locate, triton, chip))
            except (Malformed, Unsupported, RecursionError) as error:
                reason = "a type or a constant nests too deeply" if isinstance(error, RecursionError) else error
                raise InputError(f"cannot read the kernel: {reason}", locate(function.line, function.tail)) from None
    if not kernels:
        raise InputError("no function is an `amdgpu_kernel`", Span(file, 0))
    return validate(Module(file, tuple(kernels)))


def _kernel(module: syntax.Module, function: syntax.Function, locate: Locate, triton: bool, chip: str | None) -> Kernel:
    span, attributes = locate(function.line, function.tail), module.attributes_of(function)
    builder = Builder(span)
    chip = target.named_chip(module.header, attributes) or chip
    gpu = target.target_of(chip or target.DEFAULT_CHIP, attributes)
    if not chip:
        builder.note(f"the file names no chip, and is read as for {gpu.chip} with waves of {gpu.wave}")
    if re.search(r'preserve-?sign|positive-?zero|denormal[^ ]*dynamic|-fp-math"="true"', attributes):
        builder.note("flushing subnormals, and the kernel's other float modes, keep real values", Flag.REAL_ONLY)
    context = Context(module, Layouts(module.types), builder, gpu, contracts=triton)
    declared = [_parameter(context, parameter) for parameter in function.parameters]
    Frame(context, locate, (function,), [value for _, value in declared]).run(lambda _: builder.end(Op.EXIT))

    sizes = re.search(r'"amdgpu-flat-work-group-size"="\d+, *(\d{1,4})"', attributes)
    max_threads = int(sizes[1]) if sizes else 1024
    limits = {f"thread.{axis}": max_threads for axis in "xyz"} | {"lane": gpu.wave}
    blocks = [attrs.evolve(block, instructions=tuple(join_fences(block.instructions))) for block in builder.blocks]
    blocks[0] = attrs.evolve(blocks[0], instructions=(*builder.prologue, *blocks[0].instructions))
    tidied = tidy(blocks, builder.guards, limits)
    parameters = [parameter for parameter, _ in declared]
    return Kernel(
        plain_name(function.name),
        _with_scratch(parameters, tidied) if triton else tuple(parameters),
        tuple(context.variables.values()),
        tidied,
        span,
        device=gpu.chip,
        wave=gpu.wave,
        lockstep=True,
        block_dim=_block_dim(module.attached(function.tail, "reqd_work_group_size")),
        max_threads=max_threads,
    )


def _parameter(context: Context, parameter: syntax.Typed) -> tuple[Parameter, Value]:
    b, layouts, name = context.builder, context.layouts, str(parameter.value)
    pointer = launch.pointer(b, name, constant(0, I64))
    if referent := syntax.argument(parameter.words, "byref"):
        return Parameter(name, layouts.size(parse_type(referent)), pointer=False), (pointer,)
    type = layouts.resolve(parameter.type)
    value = tuple(
        leaf for place, types in parts(layouts, Place(b, 4, (pointer,), 1), type) for leaf in place.load(types)
    )
    scalar = isinstance(type, syntax.Scalar | syntax.Pointer) and len(value) == 1
    leaf = layouts.element(type) if scalar else None
    return Parameter(name, layouts.size(type), leaf, isinstance(type, syntax.Pointer)), value


def _with_scratch(parameters: list[Parameter], blocks: tuple[Block, ...]) -> tuple[Parameter, ...]:
    """The trailing pointers that the kernel never reads may be left out of a launch."""
    read = {it.operation.data for block in blocks for it in block.instructions if it.operation.op is Op.PARAM}
    for index in range(len(parameters) - 1, -1, -1)[:_SCRATCH_POINTERS]:
        if not parameters[index].pointer or parameters[index].name in read:
            break
        parameters[index] = attrs.evolve(parameters[index], optional=True)
    return tuple(parameters)


def _block_dim(node: str | None) -> tuple[int, int, int] | None:
    sizes = [int(size) for size in re.findall(r"i32 (\d{1,4})\b", node or "")]
    return (sizes[0], sizes[1], sizes[2]) if len(sizes) == 3 else None
