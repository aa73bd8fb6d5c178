import itertools
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from equikern.engine.sizes import thresholds
from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.cover import Piece, same_multiset
from equikern.semantics import rewrite, values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import explore
from equikern.semantics.lanes import Terms
from equikern.semantics.symbols import Kind, Symbol, value_of

LANES = np.arange(8)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def points_of(case, number):
    """Every point of the case, with the number's value there. An index stays below its ceiling."""
    poly = case.expanded(number).at(0)
    symbols = sorted({symbol for monomial, _ in poly for symbol in monomial})
    for chosen in itertools.product(*(range(low, high + 1) for low, high in map(case.limits, symbols))):
        point = dict(zip(symbols, chosen, strict=True))
        yield point, value_of(poly, point)


@seeded
@given(st.integers(1, 20), st.integers(0, 200), st.integers(0, 40), st.sampled_from([1, 2, 4]))
def test_cases_partition_a_size_and_decide_each_lane(low, span, start, step):
    size = Affine.of(Symbol("n", Kind.SIZE, low, low + span))
    index, seen = start + step * LANES, []
    for case, condition in explore(SizedCase(), lambda case: case.condition(index, size)):
        for point, n in points_of(case, size):
            seen.append(n)
            where = {symbol: np.array([value]) for symbol, value in point.items()}
            assert thresholds.table(condition, len(LANES), where, 1)[0].tolist() == (index < n).tolist()
    assert sorted(seen) == list(range(low, low + span + 1))


@seeded
@given(st.integers(1, 20), st.integers(0, 100), st.integers(-3, 40), st.integers(2, 9))
def test_a_quotient_of_a_size_is_right_in_every_case(low, span, shift, divisor):
    size = Affine.of(Symbol("n", Kind.SIZE, low, low + span))
    for case, (quotient, _) in explore(SizedCase(), lambda case: case.divide(size + shift, divisor)):
        for point, n in points_of(case, size):
            assert value_of(quotient.at(0), point) == (n + shift) // divisor


def test_an_index_is_known_to_be_below_its_count():
    rows, cols = (Affine.of(Symbol(name, Kind.SIZE, 1, 1000)) for name in ("rows", "cols"))
    case = SizedCase()
    row, col = case.counting("row", Kind.BLOCK, rows), case.counting("col", Kind.BLOCK, cols)
    assert case.less(row * cols + col, rows * cols) is True


def tiles(cut=1, first=0, step=8):
    """`q` whole tiles and a masked one, against the 8 q + r + 1 elements that they should make."""
    q, r = Affine.of(Symbol("q", Kind.SIZE, 0, 100)), Symbol("r", Kind.SIZE, 0, 7)
    outside = thresholds.below(r, LANES + 1 - cut, 0, 7)
    mask = values.mapped(rewrite.negate, outside) if isinstance(outside, Terms) else 1 - outside
    pieces = [Piece(Affine.of(first), ((step, q),), LANES), Piece(8 * q, (), LANES, mask)]
    return pieces, [Piece(Affine({}), ((1, 8 * q + Affine.of(r) + 1),))]


def test_tiles_and_a_masked_tail_cover_a_range():
    assert same_multiset(SizedCase(), *tiles())


def test_a_cover_that_is_nearly_right_is_refused():
    for wrong in {"cut": 0}, {"cut": 2}, {"first": 1}, {"step": 7}, {"step": 9}:
        assert not same_multiset(SizedCase(), *tiles(**wrong))
    pieces, whole = tiles()
    assert not same_multiset(SizedCase(), [*pieces, pieces[1]], whole)


runs = st.lists(st.tuples(st.sampled_from([-2, 1, 2, 3, 4]), st.integers(0, 3)), max_size=2)
pieces = st.lists(st.tuples(st.integers(0, 4), runs, st.lists(st.integers(0, 3), min_size=1, max_size=3)), min_size=1)


def listed(pieces):
    return Counter(
        start + offset + sum(step * k for (step, _), k in zip(runs, counts, strict=True))
        for start, runs, offsets in pieces
        for offset in offsets
        for counts in itertools.product(*(range(count) for _, count in runs))
    )


@seeded
@given(pieces, st.integers(0, 2))
def test_covers_agree_with_listing_the_elements(left, extra):
    elements = [*listed(left).elements(), *range(extra)]
    built = [
        Piece(Affine.of(start), tuple((step, Affine.of(count)) for step, count in runs), np.array(offsets))
        for start, runs, offsets in left
    ]
    right = [Piece(Affine.of(element)) for element in elements]
    assert same_multiset(SizedCase(), built, right) == (extra == 0)
