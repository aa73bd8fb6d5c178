"""Integer operations on symbolic values, against the same operations on every value of the symbols."""

import itertools
import random

import numpy as np
import pytest

from equikern.ir.ops import Op
from equikern.ir.types import BOOL, I32, I64, integer
from equikern.semantics import integers, values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case, explore
from equikern.semantics.evaluate import Bits, Point, evaluate
from equikern.semantics.inputs import Inputs
from equikern.semantics.lanes import Terms
from equikern.semantics.rewrite import plain
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, Symbol, value_of

LANES = 3
ARITHMETIC = [Op.ADD, Op.SUB, Op.MUL, Op.MULHI, Op.MIN, Op.MAX, Op.AND, Op.OR, Op.XOR, Op.DIV, Op.REM, Op.SHL, Op.SHR]


def by_the_book(op, a, b, bits, signed):
    x, y = (n - (n >> bits - 1 << bits) if signed else n for n in (a, b))
    quotient = y and abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
    results = {
        Op.ADD: x + y, Op.SUB: x - y, Op.MUL: x * y, Op.MULHI: x * y >> bits, Op.MIN: min(x, y), Op.MAX: max(x, y),
        Op.AND: x & y, Op.OR: x | y, Op.XOR: x ^ y, Op.DIV: quotient, Op.REM: x - quotient * y,
        Op.SHL: x << min(b, bits), Op.SHR: x >> min(b, bits), Op.EQ: int(x == y), Op.LT: int(x < y),
    }  # fmt: skip
    return results[op] % (1 << bits)


def operation(op, type, signed=False):
    return plain(op, BOOL, type, signed) if op in (Op.EQ, Op.LT) else plain(op, type, None, signed)


@pytest.mark.parametrize("op", [*ARITHMETIC, Op.EQ, Op.LT])
@pytest.mark.parametrize("bits", [8, 32, 64])
@pytest.mark.parametrize("signed", [False, True])
def test_known_bits(op, bits, signed):
    top = 1 << bits - 1
    edges = [0, 1, 3, bits - 1, bits, top - 1, top, top + 5, 2 * top - 7, 2 * top - 1]
    pairs = [(a, b) for a in edges for b in edges if b or op not in (Op.DIV, Op.REM)]
    function = integers.evaluator(operation(op, integer(bits), signed))
    expected = [by_the_book(op, a, b, bits, signed) for a, b in pairs]
    assert [int(function(a, b)) for a, b in pairs] == expected
    assert function(*np.array(pairs, np.uint64).T).tolist() == expected


def members(case, symbols, draw=None):
    """Each point of the case, or some at its edges and some drawn: the symbols' values, and those of its own."""
    numbers = [case.value(symbol) for symbol in symbols]
    own = sorted(set().union(*(number.symbols for number in numbers)))
    ranges = [range(low, high + 1) for low, high in map(case.limits, own)]
    if draw:
        ranges = [{*whole[:2], *whole[-2:], *draw.choices(whole, k=3)} for whole in ranges]
    for chosen in itertools.product(*ranges):
        point = dict(zip(own, chosen, strict=True))
        yield tuple(value_of(number.at(0), point) for number in numbers), point


def lanes_of(value, point, bits):
    if isinstance(value, Affine):
        return [value_of(value.at(lane), point) % (1 << bits) for lane in range(LANES)]
    if isinstance(value, Terms):
        return [int(row[0]) for row in evaluate(value.at(np.arange(LANES)), [Point(point, Inputs({}))], Bits())]
    return np.broadcast_to(np.asarray(value, np.uint64), LANES).tolist()


