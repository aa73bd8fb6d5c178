import pytest

from equikern.engine.rings import congruent
from equikern.ir.ops import Op
from equikern.ir.types import I8, I32, I64
from equikern.semantics.rewrite import build, extract, plain
from equikern.semantics.terms import Input, Undefined, constant, node


def element(offset, type=I32):
    return node(Input(type, "x", 0), offset=offset)


def do(op, a, b):
    return build(plain(op, a.type), a, constant(a.type, b) if isinstance(b, int) else b)


def widened(term, type, signed=True):
    return build(plain(Op.EXTEND, type, term.type, signed), term)


def test_a_square_of_a_sum_multiplies_out():
    a, b = element(0), element(1)
    square = do(Op.MUL, do(Op.ADD, a, b), do(Op.ADD, a, b))
    outer = do(Op.ADD, do(Op.MUL, a, a), do(Op.MUL, b, b))
    assert congruent(square, do(Op.ADD, outer, do(Op.SHL, do(Op.MUL, a, b), 1)))
    assert not congruent(square, do(Op.ADD, outer, do(Op.SHL, do(Op.MUL, a, b), 2)))


def test_a_wide_sum_is_the_narrow_one_only_once_it_is_cut():
    a, b = element(0), element(1)
    wide = do(Op.ADD, widened(a, I64), widened(b, I64))
    assert congruent(extract(wide, 0, 32), do(Op.ADD, b, a))
    assert not congruent(extract(wide, 32, 32), do(Op.ADD, b, a))
    assert not congruent(wide, widened(do(Op.ADD, a, b), I64))


@pytest.mark.parametrize("signed", [True, False])
def test_extensions_agree_only_with_the_same_sign(signed):
    byte = element(0, I8)
    assert congruent(extract(widened(byte, I64), 0, 32), widened(byte, I32, signed)) == signed


def test_an_undefined_value_does_not_cancel():
    undefined = node(Undefined(I32, "it is a test"))
    assert not congruent(do(Op.SUB, undefined, undefined), constant(I32, 0))
