"""Each relational fact tightens a bound, and does not where its condition just fails."""

import functools
import math

from float_terms import COUNT, domain, element, op

from equikern.engine.floats.bounds import Bounds
from equikern.semantics.ieee import matrix
from equikern.semantics.ieee.canonical import Canonical
from equikern.semantics.proof import Proof


def ideal(term, limit=20):
    found = Bounds(domain((-limit, limit)), Proof(), matrix.DEVICE).of(Canonical(matrix.DEVICE)(term)).ideal
    return float(found.low), float(found.high)


def fold(name, terms):
    return functools.reduce(functools.partial(op, name), terms)


def weights(count=4, members=4):
    top = fold("FMAX", map(element, range(members)))
    return [op("EXP", op("FSUB", element(k), top)) for k in range(count)]


def test_a_member_is_below_its_maximum():
    top = fold("FMAX", map(element, range(3)))
    assert ideal(op("FSUB", element(2), top))[1] == 0
    assert ideal(op("FSUB", element(3), top))[1] == 40


def test_a_scale_must_not_be_negative():
    top = fold("FMAX", map(element, range(3)))
    for scale, high in (op("FABS", element(7)), 0), (element(7), 800):
        assert ideal(op("FSUB", op("FMUL", element(2), scale), op("FMUL", top, scale)))[1] == high


def test_a_sum_over_every_member_is_at_least_one():
    assert math.isclose(ideal(op("RCP", fold("FADD", weights())))[1], 1, rel_tol=1e-6)
    assert ideal(op("RCP", fold("FADD", weights(count=3))))[1] > 1e16


def test_an_average_is_within_its_values():
    total = fold("FADD", [op("FMUL", weight, element(COUNT - 1 - k)) for k, weight in enumerate(weights())])
    assert math.isclose(ideal(op("FDIV", total, fold("FADD", weights())))[1], 20, rel_tol=1e-6)
    assert ideal(op("FDIV", total, fold("FADD", weights()[1:])))[1] > 1e16


def test_a_normalised_value_is_bounded_by_its_own_square():
    squares = fold("FADD", [op("FMUL", element(k), element(k)) for k in range(4)])
    scale = op("RSQRT", op("FMA", squares, 0.25, 1e-6))
    assert math.isclose(ideal(op("FMUL", element(3), scale))[1], 2, rel_tol=1e-6)
    assert ideal(op("FMUL", element(4), scale))[1] > 1e4
