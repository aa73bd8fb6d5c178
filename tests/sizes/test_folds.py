"""Reductions of symbolic length, on terms shaped as the executor leaves them. Every rule has its near misses."""

import functools
import itertools
import math
import random

import numpy as np
import pytest
from reals import DOMAIN, Float, chain, exp, exp2, ideal, lift, maximum, minimum, prover, sqrt, tanh, tree, where

from equikern.engine.goals import Goal
from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.folds.prover import FoldProver
from equikern.engine.sizes.folds.sharing import Sharing
from equikern.ir.ops import Op
from equikern.ir.types import BOOL, F32, I8, I64
from equikern.semantics import rewrite
from equikern.semantics.ieee import formats
from equikern.semantics.integers import signed
from equikern.semantics.symbols import Kind, Symbol, poly, value_of
from equikern.semantics.terms import TRUE, Constant, Fold, Input, Recurrence, constant, node
from equikern.semantics.values import index_term

LANES = 6
Q, R = Symbol("q", Kind.SIZE, 2, 1 << 20), Symbol("r", Kind.SIZE, 0, LANES - 1)
TRIP, J = Symbol("trip", Kind.TRIP, 0, 1 << 20), Symbol("j", Kind.AXIS, 0, 1 << 24)
AXES = itertools.count(100)


def number(constant, **slopes):
    symbols = {"q": Q, "r": R, "trip": TRIP, "j": J}
    return poly([((), constant), *(((symbols[name],), slope) for name, slope in slopes.items())])


LENGTH, SHORT = number(1, q=LANES, r=1), number(1, r=1)


def size(length=LENGTH):
    return Float(rewrite.build(rewrite.plain(Op.TO_FLOAT, F32, I64, signed=True), index_term(I64, length)))


def at(index):
    """A function from a tensor's name to its element at this index."""
    base = dict(index)
    offset = base.pop((), 0)
    return lambda name="x": Float(node(Input(F32, name, DOMAIN.buffers[name].axis, tuple(base.items())), (), offset))


FIRST = at(())


def inside(lane):
    below = rewrite.build(rewrite.plain(Op.LT, BOOL, I64, True), index_term(I64, number(0, r=1)), constant(I64, lane))
    return Float(rewrite.negate(below))


def fold(body, op=Op.FADD, length=LENGTH):
    operands = index_term(I64, length), lift(body(at(number(0, j=1)))).term
    return Float(node(Fold(F32, rewrite.plain(op, F32), J), operands))


def loop(step, state, element, count):
    leaves = [Float(node(Input(F32, "carried", next(AXES)))) for _ in state]
    triples = [[lift(x).term for x in row] for row in zip(leaves, state, step(*leaves, element), strict=True)]
    orders = (triples[first:] + triples[:first] for first in range(len(state)))
    return [Float(node(Recurrence(F32, TRIP), [index_term(I64, count), *itertools.chain(*order)])) for order in orders]


def strided(step, start, lane, *, trips=-1, stride=LANES, skew=0, tail=inside, in_loop=None):
    """A lane's state after its first trip, the general ones, and a last that the ragged end may leave out."""
    state = step(*map(lift, start), at(number(lane)))
    state = loop(in_loop or step, state, at(number(LANES + lane + skew, trip=stride)), number(trips, q=1))
    last = step(*state, at(number(lane, q=LANES)))
    return [where(tail(lane), new, old) for new, old in zip(last, state, strict=True)]


def summed(body, **flaws):
    return tree([strided(lambda s, e: [s + body(e)], [0], lane, **flaws)[0] for lane in range(LANES)])


def greatest(body, pick=maximum, start=-math.inf, **flaws):
    return tree([strided(lambda m, e: [pick(m, body(e))], [start], lane, **flaws)[0] for lane in range(LANES)], pick)


def proves(kernel, other, by=None):
    return FoldProver(by or prover(), SizedCase()).prove(lift(kernel).term, lift(other).term, TRUE, DOMAIN)


