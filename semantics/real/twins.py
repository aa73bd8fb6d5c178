"""A twin for each tensor, with the same range but other contents, so that terms can share templates again.

`x[i] - mean(x)` has a template for each i. With `x[i]` read from the twin of x, they all have one. What holds for
any contents of the twins also holds when they are those of the tensors, and `Twins.joined` makes them so.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from attrs import evolve

from equikern.ir.ops import Op, Operation
from equikern.semantics.real import forms, runs
from equikern.semantics.real.forms import kind_of, operands
from equikern.semantics.terms import FIELD, Input, Template, Term, node

ELEMENTWISE = 24  # nodes in a term that is no reduction
MANY = 64  # templates that use one reduction, or that make up one sum
_POLYNOMIAL = (Op.FADD, Op.FSUB, Op.FMUL, Op.FMA, Op.FNEG, Op.CONVERT)


class Twins:
    def __init__(self, tensors: int) -> None:
        self.tensors = tensors
        self._own = (1 << (FIELD * tensors)) - 1
        self._heads: dict[Input, Input] = {}
        self._elementwise: dict[Template, bool] = {}

    def is_elementwise(self, template: Template) -> bool:
        if template not in self._elementwise:
            tree = [template]
            for below in tree:
                if len(tree) <= ELEMENTWISE:
                    tree += below.children
            self._elementwise[template] = len(tree) <= ELEMENTWISE
        return self._elementwise[template]

    def parted(self, roots: Sequence[Term], stays: Callable[[Template], bool]) -> list[Term]:
        """The terms, reading twins everywhere but in the subterms that stay."""
        done: dict[Term, Term] = {}
        pending: list[tuple[Term, list[Term] | None]] = [(root, None) for root in roots]
        while pending:
            term, parts = pending.pop()
            head = term.template.head
            if parts is not None:
                done[term] = node(head, [done[part] for part in parts])
            elif term in done:
                continue
            elif type(head) is Input and not term.template.children:
                done[term] = self._moved(term, head, head.axis + self.tensors)
            elif not term.template.support or type(head) is Input or stays(term.template):
                done[term] = term
            else:
                pending.append((term, parts := operands(term)))
                pending += [(part, None) for part in parts]
        return [done[root] for root in roots]

    def _moved(self, term: Term, head: Input, axis: int) -> Term:
        if head not in self._heads:
            self._heads[head] = evolve(head, axis=axis)
        return node(self._heads[head], (), term.offset(head.axis))

    def folded(self, bits: int) -> int:
        """A shift or a support, with the fields of twins on those of their tensors."""
        return bits & self._own | bits >> (FIELD * self.tensors)

    def deviations(self, templates: Sequence[Template]) -> tuple[set[Template], set[Template]]:
        """Among templates, operands first: the long polynomials in elements and in reductions, and those reductions."""
        uses = Counter(child for template in templates for child in template.children)
        shared = {template for template, count in uses.items() if count >= MANY and not self.is_elementwise(template)}
        reads: dict[Template, tuple[int, int, int]] = {}  # its size, and what its elements and its reductions read
        found = set()
        for template in templates if shared else ():
            head, (size, near, far) = template.head, (1, 0, 0)
            fits = type(head) is Operation and head.op in _POLYNOMIAL and template.support <= self._own
            for child in template.children:
                if child in shared:
                    far |= child.support
                elif child in reads:
                    size, near, far = size + reads[child][0], near | reads[child][1], far | reads[child][2]
                elif fits := fits and self.is_elementwise(child):
                    near |= child.support
            if fits and far:
                reads[template] = min(size, MANY), near, far
            else:
                found.update(reads.keys() & template.children)
        return {root for root in found - shared if reads[root][0] >= MANY and reads[root][1] & reads[root][2]}, shared

    def joined(self, term: Term) -> Term:
        """A short expression, with each twin replaced by its tensor."""
        template = term.template
        if template.support <= self._own:
            return term
        if isinstance(template.head, Input):
            return self._moved(term, template.head, template.head.axis - self.tensors)
        if kind_of(template) == forms.PRODUCT:
            return forms.monomial(
                forms.combine((power, self.joined(atom)) for atom, power in forms.factors(term).items())
            )
        if kind_of(template) != forms.RUN:
            return node(template.head, [self.joined(part) for part in operands(term)])
        element, shifts = runs.elements(term)
        if element.support & element.support >> (FIELD * self.tensors):
            return forms.apply(forms.SUM, *((1, self.joined(Term(element, shift))) for shift in shifts))[1]
        first = self.joined(Term(element, shifts[0]))
        gap = first.shift - self.folded(shifts[0])
        return runs.run_of(first.template, sorted(self.folded(shift) + gap for shift in shifts))
