"""Normal forms over totals, and the ways to rewrite one that hold on a set of points."""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Mapping

from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.folds.lines import Direction, Lines
from equikern.engine.sizes.folds.nodes import NodeReader
from equikern.engine.sizes.folds.points import Mask, Piecewise, Points
from equikern.engine.sizes.folds.scalars import Scalars
from equikern.engine.sizes.folds.totals import Place, Total, Totals, total_of, totals_in
from equikern.semantics.memo import memoised
from equikern.semantics.real import forms
from equikern.semantics.real.extended import Real
from equikern.semantics.real.forms import Value
from equikern.semantics.real.normal import Normaliser
from equikern.semantics.real.signs import rebuilt
from equikern.semantics.symbols import Symbol, substitute, symbols_of
from equikern.semantics.terms import Template, Term

FEW = 4  # elements in a total that is written out at the end


class Values:
    def __init__(
        self,
        case: SizedCase,
        points: Points,
        direction: Direction,
        nodes: NodeReader,
        normaliser: Normaliser,
    ) -> None:
        self.case, self.points, self.nodes, self.normaliser = case, points, nodes, normaliser
        self.algebra, self.spend = normaliser.algebra, normaliser.spend
        self.scalars, self.totals = Scalars(normaliser), Totals()
        self._covers = functools.cache(lambda a, b, mask: a.covers(b, case, points, mask))
        self.lines = Lines(direction, lambda term: normaliser((1, nodes.with_ranges(term))))

    def normal(self, value: Value) -> Value:
        return self.scalars.reduced(self.normaliser(value))

    def replaced(self, value: Value, atoms: Mapping[Term, Value]) -> Value:
        if not atoms:
            return value
        return self.normal(rebuilt(self.normaliser, value, lambda term: atoms.get(term) or (1, term)))

    def identified(self, value: Value, mask: Mask) -> Value:
        """With one atom for totals that have the same places on the mask."""
        atoms = totals_in(value[1].template)
        if len(atoms) < 2:
            return value
        same: dict[Term, Value] = {}
        for (first, a), (second, b) in itertools.combinations(atoms, 2):
            if a.line == b.line and a.kind == b.kind and first not in same and a.agrees(b, mask):
                same[second] = 1, first
        return self.replaced(value, same)

    def same(self, a: Value, b: Value, mask: Mask) -> bool:
        if a == b:
            return True
        gap = self.identified(self.normal(self.algebra.difference(a, b)), mask)
        return not self.written_out(gap, mask, {})[0]

    def coalesced(self, pieces: Piecewise) -> Piecewise:
        """With one piece for those that are equal, or that differ only in the places of their totals."""
        if len(pieces) < 2:
            return pieces
        equal: dict[Real | None, Mask] = defaultdict(int)
        for mask, real in pieces:
            equal[real] |= mask
        result: Piecewise = []
        alike: dict[int, int] = {}
        for real, mask in equal.items():
            if real and totals_in(real.value[1].template):
                place = alike.setdefault(hash((real.value[0], _outline(real.value[1].template))), len(result))
                earlier, other = result[place] if place < len(result) else (0, None)
                if other and (joined := self._joined(other.value, earlier, real.value, mask)):
                    result[place] = earlier | mask, Real(joined)
                    continue
            result.append((mask, real))
        return result

    def _joined(self, a: Value, on_a: Mask, b: Value, on_b: Mask) -> Value | None:
        left, right = (dict(totals_in(term.template)) for _, term in (a, b))
        partners = {total.key: (atom, total) for atom, total in right.items() if atom not in left}
        in_a, in_b = {}, {}
        for atom, total in left.items():
            if atom not in right and total.key in partners:
                other, theirs = partners.pop(total.key)
                in_a[atom] = in_b[other] = 1, self.totals.joined(total, on_a, theirs, on_b)
        joined = self.replaced(a, in_a)
        return joined if joined == self.replaced(b, in_b) else None

    def written_out(self, value: Value, mask: Mask, digits: Mapping[Symbol, int], most: float = math.inf) -> Value:
        """With its elements in place of each total that has a fixed few on the mask, where the digits are those."""
        atoms = {}
        for atom, total in totals_in(value[1].template):
            if places := _places(total, mask, digits, most):
                elements = [self.lines.element(total.line, base, offset) for base, offset, _ in places]
                atoms[atom] = self.written_out(self.normal(forms.apply(total.kind, *elements)), mask, digits, most)
        return self.replaced(value, atoms)

    def compared(self, values: list[Value], mask: Mask) -> list[Value]:
        """The values on a mask, with one atom for totals of the same elements."""
        digits = self.points.fixed(mask)
        numbers = {self.nodes.symbol(digit): forms.number(value) for digit, value in digits.items()}
        values = [self.replaced(self.written_out(value, mask, digits, FEW), numbers) for value in values]
        kept: list[tuple[Term, Total]] = []
        same: dict[Term, Value] = {}
        for atom, total in dict(pair for _, term in values for pair in totals_in(term.template)).items():
            equal = (first for first, t in kept if t.key == total.key and self._covers(t, total, mask))
            if first := next(equal, None):
                same[atom] = 1, first
            else:
                kept.append((atom, total))
        return [self.replaced(value, same) for value in values]


def _places(total: Total, mask: Mask, digits: Mapping[Symbol, int], most: float) -> list[Place]:
    """Every index of a total, if they are the same throughout the mask, and no more than `most`. Else none."""
    known = {digit: (((), value),) for digit, value in digits.items()}
    places: list[Place] = []
    for (base, offset, runs), own in total.bag.items():
        if own & mask:
            counts = [substitute(count, known) for _, count in runs]
            lengths = [sum(c for _, c in count) for count in counts]
            if mask & ~own or any(map(symbols_of, counts)) or len(places) + math.prod(lengths) > most:
                return []
            moves = (range(0, step * length, step) for (step, _), length in zip(runs, lengths, strict=True))
            places += [Place(base, offset + sum(move)) for move in itertools.product(*moves)]
    return places


@memoised
def _outline(template: Template) -> int:
    """A hash that leaves out the places of totals. It only says which pieces are worth trying to join."""
    if total := total_of(template):
        return hash(total.key)
    if not totals_in(template):
        return template.serial
    parts = zip(forms.weights_of(template), map(_outline, template.children), strict=True)
    return hash((forms.kind_of(template), frozenset(parts)))
