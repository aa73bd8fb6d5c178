"""Each identity joins two spellings that have the same bits, and leaves apart a near miss that does not."""

import pytest
from float_terms import convert, element, number, on_bits, op, samples

from equikern.engine.floats.sweep import alike
from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.source import Stuck
from equikern.ir.types import BF16, F16, F32, F64
from equikern.semantics.evaluate import Bits, Plan
from equikern.semantics.ieee import matrix
from equikern.semantics.ieee.canonical import Canonical, variants
from equikern.semantics.ieee.identities import IDENTITIES
from equikern.semantics.rewrite import build, select

DOWN, ZERO = {"rounding": Rounding.DOWN}, {"rounding": Rounding.ZERO}
FTZ, FUSABLE = {"flags": Flag.FTZ}, {"flags": Flag.FUSABLE}


def cases():
    """By identity: two terms that it joins, and two that it must not."""
    a, b, c = map(element, range(3))
    h, k = (element(offset, F16) for offset in range(2))
    wide_h, wide_k, wide_p, wide_q = (convert(x, F32) for x in (h, k, element(0, BF16), element(1, BF16)))

    def neg(x, **keys):
        return op("FNEG", x, **keys)

    def unfused(x, y):
        return op("FMA", x, y, c), op("FADD", op("FMUL", x, y), c)

    return {
        "subtraction_adds": [(op("FSUB", a, b), op("FADD", neg(b), a)), (op("FSUB", a, b), neg(op("FSUB", b, a)))],
        "double_negation": [(neg(neg(a)), a), (neg(neg(a, **FTZ)), a)],
        "size_has_no_sign": [(op("FABS", neg(a)), op("FABS", a)), (op("FABS", neg(a, **FTZ)), op("FABS", a))],
        "neutral_zero": [(op("FADD", a, -0.0), a), (op("FADD", a, -0.0, **DOWN), a)],
        "doubling": [(op("FADD", a, a), op("FMUL", a, 2)), (op("FADD", a, a, **ZERO), op("FMUL", a, 2))],
        "neutral_one": [(op("FMUL", a, 1), a), (op("FMUL", a, 1, **FTZ), a)],
        "signs_go_outside": [
            (op("FMUL", neg(a), b), neg(op("FMUL", a, b))),
            (op("FMUL", neg(a), b, **DOWN), neg(op("FMUL", a, b, **DOWN))),
        ],
        "division_by_power_of_two": [(op("FDIV", a, 8), op("FMUL", a, 0.125)), (op("FDIV", a, 10), op("FMUL", a, 0.1))],
        "one_over": [(op("FDIV", 1, a), op("RCP", a)), (op("FDIV", 3, a), op("FMUL", op("RCP", a), 3))],
        "fused_with_zero": [(op("FMA", a, b, -0.0), op("FMUL", a, b)), (op("FMA", a, b, 0.0), op("FMUL", a, b))],
        "fused_exact_product": [unfused(wide_h, wide_k), unfused(wide_p, wide_q)],
        "fused_factors_commute": [
            (op("FMA", neg(a), b, c), op("FMA", neg(b), a, c)),
            (op("FMA", a, b, c), op("FMA", a, c, b)),
        ],
        "widening_is_exact": [(convert(wide_h, F16), h), (convert(convert(a, F16), F32), a)],
        "innocuous_double_rounding": [
            (convert(op("FDIV", wide_h, wide_k), F16), op("FDIV", h, k)),
            (convert(op("FADD", wide_h, wide_k, **ZERO), F16, **ZERO), op("FADD", h, k)),
        ],
    }


def same_bits(x, y):
    return bool(alike(x.type, *Plan([x, y]).run(samples(width=1 << 15), Bits())).all())


def joined(x, y):
    canonical = Canonical(matrix.DEVICE)
    return canonical(x) == canonical(y)


@pytest.mark.parametrize("name", sorted({rule.__name__ for rules in IDENTITIES.values() for rule in rules}))
def test_an_identity_and_its_near_miss(name):
    alike_pair, near_miss = cases()[name]
    assert same_bits(*alike_pair) and joined(*alike_pair)
    assert not same_bits(*near_miss) and not joined(*near_miss)


@pytest.mark.parametrize(
    ("name", "narrow", "wide"),
    [(name, BF16, F32) for name in ("FADD", "FMUL")]
    + [(name, *types) for name in ("FADD", "FMUL", "FDIV") for types in ((F16, F32), (F32, F64))],
)
def test_double_rounding_is_innocuous(name, narrow, wide):
    x, y = element(0, narrow), element(1, narrow)
    pair = convert(op(name, convert(x, wide), convert(y, wide)), narrow), op(name, x, y)
    assert same_bits(*pair) and joined(*pair)


def test_a_payload_that_is_read_as_bits_is_kept():
    a = element(0)
    assert not joined(on_bits("AND", op("FMUL", a, 1), 1), on_bits("AND", a, 1))
    assert not joined(op("COPYSIGN", number(1), op("FMUL", a, 1)), op("COPYSIGN", number(1), a))


def test_maxima_join_in_any_order_unless_they_treat_nan_differently():
    a, b, c = map(element, range(3))
    assert joined(op("FMAX", op("FMAX", a, b), c), op("FMAX", op("FMAX", c, a), op("FMAX", b, a)))
    assert not joined(op("FMAX", op("FMAX", a, b, flags=Flag.NAN), c), op("FMAX", a, op("FMAX", b, c, flags=Flag.NAN)))


def test_each_way_of_fusing_is_a_variant():
    a, b, c, d = map(element, range(4))
    left, right, canonical = op("FMUL", a, b, **FUSABLE), op("FMUL", c, d, **FUSABLE), Canonical(matrix.DEVICE)
    assert len(variants(canonical(op("FSUB", left, right, **FUSABLE)))) == 3
    assert len(variants(canonical(op("FADD", select(op("FLT", a, b), left, c), d, **FUSABLE)))) == 2
    assert variants(canonical(op("FADD", left, c))) == {op("FADD", op("FMUL", a, b), c)}


def test_a_sum_in_an_open_order_has_no_variants_to_list():
    total = build(Operation(Op.FADD, F32, data="unordered"), element(0), element(1))
    with pytest.raises(Stuck, match="order"):
        variants(Canonical(matrix.DEVICE)(total))
