"""Operations on each element, with broadcasting and promotion. On Python's scalars alone they give a scalar."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from fractions import Fraction

from equikern.frontends.tensors import indices
from equikern.frontends.tensors.core import Operand, broadcast_shapes, build, is_within, spread, tensor
from equikern.frontends.tensors.indices import ONE, ZERO
from equikern.frontends.tensors.promotion import DOUBLE, as_float, common_type, convert, fits, is_scalar, type_of
from equikern.ir.source import InputError
from equikern.ir.tensor import FLOAT_FUNCTIONS, INDEX, Apply, Computed, Expr, Given, Number, Tensor, evaluate, show
from equikern.ir.types import DTYPES, TRUTH, DType

MAX_SCALAR = 200  # nodes

_BITWISE = {"and": "&", "or": "|", "xor": "^", "not": "~", "shl": "<<", "shr": ">>"}
_ON_TRUTHS = {"add": "or", "maximum": "or", "mul": "and", "minimum": "and"}
_COMPARISONS = ("eq", "lt", "le")


def scalar(value: bool | int | Fraction | float) -> Expr:
    """A Python number. A float stands for its shortest decimal spelling, so that 0.1 is a tenth."""
    if isinstance(value, int):
        return Number(int(value), TRUTH if isinstance(value, bool) else INDEX)
    if isinstance(value, float) and repr(value) == "-0.0":
        return Apply("neg", (Number(0, DOUBLE),), DOUBLE)
    with contextlib.suppress(ValueError):  # infinities and NaN stay floats
        value = Fraction(str(value))
    return Number(value, DOUBLE)


def mapped(formula: Callable[..., Expr], *operands: Operand) -> Operand:
    """`formula` of the operands' elements, as they are."""
    scalars = [operand for operand in operands if isinstance(operand, Expr)]
    if len(scalars) == len(operands):
        if not is_within(result := formula(*scalars), MAX_SCALAR):
            raise InputError(f"an expression over the sizes has more than {MAX_SCALAR} parts")
        return result
    sources = [tensor(operand) for operand in operands]
    shape = broadcast_shapes(*(source.shape for source in sources))
    return build(shape, lambda *index: formula(*(spread(source, index) for source in sources)))


def cast(operand: Operand, dtype: DType) -> Tensor:
    return tensor(operand if type_of(operand) == dtype else mapped(lambda element: convert(element, dtype), operand))


def apply(function: str, *operands: Operand) -> Operand:
    """A function of `ir.tensor`, other than where, cast, index and pi, with NumPy's types."""
    dtype = _working_type(function, operands)
    if dtype == TRUTH:
        function = _ON_TRUTHS.get(function, function)
    if dtype.type.is_float and function in ("floordiv", "mod"):
        quotient = apply("floor", apply("div", *operands))
        return quotient if function == "floordiv" else apply("sub", operands[0], apply("mul", quotient, operands[1]))
    if function in ("floor", "round") and not dtype.type.is_float:
        return operands[0]
    result_type = TRUTH if function in _COMPARISONS else dtype
    result = mapped(lambda *values: Apply(function, tuple(convert(v, dtype) for v in values), result_type), *operands)
    return _folded(result) if isinstance(result, Apply) else result


def _working_type(function: str, operands: tuple[Operand, ...]) -> DType:
    dtype = common_type(*operands)
    if function in _BITWISE and dtype.type.is_float:
        raise InputError(f"`{_BITWISE[function]}` needs integers, not {dtype}")
    if function == "div":
        return dtype if dtype.type.is_float else DOUBLE
    if function in (*FLOAT_FUNCTIONS, "fma"):
        return as_float(dtype)
    if dtype == TRUTH and function not in ("and", "or", "xor", "not", "eq"):
        if all(map(is_scalar, operands)):
            return INDEX
        if function in ("sub", "neg"):
            raise InputError("truths cannot be subtracted or negated: use `^` or `~`, or cast them")
        return dtype if function in _ON_TRUTHS else DTYPES["i8"]
    if all(map(is_scalar, operands)):
        return dtype
    if function in _COMPARISONS and not dtype.type.is_float and dtype.size < 8:
        return dtype if all(isinstance(o, Given | Computed) or fits(o, dtype) for o in operands) else INDEX
    _require_fit(operands, dtype)
    return dtype


