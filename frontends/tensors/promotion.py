"""NumPy 2's rules for the type of a result, extended to the narrow floats."""

from __future__ import annotations

from functools import reduce

from equikern.frontends.tensors import indices
from equikern.frontends.tensors.core import Operand
from equikern.ir.tensor import INDEX, Apply, Computed, Expr, Given, Number, dtype_of
from equikern.ir.types import DTYPES, TRUTH, DType

DOUBLE = DTYPES["f64"]
_FLOATS = [DTYPES[name] for name in ("f16", "f32", "f64")]
_INTEGERS = [DTYPES[f"{sign}{bits}"] for bits in (8, 16, 32, 64) for sign in "ui"]


def is_scalar(operand: Operand) -> bool:
    return not isinstance(operand, Given | Computed)


def type_of(operand: Operand) -> DType:
    return operand.dtype if isinstance(operand, Given | Computed) else dtype_of(operand)


def _holds(wide: DType, narrow: DType) -> bool:
    """Whether every value of `narrow` is one of `wide`."""
    if wide.type.is_float:
        digits = narrow.type.fraction_bits + 1 if narrow.type.is_float else narrow.type.bits
        return wide.type.exponent_bits >= narrow.type.exponent_bits and wide.type.fraction_bits + 1 >= digits
    return not narrow.type.is_float and wide.limits[0] <= narrow.limits[0] and narrow.limits[1] <= wide.limits[1]


def promote(left: DType, right: DType) -> DType:
    candidates = (left, right, *_INTEGERS, *_FLOATS)
    return next((dtype for dtype in candidates if _holds(dtype, left) and _holds(dtype, right)), DOUBLE)


def as_float(dtype: DType) -> DType:
    return dtype if dtype.type.is_float else promote(dtype, _FLOATS[0])


def _kind(dtype: DType) -> int:
    return 2 if dtype.type.is_float else int(dtype != TRUTH)


def common_type(*operands: Operand) -> DType:
    """A Python scalar counts only if it is of a higher kind than the tensors: truth, integer, float."""
    strong = reduce(promote, (type_of(operand) for operand in operands if not is_scalar(operand)), TRUTH)
    weak = max((_kind(type_of(operand)) for operand in operands if is_scalar(operand)), default=0)
    return strong if weak <= _kind(strong) else (INDEX, DOUBLE)[weak - 1]


def fits(scalar: Expr, dtype: DType) -> bool:
    """Whether a Python scalar is a value of `dtype`, at every size."""
    if dtype.type.is_float or dtype_of(scalar) == TRUTH or (dtype == INDEX and not isinstance(scalar, Number)):
        return True
    low, high = indices.bounds(scalar)
    return dtype.limits[0] <= low and high <= dtype.limits[1]


def convert(expr: Expr, dtype: DType) -> Expr:
    source = dtype_of(expr)
    if source == dtype:
        return expr
    if dtype == TRUTH:
        return Apply("not", (Apply("eq", (expr, Number(0, source)), TRUTH),), TRUTH)
    # A literal takes the new type directly. One that has been rounded to a narrow float must not lose that rounding.
    if isinstance(expr, Number) and (source == DOUBLE if source.type.is_float else fits(expr, dtype)):  # noqa: SIM102
        if dtype.type.is_float or not source.type.is_float:
            return Number(expr.value, dtype)
    return Apply("cast", (expr,), dtype)
