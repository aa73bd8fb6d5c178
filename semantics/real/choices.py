"""Selects. Where the branches have a shape in common, the choice moves inside it, or becomes a maximum."""

from __future__ import annotations

from equikern.semantics.real import forms
from equikern.semantics.real.algebra import Algebra, negation, pieces
from equikern.semantics.real.forms import (
    ZERO,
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
from equikern.semantics.real.laws import Law
from equikern.semantics.terms import Term

MAX_TERMS = 4  # in a branch that is compared term by term


def select(algebra: Algebra, condition: Value, a: Value, b: Value) -> Value:
    """Both branches must be defined, whichever is taken."""
    if is_number(condition) or a == b:
        return a if condition[0] else b
    if kind_of(condition[1].template) == forms.NOT:
        return select(algebra, negation(condition), b, a)
    return (
        _extremum(algebra, condition, a, b)
        or rescaled(algebra, condition, a, b)
        or _increment(algebra, condition, a, b)
        or _plain(condition, a, b)
    )


def is_unmerged(value: Value) -> bool:
    """Whether a select has become neither a maximum nor a rescaled sum."""
    kinds = {kind_of(atom.template) for atom in factors(value[1])}
    return forms.EXP not in kinds and not (kinds == {forms.MAX} and value[0] > 0)


def _plain(condition: Value, a: Value, b: Value) -> Value:
    if ZERO in (a, b):
        taken, value = (condition, a) if b == ZERO else (negation(condition), b)
        return value if taken[0] == 1 and factors(value[1]).get(taken[1]) == 1 else multiply(taken, value)
    shared = monomial(forms.shared_factors([a[1], b[1]], lambda atom, power: True))
    arms = [(forms.quotient(scale, a[0]), forms.product(term, shared, -1)) for scale, term in (a, b)]
    return multiply((a[0], shared), apply(forms.SELECT, condition, *arms))


def _extremum(algebra: Algebra, condition: Value, a: Value, b: Value) -> Value | None:
    """`x > y ? x : y` is a maximum, and so is `low > x ? low : min(x, high)`."""
    if kind_of(condition[1].template) != forms.GREATER:
        return None
    above, below = arguments(condition[1])
    for sign, (x, y) in ((1, (above, below)), (-1, (below, above))):
        if a == x and (b == y or _is_capped(algebra, scaled(b, -sign), scaled(y, -sign), scaled(x, -sign))):
            return algebra.maximum(a, b) if sign > 0 else algebra.minimum(a, b)
    return None


def _is_capped(algebra: Algebra, value: Value, inner: Value, limit: Value) -> bool:
    """Whether a value is the maximum of `inner` and something that never exceeds `limit`."""
    if value[0] <= 0 or kind_of(value[1].template) != forms.MAX:
        return False
    parts = [scaled(part, value[0]) for part in arguments(value[1])]
    return inner in parts and all(part == inner or 1 not in algebra.signs(part, limit) for part in parts)


def _increment(algebra: Algebra, condition: Value, a: Value, b: Value) -> Value | None:
    """`c ? s + t : s` is `s + c * t`."""
    for taken, longer, base in ((condition, a, b), (negation(condition), b, a)):
        parts = _terms(longer)
        if len(parts) > 1 and base in parts:
            return algebra.total([part if part == base else multiply(taken, part) for part in parts])
    return None


def rescaled(algebra: Algebra, condition: Value, a: Value, b: Value) -> Value | None:
    """Branches that are one sum under two shifts, as in an online softmax that rescales only when it must."""
    if kind_of(condition[1].template) == forms.NOT:
        return rescaled(algebra, negation(condition), b, a)
    left, right = _terms(a), _terms(b)
    if len(left) != len(right) or not left:
        return None
    for scale, term in right:
        ratio = forms.product(left[0][1], term, -1)
        if scale == left[0][0] and _is_exponential(ratio) and {multiply(p, (1, ratio)) for p in right} == set(left):
            break
    else:
        return None
    if not algebra.laws(Law.CHOSEN_SHIFT):
        return None
    gap = [scaled(arguments(atom)[0], power) for atom, power in factors(ratio).items()]
    before, after = _shifts(algebra, condition, gap)
    unshift = algebra.exp_of_sum([negated(part) for part in before])
    return multiply(algebra.total(multiply(part, unshift) for part in right), algebra.exp(after))


def _shifts(algebra: Algebra, condition: Value, gap: list[Value]) -> tuple[list[Value], Value]:
    """The terms of a shift `e`, and `condition ? e + sum(gap) : e`."""
    if kind_of(condition[1].template) == forms.GREATER:
        x, y = arguments(condition[1])
        span = pieces(algebra.difference(x, y))
        for scale, term in span if len(span) == len(gap) else ():
            slope = forms.quotient(gap[0][0], scale), forms.product(gap[0][1], term, -1)
            whole = all(power > 0 for power in factors(slope[1]).values())
            if whole and {multiply(part, slope) for part in span} == set(gap) and algebra.laws(Law.RUNNING_MAXIMUM):
                return pieces(multiply(slope, y), 1), multiply(slope, algebra.maximum(x, y))
    before = [negated(part) for part in gap if part[0] > 0]
    after = [part for part in gap if part[0] < 0]
    return before, _plain(condition, algebra.total(after), algebra.total(before))


def _is_exponential(term: Term) -> bool:
    return term != forms.UNIT and all(kind_of(atom.template) == forms.EXP for atom in factors(term))


def _terms(value: Value) -> list[Value]:
    """The terms of a short sum, each with the factors that were pulled out of it."""
    powers = factors(value[1])
    sums = [atom for atom, power in powers.items() if power == 1 and kind_of(atom.template) == forms.SUM]
    if len(sums) != 1 or len(sums[0].template.children) > MAX_TERMS:
        return [value] if value[0] else []
    del powers[sums[0]]
    return [multiply((value[0], monomial(powers)), part) for part in arguments(sums[0])]
