"""Random terms: what is claimed of their results must hold on every sample. EQUIKERN_TERMS says how many."""

import math
import os
import time
from random import Random

import numpy as np
import pytest
from float_terms import Extreme, domain, number, on_bits, op, random_term, samples

from equikern.engine.floats import decider
from equikern.engine.floats.bounds import Bounds
from equikern.engine.floats.subdivision import Subdivision, distance
from equikern.engine.floats.sweep import alike
from equikern.engine.goals import Goal, Vacuous
from equikern.engine.options import Options
from equikern.ir.contract import Contract, Semantics
from equikern.ir.source import Stuck
from equikern.ir.types import F32
from equikern.semantics.evaluate import Bits, Doubles, Plan
from equikern.semantics.ieee import formats, matrix
from equikern.semantics.ieee.canonical import Canonical
from equikern.semantics.ieee.possible import Possible, Uncertain
from equikern.semantics.ieee.walk import exact_term, rebuilt
from equikern.semantics.proof import Proof
from equikern.semantics.rewrite import recast, select
from equikern.semantics.terms import subterms

SEEDS = range(int(os.environ.get("EQUIKERN_TERMS", 40)))
RANGES = [(-1, 1), (0, 4), (0.5, 3), (-100, 100), (-1e-36, 1e-36), (-3e38, 3e38)]
NOISE = 1e-9  # of the doubles that stand in for the reals


def computed(term, points, seed):
    return formats.decode(F32, Plan([term], [F32]).run(points, Extreme(seed))[0])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_canonical_term_has_the_same_bits(seed):
    term = random_term(Random(seed), 3, 8, tricks=True)
    assert alike(F32, *Plan([term, Canonical(matrix.DEVICE)(term)], [F32, F32]).run(samples(), Bits())).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_result_is_a_possible_one(seed):
    term, points = random_term(Random(seed), 3, 6), samples(width=256)
    try:
        (possible,) = Plan([term], [F32]).run(points, Possible(matrix.DEVICE))
    except Uncertain:
        pytest.skip("a comparison is too close to call")
    x = computed(term, points, seed)
    assert np.where(np.isnan(x), possible["nan"], (possible["low"] <= x) & (x <= possible["high"])).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_estimates_hold(seed):
    random = Random(seed)
    limits, term = random.choice(RANGES), random_term(random, 4, random.randint(1, 7))
    term, points = Canonical(matrix.DEVICE)(term), samples(limits)
    bound = Bounds(domain(limits), Proof(), matrix.DEVICE).of(term)
    x, (ideal,), (values, nan) = (
        computed(term, points, seed),
        Plan([term], [F32]).run(points, Doubles()),
        bound.computed,
    )
    assert np.where(np.isnan(x), nan, (values.low <= x) & (x <= values.high)).all()
    with np.errstate(all="ignore"):
        allowed = (bound.relative[:, None] * np.abs(ideal) + bound.absolute[:, None]).min(axis=0)
        assert not (np.isfinite(x) & (np.abs(x - ideal) > allowed * (1 + 1e-6) + NOISE**2 * np.abs(x))).any()
        assert not (np.isinf(x) & (ideal * np.sign(x) < bound.spill)).any()
        margin = NOISE * (np.abs(ideal) + bound.ideal.most)
        assert not ((ideal < bound.ideal.low - margin) | (ideal > bound.ideal.high + margin)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_affine_forms_hold(seed):
    """On narrow ranges, against an unrelated term, so that the slopes matter."""
    random = Random(seed)
    low = random.choice([-2.5, -1e-3, 0.0, 0.26, 1.0, 70.0])
    limits = low, low + random.choice([1e-4, 1e-2, 0.2])
    term = Canonical(matrix.DEVICE)(random_term(random, 2, random.randint(1, 6), tricks=True))
    other, points = exact_term(random_term(random, 2, 1)), samples(limits)
    if not (pieces := Subdivision.of([term, other], domain(limits), Proof())):
        pytest.skip("the terms are constant")
    (bound, above, below), _ = pieces.cover(
        lambda a, b: [distance(a, b), a.reach.values.high, -a.reach.values.low], target=np.inf
    )
    x, (y,) = computed(term, points, seed), Plan([other], [F32]).run(points, Doubles())
    with np.errstate(all="ignore"):
        assert not ((x > above) | (-x > below) | (np.abs(x - y) > bound * (1 + NOISE) + NOISE * np.abs(y))).any()
    assert bound == np.inf or np.isfinite(x).all()


def mutant(term, random):
    """With one operation respelt. Some of these change nothing, and some change one input in billions."""
    target = random.choice([x for x in subterms([term]) if x.type == F32])
    respellings = [
        lambda x: select(op("FEQ", x, x), x, number(math.nan)),
        lambda x: on_bits("XOR", op("FNEG", x), 1 << 31),
        lambda x: op("COPYSIGN", op("FABS", x), x),
        lambda x: op("FMAX", x, -math.inf),
        lambda x: op("FADD", x, 0.0),
        lambda x: op("FMUL", op("FMUL", x, 2), 0.5),
        lambda x: select(op("FEQ", op("FMUL", x, 3), 2.1), op("FNEG", x), x),
    ]
    new = {}
    for x in subterms([term]):
        new[x] = rebuilt(x, [new[y] for y in x.operands]) if x.operands else x
        if x == target:
            new[x] = recast(random.choice(respellings)(new[x]), F32)
    return new[term]


def decided(semantics, goal, limits=None, **keys):
    contract = Contract("", {}, {}, (), semantics=semantics, **keys)
    judge = decider(contract, Proof(time.monotonic() + 1.5), Options())
    try:
        return judge.decide([goal], domain(limits))
    except (Stuck, Vacuous):
        pytest.skip("undecided")


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_a_verdict_on_the_bits_of_a_mutant_holds(seed):
    random = Random(seed)
    term = random_term(random, 2, 3)
    pair = term, mutant(term, random)
    refutation = decided(Semantics.BITS, Goal(*pair))
    points = [refutation.point] if refutation else samples()
    assert alike(F32, *Plan(pair, [F32, F32]).run(points, Bits())).all() == (refutation is None)


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_a_verdict_on_a_tolerance_holds(seed):
    random = Random(seed)
    limits, term, atol = random.choice(RANGES[:3]), random_term(random, 5, 3), 10.0 ** random.uniform(-7.5, -5)
    refutation = decided(Semantics.TOLERANCE, Goal(term, term), limits, atol=atol)
    points = [refutation.point] if refutation else samples(limits)
    x, (y,) = computed(term, points, seed), Plan([term], [F32]).run(points, Doubles())
    with np.errstate(all="ignore"):
        assert ((np.abs(x - y) <= atol) | (x == y) | np.isnan(y)).all() == (refutation is None)
