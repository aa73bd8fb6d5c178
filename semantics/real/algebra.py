"""Building expressions. Each step costs the same however large its operands are: sums are not opened here.

What is done at once is what keeps online softmax linear. `exp` splits off the shift in its argument, and a sum
gives up the shift and the divisor that its terms share, so that a later rescale cancels against them.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable

import gmpy2

from equikern.semantics.real import forms
from equikern.semantics.real.forms import (
    ONE,
    UNIT,
    ZERO,
    Rational,
    Value,
    apply,
    arguments,
    factors,
    is_number,
    kind_of,
    monomial,
    multiply,
    negated,
    scaled,
)
from equikern.semantics.real.laws import Law, Laws
from equikern.semantics.real.ranges import Ranges
from equikern.semantics.real.twins import Twins
from equikern.semantics.terms import Template, Term

SHIFTS = (forms.MAX, forms.SELECT, forms.LOG)  # what a stable softmax subtracts
SHIFT_DEPTH = 3  # how deep in an exponent's sums a shift is looked for
_PULLED_FROM = (forms.PRODUCT, forms.EXP)
_SYMMETRY = {
    forms.TANH: (Law.TANH_ODD, -1),
    forms.ERF: (Law.ERF_ODD, -1),
    forms.SIN: (Law.SIN_ODD, -1),
    forms.COS: (Law.COS_EVEN, 1),
}


class Algebra:
    def __init__(self, laws: Laws, twins: Twins) -> None:
        self.laws, self.twins = laws, twins
        self.parted: dict[Template, Value] = {}  # what an opaque atom is at its generic shift, once twins are joined
        self.ranges = Ranges(laws)
        self.uses: Counter[Template] = Counter()  # by how many sums each term was taken

    def total(self, values: Iterable[Value]) -> Value:
        scales = forms.combine(values)
        if len(scales) < 2:
            return forms.summed(scales)
        shared = UNIT
        if all(kind_of(term.template) in _PULLED_FROM for term in scales):
            shared = monomial(forms.shared_factors(list(scales), self._is_pulled))
            scales = {forms.product(term, shared, -1): scale for term, scale in scales.items()}
        scale, term = forms.summed(scales)
        if term.template not in self.uses:
            self.uses[term.template] = 0
            for child in set(term.template.children):
                self.uses[child] += 1
        return scale, forms.product(shared, term)

    def _is_pulled(self, atom: Term, power: Rational) -> bool:
        return self.laws(Law.SHARED_SHIFT) if kind_of(atom.template) == forms.EXP else bool(power < 0)

    def difference(self, a: Value, b: Value) -> Value:
        return self.total([a, negated(b)])

    def exp(self, value: Value) -> Value:
        return self.exp_of_sum(pieces(value))

    def exp_of_sum(self, parts: list[Value]) -> Value:
        if not parts and self.laws(Law.EXP_ZERO):
            return ONE
        if not parts or not self.laws(Law.EXP_SUM) or not self.laws(Law.EXP_POSITIVE):
            return apply(forms.BARE_EXP, forms.summed(forms.combine(parts)))
        return forms.multiply_all([self._exp_of_one(part) for part in parts])

    def _exp_of_one(self, value: Value) -> Value:
        scale, term = value
        if kind_of(term.template) == forms.LOG and (2 * scale).denominator == 1 and abs(scale) <= 1024:
            (base,) = arguments(term)
            if self.laws(Law.EXP_LOG):
                whole = scale.denominator == 1
                return forms.power(base, int(scale)) if whole else forms.power(self.sqrt(base), int(2 * scale))
        return 1, forms.product(UNIT, apply(forms.EXP, (1, term))[1], scale)

    def log(self, value: Value) -> Value:
        if value[0] == 0 or not self.laws(Law.LOG_PRODUCT):
            return apply(forms.LOG, value)
        parts = [scaled(apply(forms.LOG, (prime, UNIT)), count) for prime, count in _primes(abs(value[0])).items()]
        rest = {}
        for atom, power in factors(value[1]).items():
            if kind_of(atom.template) == forms.EXP and self.laws(Law.LOG_EXP):
                parts.append(scaled(arguments(atom)[0], power))
            elif not self.ranges.of((1, atom)).positive:
                rest[atom] = power
            elif kind_of(atom.template) == forms.SQRT and self.laws(Law.SQRT_SQUARED):
                parts.append(scaled(self.log(arguments(atom)[0]), forms.quotient(power, 2)))
            else:
                parts.append(scaled(apply(forms.LOG, (1, atom)), power))
        if rest or value[0] < 0:
            parts.append(apply(forms.LOG, (1 if value[0] > 0 else -1, monomial(rest))))
        return self.total(parts)

    def sqrt(self, value: Value) -> Value:
        """A factor that may be zero comes out only if all do: it could hide that the rest is negative."""
        if not self.laws(Law.SQRT_PRODUCT) or not self.laws(Law.SQRT_SQUARED):
            return apply(forms.SQRT, value)
        if value[0] == 0:
            return ZERO
        parts = [self._root((prime, UNIT), count) for prime, count in _primes(abs(value[0])).items()]
        powers = factors(value[1])
        ranges = {atom: self.ranges.of((1, atom)) for atom in powers}
        all_split = value[0] > 0 and all(ranges[atom].low >= 0 or power % 2 == 0 for atom, power in powers.items())
        rest = {}
        for atom, power in powers.items():
            if kind_of(atom.template) == forms.EXP:
                parts.append((1, monomial({atom: forms.quotient(power, 2)})))
            elif ranges[atom].positive or (all_split and ranges[atom].low >= 0):
                parts.append(self._root((1, atom), power))
            elif all_split and self.laws(Law.SQRT_OF_SQUARE):
                parts.append(forms.power(self.absolute((1, atom)), power // 2))
            else:
                rest[atom] = power
        if rest or value[0] < 0:
            parts.append(apply(forms.SQRT, (1 if value[0] > 0 else -1, monomial(rest))))
        return forms.multiply_all(parts)

    @staticmethod
    def _root(base: Value, power: int) -> Value:
        """Of a power of something that is not negative."""
        pairs = power // 2 if power > 0 or is_number(base) else -(-power // 2)
        return multiply(forms.power(base, pairs), forms.power(apply(forms.SQRT, base), power - 2 * pairs))

    def symmetric(self, kind: str, value: Value) -> Value:
        """tanh, erf, sin or cos."""
        law, sign = _SYMMETRY[kind]
        if value[0] < 0 and self.laws(law):
            return scaled(apply(kind, negated(value)), sign)
        return ZERO if value[0] == 0 and sign < 0 and self.laws(law) else apply(kind, value)

    def maximum(self, a: Value, b: Value) -> Value:
        if a == b or _is_among(b, a):
            return a
        if _is_among(a, b):
            return b
        if not a[1].template.support or not b[1].template.support or a[1] == b[1]:
            signs = self.signs(a, b)
            if len(signs - {0}) < 2:
                return b if -1 in signs else a
        return apply(forms.MAX, *sorted((a, b), key=value_order))

    def minimum(self, a: Value, b: Value) -> Value:
        return negated(self.maximum(negated(a), negated(b)))

    def absolute(self, value: Value) -> Value:
        return self.maximum(value, negated(value))

    def signs(self, a: Value, b: Value = ZERO) -> frozenset[int]:
        """Those that a - b may have."""
        if a[1] == b[1]:
            return self.ranges.of((a[0] - b[0], a[1])).signs
        return self.ranges.of(a).plus(self.ranges.of(negated(b))).signs

    def greater(self, a: Value, b: Value) -> Value:
        signs = self.signs(a, b)
        return ZERO if 1 not in signs else ONE if len(signs) == 1 else self._compared(forms.GREATER, a, b)

    def equal(self, a: Value, b: Value) -> Value:
        signs = self.signs(a, b)
        return ZERO if 0 not in signs else ONE if len(signs) == 1 else self._compared(forms.EQUAL, a, b)

    def _compared(self, kind: str, a: Value, b: Value) -> Value:
        """Against zero, without the shift of a sum of exponentials."""
        if ZERO in (a, b):
            a, b = ((scale, monomial(_without_exp(term))) for scale, term in (a, b))
        return apply(kind, a, b)

    def either(self, a: Value, b: Value) -> Value:
        return ONE if ONE in (a, b) else b if a == ZERO else a if b == ZERO else self.maximum(a, b)


def negation(condition: Value) -> Value:
    if is_number(condition):
        return ZERO if condition[0] else ONE
    return arguments(condition[1])[0] if kind_of(condition[1].template) == forms.NOT else apply(forms.NOT, condition)


def value_order(value: Value) -> tuple[int, int, Rational]:
    return value[1].template.serial, value[1].shift, value[0]


def pieces(value: Value, depth: int = 0) -> list[Value]:
    """Terms that add up to an exponent: those of its outermost sum, and any shift that lies a little deeper."""
    scale, term = value
    template = term.template
    atoms = template.children if kind_of(template) == forms.PRODUCT else (template,)
    places = [place for place, atom in enumerate(atoms) if kind_of(atom) == forms.SUM]
    if len(places) != 1 or (depth and not _has_shift(atoms[places[0]], depth)):
        return [value] if scale else []
    inner, power = list(factors(term).items())[places[0]]
    if power != 1:
        return [value]
    cofactor = scale, forms.product(term, inner, -1) if inner != term else UNIT
    found = [piece for part in arguments(inner) for piece in pieces(multiply(cofactor, part), depth + 1)]
    return [(scale, term) for term, scale in forms.combine(found).items()]


def _without_exp(term: Term) -> dict[Term, Rational]:
    return {atom: power for atom, power in factors(term).items() if kind_of(atom.template) != forms.EXP}


def _has_shift(template: Template, depth: int) -> bool:
    if depth >= SHIFT_DEPTH or len(template.children) > 4:
        return False
    return any(
        kind_of(atom) in SHIFTS
        for child in template.children
        for atom in (child.children if kind_of(child) == forms.PRODUCT else [child])
    )


def _is_among(value: Value, maximum: Value) -> bool:
    """Whether a value is an argument of a maximum, or of one just inside it."""
    pending = [maximum]
    for _ in range(2):
        pending = [
            scaled(argument, scale)
            for scale, term in pending
            if scale > 0 and kind_of(term.template) == forms.MAX and term.template.serial > value[1].template.serial
            for argument in arguments(term)
        ]
        if value in pending:
            return True
    return False


@functools.lru_cache(256)
def _primes(number: Rational) -> dict[int, int]:
    """A positive fraction as a product of powers. A factor that is hard to split stands as if it were prime."""
    found: dict[int, int] = {}
    for whole, sign in ((int(number.numerator), 1), (int(number.denominator), -1)):
        divisor = 2
        while divisor < 5000 and divisor <= whole:
            rest, count = gmpy2.remove(whole, divisor)
            if count:
                whole, found[divisor] = int(rest), sign * count
            divisor = int(gmpy2.next_prime(divisor))
        if whole > 1:
            root, remainder = gmpy2.isqrt_rem(whole)
            found |= {whole: sign} if remainder else {int(root): 2 * sign}
    return found
