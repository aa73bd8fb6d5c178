"""What lies below a template, worked out once, since the goals of a case share nearly all of theirs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from equikern.engine.sizes import thresholds
from equikern.ir.ops import Op, Operation
from equikern.semantics.domain import Buffer
from equikern.semantics.memo import table
from equikern.semantics.symbols import Symbol
from equikern.semantics.terms import Fold, Input, Recurrence, Template, templates_below

ORDERS = (Op.FLT, Op.FLE)


class Survey(NamedTuple):
    digits: frozenset[Symbol] = frozenset()  # that thresholds compare with
    tensors: frozenset[str] = frozenset()  # with a name for the variables of loops
    reduces: bool = False  # by a fold or a loop
    orders: bool = False  # floats

    def is_plain(self, buffers: Mapping[str, Buffer]) -> bool:
        """Whether there is no fold, no loop, no threshold and no variable of a loop."""
        return not self.reduces and not self.digits and self.tensors <= buffers.keys()

    def __or__(self, other: Survey) -> Survey:
        return Survey(*(a | b for a, b in zip(self, other, strict=True)))  # type: ignore[operator]


_NOTHING = Survey()
_surveys: dict[Template, Survey] = table()


def survey(root: Template) -> Survey:
    known = _surveys
    for template in () if root in known else templates_below([root], lambda below: below not in known):
        if template not in known:
            found = _own(template)
            for child in template.children:
                if (part := known[child]) is not _NOTHING and part != found:
                    found = part if found is _NOTHING else found | part
            known[template] = found
    return known[root]


def _own(template: Template) -> Survey:
    head = template.head
    if type(head) is Operation:
        atom = head.op is Op.LT and thresholds.atom_of(template)
        return Survey(digits=frozenset(atom[:1])) if atom else Survey(orders=True) if head.op in ORDERS else _NOTHING
    if type(head) is Input:
        return Survey(tensors=frozenset({head.tensor}))
    return Survey(reduces=True) if isinstance(head, Fold | Recurrence) else _NOTHING
