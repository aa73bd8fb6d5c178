"""Lattices against the sets that they stand for."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from equikern.engine import lattices
from equikern.engine.lattices import Lattice, Stride
from equikern.ir.source import Stuck

seeded = settings(derandomize=True, deadline=None, max_examples=200)
strides = st.builds(
    lambda step, low, length: Stride(step, low, low + length),
    st.integers(-12, 12),
    st.integers(-3, 3),
    st.integers(0, 3),
)
boxes = st.builds(Lattice, st.integers(-20, 20), st.lists(strides, max_size=3).map(tuple))


def point(lattice, multipliers):
    assert all(s.low <= m <= s.high for s, m in zip(lattice.strides, multipliers, strict=True))
    return lattice.start + sum(s.step * m for s, m in zip(lattice.strides, multipliers, strict=True))


def points(lattice):
    return [point(lattice, m) for m in itertools.product(*(range(s.low, s.high + 1) for s in lattice.strides))]


@seeded
@given(st.sets(st.integers(0, 60), min_size=1))
def test_a_decomposition_is_a_partition(offsets):
    parts = lattices.decompose(np.array(sorted(offsets)))
    assert sorted(offset for part in parts for offset in points(part)) == sorted(offsets)


def test_a_tile_is_one_lattice():
    assert len(lattices.decompose((np.arange(8)[:, None] * 100 + np.arange(0, 32, 2)).ravel())) == 1


@seeded
@given(boxes, boxes)
def test_meeting_is_exact(a, b):
    found = lattices.meet(a, b)
    assert (found is not None) == bool(set(points(a)) & set(points(b)))
    if found is not None:
        assert point(a, found[: len(a.strides)]) == point(b, found[len(a.strides) :])


@pytest.mark.parametrize("signs", list(itertools.product([1, -1], repeat=2)))
def test_digits_find_each_point(signs):
    lattice = Lattice(7, (Stride(2 * signs[0], -1, 2), Stride(9 * signs[1], 1, 3)))
    asked = np.arange(-50, 50)
    inside, digits = lattices.digits(lattice, asked)
    assert asked[inside].tolist() == sorted(points(lattice))
    assert [point(lattice, row) for row in np.array(digits).T[inside].tolist()] == asked[inside].tolist()


def test_digits_refuse_strides_that_interleave():
    with pytest.raises(Stuck):
        lattices.digits(Lattice(0, (Stride(2, 0, 3), Stride(5, 0, 3))), np.arange(9))
