"""Expressions over the finite reals, interned as terms so that they too are shared modulo translation.

A `Value` is a rational times a term. A term that is no `Form` is an opaque atom, such as an input. The forms:

| kind             | weights                | meaning                                                          |
| ---------------- | ---------------------- | ---------------------------------------------------------------- |
| PRODUCT          | a power for each       | powers are whole, except on EXP: exp(c * a) is exp(a) to the c   |
| RUN              | shifts, from 0 upwards | the sum of its one operand at each of those shifts               |
| every other kind | a scale for each       | that function of the scaled operands                             |

A condition is a value that is 0 or 1. An expression may be undefined at some inputs, as 1 / x is. Every rule keeps
the value wherever the expression was defined; that it is defined is proved apart.
"""

from __future__ import annotations

import functools
import heapq
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, cast

from gmpy2 import mpq

from equikern.semantics.memo import table
from equikern.semantics.terms import Form, Template, Term, node

Rational = Any  # an int or an mpq
Value = tuple[Rational, Term]
Flat = dict[Template, dict[int, Rational]]  # a linear combination: by template, then by shift

SUM, PRODUCT, RUN = "sum", "product", "run"
EXP, LOG, SQRT, TANH, ERF, SIN, COS, PI = "exp", "log", "sqrt", "tanh", "erf", "sin", "cos", "pi"
MAX, GREATER, EQUAL, NOT = "maximum", "greater", "equal", "not"
BARE_EXP = "bare exp"  # exp, where no lemma states its laws
SELECT = "select"
FIRST = "first"  # the position of the greater of two values; see argmax.py
GUARDED = "guarded"  # a SELECT whose branches are defined only where they are taken

UNIT = node(Form(PRODUCT, ()))
ZERO: Value = (0, UNIT)
ONE: Value = (1, UNIT)

_products: dict[tuple[Template, Template, int, Rational], tuple[Template, int]] = table()


def kind_of(template: Template) -> Hashable:
    head = template.head
    return head.kind if type(head) is Form else None


def weights_of(template: Template) -> Any:
    return cast(Form, template.head).weights


def number(value: Any) -> Value:
    rational = mpq(value)
    return int(rational) if rational.denominator == 1 else rational, UNIT


def quotient(a: Rational, b: Rational) -> Rational:
    return a if b == 1 else mpq(a) / b


def scaled(value: Value, by: Rational) -> Value:
    return (value[0] * by, value[1]) if by and value[0] else ZERO


def negated(value: Value) -> Value:
    return -value[0], value[1]


def is_number(value: Value) -> bool:
    return value[1].template is UNIT.template


def operands(term: Term) -> list[Term]:
    template, shift = term
    return [
        tuple.__new__(Term, (child, (shift & child.support) + offset))
        for child, offset in zip(template.children, template.offsets, strict=False)
    ]


def arguments(term: Term) -> list[Value]:
    return list(zip(weights_of(term.template), operands(term), strict=False))


def apply(kind: Hashable, *values: Value) -> Value:
    """The form exactly as given."""
    return 1, node(Form(kind, tuple([scale for scale, _ in values])), [term for _, term in values])


def run(element: Term, shifts: Sequence[int]) -> Term:
    return node(Form(RUN, shifts), [element])


def order(entry: tuple[Term, Any]) -> tuple[int, int]:
    return entry[0][0].serial, entry[0][1]


def factors(term: Term) -> dict[Term, Rational]:
    head = term.template.head
    if type(head) is Form and head.kind == PRODUCT:
        template, shift = term
        return {
            tuple.__new__(Term, (child, (shift & child.support) + offset)): weight
            for child, offset, weight in zip(template.children, template.offsets, head.weights, strict=False)
        }
    return {term: 1}


def monomial(powers: Mapping[Term, Rational]) -> Term:
    entries = [entry for entry in powers.items() if entry[1]]
    if not entries:
        return UNIT
    if len(entries) == 1 and entries[0][1] == 1:
        return entries[0][0]
    entries.sort(key=order)
    atoms, weights = zip(*entries, strict=False)
    return node(Form(PRODUCT, weights), atoms)


