"""Terms over lanes against a plain list of terms, and substitution against building afresh."""

import random

import numpy as np
import pytest

from equikern.ir.ops import Op
from equikern.ir.types import F32, I32
from equikern.semantics import lanes, rewrite, values
from equikern.semantics.affine import Affine
from equikern.semantics.lanes import classify, route
from equikern.semantics.memo import verification
from equikern.semantics.rewrite import plain
from equikern.semantics.substitution import instantiate
from equikern.semantics.symbols import Kind, Symbol, poly
from equikern.semantics.terms import Input, constant, node

SIZE = 6
EVERY = np.arange(SIZE)
HEADS = [Input(I32, name, axis) for axis, name in enumerate("xyz")]


def program(seed, moves):
    """The same random operations on both forms, with each tensor read `moves` further on."""
    draw, pool = random.Random(seed), []
    for head, move in zip(HEADS * 2, moves * 2, strict=True):
        offsets = draw.choice([EVERY, EVERY * 0, EVERY % 2, -3 * EVERY]) + draw.randint(0, 2) + move
        pool.append((lanes.reading(head, offsets), [node(head, offset=offset) for offset in offsets.tolist()]))
    known = [constant(I32, draw.choice([0, 1, 5])) for _ in EVERY]
    pool.append((lanes.collected(known), known))
    for _ in range(25):
        (a, xs), (b, ys) = draw.choices(pool, k=2)
        if draw.random() < 0.4:
            picks = [(draw.randrange(SIZE), draw.randrange(2)) for _ in EVERY]
            way = route(*np.array(picks).T)
            pool.append((lanes.gather(way, [a, b]), [(xs, ys)[source][lane] for lane, source in picks]))
        else:
            make = rewrite.builder(plain(draw.choice([Op.ADD, Op.SUB, Op.MUL, Op.MIN]), I32))
            pool.append((lanes.lift(make, [a, b]), list(map(make, xs, ys))))
    return pool


@pytest.mark.parametrize("seed", range(40))
def test_each_lane_holds_its_own_term(seed):
    """The later runs are translates of the first, so their results are recalled."""
    with verification():
        for moves in ([0, 0, 0], [100, -7, 3], [1 << 40, 0, -(1 << 33)]):
            for value, terms in program(seed, moves):
                assert value.at(EVERY) == terms
                assert list(value.terms) == [terms[lane] for lane in value.firsts]
                assert len(value.terms) == len({term.template for term in terms})


def test_translates_share_a_shape():
    with verification():
        pairs = zip(program(0, [0, 0, 0]), program(0, [9, 5, -2]), strict=True)
        assert all(near.shape is far.shape for (near, _), (far, _) in pairs)


def test_values_outlive_the_shedding_of_their_patterns(monkeypatch):
    monkeypatch.setattr(lanes, "WIDE", 1)
    monkeypatch.setattr(lanes, "MAX_KEPT", 1)
    make = rewrite.builder(plain(Op.SUB, I32))
    with verification():
        before = program(1, [0, 0, 0])
        lanes.shed()
        after = program(1, [4, 0, 0])
        assert any(a.pattern is not b.pattern for (a, _), (b, _) in zip(before, after, strict=True))
        for (a, xs), (b, ys) in zip(before, after, strict=True):
            assert lanes.lift(make, [a, b]).at(EVERY) == list(map(make, xs, ys))


@pytest.mark.parametrize("spread", [2, 50, 1 << 40, 1 << 60])
def test_columns_are_numbered_in_order_of_appearance(spread):
    rows = np.random.default_rng(0).integers(-1, 2, (3, 40)) * spread
    columns = list(map(tuple, rows.T.tolist()))
    distinct = list(dict.fromkeys(columns))
    numbers, firsts = classify(rows, 40)
    assert numbers.tolist() == list(map(distinct.index, columns))
    assert firsts.tolist() == list(map(columns.index, distinct))


@pytest.mark.parametrize("seed", range(60))
def test_instantiating_is_building_afresh(seed):
    draw = random.Random(seed)
    i, j, k = (Symbol(name, Kind.AXIS, 0, 99) for name in "ijk")
    slopes = [(draw.choice([0, 1, 8]), draw.choice([0, 1, -2]), draw.randrange(3)) for _ in range(4)]
    counts = draw.random() < 0.3

    def built(first, second):
        """A difference of reads of two tensors, and perhaps of the index itself."""
        reads = []
        for number, (a, b, start) in enumerate(slopes):
            base = dict((first * a + second * b + start).at(0))
            offset = base.pop((), 0)
            reads.append(node(Input(F32, "xy"[number % 2], number % 2, poly(base.items())), offset=offset))
        if counts:
            reads.append(rewrite.build(plain(Op.TO_FLOAT, F32, I32), values.index_term(I32, first.at(0))))
        total = reads[0]
        for read in reads[1:]:
            total = rewrite.build(plain(Op.FSUB, F32), total, read)
        return total

    with verification():
        numbers = [
            Affine.of(k) * draw.choice([0, 4, EVERY % 2]) + draw.choice([3, EVERY, EVERY // 2 * 5]) for _ in (i, j)
        ]
        result = instantiate(lanes.uniform(built(Affine.of(i), Affine.of(j))), {i: numbers[0], j: numbers[1]}, 32)
        assert result.at(EVERY) == [built(*(Affine.of_poly(n.at(lane)) for n in numbers)) for lane in range(SIZE)]
