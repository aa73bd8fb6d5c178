"""Float terms by hand and at random, and inputs for them."""

import numpy as np

from equikern.engine.floats.population import Population
from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.types import BF16, BOOL, DTYPES, F16, F32, I32
from equikern.semantics.domain import Buffer, Domain
from equikern.semantics.evaluate import Bits, Point
from equikern.semantics.ieee import formats, matrix
from equikern.semantics.ieee.possible import Possible, reach_of
from equikern.semantics.inputs import Inputs
from equikern.semantics.rewrite import build, select
from equikern.semantics.terms import Input, constant, node

COUNT = 8


def domain(limits=None):
    """The tensors are named for their formats."""
    names = "f32", "f16", "bf16", "f64"
    return Domain({n: Buffer(n, axis, DTYPES[n], (COUNT,), (1,), range=limits) for axis, n in enumerate(names)})


def element(offset, type=F32):
    return node(Input(type, type.name, domain().buffers[type.name].axis), (), offset)


def number(value, type=F32):
    return constant(type, formats.nearest(type, float(value)))


def op(name, *operands, flags=Flag.NONE, rounding=Rounding.NEAREST, data=None):
    type = next(x.type for x in operands if not isinstance(x, int | float))
    operands = [number(x, type) if isinstance(x, int | float) else x for x in operands]
    if Op[name] in (Op.FEQ, Op.FLT, Op.FLE):
        return build(Operation(Op[name], BOOL, type, flags), *operands)
    return build(Operation(Op[name], type, None, flags, rounding, data=data), *operands)


def convert(x, type, flags=Flag.NONE, rounding=Rounding.NEAREST):
    return build(Operation(Op.CONVERT, type, x.type, flags, rounding), x)


def on_bits(name, x, bits):
    return build(Operation(Op[name], I32), x, constant(I32, bits) if isinstance(bits, int) else bits)


def samples(limits=None, width=2048):
    """One point with many columns: special values, ties and ordinary ones."""
    buffers = domain(limits).buffers
    elements = dict.fromkeys(buffers, np.arange(COUNT))
    return Population(Point({}, Inputs(buffers)), elements, [], patterns=True, width=width).points()


class Extreme(Bits):
    """Each approximation gives one end of what its error allows."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def function(self, head):
        nominal = super().function(head)
        if Flag.APPROX not in getattr(head, "flags", Flag.NONE):
            return nominal

        def extreme(*operands):
            possible = Possible(matrix.DEVICE)
            values, nan = reach_of(possible.function(head)(*(possible.from_bits(head.type, x) for x in operands)))
            end = np.where(self.random.random(np.shape(values.low)) < 0.5, values.low, values.high)
            return np.where(nan | ~np.isfinite(end), nominal(*operands), formats.encode(head.type, end))

        return extreme


def random_term(random, inputs, size, tricks=False):
    """With `tricks`, some operations are on the bits of floats."""
    terms = [element(k) for k in range(inputs)]

    def pick():
        if random.random() < 0.2:
            return number(random.choice([0.0, -0.0, 1, -1, 0.5, 2, 3, 0.1, -7.25, 1e-3, 1e4, 2.0**-126]))
        return random.choice(terms[-4:] if random.random() < 0.6 else terms)

    def rounded(name, count):
        flags = random.choice([Flag.NONE] * 6 + [Flag.FTZ, Flag.SAT])
        rounding = random.choice([Rounding.NEAREST] * 6 + [Rounding.ZERO, Rounding.UP, Rounding.DOWN])
        return op(name, terms[-1], *(pick() for _ in range(count - 1)), flags=flags, rounding=rounding)

    def softmax():
        xs = [pick() for _ in range(3)]
        top = op("FMAX", op("FMAX", xs[0], xs[1]), xs[random.choice([2, 2, 1])])
        es = [op("EXP2", op("FSUB", x, top), flags=Flag.APPROX) for x in xs]
        total = op("FADD", op("FADD", es[0], es[1]), es[random.choice([2, 2, 0])])
        return op("FDIV", op("FMA", es[0], pick(), op("FMUL", es[random.choice([1, 2])], pick())), total)

    def norm():
        a, b = pick(), pick()
        squares = op("FMA", a, a, op("FMA", b, random.choice([a, b, b]), number(1e-3)))
        return op("FMUL", random.choice([a, b, pick()]), op("RSQRT", op("FMUL", squares, 0.5), flags=Flag.APPROX))

    makers = [
        *(lambda name=name: rounded(name, 2) for name in ("FADD", "FADD", "FSUB", "FMUL", "FMUL", "FDIV")),
        lambda: rounded("FMA", 3),
        lambda: op(random.choice(["FMIN", "FMAX", "COPYSIGN"]), pick(), pick()),
        lambda: op(random.choice(["FNEG", "FABS", "ROUND"]), pick()),
        lambda: op(random.choice(["SQRT", "RCP"]), op("FADD", op("FABS", pick()), random.choice([0, 0.25]))),
        lambda: op(random.choice(["EXP2", "TANH", "SIN", "LOG2"]), pick(), flags=Flag.APPROX),
        lambda: convert(convert(pick(), random.choice([F16, BF16])), F32),
        lambda: select(op(random.choice(["FLT", "FLE"]), pick(), pick()), pick(), pick()),
        softmax,
        norm,
    ]
    steps = {"AND": [0x7FFFFFFF, 0x7FFFFF, 0xFFFF0000], "OR": [0x3F800000], "XOR": [1 << 31], "ADD": [1 << 23, 5]}
    steps |= {"SHR": [1], "SHL": [1], "SUB": [1 << 22]}

    def trick():
        name = random.choice(list(steps))
        return op("FMUL", number(1), on_bits(name, terms[-1], random.choice(steps[name])))

    for _ in range(size):
        terms.append(random.choice(makers + [trick] * 5 * tricks)())
    return terms[-1]
