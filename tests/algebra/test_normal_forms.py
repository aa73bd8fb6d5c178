"""On random programs over rows, each normal form has the value of its term, and that lies within its range."""

import functools
import math
import operator
import random

import numpy as np
import pytest
from reals import DOMAIN, chain, exp, lift, log, maximum, row, rsqrt, tanh, tree, where

from equikern.engine.algebra.attempt import Attempt
from equikern.lemmas import library
from equikern.semantics.evaluate import Doubles, Plan, Point
from equikern.semantics.ieee import formats
from equikern.semantics.inputs import Inputs
from equikern.semantics.proof import Proof
from equikern.semantics.real import forms, normal, runs
from equikern.semantics.real.constants import Literals
from equikern.semantics.terms import Term

MEANINGS = {
    **{kind: getattr(math, kind) for kind in (forms.EXP, forms.LOG, forms.SQRT, forms.TANH)},
    **dict.fromkeys((forms.SELECT, forms.GUARDED), lambda c, a, b: a if c else b),
    forms.SUM: lambda *parts: math.fsum(parts),
    forms.MAX: lambda *parts: max(parts),
    forms.GREATER: operator.gt,
    forms.EQUAL: operator.eq,
    forms.NOT: lambda c: 1 - c,
}


def value_at(inputs, value):
    @functools.cache
    def of(term):
        kind, head = forms.kind_of(term.template), term.head
        if kind is None:
            return float(formats.decode(head.type, inputs.read(head.tensor, np.array(term.offset(head.axis)))))
        if kind == forms.RUN:
            element, shifts = runs.elements(term)
            return math.fsum(of(Term(element, shift)) for shift in shifts)
        if kind == forms.PRODUCT:
            return math.prod(of(atom) ** float(power) for atom, power in forms.factors(term).items())
        return MEANINGS[kind](*(float(scale) * of(part) for scale, part in forms.arguments(term)))

    return float(value[0]) * of(value[1])


def program(draw, count):
    """Rows and numbers are made from earlier ones, so that they are shared."""
    rows = [
        row("unit", count),
        row("unit", count, draw.choice((1, count))),
        row("pos", count, step=draw.choice((1, 3))),
    ]
    numbers = [lift(0.5), rows[0][0], rows[2][-1]]

    def reduce(values):
        lanes, fold = draw.choice((1, 2, 3)), draw.choice((chain, tree))
        return fold([chain(values[lane::lanes]) for lane in range(lanes)]) / len(values)

    unary = [tanh, abs, lambda x: exp(tanh(x)), lambda x: rsqrt(x * x + 1), lambda x: log(2 + abs(x)), lambda x: x * x]
    binary = [operator.add, operator.sub, operator.sub, operator.mul, operator.mul, maximum]
    binary += [lambda a, b: a / (b * b + 1), lambda a, b: where(a > 0.25, b, a - b), lambda a, b: (a - b) * (a - b)]
    for _ in range(draw.randint(3, 7)):
        a, b, c, function = rows[-1], draw.choice(rows), draw.choice(numbers[-3:]), draw.choice(binary)
        match draw.randrange(7):
            case 0:
                rows.append(list(map(draw.choice(unary), a)))
            case 1:
                rows.append(list(map(function, a, b)))
            case 2 | 3:
                rows.append([function(x, c) for x in a])
            case 4:
                numbers.append(function(reduce(a[: count // 2 + 1]), reduce(a[count // 2 - draw.randrange(2) :])))
            case _:
                numbers += [reduce(b), reduce(a)]
    return draw.choice(binary)(reduce(rows[-1]), numbers[-1])


def check(seed):
    draw = random.Random(seed)
    count = draw.choice((6, 7, 9, 70))
    term, inputs = program(draw, count).term, Inputs(DOMAIN.buffers, seed)
    expected = float(Plan([term]).run([Point({}, inputs)], Doubles())[0][0])
    attempt = Attempt(library.load(), Proof(), DOMAIN, Literals({}), masks=False)
    value, identities = attempt.reader.read(term).value, attempt.identities
    for normaliser in identities.compact, identities.sealed, identities.all_written_out:
        with identities.within(10_000):
            form = normaliser(value)
            assert value_at(inputs, form) == pytest.approx(expected, rel=1e-6, abs=1e-6)
            for bounds in map(attempt.algebra.ranges.of, (value, form)):
                assert bounds.low - 1e-9 <= expected <= bounds.high + 1e-9


@pytest.mark.parametrize("seed", range(40))
def test_normal_forms_keep_the_value(seed, monkeypatch):
    if seed % 2:  # so that short rows take the paths of very long ones
        for module, name, limit in ((runs, "MAX_NESTED", 4), (runs, "MAX_LISTED", 12), (normal, "MANY_SHIFTS", 2)):
            monkeypatch.setattr(module, name, limit)
    check(seed)