def element(e):
    return e()


FLAWS = {
    "a dropped tail": {"tail": lambda lane: inside(LANES)},
    "a tail that is one short": {"tail": lambda lane: inside(lane + 1)},
    "a tail that is one long": {"tail": lambda lane: inside(lane - 1)},
    "one lane's tail dropped": {"tail": lambda lane: inside(LANES if lane == 4 else lane)},
    "a trip too many": {"trips": 0},
    "a trip too few": {"trips": -2},
    "another stride": {"stride": LANES + 1},
    "a doubled element and a missing one": {"skew": 1},
}
BODIES = [element, lambda e: e() * e("y"), lambda e: tanh(e() - FIRST("z")), lambda e: abs(e()) * 3 + 1]


@pytest.mark.parametrize("body", BODIES)
def test_strided_sums(body):
    assert proves(summed(body), fold(body))
    assert not proves(summed(body), fold(lambda e: body(e) + 1))


@pytest.mark.parametrize("flaw", FLAWS)
def test_pieces_must_cover_the_range_exactly(flaw):
    assert not proves(summed(element, **FLAWS[flaw]), fold(element))
    assert not proves(greatest(element, **FLAWS[flaw]), fold(element, Op.FMAX))
    assert not proves(summed(lambda e: lift(1), **FLAWS[flaw]), size()) or flaw.startswith(("another", "a doubled"))


def test_an_element_taken_twice_counts_twice():
    assert not proves(summed(element) + FIRST(), fold(element))
    assert not proves(summed(element) + summed(element), fold(element))
    assert proves(summed(element) + summed(element), 2 * fold(element))
    assert proves(maximum(greatest(element), FIRST()), fold(element, Op.FMAX))


def test_reads_must_move_together():
    def apart(e):
        return e() * at(number(1, j=1))("y")

    assert not proves(summed(lambda e: e() * e("y")), fold(apart))
    assert not proves(summed(lambda e: e() * e()), fold(lambda e: e() * FIRST()))
    assert not proves(summed(lambda e: e() * e()), fold(element) * fold(element))


def test_a_count_is_the_size():
    assert proves(summed(lambda e: lift(1)), size())
    assert proves(summed(lambda e: FIRST("z")), size() * FIRST("z"))
    assert not proves(summed(lambda e: FIRST("z")), (size() - 1) * FIRST("z"))


def test_maxima_and_minima():
    assert proves(greatest(element), fold(element, Op.FMAX))
    assert proves(greatest(element, minimum, math.inf), fold(element, Op.FMIN))
    assert proves(greatest(element, lambda a, b: where(a > b, a, b)), fold(element, Op.FMAX))
    assert proves(greatest(lambda e: abs(e()) * 2), 2 * fold(lambda e: abs(e()), Op.FMAX))
    assert not proves(greatest(element, start=0), fold(element, Op.FMAX))
    assert not proves(greatest(element, minimum, math.inf), fold(element, Op.FMAX))
    assert not proves(greatest(element, lambda a, b: where(a > b, b, a), math.inf), fold(element, Op.FMAX))
    assert not proves(greatest(lambda e: -e()), -fold(element, Op.FMAX))
    assert not proves(greatest(lambda e: e() * FIRST("z")), FIRST("z") * fold(element, Op.FMAX))


def test_a_fold_that_may_be_empty_is_refused():
    assert proves(fold(lambda e: exp(e())) / fold(lambda e: exp(e())), 1)
    maybe = fold(lambda e: exp(e()), length=number(0, r=1))
    assert not proves(maybe / maybe, 1)


def test_a_divisor_must_not_be_zero():
    assert not proves(summed(element) / summed(element), 1)
    assert not proves(summed(lambda e: e() * e()) / summed(lambda e: e() * e()), 1)
    assert proves(summed(lambda e: e("pos")) / summed(lambda e: e("pos")), 1)
    assert proves(FIRST("z") / summed(element), FIRST("z") / fold(element))