def product(a: Term, b: Term, exponent: Rational = 1) -> Term:
    """a times a power of b."""
    (left, here), (right, there) = a, b
    if right is UNIT.template:
        return a
    if left is UNIT.template and exponent == 1:
        return b
    key = left, right, (there & left.support) - (here & right.support), exponent
    origin = here | (there & ~left.support)
    if known := _products.get(key):
        return tuple.__new__(Term, (known[0], (origin & known[0].support) + known[1]))
    powers = factors(a)
    for atom, weight in factors(b).items():
        powers[atom] = powers.get(atom, 0) + weight * exponent
    template, shift = result = monomial(powers)
    _products[key] = template, shift - (origin & template.support)
    return result


def multiply(a: Value, b: Value) -> Value:
    return (a[0] * b[0], product(a[1], b[1])) if a[0] and b[0] else ZERO


def multiply_all(values: Sequence[Value]) -> Value:
    if len(values) < 3:
        return functools.reduce(multiply, values, ONE)
    powers = combine((weight, atom) for _, term in values for atom, weight in factors(term).items())
    return scaled((1, monomial(powers)), math.prod(scale for scale, _ in values))


def power(value: Value, exponent: int) -> Value:
    """A power of zero is zero: a negative one is undefined, so that any value will do."""
    scale, term = value
    if not exponent:
        return ONE
    return (1 if scale == 1 else mpq(scale) ** exponent, product(UNIT, term, exponent)) if scale else ZERO


def combine(values: Iterable[Value]) -> dict[Term, Rational]:
    scales: dict[Term, Rational] = {}
    for scale, term in values:
        scales[term] = scales[term] + scale if term in scales else scale
    return {term: scale for term, scale in scales.items() if scale}


def summed(scales: Mapping[Term, Rational]) -> Value:
    """The sum exactly as given."""
    if len(scales) < 2:
        return next(((scale, term) for term, scale in scales.items()), ZERO)
    terms, weights = zip(*sorted(scales.items(), key=order), strict=False)
    return 1, node(Form(SUM, weights), terms)


def summands(value: Value) -> list[Value]:
    scale, term = value
    if kind_of(term.template) != SUM:
        return [value] if scale else []
    return arguments(term) if scale == 1 else [(scale * weight, part) for weight, part in arguments(term)]


def maximands(term: Term) -> set[Value]:
    """The arguments of a maximum and of those directly inside it. Any other term is its own."""
    found, seen, pending = set(), set(), [(1, term)]
    while pending:
        value = scale, part = pending.pop()
        if scale <= 0 or kind_of(part.template) != MAX:
            found.add(value)
        elif value not in seen:
            seen.add(value)
            pending += (scaled(argument, scale) for argument in arguments(part))
    return found


def shared_factors(terms: Sequence[Term], keep: Callable[[Term, Rational], bool]) -> dict[Term, Rational]:
    """The factors that pass `keep`, and that every term has to the same power."""
    shared = {atom: weight for atom, weight in factors(terms[0]).items() if keep(atom, weight)}
    for term in terms[1:]:
        if not shared:
            break
        powers = factors(term)
        shared = {atom: weight for atom, weight in shared.items() if powers.get(atom) == weight}
    return shared


def flatten(values: Iterable[Value], enter: Callable[[Template], bool], most: float = math.inf) -> Flat:
    """Open the sums that pass `enter`, from the top down: each once, at all its shifts, if it has at `most` so many."""
    flat: Flat = {}
    pending: list[tuple[int, Template]] = []

    def shifts_of(template: Template) -> dict[int, Rational]:
        if template not in flat:
            flat[template] = {}
            if kind_of(template) == SUM and enter(template):
                heapq.heappush(pending, (-template.serial, template))
        return flat[template]

    for scale, (template, shift) in values:
        into = shifts_of(template)
        into[shift] = into.get(shift, 0) + scale
    while pending:
        _, template = heapq.heappop(pending)
        if len(flat[template]) > most:
            continue
        shifts = [entry for entry in flat.pop(template).items() if entry[1]]
        if not shifts:
            continue
        for weight, child, offset in zip(weights_of(template), template.children, template.offsets, strict=False):
            into, support = shifts_of(child), child.support
            for shift, scale in shifts:
                at = (shift & support) + offset
                into[at] = into[at] + scale * weight if at in into else scale * weight
    return flat


def relative(value: Value, origin: int) -> tuple[Rational, Template, int]:
    """A result for the term at the shift `origin`, in the shape that `placed` moves to any other shift."""
    scale, (template, shift) = value
    return scale, template, shift - (origin & template.support)


def placed(kept: tuple[Rational, Template, int], shift: int) -> Value:
    scale, template, offset = kept
    return scale, tuple.__new__(Term, (template, (shift & template.support) + offset))
