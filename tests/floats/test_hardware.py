"""The float semantics against what an sm_90 GPU computed: through the solvers, on tensor cores, and approximately.

The files are samples. EQUIKERN_RECORDINGS may name a folder of whole recordings, which are then put to every solver.
"""

import os
import re
import time
from pathlib import Path

import numpy as np
import pytest
from ptx_snippets import lowered

from equikern.backends import formulas as smt
from equikern.backends.race import check, using
from equikern.ir.ops import Flag, Layout, Op, Operation
from equikern.ir.program import Immediate
from equikern.ir.types import TYPES, DType, integer
from equikern.semantics import rewrite
from equikern.semantics.domain import Buffer, Domain
from equikern.semantics.ieee import formats, matrix, reach
from equikern.semantics.ieee.encoding import Patterns
from equikern.semantics.ieee.possible import Possible, reach_of
from equikern.semantics.smt.encoder import Encoder
from equikern.semantics.smt.integers import Vectors
from equikern.semantics.terms import Dot, Input, constant, node

DATA = Path(__file__).parents[1] / "data"
WHOLE = os.environ.get("EQUIKERN_RECORDINGS")
FILES = [np.load(path) for path in sorted(Path(WHOLE or DATA / "ptx").glob("*.npz"))]
FORMS = {str(text): (file, key) for file in FILES for text, key in file["index"]}
FLOAT_FORMS = [t for t in FORMS if re.search(r"f\d\d|e\dm\d", t) and not re.search(r"mma|approx|full", t)]
TENSOR_CORES = np.load(DATA / "floats" / "tensor_cores.npz")
APPROXIMATIONS = np.load(DATA / "floats" / "approximations.npz")
SOLVERS = ["bitwuzla", "z3", "cvc5"] if WHOLE else ["bitwuzla"]


def lowered_form(text, given, expected):
    """Between a load of each operand and a store of each result. Predicates pass through 16 bits."""
    widths = {name: 8 * dtype[name].itemsize for dtype in (given, expected) for name in dtype.names}
    truths = {name for dtype in (given, expected) for name in dtype.names if dtype[name].kind == "b"}
    lines = ["mov.b64 %d0, 0;", *(f".reg .{'pred' if n in truths else f'b{w}'} {n};" for n, w in widths.items())]
    for n in given.names:
        lines.append(
            f"ld.global.b16 %h0, [%d0]; setp.ne.b16 {n}, %h0, 0;"
            if n in truths
            else f"ld.global.b{widths[n]} {n}, [%d0];"
        )
    lines.append(text)
    for n in expected.names:
        lines.append(
            f"selp.b16 %h0, 1, 0, {n}; st.global.b16 [%d0], %h0;"
            if n in truths
            else f"st.global.b{widths[n]} [%d0], {n};"
        )
    return lowered("\n".join(lines))


def traced(steps, offset):
    """The terms that are loaded, each from a tensor of its own, and those that are stored."""
    held, loaded, stored = {}, [], []
    for step in steps:
        op, type = step.operation.op, step.operation.type
        operands = [constant(x.type, x.bits) if isinstance(x, Immediate) else held[x] for x in step.operands]
        if op is Op.LOAD:
            loaded.append(node(Input(integer(type.bits), str(len(loaded)), len(loaded)), (), offset))
            held[step.results[0]] = loaded[-1]
        elif op is Op.STORE:
            stored.append(rewrite.recast(operands[2], integer(type.bits)))
        elif op.is_pure:
            held[step.results[0]] = rewrite.build(step.operation, *operands)
    return loaded, stored


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("text", FLOAT_FORMS if WHOLE else FLOAT_FORMS[::2])
def test_the_solvers_agree_with_the_hardware(text, solver):
    file, key = FORMS[text]
    given, expected = file[key].ravel(), file[text].ravel()
    steps = lowered_form(text, given.dtype, expected.dtype)
    heads = [term.head for term in traced(steps, 0)[0]]
    buffers = {h.tensor: Buffer(h.tensor, h.axis, DType("bits", h.type, False), (len(given),), (1,)) for h in heads}
    m, encoder = smt.manager(), Encoder(Domain(buffers), Vectors(), Patterns())
    facts, claims = [], []
    for row in np.random.default_rng(0).choice(len(given), min(12, len(given)), replace=False).tolist():
        for terms, rows, found in zip(traced(steps, row), (given, expected), (facts, claims), strict=True):
            pairs = zip(terms, rows[row].tolist(), strict=True)
            found += [encoder.same_bits(term, constant(term.type, int(bits))) for term, bits in pairs]
    with using(solvers=[solver]):
        assert check(m.And(*facts, *encoder.constraints()), time.monotonic() + 60, origin=text).sat
        assert check(
            m.And(*facts, *encoder.constraints(), m.Not(m.And(claims))), time.monotonic() + 60, origin=text
        ).unsat


