"""Sums and maxima of guarded values, in which the elements of each line become one total."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from equikern.engine.sizes.folds import scalars
from equikern.engine.sizes.folds.lines import Line
from equikern.engine.sizes.folds.points import Mask, Piecewise, cells
from equikern.engine.sizes.folds.totals import Bag, Place, dependencies, total_of, totals_in
from equikern.engine.sizes.folds.values import Values
from equikern.semantics.real import forms
from equikern.semantics.real.extended import Real, infinity
from equikern.semantics.real.forms import UNIT, Rational, Value, factors, multiply, negated, scaled, summands
from equikern.semantics.real.intervals import Interval
from equikern.semantics.real.laws import Law
from equikern.semantics.real.normal import monic
from equikern.semantics.symbols import Symbol
from equikern.semantics.terms import Template, Term, generic

Guarded = tuple[Mask, Value]
Steps = dict[Rational, Mask]  # a number that differs between disjoint masks, and is zero elsewhere

MANY_STEPS = 4
MAX_PARTS = 6
MAX_SQUARES = 64  # terms in a sum that may be a merge of two variances


class Part(NamedTuple):
    """An element or a total, as `scale` times that of its bag. An element's masks are all ones."""

    value: Value
    scale: Rational
    line: Line
    bag: Bag
    bounds: Interval


