"""How each operation reads its operands.

Registers are bits, so an operand's own type need not be the one that is read. A view is a float format, or None for
the bits themselves. Leaves, copies and selects serve any view: a float that passes through them keeps its real value.
"""

from __future__ import annotations

from equikern.ir.ops import Op, Operation
from equikern.ir.types import F32, TF32, Type
from equikern.semantics.terms import Constant, Dot, Ideal, Input, Template, Undefined

View = Type | None


def view_of(type: Type | None) -> View:
    """A tf32 is an f32 whose rounding is yet to come."""
    if type is None or not type.exponent_bits:
        return None
    return F32 if type is TF32 else type


def served(template: Template, wanted: View) -> View:
    """The view in which a template is computed for a reader who wants this one. If they differ, a cast follows."""
    head = template.head
    if type(head) is Operation:
        if head.op in _CARRIERS:
            return wanted
        return view_of(head.type) if head.op in _FLOAT else None
    if isinstance(head, Constant | Input | Undefined):
        return wanted
    return view_of(head.type) if isinstance(head, Ideal | Dot) else None


def operand_views(template: Template, view: View) -> tuple[View, ...]:
    head, count = template.head, len(template.children)
    if type(head) is Operation:
        if head.op in _CARRIERS:
            return (None, view, view) if head.op is Op.SELECT else (view,)
        return (view_of(head.source or head.type) if head.op in _FLOAT else None,) * count
    if isinstance(head, Dot):
        return (view_of(head.type),) + (view_of(head.operation.source),) * (count - 1)
    return (None,) * count


_CARRIERS = frozenset((Op.COPY, Op.SELECT))
_FLOAT = frozenset(op for op in Op if op.is_float)
