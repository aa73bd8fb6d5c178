"""Each encoding must allow the value that the evaluator computes and, where it claims to be exact, no other."""

import itertools
import math
import random
import time
from fractions import Fraction

import pytest
from handmade import buffer, domain, literal, op, read

from equikern.backends.race import check
from equikern.ir.ops import Flag, Rounding
from equikern.ir.types import BOOL, F16, F32, I8, I16, I32
from equikern.semantics.evaluate import Doubles, Point, evaluate
from equikern.semantics.evaluate.exact import Exact, cases, to_float
from equikern.semantics.inputs import Inputs
from equikern.semantics.smt.encoder import Encoder
from equikern.semantics.smt.floats import Reals
from equikern.semantics.smt.integers import Vectors, Wholes
from equikern.semantics.smt.logic import and_, not_, or_
from equikern.semantics.symbols import Kind, Symbol, element
from equikern.semantics.terms import Index, constant, node

BINARY = ["add", "sub", "mul", "mulhi", "div", "rem", "min", "max", "and", "or", "xor", "shl", "shr"]


def encoder_for(where, theory=Wholes):
    integers = theory()
    return Encoder(where, integers, Reals(integers), local=True)


def solve(encoder, *formulas):
    answer = check(and_(*formulas, *encoder.constraints()), time.monotonic() + 20, origin="test")
    assert answer.sat or answer.unsat
    return answer


def random_integer(rng, depth):
    if not depth:
        return rng.choice([read("x", 0, I8), read("x", 1, I8), read("y", 0, I8), constant(I8, rng.getrandbits(8))])
    a, b, keys = (
        random_integer(rng, depth - 1),
        random_integer(rng, depth - 1),
        {"flags": rng.choice([Flag.NONE, Flag.SIGNED])},
    )
    match name := rng.choice([*BINARY, "lt", "eq", "wide", "concat", "popcount", "clz", "reverse"]):
        case "lt" | "eq":
            return op("select", op(name, a, b, **keys), op("extend", op(name, b, a), type=I8), b)
        case "wide":
            wide = op("mul", op("extend", a, type=I16, **keys), op("extend", b, type=I16))
            return op("extract", wide, type=I8, data=rng.randint(0, 8))
        case "concat":
            return op("extract", op("concat", a, b, type=I16), type=I8, data=rng.randint(0, 8))
        case "popcount" | "clz" | "reverse":
            return op(name, a)
        case "div" | "rem":
            return op(name, a, op("or", b, 1), **keys)
    return op(name, a, op("and", b, 15) if name.startswith("sh") else b, **keys)


@pytest.mark.parametrize("theory", [Wholes, Vectors])
def test_integers_agree_with_the_evaluator(theory):
    rng, where = random.Random(1), domain(buffer("x", "i8"), buffer("y", "u8", range=(3, 200)))
    leaves = [read("x", 0, I8), read("x", 1, I8), read("y", 0, I8)]
    for seed in range(150):
        terms = [*leaves, random_integer(rng, 2)]
        values = evaluate(terms, [Point({}, Inputs(where.buffers, seed))], Doubles())
        encoder = encoder_for(where, theory)
        *fixed, agrees = (
            encoder.value(op("eq", term, int(value[0]))) for term, value in zip(terms, values, strict=True)
        )
        assert solve(encoder, *fixed, agrees).sat
        if theory is Vectors or "function" not in and_(agrees, *encoder.constraints()).serialize():
            assert solve(encoder, *fixed, not_(agrees)).unsat


VALUES = (-math.inf, -2.5, -0.5, 0.0, 1.5, 70000.0, math.inf, math.nan)


@pytest.mark.parametrize(
    ("name", "count", "keys"),
    [
        *((name, 2, {}) for name in ("fadd", "fsub", "fmul", "fdiv", "fmin", "fmax", "feq", "flt", "fle")),
        *((name, 1, {}) for name in ("fneg", "fabs", "rcp")),
        *(("round", 1, {"rounding": rounding}) for rounding in Rounding),
        *(("convert", 1, {"flags": flag, "type": F16}) for flag in (Flag.SAT, Flag.RELU, Flag.SATFINITE)),
        ("fmax", 2, {"flags": Flag.NAN}),
    ],
)
def test_extended_reals_agree_with_the_evaluator(name, count, keys):
    encoder, point = encoder_for(domain()), Point({}, Inputs(domain().buffers))
    reals, agreements = encoder.floats, []
    for operands in itertools.product(VALUES, repeat=count):
        term = op(name, *map(literal, operands), **keys)
        ((exact,),), value = evaluate([term], [point], Exact(128, True)), encoder.value(term)
        if term.type == BOOL:
            agreements.append(value if exact else not_(value))
        else:
            numbers = (
                reals.number(Fraction(int(x.p), int(x.q)) if hasattr(x, "q") else to_float(x)) for x in cases(exact)
            )
            agreements.append(or_(*(or_(and_(value.nan, x.nan), reals.equal(value, x)) for x in numbers)))
    assert solve(encoder, not_(and_(*agreements))).unsat


def test_conversion_to_an_integer_clamps():
    encoder = encoder_for(domain())
    whole = op("to_int", read("x"), type=I8, flags=Flag.SIGNED, rounding=Rounding.ZERO)
    is_least, is_low = encoder.value(op("eq", whole, 128)), encoder.value(op("fle", read("x"), -128.0))
    assert solve(encoder, or_(and_(is_least, not_(is_low)), and_(is_low, not_(is_least)))).unsat


def test_finite_inputs_raise_no_flags():
    value = encoder_for(domain()).value(op("fma", read("x"), op("exp", read("y")), op("fmax", read("z"), 0.0)))
    assert value.nan.is_false() and value.infinite.is_false()


@pytest.mark.parametrize("theory", [Wholes, Vectors])
def test_reads_that_may_alias_are_congruent_and_models_replay(theory):
    block = Symbol("block", Kind.BLOCK, 0, 9)
    row = element("y", (((block,), 1),), -3, 20)
    where = domain(buffer("x"), buffer("y", "i32", range=(-3, 20)), bounds={row: (4, 7)})
    differ = op("flt", read("x", 1, base=(((row,), 1),)), read("x", 6))
    for value, possible in (5, False), (7, True), (8, False):
        encoder = encoder_for(where, theory)
        condition = op("and", differ, op("eq", read("y", 3, I32), value))
        condition = op("and", condition, op("eq", node(Index(I32, (((block,), 1),))), 3))
        answer = solve(encoder, encoder.value(condition))
        assert answer.sat == possible
        if possible:
            assert evaluate([condition], [encoder.point(answer.model, Inputs(where.buffers))], Doubles())[0]


def test_a_range_admits_only_its_own_infinity():
    where = domain(buffer("x", range=(-math.inf, 3)))
    for value, possible in (-math.inf, True), (math.inf, False), (3.0, True), (4.0, False):
        encoder = encoder_for(where)
        assert solve(encoder, encoder.value(op("feq", read("x", type=F32), value))).sat == possible
