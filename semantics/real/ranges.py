"""The interval that an expression stays in, wherever it is defined."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from equikern.semantics.real import forms, intervals
from equikern.semantics.real.forms import Value, kind_of, weights_of
from equikern.semantics.real.intervals import Interval, exactly
from equikern.semantics.real.laws import Law, Laws
from equikern.semantics.terms import Template, Term, generic, templates_below


class Opaque(NamedTuple):
    """The kind of a form of which nothing is known but its range, and that it is a function of its operands."""

    name: str
    range: Interval
    details: tuple[object, ...] = ()


CONDITIONS = (forms.GREATER, forms.EQUAL, forms.NOT)
_MONOTONE: dict[object, tuple[Law, Callable[[Interval], Interval]]] = {
    forms.LOG: (Law.LOG_RISES, Interval.log),
    forms.SQRT: (Law.SQRT_RISES, Interval.sqrt),
    forms.TANH: (Law.TANH_RISES, Interval.tanh),
    forms.ERF: (Law.ERF_RISES, Interval.erf),
}
_BOUNDED: dict[object, Law] = {forms.SIN: Law.SIN_BOUNDED, forms.COS: Law.COS_BOUNDED}
_BOUNDED |= {forms.TANH: Law.TANH_BOUNDED, forms.ERF: Law.ERF_BOUNDED}


class Ranges:
    """By template. `known` must hold every opaque term, and may hold a narrower interval for any form."""

    def __init__(self, laws: Laws) -> None:
        self.laws = laws
        self.known: dict[Template, Interval] = {}

    def of(self, value: Value) -> Interval:
        scale, (template, _) = value
        known = self.known
        if template not in known:
            for below in templates_below([template], lambda below: below not in known):
                if below not in known:
                    known[below] = self.step(below, [known[child] for child in below.children])
        return _scaled(known[template], scale)

    def narrow(self, value: Value, interval: Interval) -> None:
        """Record what holds of a value at every shift."""
        scale, term = value
        if scale:
            self.known[term.template] = self.of((1, term)).meet(_scaled(interval, forms.quotient(1, scale)))

    def step(self, template: Template, parts: Sequence[Interval]) -> Interval:
        """The interval of a form, from those of its operands."""
        kind, weights = kind_of(template), weights_of(template)
        if kind == forms.PRODUCT:
            powers = [_power(part, weight) for part, weight in zip(parts, weights, strict=True)]
            return functools.reduce(Interval.times, powers) if powers else exactly(1)
        if kind == forms.RUN:
            total = _scaled(parts[0], len(weights))
            return total._replace(nonzero=total.nonzero and (total.low >= 0 or total.high <= 0))
        parts = [_scaled(part, weight) for part, weight in zip(parts, weights, strict=True)]
        if kind == forms.SUM:
            return self._sum(template, parts)
        if kind == forms.MAX:
            greatest = functools.reduce(Interval.maximum, parts)
            return greatest.meet(intervals.NOT_NEGATIVE) if _has_opposites(template) else greatest
        if kind in (forms.SELECT, forms.GUARDED):
            return parts[1].hull(parts[2])
        if kind == forms.FIRST:
            return parts[1].hull(parts[3])
        if kind == forms.EXP:
            return self._exp(parts[0])
        if kind in _MONOTONE or kind in _BOUNDED:
            return self._function(kind, parts[0])
        if kind in CONDITIONS:
            return intervals.ZERO_TO_ONE
        if isinstance(kind, Opaque):
            return kind.range.meet(parts[0].whole()) if kind.name == "round" else kind.range
        return intervals.PI if kind == forms.PI else intervals.REALS

    def _function(self, kind: object, argument: Interval) -> Interval:
        bound = intervals.UNIT_BALL if kind in _BOUNDED and self.laws(_BOUNDED[kind]) else intervals.REALS
        if kind in _MONOTONE and self.laws(_MONOTONE[kind][0]):
            return bound.meet(_MONOTONE[kind][1](argument))
        return bound

    def _exp(self, argument: Interval) -> Interval:
        if not self.laws(Law.EXP_POSITIVE):
            return intervals.REALS
        return argument.exp() if self.laws(Law.EXP_RISES) else intervals.POSITIVE

    def _sum(self, template: Template, parts: list[Interval]) -> Interval:
        total = functools.reduce(Interval.plus, parts)
        if total.low < 0 < total.high and forms.RUN in map(kind_of, template.children):
            for first, second, sign in _variances(generic(template)):
                if self.laws(Law.MEAN_SQUARE):
                    rest = [part for place, part in enumerate(parts) if place not in (first, second)]
                    return total.meet(functools.reduce(Interval.plus, rest, _scaled(intervals.NOT_NEGATIVE, sign)))
        return total


def _scaled(interval: Interval, scale: forms.Rational) -> Interval:
    return interval if scale == 1 else interval.negated() if scale == -1 else interval.times(exactly(scale))


def _power(base: Interval, exponent: forms.Rational) -> Interval:
    if exponent == math.floor(exponent) and abs(exponent) <= 64:
        return base.power(int(exponent))
    return _scaled(base.log(), exponent).exp() if base.positive else intervals.REALS


def _has_opposites(template: Template) -> bool:
    """Whether one operand occurs with both signs, as in a magnitude."""
    signed = set(zip(template.children, template.offsets, (weight > 0 for weight in weights_of(template)), strict=True))
    return any((child, offset, not sign) in signed for child, offset, sign in signed)


def _variances(term: Term) -> list[tuple[int, int, int]]:
    """The places in a sum of `a * sum(x * x)` and of `b * sum(x) ** 2`, where the first outweighs the second."""
    parts = forms.arguments(term)
    places = {part: place for place, (_, part) in enumerate(parts)}
    found = []
    for second, (b, part) in enumerate(parts):
        (run, exponent), *others = forms.factors(part).items() or [(part, 0)]
        if exponent == 2 and not others and kind_of(run.template) == forms.RUN:
            (element,), shifts = forms.operands(run), weights_of(run.template)
            first = places.get(forms.run(forms.product(element, element), shifts))
            if first is not None and abs(parts[first][0]) >= abs(b) * len(shifts):
                found.append((first, second, 1 if parts[first][0] > 0 else -1))
    return found