def test_a_sum_that_may_be_zero_in_a_lane_without_elements():
    last = where(inside(LANES - 1), exp(at(number(LANES - 1))()), 0)
    assert not proves(last / last, 1)


def test_an_input_that_may_be_infinite_is_not_cancelled():
    total = summed(lambda e: e("masked"))
    assert not proves(total - total, 0)


@pytest.mark.parametrize(("padding", "right"), [(-math.inf, True), (0, False), (math.inf, False), (math.nan, False)])
def test_one_block_softmax(padding, right):
    scores = [where(inside(lane), at(number(lane))(), padding) for lane in range(LANES)]
    top = tree(scores, maximum)
    total = tree([exp(score - top) for score in scores])
    assert proves(exp(FIRST("y") - top) / total, exp(FIRST("y")) / fold(lambda e: exp(e()), length=SHORT)) == right


def online(m, d, e, rescale=True):
    new = maximum(m, e())
    return [new, (d * exp(m - new) if rescale else d) + exp(e() - new)]


def branching(m, d, e, shift=0):
    rises = e() > m
    return [where(rises, e(), m), where(rises, d * exp(m - e()) + 1, d + exp(e() - m + shift))]


def merge(a, b):
    m = maximum(a[0], b[0])
    return m, a[1] * exp(a[0] - m) + b[1] * exp(b[0] - m)


def by_order(a, b):
    hi, lo = ([where(a[0] > b[0], x, y) for x, y in zip(*pair, strict=True)] for pair in ((a, b), (b, a)))
    return hi[0], hi[1] + lo[1] * exp(lo[0] - hi[0])


def softmax_holds(step=online, combine=merge, by=None, **flaws):
    m, d = tree([strided(step, [-math.inf, 0], lane, **flaws) for lane in range(LANES)], combine)
    return proves(exp(FIRST("y") - m) / d, exp(FIRST("y")) / fold(lambda e: exp(e())), by)


@pytest.mark.parametrize(("step", "combine"), list(itertools.product([online, branching], [merge, by_order])))
def test_online_softmax(step, combine):
    by = prover()
    assert softmax_holds(step, combine, by)
    assert "online_softmax.running_sum" in by.proof.lemmas


def test_online_softmax_near_misses():
    assert not softmax_holds(in_loop=functools.partial(online, rescale=False))
    assert not softmax_holds(branching, in_loop=functools.partial(branching, shift=1))
    assert not softmax_holds(combine=lambda a, b: (maximum(a[0], b[0]), a[1] + b[1]))
    assert not softmax_holds(combine=lambda a, b: (minimum(a[0], b[0]), merge(a, b)[1]))
    assert not softmax_holds(combine=lambda a, b: (a[0], by_order(a, b)[1]))
    assert not softmax_holds(skew=1)
    assert not softmax_holds(by=prover(without=("online_softmax",)))


def test_a_running_maximum_in_other_units():
    def step(m, d, e, units=lambda x: exp2(x * FIRST("z"))):
        new = maximum(m, e())
        return [new, d * units(m - new) + exp2((e() - new) * FIRST("z"))]

    def holds(in_loop):
        lanes = [strided(step, [FIRST("y"), 0], lane, in_loop=in_loop) for lane in range(LANES)]
        return proves(chain([d * exp2(m * FIRST("z")) for m, d in lanes]), fold(lambda e: exp2(e() * FIRST("z"))))

    assert holds(step)
    assert not holds(functools.partial(step, units=exp2))


def welford(n, mean, m2, e, stale=False):
    new = mean + (e() - mean) / (n + 1)
    return [n + 1, new, m2 + (e() - mean) * (e() - (mean if stale else new))]


def pooled(a, b, correction=1):
    n, gap = a[0] + b[0], b[1] - a[1]
    return n, a[1] + gap * (b[0] / n), a[2] + b[2] + gap * gap * a[0] * (b[0] / n) * correction


