"""Convolution and pooling, in any number of dimensions."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from equikern.frontends import tensors
from equikern.frontends.pytorch import paths
from equikern.frontends.pytorch.aten.rules import RULES, apply, choice, require, rule, typed
from equikern.frontends.pytorch.constants import constant
from equikern.frontends.pytorch.symbolic import Int, expr_of, value_of
from equikern.frontends.tensors import indices
from equikern.frontends.tensors.indices import ONE, ZERO
from equikern.ir.tensor import Apply, Expr, Tensor
from equikern.ir.types import TRUTH, DType

Ints = Sequence[Int]


class Window(NamedTuple):
    """Along one axis."""

    size: Int
    stride: Int
    padding: Int
    dilation: Int

    @property
    def span(self) -> Int:
        return (self.size - 1) * self.dilation + 1

    def places(self, extent: Expr, ceil: bool = False) -> Expr:
        """The last window starts within the input or its left padding."""
        n = value_of(extent)
        count = (n + 2 * self.padding - self.span + (self.stride - 1) * ceil) // self.stride + 1
        require(count > 0)
        return expr_of(count - 1 if ceil and (count - 1) * self.stride >= n + self.padding else count)

    def position(self, window: Expr, tap: Expr) -> Expr:
        start = indices.sub(indices.mul(window, expr_of(self.stride)), expr_of(self.padding))
        return indices.add(start, indices.mul(tap, expr_of(self.dilation)))


def _windows(rank: int, size: Ints, stride: Ints, padding: Ints, dilation: Ints = (1,)) -> list[Window]:
    columns = (each if len(each) == rank else list(each) * rank for each in (size, stride or size, padding, dilation))
    return [Window(*row) for row in zip(*columns, strict=True)]


def _padded(x: Tensor, index: Sequence[Expr], outside: Expr) -> Expr:
    element = tensors.at(x, index)
    for position, extent in zip(index, x.shape, strict=True):
        for pair in ((ZERO, position), (position, indices.sub(extent, ONE))):
            if not indices.at_most(*pair):
                element = choice(Apply("le", pair, TRUTH), element, outside)
    return element


@rule("convolution")
def _convolution(
    given: Tensor,
    kernel: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    transposed: bool,
    output_padding: Ints,
    groups: Int,
    *,
    dtype: DType,
) -> Tensor:
    x, weight, rank, zero = typed(given, dtype), typed(kernel, dtype), len(given.shape) - 2, constant(0, dtype)
    windows = _windows(rank, [*map(value_of, weight.shape[2:])], stride, padding, dilation)
    first = indices.divide(weight.shape[0], expr_of(groups))[0]
    inputs, outputs = (first, weight.shape[1]) if transposed else (weight.shape[1], first)  # of one group
    require(paths.same(x.shape[1], indices.mul(inputs, expr_of(groups))), x, weight)
    if transposed:
        spare = list(output_padding) * (rank // len(output_padding))
        grown = zip(map(value_of, x.shape[2:]), windows, spare, strict=True)
        extents = [expr_of((n - 1) * w.stride - 2 * w.padding + w.span + more) for n, w, more in grown]
    else:
        extents = [window.places(n) for window, n in zip(windows, x.shape[2:], strict=True)]

    def product(image: Expr, channel: Expr, *rest: Expr) -> Expr:
        places, own, taps = rest[:rank], rest[rank], rest[rank + 1 :]
        group, member = indices.divide(channel, outputs)
        source = indices.add(indices.mul(group, inputs), own)
        along = list(zip(windows, places, taps, strict=True))
        if not transposed:
            value = _padded(x, [image, source, *(w.position(place, tap) for w, place, tap in along)], zero)
            return Apply("mul", (value, tensors.at(weight, [channel, own, *taps])), dtype)
        back = [indices.divide(indices.sub(i, w.position(ZERO, tap)), expr_of(w.stride)) for w, i, tap in along]
        value = _padded(x, [image, source, *(position for position, _ in back)], zero)
        for between in (remainder for _, remainder in back if remainder != ZERO):
            value = choice(Apply("eq", (between, ZERO), TRUTH), value, zero)
        return Apply("mul", (value, tensors.at(weight, [source, member, *taps])), dtype)

    shape = [x.shape[0], indices.mul(outputs, expr_of(groups)), *extents]
    total = tensors.fold("sum", shape, [inputs, *weight.shape[2:]], product)
    if bias is None:
        return total
    return apply("add", total, tensors.reshape(typed(bias, dtype), [bias.shape[0], *[ONE] * rank]))


def _pool(function: str, x: Tensor, windows: Sequence[Window], ceil: bool, outside: Expr) -> Tensor:
    rank = len(windows)
    counts = [window.places(n, ceil) for window, n in zip(windows, x.shape[-rank:], strict=True)]

    def element(*index: Expr) -> Expr:
        places = map(Window.position, windows, index[-2 * rank : -rank], index[-rank:])
        return _padded(x, [*index[: -2 * rank], *places], outside)

    return tensors.fold(function, [*x.shape[:-rank], *counts], [expr_of(w.size) for w in windows], element)


def _max_pool(
    rank: int, x: Tensor, size: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil: bool, *, dtype: DType
) -> Tensor:
    least = constant(-math.inf if dtype.type.is_float else dtype.limits[0], dtype)
    return _pool("max", typed(x, dtype), _windows(rank, size, stride, padding, dilation), ceil, least)


def _average_pool(
    rank: int,
    x: Tensor,
    size: Ints,
    stride: Ints,
    padding: Ints,
    ceil: bool,
    counts_padding: bool,
    divisor: int | None,
    *,
    dtype: DType,
) -> Tensor:
    windows = _windows(rank, size, stride, padding)
    total = _pool("sum", typed(x, dtype), windows, ceil, constant(0, dtype))

    def length(window: Window, extent: Expr, place: Expr) -> Expr:
        margin = expr_of(window.padding * counts_padding)
        start, end = window.position(place, ZERO), window.position(place, expr_of(window.size))
        end = indices.minimum(end, indices.add(extent, margin))
        return indices.sub(end, indices.maximum(start, indices.sub(ZERO, margin)))

    counts = tensors.build(total.shape[-rank:], lambda *i: indices.mul(*map(length, windows, x.shape[-rank:], i)))
    return apply("div", total, typed(divisor or counts, dtype))


def _adaptive_pool(function: str, x: Tensor, shape: Ints, *, dtype: DType) -> Tensor:
    """One axis after another."""
    x = typed(x, dtype)
    for axis, count in enumerate(map(expr_of, shape), len(x.shape) - len(shape)):
        x = _adaptive_axis(function, x, axis, count)
    return x


def _adaptive_axis(function: str, x: Tensor, axis: int, count: Expr) -> Tensor:
    extent, nothing = x.shape[axis], constant(0 if function == "sum" else -math.inf, x.dtype)
    width, uneven = indices.divide(extent, count)
    even = paths.same(uneven, ZERO)

    def run(place: Expr) -> tuple[Expr, Expr]:
        if even:
            return indices.mul(place, width), width
        start = indices.divide(indices.mul(place, extent), count)[0]
        return start, indices.sub(indices.cdiv(indices.mul(indices.add(place, ONE), extent), count), start)

    def element(*index: Expr) -> Expr:
        start, length = run(index[axis])
        value = tensors.at(x, [*index[:axis], indices.add(start, index[-1]), *index[axis + 1 : -1]])
        return value if even else choice(Apply("lt", (index[-1], length), TRUTH), value, nothing)

    shape = [*x.shape[:axis], count, *x.shape[axis + 1 :]]
    total = tensors.fold(function, shape, [width if even else indices.add(width, expr_of(2))], element)
    if function == "max":
        return total
    return apply("div", total, typed(tensors.build(shape, lambda *index: run(index[axis])[1]), x.dtype))


for _rank in (1, 2, 3):
    rule(f"max_pool{_rank}d")(functools.partial(_max_pool, _rank))
for _rank in (2, 3):
    rule(f"max_pool{_rank}d_with_indices")(functools.partial(_max_pool, _rank))
    rule(f"avg_pool{_rank}d")(functools.partial(_average_pool, _rank))
    RULES[f"_adaptive_avg_pool{_rank}d"] = functools.partial(_adaptive_pool, "sum")
    RULES[f"adaptive_max_pool{_rank}d"] = functools.partial(_adaptive_pool, "max")
