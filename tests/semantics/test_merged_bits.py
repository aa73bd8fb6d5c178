"""Tests on `i | j`, which compilers make of two bounds checks, are decided by the case and decided rightly."""

import itertools

import numpy as np
import pytest

from equikern.ir.ops import Op
from equikern.ir.types import BOOL, I8
from equikern.semantics import integers, values
from equikern.semantics.cases import Case, explore
from equikern.semantics.memo import verification
from equikern.semantics.rewrite import plain
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, Symbol, value_of

OF_BITS = [(Op.LT, True, 0, False), (Op.LT, True, 255, True), (Op.LT, False, 8, False), (Op.LT, False, 7, True)]
OF_BITS += [(Op.EQ, False, 0, False)]
NEAR_MISSES = [(Op.LT, True, 8, False), (Op.LT, True, 0, True), (Op.LT, False, 7, False), (Op.LT, False, 8, True)]
NEAR_MISSES += [(Op.EQ, False, 3, False)]


@pytest.mark.parametrize("test", OF_BITS + NEAR_MISSES)
def test_comparison_of_a_union(test):
    op, signed, constant, flipped = test
    operation, order = plain(op, BOOL, I8, signed), -1 if flipped else 1
    symbols, lanes = [Symbol(name, Kind.BLOCK, 0, 12) for name in "ij"], np.array([-3, 0])

    def compare(case):
        semantics = Symbolic(case)
        union = semantics.apply(plain(Op.OR, I8), *(values.of_number(case.value(s) + lanes, 8) for s in symbols))
        return semantics.apply(operation, *(union, constant)[::order])

    with verification():
        results = list(explore(Case(), compare))
    assert all(isinstance(truth, values.KNOWN) for _, truth in results) == (test in OF_BITS)
    for case, truth in results if test in OF_BITS else ():
        free = sorted(set().union(*(case.value(symbol).symbols for symbol in symbols)))
        for point in itertools.product(*(range(low, high + 1) for low, high in map(case.limits, free))):
            i, j = (value_of(case.value(s).at(0), dict(zip(free, point, strict=True))) + lanes for s in symbols)
            union = integers.wrapped(i | j, 8)
            assert np.all(integers.evaluator(operation)(*(union, constant)[::order]) == truth)