def _require_fit(operands: tuple[Operand, ...], dtype: DType) -> None:
    for operand in operands:
        if not isinstance(operand, Given | Computed) and not fits(operand, dtype):
            raise InputError(f"{show(operand)} does not fit {dtype}: cast the tensor to a wider type")


def _folded(expr: Apply) -> Expr:
    """Arithmetic on literals is done at once; on floats, only if Python's rounding would give the same."""
    literals = [operand for operand in expr.operands if isinstance(operand, Number)]
    if len(literals) < len(expr.operands):
        return indices.simplify(expr) if expr.function in ("add", "sub", "mul") else expr
    if not expr.dtype.type.is_float:
        return Number(int(evaluate(expr, {})), expr.dtype)
    with contextlib.suppress(InputError, OverflowError):
        exact = evaluate(expr, {})
        rounded = Apply(expr.function, tuple(Number(float(each.value), DOUBLE) for each in literals), DOUBLE)
        known = expr.function == "neg" or not isinstance(exact, float)
        if known and exact and float(exact) == evaluate(rounded, {}):  # a zero would lose its sign
            return Number(exact, expr.dtype)
    return expr


def where(condition: Operand, yes: Operand, no: Operand) -> Tensor:
    dtype = common_type(yes, no)
    _require_fit((yes, no), dtype)

    def choose(test: Expr, first: Expr, second: Expr) -> Expr:
        return Apply("where", (convert(test, TRUTH), convert(first, dtype), convert(second, dtype)), dtype)

    return tensor(mapped(choose, condition, yes, no))


def power(base: Operand, exponent: Operand) -> Operand:
    """As in NumPy, the exponents 2, 1/2 and -1 are a product, a root and a quotient."""
    if isinstance(exponent, Number) and not isinstance(base, Number):
        dtype = common_type(base, exponent)
        widened = mapped(lambda element: convert(element, dtype), base)
        if exponent.value == 2:
            return apply("mul", widened, widened)
        if exponent.value == Fraction(1, 2):
            return apply("sqrt", widened)
        if exponent.value == -1 and dtype.type.is_float:
            return apply("div", ONE, widened)
    if isinstance(exponent, Number) and exponent.value < 0 and not common_type(base, exponent).type.is_float:
        if not is_scalar(base):
            raise InputError("an integer tensor has no negative powers: cast it to a float")
        exponent = convert(exponent, DOUBLE)
    return apply("pow", base, exponent)


def cdiv(dividend: Operand, divisor: Operand) -> Operand:
    if isinstance(dividend, Expr) and isinstance(divisor, Expr) and type_of(dividend) == type_of(divisor) == INDEX:
        return indices.cdiv(dividend, divisor)
    return apply("neg", apply("floordiv", apply("neg", dividend), divisor))


def _floating(x: Operand) -> Tensor:
    return cast(x, as_float(type_of(x)))


def rsqrt(x: Operand) -> Operand:
    return apply("div", ONE, apply("sqrt", x))


def log1p(x: Operand) -> Operand:
    return apply("log", apply("add", ONE, _floating(x)))


def expm1(x: Operand) -> Operand:
    return apply("sub", apply("exp", x), ONE)


def _logistic_divisor(x: Operand) -> Operand:
    return apply("add", ONE, apply("exp", apply("neg", _floating(x))))


def sigmoid(x: Operand) -> Operand:
    return apply("div", ONE, _logistic_divisor(x))


def silu(x: Operand) -> Operand:
    return apply("div", x, _logistic_divisor(x))


def relu(x: Operand) -> Operand:
    return apply("maximum", x, ZERO)


def clip(x: Operand, low: Operand | None = None, high: Operand | None = None) -> Operand:
    raised = x if low is None else apply("maximum", x, low)
    return raised if high is None else apply("minimum", raised, high)
