"""Applying the lemmas that the normal form does not know.

Matching only proposes values for a lemma's variables. Any instance of a lemma is true once its side conditions are
proved, so a poor match costs time and nothing else.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from equikern.lemmas.library import Library
from equikern.lemmas.pack import Lemma
from equikern.lemmas.syntax import TRANSCENDENTAL, Expr, fold, variables, walk
from equikern.semantics.real import forms, runs
from equikern.semantics.real.algebra import negation
from equikern.semantics.real.extended import Arithmetic, Real
from equikern.semantics.real.forms import (
    ONE,
    ZERO,
    Value,
    arguments,
    factors,
    kind_of,
    multiply,
    negated,
    scaled,
    summands,
)
from equikern.semantics.real.signs import Case, reachable, rebuilt
from equikern.semantics.terms import Term

Binding = Mapping[str, Value]
Holds = Callable[[Value, Case], bool]
MAX_BINDINGS = 64  # tried for one lemma on one value


class Matcher:
    def __init__(self, library: Library, used: dict[Lemma, None]) -> None:
        self.library, self.used = library, used

    def rewrite(self, value: Value, case: Case, holds: Holds) -> Value | None:
        """The smallest equal value that one use of an equation gives."""
        found = [
            (len(reachable(result[1], guarded=True)), lemma, result)
            for lemma in self.library.extra
            if lemma.claim.statement.operator == "=="
            for sides in _instances(lemma, lemma.claim.statement.operands, value, case, holds)
            if (result := _rewritten(value, sides, case))
        ]
        if not found:
            return None
        _, lemma, result = min(found, key=lambda entry: entry[0])
        self.used[lemma] = None
        return result

    def informed(self, value: Value, case: Case, holds: Holds) -> Case:
        """The case, with what the lemmas that are no equations say of the functions in a value."""
        for lemma in self.library.extra:
            if lemma.claim.statement.operator != "==":
                for (fact,) in _instances(lemma, [lemma.claim.statement], value, case, holds):
                    case = case.assuming(fact) or case
                    self.used[lemma] = None
        return case


def _rewritten(value: Value, sides: Sequence[Value], case: Case) -> Value | None:
    """With the largest term of an equation's left side replaced by the rest of it, if that term occurs."""
    normal = case.normal
    left, right = map(normal, sides)
    equation = forms.combine(summands(normal.add(left, negated(right))))
    leads = [term for _, term in summands(left) if term in equation and term != forms.UNIT]
    if not leads:
        return None
    lead = max(leads, key=lambda term: len(reachable(term, guarded=True)))
    scale = forms.quotient(-1, equation.pop(lead))
    result = rebuilt(normal, value, functools.partial(_replaced, lead, scaled(forms.summed(equation), scale)))
    return None if result == value else normal(result)


def _replaced(lead: Term, replacement: Value, term: Term) -> Value:
    powers = factors(term)
    if all(forms.quotient(powers.get(atom, 0), power) >= 1 for atom, power in factors(lead).items()):
        return multiply(replacement, (1, forms.product(term, lead, -1)))
    return 1, term


def _instances(lemma: Lemma, parts: Sequence[Expr], value: Value, case: Case, holds: Holds) -> Iterator[list[Value]]:
    """The values of parts of a lemma, for each match at which they are defined and its side conditions hold."""
    for binding in _matches(lemma, parts, value, case):
        do = Arithmetic(case.normal.algebra, masks=False)
        for condition in lemma.claim.when:
            do.require(evaluate(condition, binding, do))
        values = [evaluate(part, binding, do) for part in parts]
        if all(holds(condition, case) for _, condition in do.owed):
            yield values


