"""Float terms written with Python's operators, and the prover on them."""

import functools
import math
from fractions import Fraction

from equikern.engine.algebra import Prover
from equikern.engine.options import Options
from equikern.ir.ops import Op
from equikern.ir.types import BOOL, DTYPES, F32
from equikern.semantics import rewrite
from equikern.semantics.domain import Buffer, Domain
from equikern.semantics.ieee import formats
from equikern.semantics.proof import Proof
from equikern.semantics.terms import TRUE, Ideal, Input, constant, node

RANGES = {"x": None, "y": None, "z": None, "pos": (Fraction(1, 8), 8), "unit": (-1, 1), "masked": (-math.inf, 9)}
DOMAIN = Domain(
    {
        name: Buffer(name, axis, DTYPES["f32"], (1 << 20,), (1,), range=bounds)
        for axis, (name, bounds) in enumerate(RANGES.items())
    }
)


def operator(op, swap=False, type=F32):
    def apply(*operands):
        terms = [lift(operand).term for operand in (operands[::-1] if swap else operands)]
        return Float(rewrite.build(rewrite.plain(op, type, F32 if type == BOOL else None), *terms))

    return apply


class Float:
    def __init__(self, term):
        self.term = term

    __add__ = __radd__ = operator(Op.FADD)
    __mul__ = __rmul__ = operator(Op.FMUL)
    __sub__, __rsub__ = operator(Op.FSUB), operator(Op.FSUB, swap=True)
    __truediv__, __rtruediv__ = operator(Op.FDIV), operator(Op.FDIV, swap=True)
    __lt__, __gt__ = operator(Op.FLT, type=BOOL), operator(Op.FLT, swap=True, type=BOOL)
    __le__, __ge__ = operator(Op.FLE, type=BOOL), operator(Op.FLE, swap=True, type=BOOL)
    __neg__, __abs__ = operator(Op.FNEG), operator(Op.FABS)


exp, exp2, log, log2, sqrt, rsqrt = map(operator, (Op.EXP, Op.EXP2, Op.LOG, Op.LOG2, Op.SQRT, Op.RSQRT))
tanh, erf, sin, cos, fma = map(operator, (Op.TANH, Op.ERF, Op.SIN, Op.COS, Op.FMA))
maximum, minimum, equal = operator(Op.FMAX), operator(Op.FMIN), operator(Op.FEQ, type=BOOL)


def lift(value):
    """A Python number is a kernel's f32 literal."""
    return value if isinstance(value, Float) else Float(constant(F32, formats.nearest(F32, float(value))))


def ideal(value):
    return Float(node(Ideal(F32, value if value == "pi" else Fraction(value))))


def read(name, offset=0, garbage=False):
    return Float(node(Input(F32, name, DOMAIN.buffers[name].axis, garbage=garbage), offset=offset))


def row(name, count, start=0, step=1):
    return [read(name, start + step * place) for place in range(count)]


def where(condition, a, b):
    return Float(rewrite.select(condition.term, lift(a).term, lift(b).term))


def chain(values, combine=Float.__add__):
    return functools.reduce(combine, values)


def tree(values, combine=Float.__add__):
    half = len(values) // 2
    return combine(tree(values[:half], combine), tree(values[half:], combine)) if half else values[0]


def prover(masks=True, **options):
    return Prover(Proof(), Options(**options), masks)


def proves(kernel, other, given=None, by=None):
    return (by or prover()).prove(lift(kernel).term, lift(other).term, given.term if given else TRUE, DOMAIN)
