"""Each rule of the prover, beside a near miss that it must not prove."""

import math

import pytest
from reals import (
    DOMAIN,
    Float,
    chain,
    cos,
    equal,
    erf,
    exp,
    exp2,
    fma,
    ideal,
    lift,
    log,
    log2,
    maximum,
    minimum,
    prover,
    proves,
    read,
    row,
    rsqrt,
    sin,
    sqrt,
    tanh,
    where,
)

from equikern.ir.ops import Op
from equikern.ir.types import BOOL, F32, I8
from equikern.semantics import rewrite
from equikern.semantics.terms import Input, constant, node

INF = math.inf
NAMES = {"x": ("x", 0), "y": ("y", 0), "z": ("z", 0), "w": ("x", 1), "p": ("pos", 0), "q": ("pos", 1)}
NAMES |= {"u": ("unit", 0), "m": ("masked", 0), "junk": ("z", 0, True)}


def clip(value, low, high):
    return minimum(maximum(value, low), high)


# The other side, a kernel that equals it, and one that does not.
RULES = {
    "distribute": lambda x, y, z, **_: ((x + y) * z, fma(x, z, z * y), fma(x, z, y)),
    "neighbour": lambda x, w, **_: ((x + w) * (x - w), x * x - w * w, w * w - x * x),
    "cancel a divisor": lambda x, y, p, **_: (x, x * p / p, x * y / y),
    "zero times": lambda x, y, junk, **_: (x, x + 0 * y, x + 0 * junk),
    "zero times infinity": lambda x, y, m, **_: (x, x + (y - y), x + (m - m)),
    "defined divisor": lambda x, y, z, **_: (x / y, x * (1 / y), x * z / (y * z)),
    "a pole that is absorbed": lambda x, y, **_: (exp(-1 / (y * y + 1)), 1 / exp(1 / (y * y + 1)), exp(-1 / (y * y))),
    "fractions": lambda p, q, **_: (1 / p + 1 / q, (p + q) / (p * q), (p - q) / (p * q)),
    "exponents add": lambda x, y, **_: (exp(x + y), exp(x) * exp(y), exp(x) + exp(y)),
    "base two": lambda x, **_: (exp(x), exp2(x * math.log2(math.e)), exp2(x * 1.4427)),
    "log base two": lambda p, **_: (log(p), log2(p) * math.log(2), log2(p) * 0.693),
    "exp of log": lambda x, p, **_: (p, exp(log(p)), exp(log(p * x)) / x),
    "exp of log of a negative": lambda x, **_: (abs(x), exp(log(abs(x))), exp(log(x))),
    "log of a product": lambda p, q, x, **_: (log(p * q), log(p) + log(q), log(p * x) + log(q / x)),
    "softplus": lambda x, **_: (log(1 + exp(x)), maximum(x, 0) + log(1 + exp(-abs(x))), x + log(1 + exp(-abs(x)))),
    "root squared": lambda x, **_: (abs(x), sqrt(abs(x)) * sqrt(abs(x)), sqrt(x) * sqrt(x)),
    "root of a square": lambda x, **_: (sqrt(x * x), abs(x), x),
    "root of a product": lambda x, p, **_: (sqrt(4 * p), 2 * p * rsqrt(p), sqrt(4 * p * x) * rsqrt(x)),
    "root of a defined": lambda x, y, **_: (sqrt(x * y), sqrt(y * x * 4) / 2, sqrt(x) * sqrt(y)),
    "a floor under a root": lambda x, y, **_: (
        y / maximum(sqrt(x * x + y * y), ideal("1e-6")),
        y * rsqrt(maximum(x * x + y * y, 1e-12)),
        y * rsqrt(maximum(x * x + y * y, 1e-6)),
    ),
    "sigmoid": lambda x, **_: (1 / (1 + exp(-x)), exp(x) / (exp(x) + 1), exp(-x) / (exp(-x) + 1)),
    "sigmoid by tanh": lambda x, **_: (1 / (1 + exp(-x)), 0.5 * tanh(0.5 * x) + 0.5, 0.5 * tanh(x) + 0.5),
    "stable sigmoid": lambda x, **_: (
        1 / (1 + exp(-x)),
        where(x >= 0, 1 / (1 + exp(-abs(x))), 1 - 1 / (1 + exp(-abs(x)))),
        1 / (1 + exp(-abs(x))),
    ),
    "odd": lambda x, y, **_: (tanh(x - y) + erf(-x), -tanh(y - x) - erf(x), tanh(y - x) - erf(x)),
    "even": lambda x, **_: (cos(x) * sin(x), -cos(-x) * sin(-x), cos(-x) * sin(-x)),
    "relu": lambda x, **_: (maximum(x, 0), where(x < 0, 0, x), where(x < 1, 0, x)),
    "relu by abs": lambda x, **_: (maximum(x, 0), (x + abs(x)) / 2, (x - abs(x)) / 2),
    "leaky": lambda x, **_: (where(x > 0, x, x / 4), maximum(x, x * 0.25), minimum(x, x * 0.25)),
    "elu": lambda x, y, **_: (
        where(x > 0, x, y * (exp(x) - 1)),
        where(x >= 0, x, fma(y, exp(x), -y)),
        where(x >= 0, x, y * exp(x)),
    ),
    "a boundary": lambda x, y, **_: (where(x > 1, y, 0), where(x <= 1, 0, y), where(x >= 1, y, 0)),
    "clamp": lambda x, **_: (clip(x, -5, 5), maximum(minimum(x, 5), -5), maximum(minimum(x, -5), 5)),
    "crossed clamp": lambda x, **_: (clip(x, 5, -5), -5, maximum(minimum(x, -5), 5)),
    "clamp by ranges": lambda u, x, **_: (u, clip(u, -1, 1), clip(u, -1, 0.5)),
    "hard swish": lambda x, **_: (
        x * clip(x + 3, 0, 6) / 6,
        where(x <= -3, 0, where(x >= 3, x, x * (x + 3) * (1 / 6))),
        where(x <= -3, 0, where(x >= 2, x, x * (x + 3) * (1 / 6))),
    ),
    "maxima": lambda x, y, z, **_: (
        maximum(maximum(x, y), z) * 2,
        maximum(2 * x, 2 * maximum(z, y)),
        maximum(2 * x, -2 * maximum(-z, -y)),
    ),
    "guarded divisor": lambda x, y, **_: (
        where(equal(y, 0), 0, x / y),
        where(abs(y) > 0, x * (1 / y), 0),
        where(y >= 0, x * (1 / y), 0),
    ),
    "guarded log": lambda x, **_: (
        where(x > 0, x * log(x), 0),
        where(x <= 0, 0, log(x) * x),
        where(x < 0, 0, log(x) * x),
    ),
    "masked weight": lambda x, y, **_: (
        where(y > 0, exp(x), 0),
        exp(where(y > 0, x, -INF)),
        exp(where(y > 0, x, INF)),
    ),
    "infinite input": lambda m, x, **_: (exp(m + x), exp(m) * exp(x), exp(m + x - m) * exp(m)),
    "infinite output": lambda m, x, **_: (m + x, 2 * (m * 0.5) + x, maximum(m, -1e30) + x),
    "increment": lambda x, y, z, **_: (x + where(z > 0, y, 0), where(z > 0, x + y, x), where(z > 0, x, x + y)),
    "a third": lambda x, **_: (x / 3, x * (1 / 3), x * 0.33333),
    "a constant of the other side": lambda x, **_: (
        x * sqrt(2 / ideal("pi")),
        x * 0.7978845608,
        x * 0.79788,
    ),
    "a folded scale": lambda x, **_: (
        exp(x / sqrt(ideal(128))),
        exp2(x * (math.log2(math.e) / math.sqrt(128))),
        exp2(x * (math.log2(math.e) / math.sqrt(127))),
    ),
    "one is not read": lambda x, z, **_: (z, fma(x, 1, -x) * 2**23 + z, fma(x, 1.00000012, -x) * 2**23 + z),
    "one reading each": lambda x, y, **_: (x / 3 + y / 3, x * (1 / 3) + y * (1 / 3), x * (1 / 3) + y * 0.33333331),
}