@pytest.mark.parametrize("seed", range(400))
def test_cases_partition_the_box_and_agree_with_each_point(seed):
    draw = random.Random(seed)
    type = draw.choice([integer(8), I32, I64])
    symbols = [Symbol("x", Kind.BLOCK, 0, draw.randint(1, 20)), Symbol("y", Kind.BLOCK, draw.randint(0, 2), 3)]

    def number():
        scales = [draw.choice([0, 1, 2, 8, 12, -1, -4, 1 << type.bits - 4]) for _ in symbols]
        start = draw.choice([0, 5, -9, (1 << type.bits - 1) - 60])
        return scales, [start + lane * draw.choice([1, 7]) for lane in range(LANES)]

    op = draw.choice([*ARITHMETIC, Op.EQ, Op.LT])
    signed, a, b = draw.random() < 0.5, number(), number()
    if op in (Op.DIV, Op.REM) or draw.random() < 0.6:
        b = [0, 0], [draw.choice([1, 3, 4, 7, 24, 31, 63, -8, -3])] * LANES

    def work(case):
        operands = []
        for scales, starts in (a, b):
            offset = np.array(starts) if len(set(starts)) > 1 else starts[0]
            total = sum((case.value(s) * c for s, c in zip(symbols, scales, strict=True)), Affine.of(offset))
            operands.append(values.of_number(total, type.bits))
        return Symbolic(case).apply(operation(op, type, signed), *operands)

    seen = []
    for case, result in explore(Case(), work):
        for at, point in members(case, symbols):
            seen.append(at)
            xs, ys = ([(s + c[0] * at[0] + c[1] * at[1]) & type.mask for s in starts] for c, starts in (a, b))
            expected = [by_the_book(op, x, y, type.bits, signed) for x, y in zip(xs, ys, strict=True)]
            assert lanes_of(result, point, type.bits) == expected
    assert sorted(seen) == list(itertools.product(*(range(s.low, s.high + 1) for s in symbols)))


def shifted(do, x, magic, places):
    return do(Op.SHR, do(Op.MULHI, x, magic), places)


def averaged(do, x, magic, places):
    high = do(Op.MULHI, x, magic)
    return do(Op.SHR, do(Op.ADD, do(Op.SHR, do(Op.SUB, x, high), 1), high), places)


def corrected(do, x, magic, places):
    high = do(Op.ADD, do(Op.MULHI, x, magic, signed=True), x)
    return do(Op.ADD, do(Op.SHR, high, places, signed=True), do(Op.SHR, high, 31))


@pytest.mark.parametrize(
    ("sequence", "type", "magic", "places"),
    [
        (shifted, I32, 274877907, 6),  # by 1000
        (shifted, I64, 0xCCCCCCCCCCCCCCCD, 3),  # by 10
        (averaged, I32, 0xAF286BCB, 4),  # by 19
        (corrected, I32, 0x92492493, 2),  # by 7
    ],
)
@pytest.mark.parametrize("slip", ["", "short", "far"])
def test_division_by_a_reciprocal(sequence, type, magic, places, slip):
    """One place short, or for dividends with the sign bit set, it is not that division, and may stay as terms."""
    symbol, draw = Symbol("x", Kind.BLOCK, 0, (1 << 31) - 9), random.Random(0)
    start, places = (1 << type.bits - 1) * (slip == "far"), places - (slip == "short")
    if slip == "far":
        symbol.high = 40

    def work(case):
        def do(op, a, b, signed=False):
            return Symbolic(case).apply(operation(op, type, signed), a, b)

        return sequence(do, values.of_number(case.value(symbol) + start, type.bits), magic, places)

    results = list(explore(Case(), work))
    if not slip:
        assert len(results) <= 3
        assert not any(isinstance(result, Terms) for _, result in results)
    for case, result in results:
        for (x,), point in members(case, [symbol], draw):
            expected = sequence(
                lambda op, a, b, signed=False: by_the_book(op, a, b, type.bits, signed), x + start, magic, places
            )
            assert lanes_of(result, point, type.bits) == [expected] * LANES


def test_a_reciprocal_is_no_division_beyond_its_range():
    """2^32 / 7, rounded up, divides by 7 only below 1431655770."""
    symbol = Symbol("x", Kind.BLOCK, 1431655760, 1431655790)
    high = operation(Op.MULHI, I32)
    for case, result in explore(
        Case(), lambda c: Symbolic(c).apply(high, values.of_number(c.value(symbol), 32), 613566757)
    ):
        for (x,), point in members(case, [symbol]):
            assert lanes_of(result, point, 32) == [x * 613566757 >> 32] * LANES