def deviation():
    mean = fold(element) / size()
    return sqrt(fold(lambda e: (e() - mean) * (e() - mean)) / size() + ideal("1/8"))


def variance_holds(combine=pooled, by=None, **flaws):
    n, _, m2 = tree([strided(welford, [0, 0, 0], lane, **flaws) for lane in range(LANES)], combine)
    return proves(1 / sqrt(m2 / n + 0.125), 1 / deviation(), by)


def test_welford_needs_its_pack():
    by = prover()
    assert variance_holds(by=by)
    assert "moments.welford" in by.proof.lemmas
    assert not variance_holds(by=prover(without=("moments",)))


def test_welford_near_misses():
    assert not variance_holds(in_loop=functools.partial(welford, stale=True))
    assert not variance_holds(functools.partial(pooled, correction=2))
    assert not variance_holds(trips=0)


def test_a_count_that_falls_to_zero_is_no_divisor():
    def step(n, mean, e, by=1):
        return [n + by, mean + (e() - mean * by) / (n + by)]

    def holds(by):
        n, mean = loop(functools.partial(step, by=by), [lift(4), lift(0)], at(number(0, trip=1)), LENGTH)
        return proves(n * mean, fold(element))

    assert holds(1)
    assert not holds(-1)


def test_two_pass_variance():
    mean = summed(element) / size()
    assert proves(1 / sqrt(summed(lambda e: (e() - mean) * (e() - mean)) / size() + 0.125), 1 / deviation())
    padded = summed(lambda e: (e() - mean) * (e() - mean)) + where(inside(LANES - 1), 0, mean * mean)
    assert not proves(1 / sqrt(padded / size() + 0.125), 1 / deviation())


def test_variables_that_feed_each_other_are_no_folds():
    _, prefixes = loop(lambda s, t, e: [s + e(), t + s], [lift(0), lift(0)], at(number(0, trip=1)), LENGTH)
    decayed, *_ = loop(lambda s, e: [s * 0.5 + e()], [lift(0)], at(number(0, trip=1)), LENGTH)
    stray = Float(node(Input(F32, "carried", next(AXES))))
    for kernel in (prefixes, decayed, fold(element) + stray * 0):
        assert not proves(kernel, fold(element))
        assert not proves(kernel - kernel, 0)


def test_a_variable_that_may_be_nan_is_not_cancelled():
    def holds(step, start):
        return proves(loop(step, [lift(0), lift(start)], at(number(0, trip=1)), LENGTH)[0], fold(element))

    assert holds(lambda s, t, e: [s + e() + (t - t), t + e()], 0)
    assert not holds(lambda s, t, e: [s + e() + (t - t), t + e()], -math.inf)
    assert not holds(lambda s, t, e: [s + e() + (t - t), sqrt(t + e())], 0)


def test_goals_are_shared_only_where_the_elements_agree():
    total, spec = summed(element), fold(element)

    def classes(kernel_lane):
        reads = [(at(number(kernel_lane(lane)))(), at(number(lane))(), inside(lane)) for lane in range(LANES)]
        goals = [Goal((where(mask, x, 7) * total).term, (y * spec).term, mask.term) for x, y, mask in reads]
        sharing = Sharing(goals, len(DOMAIN.buffers))
        return [proves(Float(kernel), Float(other)) for kernel, other in dict.fromkeys(map(sharing.general, goals))]

    assert all(classes(lambda lane: lane))
    assert len(classes(lambda lane: lane)) < LANES
    assert not all(classes(lambda lane: 2 if lane == 3 else lane))


MEANINGS = {Op.FADD: np.add, Op.FSUB: np.subtract, Op.FMUL: np.multiply, Op.FDIV: np.divide, Op.FNEG: np.negative}
MEANINGS |= {Op.FMAX: np.fmax, Op.FMIN: np.fmin, Op.EXP: np.exp, Op.FABS: np.abs, Op.TO_FLOAT: float}
MEANINGS |= {Op.FLT: np.less, Op.LT: np.less, Op.XOR: np.not_equal, Op.SELECT: lambda c, a, b: a if c else b}


