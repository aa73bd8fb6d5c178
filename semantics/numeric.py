"""Tensor expressions on NumPy arrays, in float64. This shows values to people; no proof rests on it.

A float that is undefined comes out as NaN, and an integer that is undefined as 0.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equikern.ir import tensor as tensors
from equikern.ir.tensor import REDUCTIONS, Apply, Axis, Element, Expr, Given, Number, Reduce, Size, Tensor
from equikern.ir.types import TRUTH, DType

Array = NDArray[Any]
Grid = Mapping[Axis, Array]  # each axis along a dimension of its own

MAX_ELEMENTS = 1 << 22  # that a reduction holds at once

_NUMPY_NAMES = {
    "sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative", "floordiv": "floor_divide",
    "pow": "power", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor", "not": "invert",
    "shl": "left_shift", "shr": "right_shift", "eq": "equal", "lt": "less", "le": "less_equal", "round": "rint",
}  # fmt: skip
_OTHERS: dict[str, Callable[..., Any]] = {
    "pi": lambda: np.pi,
    "erf": np.vectorize(math.erf, otypes=[float]),
    "fma": lambda a, b, c: a * b + c,
    "index": lambda i, n: np.where(i < 0, i + n, i),
}


def evaluate(tensor: Tensor, sizes: Mapping[str, int], arrays: Mapping[str, ArrayLike]) -> Array:
    """Every element of a tensor, given the contract's tensors by name."""
    try:
        with np.errstate(all="ignore", over="raise"):
            return _Evaluator(sizes, arrays, np.float64).array(tensor)
    except FloatingPointError:
        # A softmax is written without its maximum, so its parts may overflow although it does not.
        with np.errstate(all="ignore"):
            wide = _Evaluator(sizes, arrays, np.longdouble).array(tensor)
            return wide.astype(np.float64) if tensor.dtype.type.is_float else wide


def _function(name: str) -> Any:
    return _OTHERS.get(name) or getattr(np, _NUMPY_NAMES.get(name, name))


class _Evaluator:
    def __init__(self, sizes: Mapping[str, int], arrays: Mapping[str, ArrayLike], floats: type) -> None:
        self._sizes, self._arrays, self._floats = sizes, arrays, floats
        self._computed: dict[Tensor, Array] = {}

    def _type(self, dtype: DType) -> Any:
        if dtype.type.is_float:
            return self._floats
        return np.bool_ if dtype == TRUTH else np.dtype(f"{'i' if dtype.signed else 'u'}{dtype.size}")

    def array(self, tensor: Tensor) -> Array:
        if tensor not in self._computed:
            shape = [int(tensors.evaluate(extent, self._sizes)) for extent in tensor.shape]
            if isinstance(tensor, Given):
                value = np.asarray(self._arrays[tensor.name])
            else:
                grid = dict(zip(tensor.axes, np.indices(shape, sparse=True), strict=True))
                value = self._value(tensor.body, grid) if all(shape) else np.zeros(())
            self._computed[tensor] = np.broadcast_to(value, shape).astype(self._type(tensor.dtype))
        return self._computed[tensor]

    def _value(self, expr: Expr, grid: Grid) -> Array:
        match expr:
            case Number(value, dtype):
                return np.array(float(value) if dtype.type.is_float else value, self._type(dtype))
            case Size(name):
                return np.array(self._sizes[name], np.int64)
            case Axis():
                return grid[expr]
            case Element(tensor, index):
                return self._element(tensor, [self._value(position, grid) for position in index])
            case Reduce():
                return self._reduce(expr, grid)
            case Apply("cast", (operand,), dtype):
                return self._cast(self._value(operand, grid), dtype)
        operands = (self._value(operand, grid) for operand in expr.operands)
        return np.asarray(_function(expr.function)(*operands), self._type(expr.dtype))

    def _cast(self, value: Array, dtype: DType) -> Array:
        if value.dtype.kind != "f" or dtype.type.is_float:
            return value.astype(self._type(dtype))
        low, high = (np.array(end, self._type(dtype)) for end in dtype.limits)
        return np.where(value >= high, high, np.where(value <= low, low, np.nan_to_num(value).astype(low.dtype)))

    def _element(self, tensor: Tensor, index: list[Array]) -> Array:
        array = self.array(tensor)
        inside = [(position >= 0) & (position < extent) for position, extent in zip(index, array.shape, strict=True)]
        if all(each.all() for each in inside):
            return np.asarray(array[tuple(index)])
        missing = np.array(np.nan if tensor.dtype.type.is_float else 0, array.dtype)
        found = array[tuple(i * ok for i, ok in zip(index, inside, strict=True))] if array.size else missing
        return np.where(functools.reduce(np.logical_and, inside), found, missing)

    def _reduce(self, reduce: Reduce, grid: Grid) -> Array:
        combine, type = _function(REDUCTIONS[reduce.function]), self._type(reduce.dtype)
        extent = self._value(reduce.axis.extent, grid)[..., None]
        outer = {axis: positions[..., None] for axis, positions in grid.items()}
        count, body = int(extent.max()), reduce.body
        if (
            count
            and extent.size == 1
            and reduce.function == "sum"
            and isinstance(body, Apply)
            and body.function == "mul"
        ):
            factors = (self._value(factor, {**outer, reduce.axis: np.arange(count)}) for factor in body.operands)
            rows = (np.broadcast_to(factor, (*factor.shape[:-1], count)) for factor in factors)
            return np.asarray(np.einsum("...k,...k", *rows, optimize=True))
        neutral = np.array(combine.identity or 0, type)
        chunk = max(MAX_ELEMENTS // math.prod(positions.size for positions in grid.values()), 1)
        total = neutral
        for start in range(0, count, chunk):
            positions = np.arange(start, min(start + chunk, count))
            terms = np.where(positions < extent, self._value(body, {**outer, reduce.axis: positions}), neutral)
            part = combine.reduce(terms, axis=-1, dtype=type)
            total = np.asarray(combine(total, part) if start else part)
        return total
