"""The narrowest format that a kernel computes in. Reading an input and storing an output are not computing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from equikern.ir.ops import Op, Operation
from equikern.ir.source import Span
from equikern.ir.types import TF32, Type
from equikern.semantics.terms import Dot, Template, Term, templates_below

_UNROUNDED = (Op.FNEG, Op.FABS, Op.FMIN, Op.FMAX, Op.COPYSIGN, Op.ROUND)
_AFTER_STORAGE = (*_UNROUNDED, Op.SELECT, Op.COPY)
_NAMES = {Op.FADD: "sum", Op.FSUB: "difference", Op.FMUL: "product", Op.FDIV: "quotient", Op.RCP: "reciprocal"}
_NAMES |= {Op.CONVERT: "conversion", Op.TO_FLOAT: "conversion", Op.COPY: "value made of bits"}


class Narrowest(NamedTuple):
    type: Type
    span: Span | None


def precision(type: Type) -> tuple[int, int]:
    return type.fraction_bits, type.exponent_bits


def rounding_format(template: Template) -> Type | None:
    """The format to which an operation rounds, if it does."""
    head, type = template.head, template.type
    if isinstance(head, Dot):
        return TF32 if head.operation.source == TF32 else type if type.is_float else None
    if not isinstance(head, Operation) or not head.op.is_float or not type.is_float or head.op in _UNROUNDED:
        return None
    source = template.children[0].type
    widens = (
        head.op is Op.CONVERT
        and type.fraction_bits >= source.fraction_bits
        and type.exponent_bits >= source.exponent_bits
    )
    return None if widens else type


def describe(template: Template) -> str:
    """Such as "the f16 sum at norm.cu:12"."""
    head = template.head
    name = (
        _NAMES.get(head.op, head.op.name.lower())
        if isinstance(head, Operation)
        else "matrix product"
        if isinstance(head, Dot)
        else "input"
    )
    return f"the {template.type} {name}" + (f" at {template.span.source}" if template.span else "")


def narrowest(outputs: Iterable[Term]) -> Narrowest | None:
    """None if nothing on the way to these outputs rounds."""

    def stores(template: Template) -> bool:
        return isinstance(template.head, Operation) and template.head.op in _AFTER_STORAGE

    roots = {output.template for output in outputs}
    stored = {root.type for root in roots}
    last = {t for t in templates_below(roots, stores) if _converts(t) and t.type in stored}
    below = templates_below(roots)
    last -= {child for t in below if not last.isdisjoint(t.children) and not stores(t) for child in t.children}
    spans: dict[Type, Span | None] = {}
    firsts = {template.head: template for template in reversed(below) if template not in last}
    for template in sorted(firsts.values(), key=lambda template: template.serial):  # the head decides the format
        if type := rounding_format(template):
            spans.setdefault(type, template.span)
    return min((Narrowest(*pair) for pair in spans.items()), key=lambda one: precision(one.type), default=None)


def _converts(template: Template) -> bool:
    return isinstance(template.head, Operation) and template.head.op is Op.CONVERT
