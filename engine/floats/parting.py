"""Where two sides stop having the same bits, and why."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from equikern.engine.floats.narrowest import rounding_format
from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.source import Span
from equikern.semantics.ieee.accuracy import TRANSCENDENTAL, is_unordered
from equikern.semantics.ieee.canonical import is_open
from equikern.semantics.terms import Dot, Head, Template, Term, templates_below


class Parting(NamedTuple):
    span: Span | None
    why: str

    def as_note(self) -> dict[str, object]:
        place = self.span and self.span.source
        return {"file": place and place.file, "line": place and place.line, "why": self.why}


def parting(kernel: Term, other: Term) -> Parting:
    """At the kernel's first rounding that the other side does not have. Both are canonical."""
    ours, theirs = templates_below([kernel.template]), set(templates_below([other.template]))
    depth: dict[Template, int] = {}
    for template in ours:
        depth[template] = max((depth[child] + 1 for child in template.children), default=0)
    own = [template for template in ours if template.children and (template not in theirs or is_open(template))]
    first = min(own, key=lambda t: (rounding_format(t) is None, depth[t]), default=kernel.template)
    return Parting(first.span, _reason(first, set(ours), theirs))


def _reason(first: Template, ours: Collection[Template], theirs: Collection[Template]) -> str:
    head, others = first.head, {template.head for template in theirs if template not in ours}
    precision, rivals = rounding_format(first), [type for t in theirs if t not in ours and (type := rounding_format(t))]
    if isinstance(head, Operation) and Flag.APPROX in head.flags:
        return f"an approximation: {head.op.name.lower()} is only near the exact function"
    if precision and precision.fraction_bits < min(
        (type.fraction_bits for type in rivals), default=first.type.fraction_bits + (_op(head) is Op.CONVERT)
    ):
        return f"a narrower format: it rounds to {precision}"
    if isinstance(head, Dot):
        return "reassociation: a tensor core adds its products in one step, with its own rounding"
    if not isinstance(head, Operation) or not precision:
        return "another expression: it treats zeros, NaNs or the last bit differently"
    if Flag.FUSABLE in head.flags:
        return "fusing: the assembler may or may not fuse this product into a sum"
    if Flag.FTZ in head.flags:
        return "flushing: subnormals become zeros"
    if head.rounding is not Rounding.NEAREST:
        return f"another rounding: .{head.rounding.value}"
    ops, subtracts = set(map(_op, others)), any(_op(child.head) is Op.FNEG for child in first.children)
    if ops & TRANSCENDENTAL and TRANSCENDENTAL.isdisjoint(_op(template.head) for template in ours):
        return "an approximation: arithmetic stands in for a function"
    if head.op in (Op.FADD, Op.FMA) and not subtracts and any(map(is_unordered, (head, *others))):
        return "reassociation: the order of a sum is open"
    if (head.op is Op.FMA and Op.FMA not in ops) or (head.op is Op.FMUL and Op.FMA in ops):
        return "fusing: one side rounds a product before it adds, and the other does not"
    if not subtracts and (head.op in ops & {Op.FADD, Op.FMUL, Op.FMA} or any(isinstance(x, Dot) for x in others)):
        return "reassociation: the same operations, in another order"
    return "another expression: it rounds at other places"


def _op(head: Head) -> Op | None:
    return head.op if isinstance(head, Operation) else None
