"""Arithmetic on the reals with both infinities, in terms of finite expressions and conditions.

A score under a mask is one value, "-inf unless the mask holds", so that masks on data need no split into cases.
"""

from __future__ import annotations

import enum
import functools
from typing import NamedTuple

from equikern.semantics.real import choices, forms
from equikern.semantics.real.algebra import Algebra, negation, pieces
from equikern.semantics.real.forms import ONE, ZERO, Value, is_number, multiply, negated
from equikern.semantics.real.masks import Masks
from equikern.semantics.terms import Template, templates_below

UNDERFLOW = -746  # exp of less is zero in every format


class Real(NamedTuple):
    """`value` where the condition `finite` holds, and elsewhere the infinity of this `sign`, which is then not 0."""

    value: Value
    finite: Value = ONE
    sign: int = 0


class Breach(enum.Enum):
    """What an operation gives where its side condition fails."""

    NAN = "NaN"
    POLE = "a division by zero"
    UNMODELLED = "something that is not modelled"


def infinity(sign: int) -> Real:
    return Real(ZERO, ZERO, sign)


def _real(value: Value, finite: Value, sign: int) -> Real:
    return Real(value) if finite == ONE else Real(ZERO if finite == ZERO else value, finite, sign)


class Arithmetic:
    """Each result is right if the conditions that it adds to `owed` hold. With `masks`, exp(-1e30) is read as 0."""

    def __init__(self, algebra: Algebra, masks: bool) -> None:
        self.algebra, self.masks = algebra, masks
        self.owed: list[tuple[Breach, Value]] = []
        self.met_mask = False
        self._sums = Masks()
        self._any_of: set[Template] = set()  # the conditions under which maxima are finite

    def require(self, condition: Value, breach: Breach = Breach.UNMODELLED) -> None:
        if condition != ONE:
            self.owed.append((breach, condition))

    def unknown(self) -> Real:
        self.require(ZERO)
        return Real(ZERO)

    def finite(self, a: Real) -> Value:
        if a.sign:
            self.require(a.finite)
        return a.value

    def negate(self, a: Real) -> Real:
        return Real(negated(a.value), a.finite, -a.sign)

    def add(self, *terms: Real) -> Real:
        endless = [term for term in terms if term.sign]
        if len(endless) == 1 and endless[0].finite == ZERO:
            return endless[0]
        value = self.algebra.total([term.value for term in terms if term.value[0]])
        if not endless:
            return Real(value)
        sign = min(term.sign for term in endless)
        for term in endless:
            if term.sign != sign:
                self.require(term.finite)
        return _real(
            value, functools.reduce(self._product, {term.finite for term in endless if term.sign == sign}), sign
        )

    def multiply(self, a: Real, b: Real) -> Real:
        if a.sign or b.sign:
            endless, factor = (a, b) if a.sign else (b, a)
            signs = self.algebra.signs(factor.value)
            if not factor.sign and signs in ({1}, {-1}):
                return Real(multiply(a.value, b.value), endless.finite, endless.sign * min(signs))
        return Real(self._product(self.finite(a), self.finite(b)))

    def _product(self, a: Value, b: Value) -> Value:
        """Without a factor that says that some mask holds, if the rest is zero anyway where none does."""
        scale, term = multiply(a, b)
        for atom, power in forms.factors(term).items() if self._any_of else ():
            if atom.template in self._any_of and power > 0:
                rest = scale, forms.product(term, atom, -power)
                if self._sums.needs(rest, (1, atom)):
                    return rest
        return scale, term

    def inverse(self, a: Real) -> Real:
        zero = multiply(a.finite, self.algebra.equal(a.value, ZERO))
        self.require(negation(zero), Breach.POLE)
        value = forms.power(a.value, -1)
        return Real(self.choose(a.finite, value, ZERO, guarded=True) if a.sign else value)

    def exp(self, a: Real, rate: Value = ONE) -> Real:
        """Of `a` times a positive `rate`."""
        if a.finite == ZERO:
            return Real(ZERO) if a.sign < 0 else a
        parts = [multiply(part, rate) for part in pieces(a.value)]
        masked = a.sign <= 0 and any(abs(scale) > -UNDERFLOW for scale, _ in parts)
        if masked and self.algebra.ranges.of(multiply(a.value, rate)).high < UNDERFLOW:
            self.met_mask = True
            if self.masks:
                return Real(ZERO)
        value = self.algebra.exp_of_sum(parts)
        if a.sign > 0 and _has_logarithm(a.value):  # exp(-log(x)) becomes 1 / x, which has no value where x is zero
            value = self.choose(a.finite, value, ONE, guarded=True)
        return Real(multiply(a.finite, value)) if a.sign < 0 else Real(value, a.finite, a.sign)

    def log(self, a: Real) -> Real:
        value = self.finite(a)
        self.require(negation(self.algebra.greater(ZERO, value)), Breach.NAN)
        return _real(self.algebra.log(value), self.algebra.greater(value, ZERO), -1)

    def sqrt(self, a: Real) -> Real:
        value = self.finite(a)
        self.require(negation(self.algebra.greater(ZERO, value)), Breach.NAN)
        return Real(self.algebra.sqrt(value))

    def saturating(self, kind: str, a: Real) -> Real:
        """tanh or erf."""
        return Real(self.choose(a.finite, self.algebra.symmetric(kind, a.value), forms.number(a.sign)))

    def maximum(self, a: Real, b: Real) -> Real:
        algebra = self.algebra
        if not a.sign and not b.sign:
            return Real(algebra.maximum(a.value, b.value))
        for endless, other in ((a, b), (b, a)):
            if endless.finite == ZERO:
                return other if endless.sign < 0 else endless
        value = algebra.maximum(a.value, b.value)
        for endless, other in ((a, b), (b, a)):
            if endless.sign < 0:
                value = forms.apply(forms.SELECT, endless.finite, value, other.value)
        if max(a.sign, b.sign) > 0:
            return _real(value, multiply(*(x.finite if x.sign > 0 else ONE for x in (a, b))), 1)
        finite = algebra.either(a.finite, b.finite)
        if finite != ONE:
            self._any_of.add(finite[1].template)
        return _real(multiply(finite, value), finite, -1)  # 0 if not finite, like the shift that a guard then takes

    def minimum(self, a: Real, b: Real) -> Real:
        return self.negate(self.maximum(self.negate(a), self.negate(b)))

    def absolute(self, a: Real) -> Real:
        return Real(self.algebra.absolute(a.value), a.finite, abs(a.sign))

    def copy_sign(self, a: Real, b: Real) -> Real:
        """The reals have no negative zero, so where `b` is zero `a` must be too."""
        size, source, algebra = self.algebra.absolute(self.finite(a)), self.finite(b), self.algebra
        self.require(algebra.either(negation(algebra.equal(source, ZERO)), algebra.equal(size, ZERO)))
        return Real(self.choose(algebra.greater(ZERO, source), negated(size), size))

    def less(self, a: Real, b: Real) -> Value:
        finite = multiply(multiply(a.finite, b.finite), self.algebra.greater(b.value, a.value))
        below = multiply(_at(a, -1), negation(_at(b, -1)))
        return self.algebra.total([finite, below, multiply(a.finite, _at(b, 1))])

    def equal(self, a: Real, b: Real) -> Value:
        finite = multiply(multiply(a.finite, b.finite), self.algebra.equal(a.value, b.value))
        return self.algebra.total([finite, *(multiply(_at(a, sign), _at(b, sign)) for sign in (-1, 1))])

    def choose(self, condition: Value, a: Value, b: Value, guarded: bool = False) -> Value:
        if guarded and not is_number(condition):
            return forms.apply(forms.GUARDED, condition, a, b)
        return choices.select(self.algebra, condition, a, b)

    def select(self, condition: Value, a: Real, b: Real, guarded: bool = False) -> Real:
        """With `guarded`, a branch may be undefined where it is not taken."""
        if condition == negation(b.finite):
            b = Real(b.value)
        if condition == a.finite:
            a = Real(a.value)
        if a.sign * b.sign < 0:
            a = Real(self.finite(a))
        if not a.sign and not b.sign:
            return Real(self.choose(condition, a.value, b.value, guarded))
        finite = self.choose(condition, a.finite, b.finite, guarded)
        if ZERO in (a.finite, b.finite) and not guarded:
            return _real(b.value if a.finite == ZERO else a.value, finite, a.sign or b.sign)
        return _real(self.choose(condition, a.value, b.value, guarded), finite, a.sign or b.sign)


def _has_logarithm(value: Value) -> bool:
    return forms.LOG in map(forms.kind_of, templates_below([value[1].template]))


def _at(a: Real, sign: int) -> Value:
    """Whether it is that infinity."""
    return negation(a.finite) if a.sign == sign else ZERO
