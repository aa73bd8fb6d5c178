"""One goal for many that differ only in where an element lies within a row.

The element is read from a twin of its tensor. Proving that proves more than was asked, so it is sound.
"""

from __future__ import annotations

from collections.abc import Sequence

from equikern.semantics.real.twins import Twins
from equikern.semantics.terms import Template, Term

MAX_NODES = 128  # in the part of a goal that is its own


class Generaliser:
    def __init__(self, twins: Twins) -> None:
        self.twins = twins
        self._met: set[Template] = set()  # near the top of earlier goals

    def __call__(self, roots: Sequence[Term]) -> list[Term] | None:
        """The terms, reading twins outside the reductions that they share with earlier goals, if they share any."""
        if any(self.twins.folded(root.template.support) != root.template.support for root in roots):
            return None  # they read twins already, which the new reads must not be taken for
        own, shared = [root.template for root in roots], set()
        for template in own:
            if len(own) > MAX_NODES:
                break
            if template in self._met and not self.twins.is_elementwise(template):
                shared.add(template)
            else:
                own += template.children
        self._met.update(own)
        return self.twins.parted(roots, shared.__contains__) if shared and len(own) <= MAX_NODES else None
