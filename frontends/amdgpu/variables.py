"""A module's variables, declared in a kernel when it first names them."""

from __future__ import annotations

from collections.abc import Callable

from equikern.frontends.amdgpu import syntax
from equikern.frontends.amdgpu.builder import Value, known
from equikern.frontends.amdgpu.context import Context
from equikern.frontends.amdgpu.layout import Layouts, space_of
from equikern.frontends.amdgpu.syntax import Malformed, Typed, Unsupported
from equikern.ir.ops import Op, Operation, Space
from equikern.ir.program import Operand, Variable
from equikern.ir.types import I8, integer

_MOST_INITIAL_BYTES = 1 << 24


def plain_name(symbol: str) -> str:
    return syntax.unquote(symbol[1:]).decode(errors="replace")


def address(context: Context, symbol: str, evaluate: Callable[[Typed], Value]) -> Operand:
    name = plain_name(symbol)
    if name not in context.variables:
        if symbol not in context.module.variables:
            raise Unsupported(f"the address of `{name}`")
        context.variables[name] = _declare(context, context.module.variables[symbol], evaluate)
    space = context.variables[name].space
    return context.builder.once(Operation(Op.ADDRESS, integer(space.address_bits), space=space, data=name))


def _declare(context: Context, variable: syntax.Variable, evaluate: Callable[[Typed], Value]) -> Variable:
    layouts, name = context.layouts, plain_name(variable.name)
    space = space_of(variable.space or 1)
    size, align = layouts.measure(variable.type)
    align = syntax.alignment(variable.tail) or align
    if variable.initial is None or space is not Space.GLOBAL or variable.initial.value in ("undef", "poison"):
        return Variable(name, space, size or None, align)
    if size > _MOST_INITIAL_BYTES:
        raise Unsupported(f"the {size} initialised bytes of `{name}`")

    def scalar_bytes(value: Typed) -> bytes:
        leaves = evaluate(value)
        leaves = tuple(context.builder.resize(leaf, I8) if leaf.type.bits < 8 else leaf for leaf in leaves)
        return b"".join(known(leaf, "an initial value").to_bytes(-(-leaf.type.bits // 8), "little") for leaf in leaves)

    constant = variable.constant or variable.space == 4
    fixed = variable.constant and "externally_initialized" not in variable.words
    return Variable(name, space, size, align, _image(layouts, variable.initial, scalar_bytes), constant, fixed)


def _image(layouts: Layouts, initial: Typed, scalar_bytes: Callable[[Typed], bytes]) -> bytes:
    size, value = layouts.size(initial.type), initial.value
    if value == "zeroinitializer":
        return bytes(size)
    if isinstance(value, str) and value.startswith('c"'):
        image = syntax.unquote(value[1:])
    elif isinstance(value, tuple) and not isinstance(initial.type, syntax.Vector):
        parts = bytearray()
        for index, member in enumerate(value):
            parts += bytes(layouts.member(initial.type, index)[1] - len(parts)) + _image(layouts, member, scalar_bytes)
        image = bytes(parts)
    else:
        image = scalar_bytes(initial)
    if len(image) > size:
        raise Malformed("an initial value is larger than its type")
    return image.ljust(size, b"\0")
