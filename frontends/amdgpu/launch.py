"""What a thread can learn of its launch: indices, sizes, and the memory that holds a kernel's arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from equikern.frontends.amdgpu.builder import FALSE, Builder, Value, Word, constant, known
from equikern.frontends.amdgpu.context import Rule, Site
from equikern.frontends.amdgpu.syntax import Unsupported
from equikern.ir.ops import Op, Operation
from equikern.ir.program import Operand, Parameter, Register
from equikern.ir.types import I16, I32, I64, Type

_IMPLICIT, _DISPATCH = "the implicit arguments", "the dispatch packet"
_MOST_BYTES = 4096
_Reader = Callable[[Builder, str], Operand]


def _special(name: str, b: Builder, axis: str) -> Operand:
    return b.special(f"{name}.{axis}")


_thread, _block, _block_dim, _grid_dim = (
    partial(_special, name) for name in ("thread", "block", "block_dim", "grid_dim")
)


def _zero(b: Builder, axis: str) -> Operand:
    return constant(0)


def _threads_in_grid(b: Builder, axis: str) -> Operand:
    return b.integer(Op.MUL, _grid_dim(b, axis), _block_dim(b, axis))


def _thread_in_grid(b: Builder, axis: str) -> Operand:
    return (Word(b, _block(b, axis)) * Word(b, _block_dim(b, axis)) + Word(b, _thread(b, axis))).operand


# Arrays of one field for each axis: (offset, type, value). The implicit arguments are those of code object 5 and 6.
_FIELDS: dict[str, tuple[tuple[int, Type, _Reader], ...]] = {
    _IMPLICIT: ((0, I32, _grid_dim), (12, I16, _block_dim), (18, I16, _zero), (40, I64, _zero)),
    _DISPATCH: ((4, I16, _block_dim), (12, I32, _threads_in_grid)),
}


def pointer(b: Builder, segment: Parameter | str, offset: Operand) -> Operand:
    """A pointer into a parameter or a table of the launch. Only `read` can follow it."""
    register = b.register(I64)
    b.segments[register] = segment, offset
    return register


def read(b: Builder, segment: Parameter | str, offset: Operand, more: int, types: Sequence[Type]) -> Value:
    if choice := b.made_by(Op.SELECT, offset):
        condition, *arms = choice.operands
        return tuple(map(partial(b.select, condition), *(read(b, segment, arm, more, types) for arm in arms)))
    if isinstance(segment, Parameter) and isinstance(offset, Register):
        return tuple(_indexed(b, segment, Word(b, offset) + (more + n * t.bits // 8), t) for n, t in enumerate(types))
    start = known(offset, f"an offset into {segment}") + more
    return tuple(_field(b, segment, start + index * type.bits // 8, type) for index, type in enumerate(types))


def _indexed(b: Builder, parameter: Parameter, offset: Word, type: Type) -> Operand:
    """An element of an array in a structure, as a choice among all that it could be."""
    if parameter.size > _MOST_BYTES:
        raise Unsupported(f"an index into a parameter of {parameter.size} bytes")
    size, result = type.bits // 8, b.undefined(type)
    b.unsupported("a read of a parameter that is not aligned", b.negate((offset & size - 1).equals(0)))
    b.check(offset.below(max(parameter.size - size + 1, 0)), f"reads outside the parameter {parameter.name}")
    for start in range(0, parameter.size - size + 1, size):
        result = b.select(offset.equals(start), _field(b, parameter, start, type), result)
    return result


def _field(b: Builder, segment: Parameter | str, offset: int, type: Type) -> Operand:
    if isinstance(segment, Parameter):
        if offset + type.bits // 8 > segment.size:
            b.check(FALSE, f"reads outside the parameter {segment.name}")
            return b.undefined(type)
        return b.once(Operation(Op.PARAM, type, data=segment.name), constant(offset))
    for start, field, reader in _FIELDS[segment]:
        index, rest = divmod(offset - start, field.bits // 8)
        count = type.bits // field.bits
        if not rest and count and 0 <= index <= 3 - count:
            return b.concat([b.resize(reader(b, axis), field) for axis in "xyz"[index : index + count]], type)
    raise Unsupported(f"byte {offset} of {segment}")


def _implicit_arguments(site: Site) -> Value:
    if any('"amdhsa_code_object_version", i32 400' in node for node in site.context.module.metadata.values()):
        raise Unsupported("the implicit arguments of code object 4")
    return (pointer(site.builder, _IMPLICIT, constant(0, I64)),)


def _along(reader: _Reader, axis: str, site: Site) -> Value:
    return (reader(site.builder, axis),)


def _along_operand(reader: _Reader, site: Site) -> Value:
    return (site.builder.resize(reader(site.builder, "xyz"[site.immediate(0)]), site.results[0]),)


CALLS: dict[str, Rule] = {
    **{f"llvm.amdgcn.workitem.id.{axis}": partial(_along, _thread, axis) for axis in "xyz"},
    **{f"llvm.amdgcn.workgroup.id.{axis}": partial(_along, _block, axis) for axis in "xyz"},
    "llvm.amdgcn.implicitarg.ptr": _implicit_arguments,
    "llvm.amdgcn.dispatch.ptr": lambda site: (pointer(site.builder, _DISPATCH, constant(0, I64)),),
    "llvm.amdgcn.wavefrontsize": lambda site: (constant(site.context.target.wave),),
    "__ockl_get_local_id": partial(_along_operand, _thread),
    "__ockl_get_group_id": partial(_along_operand, _block),
    "__ockl_get_local_size": partial(_along_operand, _block_dim),
    "__ockl_get_num_groups": partial(_along_operand, _grid_dim),
    "__ockl_get_global_size": partial(_along_operand, _threads_in_grid),
    "__ockl_get_global_id": partial(_along_operand, _thread_in_grid),
    "__ockl_lane_u32": lambda site: (site.builder.special("lane"),),
}
