"""Tensor expressions: a tensor is a shape and a formula for its element at a general index.

Every NumPy or PyTorch operation lowers to these few nodes. A size expression is one with no tensors in it.

The operands of an `Apply` have the type of its result, unless the table says otherwise: every conversion is a "cast".
Integers wrap at their type. Under bits each float node rounds once, to nearest; otherwise nothing rounds.

    add sub mul neg abs       integers and floats
    maximum minimum           a NaN operand gives NaN
    pow                       integers and floats
    floordiv mod              integers, rounding down; undefined for a divisor of 0
    and or xor not            integers and truths, bit by bit
    shl shr                   integers; a count outside the width shifts everything out
    div fma sqrt exp exp2 log log2 sin cos tanh erf floor round pi      floats; "round" ties to even
    eq lt le                  a truth, from two operands of one type
    where                     a truth and two values. The side not taken may be undefined
    cast                      from any type but to a truth. A float goes to an integer toward zero, and clamps
    index                     of i and n: i, or i + n if i is negative; undefined unless -n <= i < n

An `Element` is in range wherever it is evaluated: an index that might not be is an "index", which stands nowhere else.
A `Reduce` is a sum, prod, max or min in no particular order. It stands only at the root of a `Computed` tensor,
and its extent may depend on that tensor's axes.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from attrs import frozen

from equikern.ir.ops import Flag, Op, Operation, Rounding
from equikern.ir.source import InputError
from equikern.ir.types import BOOL, DTYPES, TRUTH, DType, Type

INDEX = DTYPES["i64"]  # of sizes and axes
MAX_BITS = 4096  # of an exact number

FLOAT_FUNCTIONS = ("sqrt", "exp", "exp2", "log", "log2", "sin", "cos", "tanh", "erf")


@frozen(cache_hash=True)
class Number:
    """Exact. A `float` is only ever an infinity or NaN."""

    value: int | Fraction | float
    dtype: DType


@frozen(cache_hash=True)
class Size:
    name: str


@frozen(eq=False)
class Axis:
    """An index variable, bound by a `Computed` tensor or a `Reduce`. It runs from 0 up to `extent`."""

    extent: Expr


@frozen(cache_hash=True)
class Apply:
    function: str
    operands: tuple[Expr, ...]
    dtype: DType


@frozen(cache_hash=True)
class Reduce:
    function: str
    axis: Axis
    body: Expr
    dtype: DType


@frozen(cache_hash=True)
class Element:
    tensor: Tensor
    index: tuple[Expr, ...]


@frozen(cache_hash=True)
class Given:
    """A tensor of the contract, as it stands at launch."""

    name: str
    shape: tuple[Expr, ...]
    dtype: DType


@frozen(eq=False)
class Computed:
    axes: tuple[Axis, ...]
    body: Expr
    dtype: DType

    @property
    def shape(self) -> tuple[Expr, ...]:
        return tuple(axis.extent for axis in self.axes)


Expr = Number | Size | Axis | Apply | Reduce | Element
Tensor = Given | Computed
Exact = int | Fraction | float


def whole(value: int) -> Number:
    return Number(value, INDEX)


def dtype_of(expr: Expr) -> DType:
    if isinstance(expr, Size | Axis):
        return INDEX
    return expr.tensor.dtype if isinstance(expr, Element) else expr.dtype


def parts(expr: Expr) -> tuple[Expr, ...]:
    """The expressions directly below this one, in the same scope."""
    match expr:
        case Apply():
            return expr.operands
        case Element():
            return expr.index
        case Reduce():
            return expr.axis.extent, expr.body
    return ()


def walk(roots: Iterable[Expr], *, deep: bool = True) -> Iterator[Expr]:
    """Each node once; if `deep`, also those of the computed tensors that are read."""
    seen: set[int] = set()
    pending = list(roots)
    while pending:
        expr = pending.pop()
        if id(expr) not in seen:
            seen.add(id(expr))
            yield expr
            pending += parts(expr)
            if deep and isinstance(expr, Element) and isinstance(expr.tensor, Computed):
                pending.append(expr.tensor.body)


_FLOAT_OPS = {
    **{name: Op[name.upper()] for name in (*FLOAT_FUNCTIONS, "fma", "round")},
    **{name: Op[f"F{name.upper()}"] for name in ("add", "sub", "mul", "div", "neg", "abs", "eq", "lt", "le")},
}


def float_operation(function: str, type: Type) -> Operation:
    """The instruction for a function of floats of this type, other than pow, pi, where and cast."""
    if function in ("maximum", "minimum"):
        return Operation(Op.FMAX if function == "maximum" else Op.FMIN, type, flags=Flag.NAN)
    if function == "floor":
        return Operation(Op.ROUND, type, rounding=Rounding.DOWN)
    if function in ("eq", "lt", "le"):
        return Operation(_FLOAT_OPS[function], BOOL, type)
    return Operation(_FLOAT_OPS[function], type)


def evaluate(expr: Expr, sizes: Mapping[str, int]) -> Exact:
    """The value of a size expression, with unbounded integers. It is a `float` only where no fraction is exact."""
    try:
        return _evaluate(expr, sizes)
    except (ArithmeticError, ValueError) as error:
        cause = "it divides by zero" if isinstance(error, ZeroDivisionError) else str(error)
        at = ", ".join(f"{name} = {value}" for name, value in sizes.items())
        raise InputError(f"`{show(expr)}` has no value{at and ' at ' + at}: {cause}") from None


def _evaluate(expr: Expr, sizes: Mapping[str, int]) -> Exact:
    match expr:
        case Number():
            return expr.value
        case Size():
            return sizes[expr.name]
        case Apply("where", (condition, yes, no)):
            return _evaluate(yes if _evaluate(condition, sizes) else no, sizes)
        case Apply("and" | "or" as function, (left, right)) if expr.dtype == TRUTH:
            first = _evaluate(left, sizes)
            return first if bool(first) == (function == "or") else _evaluate(right, sizes)
        case Apply("not", (operand,)) if expr.dtype == TRUTH:
            return not _evaluate(operand, sizes)
        case Apply("cast", (operand,)):
            return _evaluate(operand, sizes) if expr.dtype.type.is_float else int(_evaluate(operand, sizes))
        case Apply():
            value: Exact = _EXACT[expr.function](*(_evaluate(operand, sizes) for operand in expr.operands))
            if not isinstance(value, float) and _width(value) > MAX_BITS:
                raise OverflowError("it is too large")
            return value
    raise ValueError("it is not an expression over the sizes")


def _width(value: int | Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Exact, exponent: Exact) -> Exact:
    if isinstance(base, float) or isinstance(exponent, float) or exponent.denominator != 1:
        return math.pow(base, exponent)
    if (_width(base) - 1) * abs(exponent.numerator) > MAX_BITS:
        raise OverflowError("it is too large")
    power = Fraction(base) ** exponent.numerator
    return power.numerator if power.denominator == 1 else power


def _root(value: Exact) -> Exact:
    if not isinstance(value, float) and value >= 0:
        root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
        if root * root == value:
            return root
    return math.sqrt(value)


def _index(position: int, extent: int) -> int:
    if not -extent <= position < extent:
        raise ValueError(f"the index {position} is outside an axis of {extent}")
    return position % extent


_EXACT: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in (*FLOAT_FUNCTIONS, "floor")},
    **{name: getattr(operator, name) for name in "add sub mul neg abs floordiv mod xor eq lt le".split()},  # noqa: SIM905
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "shl": lambda value, count: value << min(count, MAX_BITS),
    "shr": operator.rshift,
    "maximum": max,
    "minimum": min,
    "round": round,
    "div": lambda a, b: a / b if isinstance(a, float) else Fraction(a) / b,
    "fma": lambda a, b, c: a * b + c,
    "pow": _power,
    "sqrt": _root,
    "index": _index,
    "pi": lambda: math.pi,
}
REDUCTIONS = {"sum": "add", "prod": "mul", "max": "maximum", "min": "minimum"}

# Python's operators, by how tightly they bind.
_LOGIC = {"or": ("or", 1), "and": ("and", 2)}
_INFIX = {
    "eq": ("==", 4), "lt": ("<", 4), "le": ("<=", 4), "or": ("|", 5), "xor": ("^", 6), "and": ("&", 7),
    "shl": ("<<", 8), "shr": (">>", 8), "add": ("+", 9), "sub": ("-", 9),
    "mul": ("*", 10), "div": ("/", 10), "floordiv": ("//", 10), "mod": ("%", 10),
}  # fmt: skip
_NOT, _COMPARISON, _PRODUCT, _PREFIX, _ATOM = 3, 4, 10, 11, 13


def show(expr: Expr) -> str:
    """An expression as a contract would write it. Axes, which a contract cannot name, are i0, i1, ..."""
    axes: dict[Axis, str] = {}

    def inside(expr: Expr, level: int = 0) -> str:
        text, own = form(expr)
        return f"({text})" if own < level else text

    def form(expr: Expr) -> tuple[str, int]:
        match expr:
            case Number():
                return _show_number(expr)
            case Size():
                return expr.name, _ATOM
            case Axis():
                return axes.setdefault(expr, f"i{len(axes)}"), _ATOM
            case Element(tensor, index):
                name = tensor.name if isinstance(tensor, Given) else "<computed>"
                return (f"{name}[{', '.join(map(inside, index))}]" if index else name), _ATOM
            case Reduce(function, axis, body):
                return f"{function}({inside(body)} for {inside(axis)} in range({inside(axis.extent)}))", _ATOM
            case Apply("pi"):
                return "pi", _ATOM
            case Apply("cast", (operand,), dtype):
                return (f'cast({inside(operand)}, "{dtype}")', _ATOM) if dtype.size < 8 else form(operand)
            case Apply("not", (Apply("eq", (left, right)),)):
                return f"{inside(left, _COMPARISON + 1)} != {inside(right, _COMPARISON + 1)}", _COMPARISON
            case Apply("not", (operand,), dtype) if dtype == TRUTH:
                return f"not {inside(operand, _NOT)}", _NOT
            case Apply("not" | "neg" as function, (operand,)):
                return ("-" if function == "neg" else "~") + inside(operand, _PREFIX), _PREFIX
            case Apply("pow", (base, exponent)):
                return f"{inside(base, _ATOM)} ** {inside(exponent, _PREFIX)}", _PREFIX + 1
            case Apply(function, (left, right), dtype) if function in _INFIX:
                sign, level = (_LOGIC if dtype == TRUTH and function in _LOGIC else _INFIX)[function]
                return f"{inside(left, level + (level == _COMPARISON))} {sign} {inside(right, level + 1)}", level
        name = {"maximum": "max", "minimum": "min"}.get(expr.function, expr.function)
        return f"{name}({', '.join(map(inside, expr.operands))})", _ATOM

    return inside(expr)


def _show_number(number: Number) -> tuple[str, int]:
    value, level = number.value, _PREFIX if number.value < 0 else _ATOM
    if number.dtype == TRUTH:
        return str(bool(value)), _ATOM
    if isinstance(value, float) or value.denominator == 1:
        return str(value), level
    if _width(value) < 1000 and Fraction(repr(float(value))) == value:
        return repr(float(value)), level
    return f"{value.numerator} / {value.denominator}", _PRODUCT
