"""What intervals cannot see, because it relates one value to another.

- `x - max(..., x, ...)` is at most zero.
- So a sum of `exp(x - max)` over every `x` of the maximum is at least one.
- A sum of such weights times values, over the sum of the weights, is an average: no greater than the values.
- `x / sqrt(... + c x^2 + ...)` is at most `1 / sqrt(c)`.

These work on the exact operations and roundings into which `Bounds` splits a term.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from equikern.ir.ops import Op
from equikern.semantics.ieee.accuracy import Error
from equikern.semantics.ieee.errors import Estimate
from equikern.semantics.ieee.intervals import TINY, ZERO, Interval
from equikern.semantics.ieee.walk import fringe
from equikern.semantics.rewrite import op_of
from equikern.semantics.terms import Constant, Ideal, Template, Term, rank

Monomial = tuple[Term, ...]
Poly = frozenset[tuple[Monomial, Fraction]]

_EXPONENTIALS = {Op.EXP: math.e, Op.EXP2: 2.0}
_MOST_EXPANDED = 64  # operations in an exponent that are multiplied out
_MOST_PATHS = 400_000
_MARGIN = 1 + 2.0**-28  # covers the rounding of the bounds along any path


class _Path(NamedTuple):
    """A product on the way from a sum down to one of its terms: weights, times a plain factor.

    The weights are `base ** exponent / divisor`, and at most `weight`. The plain factor is between `least` and `size`,
    or if `least` is negative, within `size` of zero. The computed product is off by at most `error` times the weights,
    plus `slack`.
    """

    base: Op | None = None
    exponent: Poly = frozenset()
    divisor: Term | None = None
    weight: float = 1.0
    least: float = 1.0
    size: float = 1.0
    error: float = 0.0
    slack: float = 0.0

    @property
    def most(self) -> float:
        return self.weight * (self.size + self.error) + self.slack

    def times(self, x: Estimate) -> _Path:
        low, size, error = float(x.ideal.low), float(x.ideal.most), x.error
        return self._replace(
            least=self.least * low if min(self.least, low) >= 0 else -1.0,
            size=self.size * size,
            error=self.error * (size + error) + self.size * error,
            slack=self.slack * (size + error),
        )

    def weighted(self, x: Estimate) -> _Path:
        size = float(x.ideal.most)
        best = int((x.relative + x.absolute * (64 / size)).argmin())
        relative, absolute = float(x.relative[best]), float(x.absolute[best])
        return self._replace(
            weight=self.weight * size,
            error=self.error * (1 + relative) + self.size * relative,
            slack=self.slack * (size * (1 + relative) + absolute) + absolute * self.weight * (self.size + self.error),
        )


class Relations:
    """Tightens `estimates` in place. A fact about a term holds in every translation, so it is kept by template."""

    def __init__(self, estimates: dict[Template, Estimate], roundings: Mapping[Template, Error]) -> None:
        self._estimates, self._roundings = estimates, roundings
        self._expansion: dict[Template, int] = {}  # of those that hold a maximum: how large it is, multiplied out
        self._weighted: set[Template] = set()  # sums and products that hold an exponential
        self._polys: dict[Term, Poly] = {}
        self._alternatives: dict[Poly, frozenset[Poly]] = {}
        self._shares: dict[Term, dict[tuple[Op | None, Poly], float]] = {}
        self._squares: dict[Term, dict[Term, float]] = {}

    def prepare(self, term: Term) -> None:
        """Before a term is estimated: raise the least value of a denominator."""
        if self._op(term) in (Op.RCP, Op.LOG, Op.LOG2) and (total := term.operands[0]).template in self._weighted:
            self._tighten(total, Interval(self._least_sum(total), math.inf))

    def refine(self, term: Term) -> None:
        op, children = self._op(term), term.template.children
        linear = op in (None, Op.FADD, Op.FMUL, Op.FNEG)
        difference = op is Op.FADD and len(children) == 2 and self._cancels(*term.operands)
        if op is Op.FMAX or difference or (linear and any(child in self._expansion for child in children)):
            self._expansion[term.template] = (
                1 if op is Op.FMAX else 1 + sum(self._expansion.get(child, 1) for child in children)
            )
        if (op in _EXPONENTIALS and self._estimates[term.template].ideal.high > 4 * TINY) or (
            linear and not self._weighted.isdisjoint(children)
        ):
            self._weighted.add(term.template)
        if op is Op.FADD and self._expansion.get(term.template, math.inf) <= _MOST_EXPANDED:
            self._below_maximum(term)
        if op is Op.FMUL:
            self._normalised(term)
            if any(self._divisor(x) for x in term.operands) and (better := self.averaged(term)):
                self._estimates[term.template] = better

    def averaged(self, term: Term) -> Estimate | None:
        """A better estimate of a sum of weighted terms."""
        old = self._estimates[term.template]
        if term.template not in self._weighted or not old.computed.finite or not (found := self._paths(term)):
            return None
        paths, error = found
        size, groups = 0.0, defaultdict[Term, dict[tuple[Op | None, Poly], list[_Path]]](lambda: defaultdict(list))
        for path in paths:
            error += path.slack
            if path.divisor and self._shares_of(path.divisor).get((path.base, path.exponent)):
                groups[path.divisor][path.base, path.exponent].append(path)
            else:
                size, error = size + path.weight * path.size, error + path.weight * path.error
        for divisor, group in groups.items():
            shares = self._shares_of(divisor)
            size += max(sum(path.size for path in alike) / shares[key] for key, alike in group.items())
            error += max(sum(path.error for path in alike) / shares[key] for key, alike in group.items())
        size, error = size * _MARGIN + TINY, error * _MARGIN + TINY
        return old.within(Interval(-size, size), error if error < math.inf else math.inf)

    def _op(self, term: Term) -> Op | None:
        """None for a rounding, which the reals do not see."""
        return None if term.template in self._roundings else op_of(term) or Op.UNDEFINED

    def _bare(self, term: Term) -> Term:
        while term.template in self._roundings:
            (term,) = term.operands
        return term

    def _tighten(self, term: Term, ideal: Interval) -> None:
        old = self._estimates[term.template]
        if ideal.low > old.ideal.low or ideal.high < old.ideal.high:
            self._estimates[term.template] = old.within(ideal)

    # Maxima

    def _poly(self, term: Term, depth: int = 0) -> Poly:
        """Products are multiplied out, and so are the small sums that hold a maximum."""
        term = self._bare(term)
        if term not in self._polys:
            op, ideal = op_of(term), self._estimates[term.template].ideal
            if isinstance(term.head, Constant | Ideal) and ideal.low == ideal.high and ideal.most < math.inf:
                poly = _sum([((), Fraction(float(ideal.low)))])
            elif op is Op.FADD and self._expansion.get(term.template, math.inf) <= _MOST_EXPANDED:
                poly = _sum(part for x in term.operands for part in self._poly(x, depth))
            elif op in (Op.FMUL, Op.FNEG) and depth < 8:
                a, *b = (self._poly(x, depth + 1) for x in term.operands)
                poly = _product(a, b[0]) if b else _negated(a)
            else:
                poly = frozenset()
                self._polys[term] = _atom(term)
            self._polys.setdefault(term, poly if len(poly) <= _MOST_EXPANDED and self._is_finite(poly) else _atom(term))
        return self._polys[term]

    def _cancels(self, a: Term, b: Term) -> bool:
        """As where a maximum has but one member."""
        return Op.FNEG in (op_of(a), op_of(b)) and self._poly(a) == _negated(self._poly(b))

    def _is_finite(self, poly: Poly) -> bool:
        return all(self._estimates[x.template].ideal.most < math.inf for monomial, _ in poly for x in monomial)

    def _maximum_in(self, monomial: Monomial) -> Term | None:
        """A maximum that the other factors, none of them negative, scale."""
        for place, x in enumerate(monomial):
            others = monomial[:place] + monomial[place + 1 :]
            if self._op(x) is Op.FMAX and all(self._estimates[y.template].ideal.low >= 0 for y in others):
                return x
        return None

    def _greatest_of(self, poly: Poly) -> frozenset[Poly]:
        """Polynomials of which this one is the greatest."""
        if poly not in self._alternatives:
            found = {poly}
            for monomial, coefficient in poly if len(poly) == 1 else ():
                if (
                    coefficient > 0
                    and (top := self._maximum_in(monomial))
                    and self._estimates[top.template].computed.finite
                ):
                    place = monomial.index(top)
                    scale = _sum([(monomial[:place] + monomial[place + 1 :], coefficient)])
                    members = fringe(top, lambda x: self._op(x) is Op.FMAX, distinct=True)
                    found = {one for x in members for one in self._greatest_of(_product(scale, self._poly(x)))}
            self._alternatives[poly] = frozenset(found)
        return self._alternatives[poly]

    def _against_maxima(self, poly: Poly) -> Iterator[tuple[Poly, Poly, Fraction]]:
        """Each way to write a polynomial as p - m + c, for a maximum m and a constant c."""
        constant = dict(poly).get((), Fraction(0))
        for monomial, coefficient in poly:
            if coefficient < 0 and self._maximum_in(monomial):
                yield poly - {(monomial, coefficient), ((), constant)}, _sum([(monomial, -coefficient)]), constant

    def _below_maximum(self, term: Term) -> None:
        if not self._poly(term):
            self._tighten(term, ZERO)
        for sign, poly in (1, self._poly(term)), (-1, _negated(self._poly(term))):
            for value, top, constant in self._against_maxima(poly):
                above = [value, *map(_negated, self._greatest_of(_negated(value)))]  # the members of a minimum
                if any(self._greatest_of(x) <= self._greatest_of(top) for x in above):
                    limit = Interval(-math.inf, float(constant) + abs(float(constant)) * (_MARGIN - 1))
                    self._tighten(term, limit if sign > 0 else -limit)

    # Weights

    def _divisor(self, term: Term) -> Term | None:
        """The sum of weights of which this is the reciprocal."""
        term = self._bare(term)
        total = term.operands[0] if op_of(term) is Op.RCP else None
        return (
            total
            if total and total.template in self._weighted and self._estimates[total.template].ideal.low > 0
            else None
        )

    def _absorbed(self, path: _Path, x: Term) -> _Path | None:
        """The path times `x`, if that is a weight."""
        bare, estimate = self._bare(x), self._estimates[x.template]
        op = op_of(bare)
        if op in _EXPONENTIALS and x.template in self._weighted and path.base in (None, op):
            return path.weighted(estimate)._replace(
                base=op, exponent=_sum([*path.exponent, *self._poly(bare.operands[0])])
            )
        if not path.divisor and (divisor := self._divisor(x)):
            return path.weighted(estimate)._replace(divisor=divisor)
        return None

    def _paths(self, root: Term) -> tuple[list[_Path], float] | None:
        """A term as a sum of products, and the absolute error that roundings on the way add to it."""
        paths: list[_Path] = []
        pending, error = [(root, _Path())], 0.0
        for _ in range(_MOST_PATHS):
            if not pending:
                return paths, error
            term, path = pending.pop()
            op, operands = self._op(term), term.operands
            if whole := self._absorbed(path, term):
                paths.append(whole)
            elif term.template not in self._weighted or op in _EXPONENTIALS:
                paths.append(path.times(self._estimates[term.template]))
            elif op is None:
                u, eta = map(float, self._roundings[term.template])
                error += eta * path.most
                pending.append(
                    (
                        operands[0],
                        path._replace(error=path.error + u * (path.size + path.error), slack=path.slack * (1 + u)),
                    )
                )
            elif op is Op.FMUL:
                a, b = operands
                if not (onward := self._absorbed(path, a)) and (
                    b.template not in self._weighted or self._absorbed(path, b)
                ):
                    a, b, onward = b, a, self._absorbed(path, b)
                pending.append((b, onward or path.times(self._estimates[a.template])))
            else:
                pending += ((x, path._replace(least=-1.0) if op is Op.FNEG else path) for x in operands)
        return None

    def _shares_of(self, total: Term) -> dict[tuple[Op | None, Poly], float]:
        """The least multiple of each weight that a sum holds, if none of its terms is negative."""
        if total not in self._shares:
            paths = (self._paths(total) or ([], 0))[0]
            shares = self._shares[total] = defaultdict(float)
            if all(path.least >= 0 for path in paths):
                for path in paths:
                    shares[path.base, path.exponent] += 0 if path.divisor else path.least / _MARGIN
        return self._shares[total]

    def _least_sum(self, total: Term) -> float:
        terms = defaultdict[Poly, dict[Poly, float]](dict)  # by maximum, then by member: the term's size if that wins
        for (base, exponent), share in self._shares_of(total).items():
            for value, top, constant in self._against_maxima(exponent):
                if base and share and abs(constant) < 64:
                    terms[top].update(
                        dict.fromkeys(self._greatest_of(value), share * _EXPONENTIALS[base] ** float(constant))
                    )
        sizes = (min(found.get(member, 0.0) for member in self._greatest_of(top)) for top, found in terms.items())
        return max((size / _MARGIN for size in sizes if size), default=-math.inf)

    # Norms

    def _factors(self, term: Term, depth: int = 3) -> list[Term]:
        bare = self._bare(term)
        if op_of(bare) is not Op.FMUL or not depth:
            return [bare]
        return [factor for x in bare.operands for factor in self._factors(x, depth - 1)]

    def _normalised(self, term: Term) -> None:
        factors = self._factors(term)
        for inverse in factors:
            root = self._bare(inverse.operands[0]) if op_of(inverse) is Op.RCP else inverse
            if root is inverse or op_of(root) is not Op.SQRT or not self._estimates[root.template].ideal.low > 0:
                continue
            squares = self._squares_in(root.operands[0])
            for x in (x for x in factors if squares.get(x)):
                rest = list(factors)
                rest.remove(inverse)
                rest.remove(x)
                size = math.prod(float(self._estimates[y.template].ideal.most) for y in rest) * squares[x] ** -0.5
                self._tighten(term, Interval(-size * _MARGIN - TINY, size * _MARGIN + TINY))

    def _squares_in(self, total: Term) -> dict[Term, float]:
        """For each square that a sum of terms that are not negative holds, its least multiple."""
        if total not in self._squares:
            found = self._squares[total] = {}
            pending, seen = [(total, 1.0)], set()
            while pending:
                term, scale = pending.pop()
                op, operands = op_of(term := self._bare(term)), term.operands
                least = [float(self._estimates[x.template].ideal.low) for x in operands]
                if op is Op.FMUL and operands[0] == operands[1]:
                    found[self._bare(operands[0])] = scale
                elif term not in seen and op in (Op.FADD, Op.FMUL) and min(least) >= 0:
                    seen.add(term)
                    scales = [1.0] * len(operands) if op is Op.FADD else least[::-1]
                    pending += ((x, scale * by) for x, by in zip(operands, scales, strict=True) if by)
        return self._squares[total]


def _atom(term: Term) -> Poly:
    return frozenset([((term,), Fraction(1))])


def _sum(parts: Iterable[tuple[Monomial, Fraction]]) -> Poly:
    total: dict[Monomial, Fraction] = {}
    for monomial, coefficient in parts:
        total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return frozenset(part for part in total.items() if part[1])


def _negated(poly: Poly) -> Poly:
    return frozenset((monomial, -coefficient) for monomial, coefficient in poly)


def _product(a: Poly, b: Poly) -> Poly:
    return _sum((tuple(sorted(x + y, key=rank)), p * q) for x, p in a for y, q in b)