def value(term, known):
    """In doubles, trip by trip. `known` holds the symbols and the loops' variables, and gathers subterms."""
    head, parts = term.head, term.operands

    def inner(index, more=()):
        return {Q: known[Q], R: known[R], head.index: index, **dict(more)}

    if term in known:
        return known[term]
    if isinstance(head, Input):
        result = math.sin(17 * head.axis + 3 * (value_of(head.base, known) + term.offset(head.axis)) ** 2)
    elif isinstance(head, Fold):
        terms = (value(parts[1], inner(index)) for index in range(value(parts[0], known)))
        result = functools.reduce(MEANINGS[head.operation.op], terms)
    elif isinstance(head, Recurrence):
        state = [value(start, known) for start in parts[2::3]]
        for trip in range(value(parts[0], known)):
            state = [value(step, inner(trip, zip(parts[1::3], state, strict=True))) for step in parts[3::3]]
        result = state[0]
    elif isinstance(head, Constant):
        result = float(formats.exact(F32, head.bits)) if head.type == F32 else signed(head.bits, 64)
    else:
        result = MEANINGS[head.op](*(value(part, known) for part in parts)) if parts else value_of(head.poly, known)
    return known.setdefault(term, result)


def random_pair(choose):
    """A kernel and its spec, of which a few of the kernel's choices are flaws."""

    def usually(right, *wrong):
        return choose([right] * 7 + [choose(wrong)])

    flaws = usually({}, *FLAWS.values())
    body = choose([element, lambda e: e() * e("y"), lambda e: abs(e()) - FIRST("z"), lambda e: -e() * 2])
    if choose([True, False]):
        op, pick, start = choose(
            [(Op.FADD, Float.__add__, 0), (Op.FMAX, maximum, -math.inf), (Op.FMIN, minimum, math.inf)]
        )
        steps = [usually(pick, maximum, minimum, Float.__sub__) for _ in range(3)]
        step, in_loop = (lambda s, e, how=how: [how(s, body(e))] for how in steps[:2])
        lanes = [
            strided(step, [usually(start, 0, 1) if lane == 2 else start], lane, in_loop=in_loop, **flaws)
            for lane in range(LANES)
        ]
        return tree([state[0] for state in lanes], steps[2]), fold(body, op)
    step = choose([online, branching])
    in_loop = usually(step, functools.partial(online, rescale=False), lambda m, d, e: [m, d + exp(e() - m)])
    lanes = [strided(step, [usually(-math.inf, 0), 0], lane, in_loop=in_loop, **flaws) for lane in range(LANES)]
    m, d = tree(lanes, usually(choose([merge, by_order]), lambda a, b: (a[0], a[1] + b[1] * exp(b[0] - a[0]))))
    shift = usually(m, lanes[0][0])
    return choose([(d * exp(shift), fold(lambda e: exp(e()))), (shift, fold(element, Op.FMAX))])


def test_what_is_proved_holds_at_every_small_size():
    choose, verdicts = random.Random(0).choice, []
    for _ in range(40):
        kernel, other = random_pair(choose)
        verdicts.append(proves(kernel, other))
        for q, r in itertools.product((2, 4), range(LANES)) if verdicts[-1] else ():
            assert value(kernel.term, {Q: q, R: r}) == pytest.approx(value(other.term, {Q: q, R: r}))
    assert 10 < sum(verdicts) < 38


def test_a_vote_on_a_total_is_not_taken_for_a_constant():
    total = fold(element)
    ballot = rewrite.concat([(total > lane).term for lane in range(8)])
    nobody = Float(rewrite.build(rewrite.plain(Op.EQ, BOOL, I8), ballot, constant(I8, 0)))
    assert proves(where(nobody, total, 0) + where(nobody, 0, total), total)
    assert not proves(where(nobody, total, 0), total)
