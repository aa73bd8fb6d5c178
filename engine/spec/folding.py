"""Reducing runs of lanes by pairs. Full blocks of one length are translates, so n terms make O(log n) templates."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from equikern.semantics import values
from equikern.semantics.lanes import Vector, route
from equikern.semantics.values import Value


def fold_prefixes(
    terms: Value,
    width: int,
    rows: Vector,
    counts: Vector,
    step: Callable[[Value, Value], Value],
    empty: Value,
    bits: int,
) -> Value:
    """The lanes of `terms` are rows of `width`. Lane i of the result folds the first `counts[i]` of row `rows[i]`."""
    starts = np.arange(int(rows.max()) + 1)[:, None]
    size = len(rows)
    result, begun = empty, np.zeros(size, bool)

    def fill(lanes: Vector, value: Value) -> Value:
        return value if len(lanes) == size else values.merge(size, [(None, result), (lanes, value)], bits)

    # At each level a lane of `terms` is a block twice as long, and a prefix takes one if that bit of its count is set.
    while width:
        taking, last = counts & 1 == 1, rows * width + counts - 1
        if len(lanes := np.flatnonzero(taking & begun)):
            result = fill(lanes, step(values.take(terms, route(last[lanes])), values.take(result, route(lanes))))
        if len(lanes := np.flatnonzero(taking & ~begun)):
            result = fill(lanes, values.take(terms, route(last[lanes])))
        if width > 1:
            evens = (starts * width + np.arange(0, width - 1, 2)).ravel()
            terms = step(values.take(terms, route(evens)), values.take(terms, route(evens + 1)))
        width, counts, begun = width // 2, counts // 2, begun | taking
    return result