class Gatherer:
    def __init__(self, values: Values) -> None:
        self.values = values
        self._sums: dict[object, Piecewise] = {}
        self._elements: dict[Template, tuple[tuple[Rational, Template, int], ...]] = {}

    def sum(self, terms: Sequence[Guarded], within: Mask) -> Piecewise:
        if len(terms) == 2 and (value := self._apart(terms[0], terms[1], within)):
            return [(within, Real(value))]
        key = within, *terms
        if key not in self._sums:  # the lanes of a butterfly come to the same sums by different terms
            pieces = [piece for cell, value in self._linear(terms, within) for piece in self._revised(value, cell)]
            self._sums[key] = self.values.coalesced([(cell, Real(value)) for cell, value in pieces])
        return list(self._sums[key])

    def maximum(self, terms: Iterable[Guarded], within: Mask) -> Piecewise:
        """-inf where no guard holds."""
        guards: dict[Value, Mask] = defaultdict(int)
        for mask, value in terms:
            for maximand in maximands(value):
                guards[maximand] |= mask & within
        loose: list[Guarded] = []
        lines: dict[object, list[tuple[Mask, Part]]] = defaultdict(list)
        for value, mask in guards.items():
            if part := self.part(forms.MAX, value):
                lines[part.scale, part.line].append((mask, part))
            else:
                loose.append((mask, value))
        for parts in lines.values():
            loose += self._united(forms.MAX, parts)
        pieces: Piecewise = []
        for cell in cells(within, (mask for mask, _ in loose)):
            present = [value for mask, value in loose if mask & cell]
            pieces.append(
                (cell, Real(self.values.normal(forms.apply(forms.MAX, *present))) if present else infinity(-1))
            )
        return self.values.coalesced(pieces)

    def part(self, kind: str, value: Value) -> Part | None:
        """A value as something that a total of this kind can take in."""
        scale, term = value
        if (total := total_of(term.template)) and total.kind == kind and scale > 0:
            return Part(value, scale, total.line, total.bag, total.bounds)
        if not term.template.support & self.values.lines.moving:
            return None
        at = self.values.lines.locate(monic(value))
        bounds = self.values.algebra.ranges.of(scaled(value, forms.quotient(1, at.scale)))
        return Part(value, at.scale, at.line, {Place(at.base, at.offset): -1}, bounds)

    def factored(self, term: Term, index: Symbol | None = None) -> tuple[Term, Part | None]:
        """A monomial as a cofactor times a part: its element, else a sum, which if possible varies with the index."""
        template = term.template
        if template.support & self.values.lines.moving:
            if template not in self._elements:
                whole, moving = generic(template), self.values.lines.moving
                element = forms.monomial({a: p for a, p in factors(whole).items() if a.template.support & moving})
                halves = forms.product(whole, element, -1), element
                self._elements[template] = tuple(forms.relative((1, half), whole.shift) for half in halves)
            cofactor, chosen = (forms.placed(kept, term.shift)[1] for kept in self._elements[template])
        else:
            sums = [
                (
                    index is not None and index not in dependencies(atom.template),
                    len(total.bag),
                    -atom.template.serial,
                    atom,
                )
                for atom, power in factors(term).items()
                if power == 1 and (total := total_of(atom.template)) and total.kind == forms.SUM
            ]
            if not sums:
                return term, None
            chosen = min(sums)[-1]
            cofactor = forms.product(term, chosen, -1)
        return cofactor, self.part(forms.SUM, (1, chosen))

    def _apart(self, a: Guarded, b: Guarded, within: Mask) -> Value | None:
        """An element less a maximum, which every lane of a softmax has, is not worth gathering."""
        (on_a, left), (on_b, right) = a, b
        if not within or within & ~(on_a & on_b):
            return None
        for element, shift in ((left, right), (right, left)):
            total = total_of(shift[1].template)
            if total and total.kind == forms.MAX and element[0] and not totals_in(element[1].template):
                return forms.summed(forms.combine([*summands(element), shift]))
        return None

    def _linear(self, terms: Iterable[Guarded], within: Mask) -> list[Guarded]:
        loose: list[Guarded] = []
        lines: dict[tuple[Value, Term, Rational, Line], list[tuple[Mask, Part]]] = defaultdict(list)
        for mask, coefficient, term in self._coefficients(terms, within):
            cofactor, part = self.factored(term)
            if part:
                lines[coefficient, cofactor, part.scale, part.line].append((mask, part))
            else:
                loose += [(mask, value) for value in scalars.times(coefficient, term)]
        for (coefficient, cofactor, _, _), parts in lines.items():
            for mask, united in self._united(forms.SUM, parts):
                scale, term = multiply(united, (1, cofactor))
                loose += [(mask, scaled(value, scale)) for value in scalars.times(coefficient, term)]
        return [
            (cell, forms.summed(forms.combine(value for mask, value in loose if mask & cell)))
            for cell in cells(within, (mask for mask, _ in loose))
        ]

    def _coefficients(self, terms: Iterable[Guarded], within: Mask) -> Iterator[tuple[Mask, Value, Term]]:
        """Each monomial without scalars, with its whole coefficient on each of some disjoint masks."""
        weights: dict[Term, dict[Mask, Rational]] = defaultdict(lambda: defaultdict(int))
        for mask, value in terms:
            for scale, term in summands(value) if mask & within else ():
                weights[term][mask & within] += scale
        self.values.spend(len(weights))
        found: dict[Term, list[Guarded]] = defaultdict(list)
        for term, guarded in weights.items():
            scalar, rest = scalars.parted(term)
            steps = _steps(guarded)
            if len(steps) > MANY_STEPS and rest != UNIT and (linear := self._fitted(steps)):
                found[rest] += [(sum(steps.values()), multiply(part, (1, scalar))) for part in linear]
            else:
                found[rest] += [(mask, (weight, scalar)) for weight, mask in steps.items()]
        for rest, parts in found.items():
            for cell in [parts[0][0]] if len(parts) == 1 else cells(within, (mask for mask, _ in parts)):
                if (coefficient := self.values.scalars.total([value for mask, value in parts if mask & cell]))[0]:
                    yield cell, coefficient, rest

    def _fitted(self, steps: Steps) -> list[Value] | None:
        """The terms of a linear function of one digit, as the number of elements in a ragged tail is."""
        fixed = [(self.values.points.fixed(mask), weight) for weight, mask in steps.items()]
        for digit in set.intersection(*(set(digits) for digits, _ in fixed)):
            (x, y), *others = ((digits[digit], weight) for digits, weight in fixed)
            slope = forms.quotient(others[0][1] - y, others[0][0] - x or 1)
            if all(weight == y + slope * (at - x) for at, weight in others):
                line = scaled(self.values.nodes.number((((digit,), 1),)), slope)
                return [line, *summands((y - slope * x, UNIT))]
        return None

    def _united(self, kind: str, parts: Sequence[tuple[Mask, Part]]) -> list[Guarded]:
        """Parts of one line and scale as one total, except where a lone element is all there is."""
        if len(parts) == 1:
            return [(parts[0][0], parts[0][1].value)]
        bag: dict[Place, Mask] = {}
        taken, left_out = [], []
        once = many = 0
        bounds = parts[0][1].bounds
        for mask, part in parts:
            own = {place: both for place, where in part.bag.items() if (both := where & mask)}
            if kind == forms.SUM and any(bag[place] & own[place] for place in own.keys() & bag.keys()):
                left_out.append((mask, part.value))  # a bag has a place only once
                continue
            for place, where in own.items():
                bag[place] = bag.get(place, 0) | where
            many |= once & mask if part.value[1].template.support else mask
            once |= mask
            taken.append((mask, part.value))
            bounds = bounds if part.bounds == bounds else bounds.hull(part.bounds)
        result = left_out + [(mask & ~many, value) for mask, value in taken if mask & ~many]
        if many:
            first, bag = parts[0][1], {place: where & many for place, where in bag.items() if where & many}
            result.append((many, (first.scale, self.values.totals.atom(kind, first.line, bag, bounds))))
        return result

    def is_merge(self, terms: Iterable[Guarded]) -> bool:
        """Whether some terms multiply parts of a line, and no one part, such as a mean, is in all those products."""
        common: set[Term] | None = None
        for _, value in terms:
            for product, _, _ in self.products(value):
                common = set(factors(product)) if common is None else common.intersection(factors(product))
                if not common:
                    return True
        return False

    def _revised(self, value: Value, cell: Mask) -> list[Guarded]:
        if (simpler := self.values.identified(value, cell)) != value:
            pieces = self._linear([(cell, simpler)], cell)
            return [piece for mask, part in pieces for piece in self._revised(part, mask)]
        if not (products := self.products(value)):
            return [(cell, value)]
        opened = self._opened(value, [part for _, *parts in products for part in parts], cell)
        products = products if opened == value else self.products(opened)
        merges = (self._merged_squares(opened, *product, cell) for product in products)
        return next(filter(None, merges), [(cell, value)])

    # Welford's update and merge.

    def products(self, value: Value) -> list[tuple[Term, Part, Part]]:
        """The monomials of a short sum that multiply two parts of one line."""
        if forms.kind_of(value[1].template) != forms.SUM or len(value[1].template.children) > MAX_SQUARES:
            return []
        found = []
        for rest in dict.fromkeys(scalars.parted(term)[1] for _, term in summands(value)):
            if len(rest.template.children) == 2 and list((powers := factors(rest)).values()) == [1, 1]:
                a, b = (self.part(forms.SUM, (1, atom)) for atom in powers)
                if a and b and a.line == b.line and a.scale == b.scale == 1:
                    found.append((rest, a, b))
        return found

    def _opened(self, value: Value, parts: Sequence[Part], cell: Mask) -> Value:
        """With a + b in place of the union of a and b, where it is multiplied by them."""
        distinct = sorted({part.value: part for part in parts}.values(), key=lambda part: len(part.bag))
        for a, b, whole in itertools.combinations(distinct, 3) if len(distinct) <= MAX_PARTS else ():
            if (total := total_of(whole.value[1].template)) and a.line == b.line == whole.line:
                (_, union), *left_out = self._united(forms.SUM, [(cell, a), (cell, b)])
                if not left_out and total.agrees(totals_in(union[1].template)[0][1], cell):
                    return self.values.replaced(value, {whole.value[1]: forms.apply(forms.SUM, a.value, b.value)})
        return value

    def _merged_squares(self, value: Value, product: Term, a: Part, b: Part, cell: Mask) -> list[Guarded] | None:
        """After 2ab = (a + b)² - a² - b², if that leaves nothing of a and b but their union."""
        (_, union), *left_out = self._united(forms.SUM, [(cell, a), (cell, b)])
        if left_out or not self.values.algebra.laws(Law.MERGED_SQUARES):
            return None
        zero = [forms.power(union, 2), *(negated(forms.power(part.value, 2)) for part in (a, b)), (-2, product)]
        terms = [(forms.quotient(scale, 2), *scalars.parted(term)) for scale, term in summands(value)]
        added = [multiply((half, scalar), part) for half, scalar, rest in terms if rest == product for part in zero]
        pieces = self._linear([(cell, part) for part in (value, *added)], cell)
        left = {atom for _, piece in pieces for _, term in summands(piece) for atom in factors(term)}
        return pieces if left.isdisjoint(factors(product)) else None


def maximands(value: Value) -> list[Value]:
    scale, term = value
    if scale > 0 and forms.kind_of(term.template) == forms.MAX:
        return [scaled(part, scale) for part in forms.arguments(term)]
    return [value]


def _steps(guarded: Mapping[Mask, Rational]) -> Steps:
    """The sum of weights under masks that may overlap."""
    steps: Steps = {}
    for mask, weight in guarded.items():
        fresh = mask
        added: Steps = defaultdict(int)
        for level, where in steps.items():
            added[level] |= where & ~mask
            added[level + weight] |= where & mask
            fresh &= ~where
        added[weight] |= fresh
        steps = {level: where for level, where in added.items() if level and where}
    return steps