def _matches(lemma: Lemma, parts: Sequence[Expr], value: Value, case: Case) -> Iterator[Binding]:
    """From the functions of the left side alone, and then from those of both sides."""
    for sides in dict.fromkeys((tuple(parts[:1]), tuple(parts))):
        patterns = [expr for expr in walk(sides) if expr.operator in TRANSCENDENTAL and variables([expr])]
        if patterns and set(lemma.claim.variables) <= set(variables(patterns)):
            yield from itertools.islice(_bindings(patterns, _applications(value), {}, case), MAX_BINDINGS)


def _applications(value: Value) -> dict[object, list[Value]]:
    """By function, its arguments in a value, outside any branch that may be undefined."""
    found: dict[object, dict[Value, None]] = defaultdict(dict)
    for term in reachable(value[1], guarded=False):
        for atom, power in factors(term).items():
            if (kind := kind_of(atom.template)) in TRANSCENDENTAL:
                found[kind][scaled(arguments(atom)[0], power if kind == forms.EXP else 1)] = None
    return {kind: list(values) for kind, values in found.items()}


def _bindings(
    patterns: Sequence[Expr], applications: Mapping[object, list[Value]], binding: Binding, case: Case
) -> Iterator[Binding]:
    open_ones = [pattern for pattern in patterns if not set(variables([pattern])) <= set(binding)]
    if not open_ones:
        yield binding
        return
    pattern = min(open_ones, key=lambda expr: len(list(walk([expr]))))
    for argument in applications.get(pattern.operator, ()):
        case.normal.spend(1)
        for extended in _solutions(pattern.operands[0], argument, binding, case):
            yield from _bindings(open_ones, applications, extended, case)


def _solutions(pattern: Expr, value: Value, binding: Binding, case: Case) -> Iterator[Binding]:
    """Bindings under which a pattern may be the value: it is solved as if linear, after trying parts of the value."""
    *others, last = [name for name in variables([pattern]) if name not in binding]
    normal, do = case.normal, Arithmetic(case.normal.algebra, masks=False)
    for guesses in itertools.permutations(_parts(value)[:8], len(others)):
        known = {**binding, **dict(zip(others, guesses, strict=True))}
        start, step = (normal(evaluate(pattern, {**known, last: x}, do)) for x in (ZERO, ONE))
        slope = normal.add(step, negated(start))
        if slope[0] and (forms.is_number(slope) or 0 not in case.signs(slope)):
            yield {**known, last: normal(multiply(normal.add(value, negated(start)), forms.power(slope, -1)))}


def _parts(value: Value) -> list[Value]:
    """The terms of a sum, or the factors of a product."""
    parts = [
        (scale, Term(template, shift))
        for scale, term in summands(value)
        for template, shifts in [runs.elements(term)]
        for shift in shifts[:4]
    ]
    return parts if len(parts) > 1 else [(1, atom) for atom, power in factors(value[1]).items() if power > 0]


def evaluate(expr: Expr, binding: Binding, do: Arithmetic) -> Value:
    """Adds to `do.owed` what must hold for the value to be defined and finite."""
    algebra = do.algebra
    meanings: dict[str, Callable[..., Any]] = {
        **{name: functools.partial(algebra.symmetric, name) for name in ("tanh", "erf", "sin", "cos")},
        **{"*": multiply, "-": algebra.difference, "negative": negated, "abs": algebra.absolute, "exp": algebra.exp},
        **{"maximum": algebra.maximum, "minimum": algebra.minimum, "where": do.choose, "number": forms.number},
        **{"==": algebra.equal, "and": multiply, "or": algebra.either, "not": negation},
        "+": lambda a, b: algebra.total([a, b]),
        "/": lambda a, b: multiply(a, do.inverse(Real(b)).value),
        "log": lambda a: do.finite(do.log(Real(a))),
        "sqrt": lambda a: do.sqrt(Real(a)).value,
        "<": lambda a, b: algebra.greater(b, a),
        "<=": lambda a, b: negation(algebra.greater(a, b)),
        "pi": lambda: forms.apply(forms.PI),
        "variable": binding.__getitem__,
    }
    result: Value = fold(expr, meanings)
    return result