@pytest.mark.parametrize("rule", RULES)
def test_rule(rule):
    other, right, wrong = RULES[rule](**{name: read(*place) for name, place in NAMES.items()})
    assert proves(right, other)
    assert not proves(wrong, other)


def test_a_reference_may_fold_the_constants_of_the_kernel():
    x = read("x")
    assert proves(x / sqrt(lift(96)), x * 96**-0.5)
    assert not proves(x / sqrt(lift(96)), x * 97**-0.5)


def test_what_is_left_is_told_in_the_syntax_of_lemmas():
    x, y, by = read("x"), read("y"), prover()
    assert not proves(y * sin(x) * sin(x), y - y * cos(x) * cos(x), by=by)
    assert by.stuck() in (
        'statement = "sin(a) ** 2 == 1 - cos(a) ** 2"',
        'statement = "cos(a) ** 2 == 1 - sin(a) ** 2"',
    )
    assert not proves(sqrt(x + 1) * 0, 0, by=by)
    assert by.stuck() == "a value may be NaN or infinite unless 0 <= 1 + a"


def test_given_counts():
    x, y = read("x"), read("y")
    assert proves(x, abs(x), given=x >= 0)
    assert proves(x * y / y, x, given=y > 0)
    assert not proves(x, abs(x), given=x >= -1)
    assert not proves(x * y / y, x, given=y >= 0)


