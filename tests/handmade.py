"""Short ways to write terms and domains in tests."""

import functools
import math
from fractions import Fraction

from equikern.ir.ops import Flag, Op, Operation
from equikern.ir.types import BOOL, DTYPES, F32, I64
from equikern.semantics.domain import Buffer, Domain
from equikern.semantics.ieee import formats
from equikern.semantics.terms import Ideal, Input, constant, node

NAMES = "xyzw"


def buffer(name, dtype="f32", shape=(64,), strides=None, **keys):
    dense = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return Buffer(name, NAMES.index(name), DTYPES[dtype], shape, strides or dense, **keys)


def domain(*buffers, **keys):
    return Domain({one.name: one for one in buffers or map(buffer, NAMES)}, **keys)


def read(name, offset=0, type=F32, base=(), at=None, garbage=False):
    operands = [] if at is None else [node(Operation(Op.EXTEND, I64, at.type, Flag.SIGNED), [at])]
    return node(Input(type, name, NAMES.index(name), base, garbage), operands, offset)


def literal(value, type=F32):
    return constant(type, formats.nearest(type, value))


def ideal(value):
    return node(Ideal(F32, Fraction(value)))


def op(name, *operands, type=None, **keys):
    """An operation on the type of its last operand. A bare number takes the type of the others."""
    code, source = Op[name.upper()], next(x.type for x in reversed(operands) if isinstance(x, tuple))
    number = functools.partial(literal, type=source) if source.is_float else functools.partial(constant, source)
    operands = [x if isinstance(x, tuple) else number(x) for x in operands]
    type = type or (BOOL if code.signature.startswith("1") else source)
    return node(Operation(code, type, source if "s" in code.signature else None, **keys), operands)


def fold(name, terms):
    return functools.reduce(functools.partial(op, name), terms)
