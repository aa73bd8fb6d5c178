"""One case of a proof by cases: what is known there of the signs of some expressions, and what that simplifies."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping

from attrs import evolve, field, frozen

from equikern.semantics.real import forms, intervals
from equikern.semantics.real.forms import (
    ONE,
    UNIT,
    ZERO,
    Rational,
    Value,
    arguments,
    factors,
    is_number,
    kind_of,
    negated,
    operands,
    scaled,
    summands,
)
from equikern.semantics.real.intervals import Interval
from equikern.semantics.real.normal import Normaliser, content_of, monic
from equikern.semantics.terms import Term, rank

Signs = frozenset[int]
ANY, LEVEL, APART = frozenset({-1, 0, 1}), frozenset({0}), frozenset({-1, 1})
DEPTH = 6  # to which a range is worked out afresh in a case
MAX_ARGUMENTS = 6  # of a maximum that is split


@frozen
class Case:
    """`known[p][t]` holds the signs that p - t may have, for a monic p with no constant term."""

    normal: Normaliser
    known: Mapping[Term, Mapping[Rational, Signs]] = field(factory=dict)
    solved: Mapping[Term, Value] = field(factory=dict)  # atoms that an equation gives

    def assuming(self, condition: Value, truth: bool = True) -> Case | None:
        """None if that is plainly impossible."""
        case: Case | None = self
        pending = [(condition, truth)]
        while pending and case:
            condition, truth = pending.pop()
            term = condition[1]
            kind = kind_of(term.template) if condition[0] == 1 else None
            if kind == forms.NOT:
                pending.append((arguments(term)[0], not truth))
            elif kind == forms.PRODUCT and truth:
                pending += [((1, part), truth) for part in operands(term)]
            elif kind == forms.MAX and not truth:  # with their scales: a conjunction may be -max(-a, -b)
                pending += [(part, truth) for part in arguments(term)]
            elif kind in (forms.GREATER, forms.EQUAL):
                signs = LEVEL if kind == forms.EQUAL else frozenset({1})
                case = case.narrowed(self._gap(*arguments(term)), signs if truth else ANY - signs)
            else:
                case = case.narrowed(self.normal(condition), APART if truth else LEVEL)
        return case

    def narrowed(self, value: Value, signs: Signs) -> Case | None:
        """This case, where a normal form has one of those signs."""
        signs &= self.signs(value)
        if not signs or is_number(value):
            return self if signs else None
        direction, term, threshold = _threshold(value)
        entry = {**self.known.get(term, {}), threshold: frozenset(direction * sign for sign in signs)}
        solved = {**self.solved, **_solution(term, threshold)} if signs == LEVEL else self.solved
        case: Case | None = evolve(self, known={**self.known, term: entry}, solved=solved)
        if 0 not in signs and len(parts := _factored(value)) > 1:
            for atom in parts:
                case = case and case.narrowed((1, atom), APART)
        return case

    def signs(self, value: Value) -> Signs:
        """Those that a normal form may have."""
        signs = self._range(value, DEPTH).signs
        if len(signs) < 2 or not self.known:
            return signs
        direction, term, threshold = _threshold(value)
        entry = dict(self.known.get(term, {}))
        if threshold and 0 not in entry:
            entry[0] = self.signs((1, term))
        for other, allowed in entry.items():
            side = 1 if other > threshold else -1
            if other == threshold or -side not in allowed:
                signs &= {direction * sign for sign in (allowed if other == threshold else [side])}
        if len(parts := _factored(value)) > 1:
            possible = {1 if content_of(value)[0][0] > 0 else -1}
            for atom, power in parts.items():
                own = {sign if power % 2 == 1 else abs(sign) for sign in self.signs((1, atom))}
                possible = {a * b for a in possible for b in own}
            signs &= possible
        return signs

    def _range(self, value: Value, depth: int) -> Interval:
        ranges, (scale, term) = self.normal.algebra.ranges, value
        interval = ranges.of((1, term))
        if not self.known or term == UNIT:
            return ranges.of(value)
        kind = kind_of(term.template)
        if depth and kind not in (None, forms.RUN) and len(term.template.children) <= 8:
            interval = interval.meet(
                ranges.step(term.template, [self._range((1, p), depth - 1) for p in operands(term)])
            )
        direction, base, threshold = _threshold((1, term))
        if base in self.known and (kind != forms.SUM or monic((1, term))[0] == direction == 1):
            for other, allowed in self.known[base].items():
                low, high = (sign * math.inf if sign in allowed else other - threshold for sign in (-1, 1))
                bound = intervals.between(low, high)
                interval = interval.meet(
                    bound._replace(nonzero=True) if other == threshold and 0 not in allowed else bound
                )
        return interval.times(intervals.exactly(scale))

    def _gap(self, a: Value, b: Value) -> Value:
        return self.normal.add(self.normal(a), negated(self.normal(b)))

    def resolve(self, value: Value) -> Value:
        """An equal value in this case, without the comparisons and maxima that the case decides."""
        return rebuilt(self.normal, value, lambda term: self.solved.get(term) or self._decided(term))

    def _decided(self, term: Term) -> Value:
        kind = kind_of(term.template)
        if kind in (forms.GREATER, forms.EQUAL):
            signs, wanted = self.signs(self._gap(*arguments(term))), int(kind == forms.GREATER)
            return ZERO if wanted not in signs else ONE if len(signs) == 1 else (1, term)
        if kind in (forms.SELECT, forms.GUARDED) and is_number(condition := self.normal(arguments(term)[0])):
            return arguments(term)[1 if condition[0] else 2]
        if kind == forms.MAX and len(parts := arguments(term)) <= MAX_ARGUMENTS:
            for part in list(parts):
                others = list(parts)
                others.remove(part)
                if any(1 not in self.signs(self._gap(part, other)) for other in others):
                    parts = others
            return parts[0] if len(parts) == 1 else forms.apply(forms.MAX, *parts)
        return 1, term

    def split(self, value: Value) -> list[Case] | None:
        """Cases that cover this one, and decide the innermost open comparison of a resolved value, if it has one."""
        for term in (value[1], *self.known):
            for gap in self._comparisons(term):
                if len(signs := self.signs(gap)) > 1:
                    cases = [self.narrowed(gap, frozenset({sign})) for sign in sorted(signs)]
                    return [revised for case in cases if case and (revised := case._revised())]
        return None

    def _revised(self) -> Case | None:
        """With what is known simplified by the rest of what is known, which may show that the case is empty."""
        case: Case | None = self
        for term, entry in self.known.items():
            rest = evolve(self, known={key: known for key, known in self.known.items() if key != term})
            simpler = rest.resolve((1, term))
            for threshold, signs in entry.items() if simpler != (1, term) else ():
                case = case and case.narrowed(self._gap(simpler, (threshold, UNIT)), signs)
        return case

    def _comparisons(self, root: Term) -> Iterator[Value]:
        for term in reachable(root, guarded=False):
            if kind_of(term.template) in (forms.GREATER, forms.EQUAL, forms.MAX):
                parts = arguments(term)
                if len(parts) <= MAX_ARGUMENTS:
                    yield from itertools.starmap(self._gap, itertools.combinations(parts, 2))


def rebuilt(normal: Normaliser, value: Value, replace: Callable[[Term], Value]) -> Value:
    """A value with each subterm outside runs replaced by an equal one, from the leaves up."""
    done: dict[Term, Value] = {}
    for term in reachable(value[1], guarded=True):
        normal.spend(1)
        scale, fresh = _with(normal, term, [done[part] for part in operands(term)]) if _is_entered(term) else (1, term)
        done[term] = scaled(replace(fresh), scale)
    return scaled(done[value[1]], value[0])


def _with(normal: Normaliser, term: Term, parts: list[Value]) -> Value:
    """A form with other values for its operands."""
    if parts == [(1, part) for part in operands(term)]:
        return 1, term
    kind, weights = kind_of(term.template), forms.weights_of(term.template)
    if kind == forms.PRODUCT:
        return forms.multiply_all(list(map(_raised, parts, weights)))
    values = list(map(scaled, parts, weights))
    if kind == forms.EXP:
        return normal.algebra.exp_of_sum([value for value in values if value[0]])
    return forms.summed(forms.combine(values)) if kind == forms.SUM else forms.apply(kind, *values)


def _raised(value: Value, power: Rational) -> Value:
    """Only an exponential has a power that is not whole, and it is rebuilt as a product of exponentials."""
    if power.denominator == 1:
        return forms.power(value, int(power))
    if value[0] == 1 and all(kind_of(atom.template) == forms.EXP for atom in factors(value[1])):
        return 1, forms.product(UNIT, value[1], power)
    return 1, forms.monomial({forms.apply(forms.EXP, forms.apply(forms.LOG, value))[1]: power})


def _is_entered(term: Term) -> bool:
    return kind_of(term.template) not in (None, forms.RUN)


def reachable(root: Term, guarded: bool) -> list[Term]:
    """Subterms outside runs, operands first. Without `guarded`, none in a branch that may be undefined."""
    seen, pending = {root}, [root]
    while pending:
        term = pending.pop()
        if _is_entered(term):
            closed = not guarded and kind_of(term.template) == forms.GUARDED
            fresh = set(operands(term)[: 1 if closed else None]) - seen
            seen |= fresh
            pending += fresh
    return sorted(seen, key=rank)


def _threshold(value: Value) -> tuple[int, Term, Rational]:
    """A normal form as a positive multiple of `direction * (term - threshold)`."""
    parts = forms.combine(summands(value))
    constant = parts.pop(UNIT, 0)
    scale, term = monic(forms.summed(parts))
    return (1 if scale > 0 else -1), term, forms.quotient(-constant, scale or 1)


def _factored(value: Value) -> dict[Term, Rational]:
    (_, content), primitive = content_of(value)
    return factors(content) | ({} if primitive == UNIT else {primitive: 1})


def _solution(term: Term, threshold: Rational) -> dict[Term, Value]:
    """From `term == threshold`, its last atom that stands alone, in terms of the rest."""
    parts = summands((1, term))
    for scale, atom in reversed(parts[-MAX_ARGUMENTS:]):
        if kind_of(atom.template) != forms.PRODUCT:
            rest = forms.summed(forms.combine([(threshold, UNIT), *(negated(p) for p in parts if p[1] != atom)]))
            if atom not in reachable(rest[1], guarded=True):
                return {atom: scaled(rest, forms.quotient(1, scale))}
    return {}