def test_nothing_is_proved_of_a_side_that_is_never_defined():
    x = read("x")
    assert not proves(x, exp(x - INF) / exp(x - INF))
    assert not proves(x, x / (x - x))


def test_a_pole_that_the_other_side_absorbs_is_not_excluded():
    x = read("x")
    assert not proves(x * x / x, 1 / (1 / x))


def test_garbage_is_not_equal_to_itself():
    assert not proves(read("z", garbage=True), read("z", garbage=True))


def test_a_reading_is_listed_and_then_kept():
    x, by = read("x"), prover()
    assert proves(x * 0.1, x / 10, by=by)
    assert by.proof.assumptions == ["the f32 constant 0.100000001 is read as 1 / 10"]
    assert not proves(x * 0.1, x * ideal(13421773) / 2**27, by=by)
    assert proves(x * 0.1, x * ideal(13421773) / 2**27)


def test_a_power_that_is_infinite_at_zero_is_no_divisor_there():
    x = abs(read("x"))
    kernel = 1 / (where(x > 0, exp(-log(x)), 0) + 1)
    assert proves(kernel, where(x > 0, x / (1 + x), 1))
    assert not proves(kernel, x / (1 + x))


def test_a_vote_that_fails_says_nothing_of_one_lane():
    z, votes = read("z"), [read("x", lane) > 0 for lane in range(8)]
    ballot = rewrite.concat([vote.term for vote in votes])
    unanimous = rewrite.build(rewrite.plain(Op.EQ, BOOL, I8), ballot, constant(I8, 255))
    neither = Float(rewrite.negate(rewrite.either(unanimous, (z > 0).term)))
    assert proves(maximum(z, 0), 0, given=neither)
    assert not proves(maximum(read("x"), 0), 0, given=neither)


def test_a_twin_that_a_goal_already_reads_is_not_its_tensor():
    twin = Float(node(Input(F32, "x", len(DOMAIN.buffers))))
    padded, total, by = chain([twin, *(y * 0 for y in row("y", 12))]), chain(row("z", 20)), prover()
    assert not any(proves(total * z * read("x"), total * z * padded, by=by) for z in row("z", 4, start=1))
