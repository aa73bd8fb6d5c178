"""Spec expressions mean what they mean to NumPy: in value, shape and type."""

import numpy as np
import pytest
import specs
from hypothesis import given, settings

from equikern.semantics import numeric


@pytest.mark.parametrize("ranged", [False, True])
@pytest.mark.parametrize("text", specs.EXPRESSIONS)
def test_expression(text, ranged):
    tensor = specs.built([text], ranged)
    specs.assert_same(numeric.evaluate(tensor, specs.SIZES, specs.arrays()), specs.by_numpy([text]))
    wanted = specs.by_numpy([text], exact=False).dtype
    assert wanted == (bool if tensor.dtype.name == "bool" else specs.numpy_type(tensor.dtype.name))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(specs.chains)
def test_chain_over_a_range_of_sizes(texts):
    tensor = specs.built(texts, ranged=True)
    specs.assert_same(numeric.evaluate(tensor, specs.SIZES, specs.arrays()), specs.by_numpy(texts))


def test_softmax_of_large_values():
    found = numeric.evaluate(specs.built(["softmax(w * 0 + 2000)"]), specs.SIZES, specs.arrays())
    np.testing.assert_allclose(found, 1 / 6)


def test_index_out_of_range_is_nan():
    found = numeric.evaluate(specs.built(["w[arange(-7, 7)]"]), specs.SIZES, specs.arrays())
    assert np.isnan(found).tolist() == [True, *[False] * 12, True]


def test_reduction_in_chunks(monkeypatch):
    monkeypatch.setattr(numeric, "MAX_ELEMENTS", 50)
    for text in ("cumsum(x, 1)", "max(t - 9, 2)"):
        specs.assert_same(numeric.evaluate(specs.built([text]), specs.SIZES, specs.arrays()), specs.by_numpy([text]))
