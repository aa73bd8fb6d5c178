"""Elements as the points of a line: one body, translated by an index along the direction of the reductions.

Any direction is sound, since an element is exactly its body at its index. A poor one only keeps equal sums apart.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from equikern.engine.sizes.folds.survey import survey
from equikern.semantics.real import forms
from equikern.semantics.real.forms import Value
from equikern.semantics.substitution import leaves, substituted
from equikern.semantics.symbols import Poly, poly
from equikern.semantics.terms import FIELD, Fold, Input, Recurrence, Template, Term, axes, generic, templates_below


class Line(NamedTuple):
    """The element at index 0, with a sign. Its shift may lie outside every tensor."""

    sign: int
    template: Template
    shift: int


class Located(NamedTuple):
    """`scale` times the line's element at the index `base + offset`."""

    scale: forms.Rational
    line: Line
    base: Poly
    offset: int


Direction = frozenset[tuple[int, int]]  # a step for each of some axes


def direction_of(root: Term) -> Direction:
    """For each axis that a reduction reads along, the shortest step that one takes."""
    steps: dict[int, int] = {}
    for template in templates_below([root.template], lambda below: survey(below).reduces):
        if isinstance(head := template.head, Fold | Recurrence):
            bodies = template.children[1:] if isinstance(head, Fold) else template.children[3::3]
            reads = [leaf for leaf in leaves(bodies) if isinstance(leaf, Input)]
            own = [(leaf.axis, step) for leaf in reads if (step := dict(leaf.base).get((head.index,)))]
            elements = 1 if isinstance(head, Fold) else math.gcd(*(step for _, step in own))  # a trip takes many
            for axis, step in own:
                steps[axis] = min(step // elements, steps.get(axis, step), key=abs)
    return frozenset(steps.items())


class Lines:
    """`normal` gives the normal form of an expression whose leaves may be new."""

    def __init__(self, direction: Direction, normal: Callable[[Term], Value]) -> None:
        self._steps, self._normal = dict(direction), normal
        self.moving = sum(((1 << FIELD) - 1) << FIELD * axis for axis in self._steps)
        self._rebased: dict[Template, tuple[Poly, tuple[forms.Rational, Template, int]]] = {}
        self.element = functools.cache(self._element)
        self._strides: dict[int, tuple[int, int]] = {}

    def locate(self, value: Value) -> Located:
        """Of a normal form that reads a moving axis. The scale is positive."""
        scale, (template, shift) = value
        if template not in self._rebased:
            base = self._base(template)
            body = self._slid(generic(template), poly((monomial, -c) for monomial, c in base))
            self._rebased[template] = base, forms.relative(body, generic(template).shift)
        base, kept = self._rebased[template]
        weight, term = forms.placed(kept, shift)
        axis, stride = self._stride(term.template.support)
        offset, scale = term.offset(axis) // self._steps[axis], scale * weight
        line = Line(1 if scale > 0 else -1, term.template, term.shift - offset * stride)
        return Located(abs(scale), line, base, offset)

    def _element(self, line: Line, base: Poly, offset: int) -> Value:
        term = Term(line.template, line.shift + offset * self._stride(line.template.support)[1])
        return forms.scaled(self._slid(term, base), line.sign)

    def _stride(self, support: int) -> tuple[int, int]:
        """The axis that tells an index, which is the one that moves most, and how one step changes a shift."""
        if support not in self._strides:
            steps = {axis: self._steps[axis] for axis in axes(support & self.moving)}
            stride = sum(step << FIELD * axis for axis, step in steps.items())
            self._strides[support] = max(steps, key=lambda axis: abs(steps[axis])), stride
        return self._strides[support]

    def _base(self, template: Template) -> Poly:
        """The symbolic part of an index: that of the first read, in an order that translation keeps."""
        axis, _ = self._stride(template.support)
        reads = [leaf for leaf in leaves((template,)) if isinstance(leaf, Input) and leaf.axis == axis]
        bases = [{monomial: c // self._steps[axis] for monomial, c in leaf.base} for leaf in reads]
        monomials = sorted(set().union(*bases))
        return poly(min(bases, key=lambda base: [base.get(monomial, 0) for monomial in monomials]).items())

    def _slid(self, term: Term, by: Poly) -> Value:
        if not by:
            return 1, term
        slides = {axis: tuple((monomial, c * step) for monomial, c in by) for axis, step in self._steps.items()}
        return self._normal(substituted([term], {}, slides)[0])