def products(key):
    unit, source, type, *saturates = key.split()
    rows = TENSOR_CORES[key].astype(np.uint64)
    a, b = np.split(rows[:, 2:], 2, axis=1)
    flags = (Flag.NONE if TYPES[type].is_float else Flag.SIGNED) | (Flag.SATFINITE if saturates else Flag.NONE)
    layout = Layout(1, 1, a.shape[1], (), (), (), unit)
    return Operation(Op.MATMUL, TYPES[type], TYPES[source], flags, data=layout), rows[:, 0], rows[:, 1], a, b


FLOAT_UNITS = [key for key in TENSOR_CORES if "i32" not in key]


@pytest.mark.parametrize("key", TENSOR_CORES)
def test_tensor_cores_round_as_recorded(key):
    operation, d, c, a, b = products(key)
    assert (matrix.dot(operation, c, a, b) == d).all()


@pytest.mark.parametrize("key", FLOAT_UNITS)
def test_tensor_cores_are_within_their_error(key):
    operation, d, c, a, b = products(key)
    source = TYPES["f32"] if operation.source == TYPES["tf32"] else operation.source
    factors = [reach.only(formats.decode(source, x[:, k])) for k in range(a.shape[1]) for x in (a, b)]
    with np.errstate(all="ignore"):
        values, nan = reach.dot_reach(operation, [reach.only(formats.decode(operation.type, c)), *factors])
    result = formats.decode(operation.type, d)
    assert np.where(np.isnan(result), nan, (values.low <= result) & (result <= values.high)).all()
    assert np.isfinite(values.most).any()


@pytest.mark.parametrize("key", FLOAT_UNITS)
def test_the_solvers_agree_with_tensor_cores(key):
    operation, d, c, a, b = products(key)
    m, floats, type, source, claims = smt.manager(), Patterns(), operation.type, operation.source, []
    for row in range(0, len(d), 64 if matrix.is_emulated(operation) else 16):
        factors = [m.BV(int(x[row, k]), source.bits) for k in range(a.shape[1]) for x in (a, b)]
        result = floats.apply(Dot(type, operation), m.BV(int(c[row]), type.bits), *factors)
        claims.append(m.Equals(result, m.BV(int(d[row]), type.bits)))
    assert check(m.And(*floats.constraints, m.Not(m.And(claims))), time.monotonic() + 60, origin=key).unsat


@pytest.mark.parametrize("opcode", APPROXIMATIONS)
def test_approximations_are_among_the_possible_results(opcode):
    d, *operands = APPROXIMATIONS[opcode].T
    names, word = "ab"[: len(operands)], f"u{TYPES[opcode.split('.')[-1]].bits // 8}"
    fields = (np.dtype([(name, word) for name in registers]) for registers in (names, "d"))
    steps = lowered_form(f"{opcode} d, {', '.join(names)};", *fields)
    (operation,) = (step.operation for step in steps if Flag.APPROX in step.operation.flags)
    possible, type = Possible(matrix.DEVICE), operation.type
    with np.errstate(all="ignore"):
        results = possible.function(operation)(*(possible.from_bits(type, x) for x in operands))
    (values, nan), result = reach_of(results), formats.decode(type, d)
    inside = np.where(np.isnan(result), nan, (values.low <= result) & (result <= values.high))
    assert inside.all(), [hex(x[~inside][0]) for x in (d, *operands)]
    assert ((results["bits"] == d) | np.isnan(result))[results["sure"]].all()
