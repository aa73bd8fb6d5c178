"""Coefficients that are rational functions of the sizes and of counts, as Welford's n / (n + 1), in lowest terms."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from gmpy2 import mpq

from equikern.semantics.memo import memoised
from equikern.semantics.real import forms
from equikern.semantics.real.forms import UNIT, Value, arguments, factors, kind_of, multiply, summands
from equikern.semantics.real.ranges import Opaque
from equikern.semantics.terms import Index, Template, Term, generic, rank, templates_below

PARAMETER = "parameter"  # the name of an opaque atom that counts as a scalar


@memoised
def is_scalar(template: Template) -> bool:
    kind = kind_of(template)
    if kind in (forms.SUM, forms.PRODUCT):
        return not template.support and all(map(is_scalar, template.children))
    return isinstance(template.head, Index) or (isinstance(kind, Opaque) and kind.name == PARAMETER)


@memoised
def _parted(template: Template) -> tuple[Term, tuple[forms.Rational, Template, int]]:
    term = generic(template)
    scalar = forms.monomial({atom: power for atom, power in factors(term).items() if is_scalar(atom.template)})
    return scalar, forms.relative((1, forms.product(term, scalar, -1)), term.shift)


def parted(term: Term) -> tuple[Term, Term]:
    """A monomial as its scalar factors and the rest."""
    scalar, rest = _parted(term.template)
    return scalar, forms.placed(rest, term.shift)[1]


def times(coefficient: Value, term: Term) -> list[Value]:
    return [multiply(part, (1, term)) for part in summands(coefficient)]


@memoised
def divides(template: Template) -> bool:
    """Whether some monomial of a normal form is divided by a scalar sum."""
    if kind_of(template) == forms.SUM:
        return any(map(divides, template.children))
    return any(kind_of(atom.template) == forms.SUM for atom in factors(_parted(template)[0]))


class Scalars:
    def __init__(self, normal: Callable[[Value], Value]) -> None:
        self._normal = normal
        self._reduced: dict[Template, tuple[forms.Rational, Template, int]] = {}
        self._lowest: dict[Value, Value] = {}

    def reduced(self, value: Value) -> Value:
        """A normal form, with each coefficient in lowest terms."""
        if not divides(value[1].template):
            return value
        scale, term = value
        if term.template not in self._reduced:
            coefficients = defaultdict(list)
            for weight, part in summands((1, term)):
                scalar, rest = parted(part)
                coefficients[rest].append((weight, scalar))
            parts = (part for rest, terms in coefficients.items() for part in times(self.total(terms), rest))
            self._reduced[term.template] = forms.relative(forms.summed(forms.combine(parts)), term.shift)
        return forms.scaled(forms.placed(self._reduced[term.template], term.shift), scale)

    def total(self, terms: list[Value]) -> Value:
        """Of scalar monomials. Equal functions give one form."""
        value = terms[0] if len(terms) == 1 else forms.summed(forms.combine(terms))
        if not divides(value[1].template):
            return value
        if value not in self._lowest:
            self._lowest[value] = self._normal(_lowest_terms(value))
        return self._lowest[value]


def _lowest_terms(value: Value) -> Value:
    from flint import fmpq, fmpq_mpoly_ctx

    below = templates_below([value[1].template])
    atoms = sorted((Term(t, 0) for t in below if kind_of(t) not in (forms.SUM, forms.PRODUCT)), key=rank)
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    one, variables = ring.constant(1), dict(zip(atoms, ring.gens(), strict=True))

    def fraction(value: Value) -> tuple[Any, Any]:
        scale, term = value
        above, under = one * fmpq(int(scale.numerator), int(scale.denominator)), one
        if kind_of(term.template) == forms.SUM:
            top, under = functools.reduce(_plus, map(fraction, arguments(term)))
            return above * top, under
        for atom, power in factors(term).items():
            a, b = (variables[atom], one) if atom in variables else fraction((1, atom))
            a, b = (a, b) if power > 0 else (b, a)
            above, under = above * a ** abs(int(power)), under * b ** abs(int(power))
        return above, under

    def expression(polynomial: Any) -> Value:
        terms = ((_rational(c), dict(zip(atoms, map(int, powers), strict=True))) for powers, c in polynomial.terms())
        return forms.summed(forms.combine((scale, forms.monomial(powers)) for scale, powers in terms))

    above, under = _plus(fraction(value), (one - one, one))
    scale, primes = under.factor()
    divisors = [forms.power(expression(prime), -power) for prime, power in primes]
    return functools.reduce(multiply, divisors, multiply(expression(above), (1 / mpq(_rational(scale)), UNIT)))


def _plus(a: tuple[Any, Any], b: tuple[Any, Any]) -> tuple[Any, Any]:
    above, under = a[0] * b[1] + b[0] * a[1], a[1] * b[1]
    shared = above.gcd(under)
    return above / shared, under / shared


def _rational(number: Any) -> forms.Rational:
    return forms.number(mpq(int(number.p), int(number.q)))[0]
