"""The sum or the maximum of some elements of a line, as one atom of the algebra.

Which elements it has may differ from point to point. An atom is used only at points where it has some, so it is
finite, and it has any sign that all its elements have.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from attrs import frozen

from equikern.engine.sizes import cover
from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.folds.lines import Line
from equikern.engine.sizes.folds.points import Mask, Points
from equikern.semantics.affine import Affine
from equikern.semantics.memo import memoised
from equikern.semantics.real import forms
from equikern.semantics.real.intervals import Interval
from equikern.semantics.real.ranges import Opaque
from equikern.semantics.substitution import leaves, poly_of, within_data
from equikern.semantics.symbols import Poly, Symbol, symbols_of
from equikern.semantics.terms import Template, Term, templates_below


class Place(NamedTuple):
    """The index `base + offset`, plus each of the first `count` multiples of each run's step. No count is below 1."""

    base: Poly
    offset: int
    runs: tuple[tuple[int, Poly], ...] = ()


Bag = Mapping[Place, Mask]


@frozen(eq=False)
class Total:
    """`kind` is SUM or MAX. Every element lies in `bounds`."""

    kind: str
    line: Line
    bag: Bag
    bounds: Interval

    @property
    def key(self) -> tuple[str, Line]:
        return self.kind, self.line

    def agrees(self, other: Total, mask: Mask) -> bool:
        """Whether the two have the very same places there."""
        pairs = (self.bag, other.bag), (other.bag, self.bag)
        return not any((own ^ b.get(place, 0)) & mask for a, b in pairs for place, own in a.items())

    def pieces(self, points: Points, mask: Mask) -> list[cover.Piece]:
        alike: dict[tuple[Poly, tuple[tuple[int, Poly], ...]], dict[int, Mask]] = defaultdict(dict)
        for place, own in self.bag.items():
            if own & mask:
                alike[place.base, place.runs][place.offset] = own & mask
        return [
            cover.Piece(
                Affine.of_poly(base),
                tuple((step, Affine.of_poly(count)) for step, count in runs),
                np.array(list(offsets), np.int64),
                points.table(list(offsets.values())),
            )
            for (base, runs), offsets in alike.items()
        ]

    def covers(self, other: Total, case: SizedCase, points: Points, mask: Mask) -> bool:
        """Whether the two have the same elements there, however they are cut into runs."""
        left, right = self.pieces(points, mask), other.pieces(points, mask)
        return cover.same_at(case, left, right, points.values, points.count)


class Totals:
    """Equal bags get one atom."""

    def __init__(self) -> None:
        self._atoms: dict[object, Term] = {}

    def atom(self, kind: str, line: Line, bag: Bag, bounds: Interval) -> Term:
        key = kind, line, frozenset(bag.items())
        if key not in self._atoms:
            reach = bounds if kind == forms.MAX else _any_sum(bounds)
            self._atoms[key] = forms.apply(Opaque(kind, reach, (Total(kind, line, bag, bounds),)))[1]
        return self._atoms[key]

    def joined(self, a: Total, on_a: Mask, b: Total, on_b: Mask) -> Term:
        """An atom that is `a` on one mask and `b` on the other."""
        bag = {place: own & on_a for place, own in a.bag.items() if own & on_a}
        for place, own in b.bag.items():
            if own & on_b:
                bag[place] = bag.get(place, 0) | own & on_b
        return self.atom(a.kind, a.line, bag, a.bounds.hull(b.bounds))


def _any_sum(bounds: Interval) -> Interval:
    low, high = (bounds.low if bounds.low >= 0 else -math.inf), (bounds.high if bounds.high <= 0 else math.inf)
    return Interval(low, high, bounds.apart and (low >= 0 or high <= 0))


def total_of(template: Template) -> Total | None:
    kind = forms.kind_of(template)
    details = kind.details if isinstance(kind, Opaque) else ()
    return details[0] if details and isinstance(details[0], Total) else None


@memoised
def totals_in(template: Template) -> tuple[tuple[Term, Total], ...]:
    """Those outside the lines of others, oldest first."""
    return tuple((Term(below, 0), total) for below in templates_below([template]) if (total := total_of(below)))


def symbols_in(polynomials: Iterable[Poly]) -> set[Symbol]:
    symbols = set().union(*map(symbols_of, polynomials))
    return symbols | within_data(symbols)


@memoised
def dependencies(template: Template) -> frozenset[Symbol | Template]:
    """The symbols and the leaves that a value depends on, through its totals too."""
    if total := total_of(template):
        shapes = {(place.base, place.runs) for place in total.bag}
        polynomials = [part for base, runs in shapes for part in (base, *(count for _, count in runs))]
        return dependencies(total.line.template) | symbols_in(polynomials)
    if not template.children:
        return frozenset({template, *symbols_in(map(poly_of, leaves((template,))))})
    own = () if forms.kind_of(template) else symbols_in(map(poly_of, leaves((template,))))
    return frozenset(own).union(*map(dependencies, set(template.children)))
