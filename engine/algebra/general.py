"""One goal for many that differ only in where an element lies within a row.

`x[j] - mean(x)` has a template for each j. With `x[j]` read from a twin of x, which need not equal it, they all have
one template. Proving that proves more than was asked, so it is sound.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from equikern.semantics.real.forms import operands
from equikern.semantics.terms import Input, Template, Term, node, rank

MAX_NODES = 96  # in the part of a goal that is its own
ELEMENTWISE = 24  # nodes in a term that is no reduction


class Generaliser:
    def __init__(self, tensors: int) -> None:
        self.tensors = tensors
        self._met: set[Template] = set()  # near the top of earlier goals
        self._twins: dict[Input, Input] = {}
        self._elementwise: dict[Template, bool] = {}

    def __call__(self, roots: Sequence[Term]) -> list[Term] | None:
        """The terms, reading twins outside the reductions that they share with earlier goals, if they share any."""
        own, seen, shared = list(dict.fromkeys(roots)), set(roots), {}
        for term in own:
            if len(own) > MAX_NODES:
                break
            if term.template in self._met and not self._is_elementwise(term.template):
                shared[term] = term
            else:
                fresh = [part for part in dict.fromkeys(operands(term)) if part not in seen]
                seen.update(fresh)
                own += fresh
        self._met.update(term.template for term in own)
        if len(own) > MAX_NODES or not shared:
            return None
        done = dict(shared)
        for term in sorted(seen.difference(shared), key=rank):
            head = term.template.head
            if type(head) is Input:
                done[term] = term if term.template.children else node(self._twin(head), (), term.offset(head.axis))
            else:
                done[term] = node(head, [done[part] for part in operands(term)])
        return [done[root] for root in roots]

    def _twin(self, head: Input) -> Input:
        if head not in self._twins:
            self._twins[head] = evolve(head, axis=head.axis + self.tensors)
        return self._twins[head]

    def _is_elementwise(self, template: Template) -> bool:
        if template not in self._elementwise:
            tree = [template]
            for below in tree:
                if len(tree) <= ELEMENTWISE:
                    tree += below.children
            self._elementwise[template] = len(tree) <= ELEMENTWISE
        return self._elementwise[template]
