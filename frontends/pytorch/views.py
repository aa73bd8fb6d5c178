"""ATen's views, as functions from a layout to one or several."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

from equikern.frontends.pytorch.storage import Layout
from equikern.frontends.pytorch.symbolic import Int

Axes = list[tuple[Int, Int]]  # extents with their strides


def _axes(x: Layout) -> Axes:
    return list(zip(x.shape, x.strides, strict=True))


def _of(axes: Axes, offset: Int) -> Layout:
    return Layout(tuple(n for n, _ in axes), tuple(stride for _, stride in axes), offset)


def _replaced(x: Layout, dim: int, new: Axes, skip: Int = 0) -> Layout:
    axes, dim = _axes(x), dim % len(x.shape)
    return _of(axes[:dim] + new + axes[dim + 1 :], x.offset + skip * x.strides[dim])


def _permute(x: Layout, dims: Sequence[int]) -> Layout:
    return _of([_axes(x)[dim] for dim in dims], x.offset)


def _transpose(x: Layout, first: int = 0, second: int = -1) -> Layout:
    if axes := _axes(x):
        axes[first], axes[second] = axes[second], axes[first]
    return _of(axes, x.offset)


def _unsqueeze(x: Layout, dim: int) -> Layout:
    axes, dim = _axes(x), dim % (len(x.shape) + 1)
    axes.insert(dim, (1, math.prod(axes[dim]) if dim < len(axes) else 1))
    return _of(axes, x.offset)


def _squeeze(x: Layout, dims: int | Sequence[int] | None = None) -> Layout:
    rank = max(len(x.shape), 1)
    chosen = range(rank) if dims is None else [dim % rank for dim in ([dims] if isinstance(dims, int) else dims)]
    return _of([(n, stride) for dim, (n, stride) in enumerate(_axes(x)) if dim not in chosen or n != 1], x.offset)


def _expand(x: Layout, shape: Sequence[Int], implicit: bool = False) -> Layout:
    axes: Axes = [(n, 0) for n in shape[: len(shape) - len(x.shape)]]
    for wanted, (n, stride) in zip(shape[len(axes) :], _axes(x), strict=True):
        kept = wanted == -1 or wanted == n
        if not kept and n != 1:
            raise RuntimeError(f"a tensor of shape {list(x.shape)} cannot be expanded to {list(shape)}")
        axes.append((n, stride) if kept else (wanted, 0))
    return _of(axes, x.offset)


def _select(x: Layout, dim: int, index: Int) -> Layout:
    if not -x.shape[dim] <= index < x.shape[dim]:
        raise IndexError(f"index {index} is outside an axis of {x.shape[dim]}")
    return _replaced(x, dim, [], index + x.shape[dim] if index < 0 else index)


def _slice(x: Layout, dim: int, start: Int | None, end: Int | None, step: Int) -> Layout:
    n = x.shape[dim]

    def clipped(at: Int, low: Int) -> Int:
        at = at + n if at < 0 else at
        return low if at < low else at if at <= n else n

    first = clipped(0 if start is None else start, 0)
    last = n if end is None else clipped(end, first)
    return _replaced(x, dim, [((last - first + step - 1) // step, x.strides[dim] * step)], first)


def _split_with_sizes(x: Layout, sizes: Sequence[Int], dim: int) -> list[Layout]:
    if sum(sizes) != x.shape[dim] or any(n < 0 for n in sizes):
        raise RuntimeError(f"the sizes {list(sizes)} do not make up an axis of {x.shape[dim]}")
    starts = itertools.accumulate(sizes, initial=0)
    return [_replaced(x, dim, [(n, x.strides[dim])], start) for n, start in zip(sizes, starts, strict=False)]


def _split(x: Layout, size: Int, dim: int) -> list[Layout]:
    sizes, rest = list[Int](), x.shape[dim]
    while rest > size:
        sizes, rest = [*sizes, size], rest - size
    return _split_with_sizes(x, [*sizes, rest], dim)


def _diagonal(x: Layout, offset: int, first: int, second: int) -> Layout:
    axes, rank = _axes(x), len(x.shape)
    (rows, down), (columns, across) = axes[first], axes[second]
    length = max(min(rows + min(offset, 0), columns - max(offset, 0)), 0)
    rest = [axis for dim, axis in enumerate(axes) if dim not in (first % rank, second % rank)]
    return _of([*rest, (length, down + across)], x.offset + (offset * across if offset > 0 else -offset * down))


def _unfold(x: Layout, dim: int, size: Int, step: Int) -> Layout:
    if size > x.shape[dim]:
        raise RuntimeError(f"a window of {size} does not fit an axis of {x.shape[dim]}")
    windows = _replaced(x, dim, [((x.shape[dim] - size) // step + 1, x.strides[dim] * step)])
    return _of([*_axes(windows), (size, x.strides[dim])], x.offset)


def _full_shape(x: Layout, shape: Sequence[Int]) -> list[Int]:
    """With its -1 worked out."""
    known = math.prod(n for n in shape if n != -1)
    full = [x.count // known if n == -1 else n for n in shape]
    if math.prod(full) != x.count:
        raise RuntimeError(f"shape {list(shape)} is invalid for an input of size {x.count}")
    return full


def _reshaped(x: Layout, shape: Sequence[Int]) -> Layout | None:
    """Each run of axes that is contiguous within itself is divided anew. None if that takes a copy."""
    full = _full_shape(x, shape)
    if Layout(x.shape, x.strides).is_row_major or x.count == 0:
        return Layout(tuple(full), Layout.dense(full).strides, x.offset)
    runs: Axes = []
    for n, stride in reversed(_axes(x)):
        if runs and (n == 1 or stride == math.prod(runs[-1])):
            runs[-1] = runs[-1][0] * n, runs[-1][1]
        else:
            runs.append((n, stride))
    axes: Axes = []
    for length, stride in runs:
        taken = 1
        while full and (taken < length or full[-1] == 1):
            axes.insert(0, (full[-1], taken * stride))
            taken *= full.pop()
        if taken != length:
            return None
    return _of(axes, x.offset)


def _view(x: Layout, shape: Sequence[Int]) -> Layout:
    if (layout := _reshaped(x, shape)) is None:
        raise RuntimeError("the view's size is not compatible with the tensor's size and strides")
    return layout


def _as_strided(x: Layout, shape: Sequence[Int], strides: Sequence[Int], offset: Int | None) -> Layout:
    return Layout(tuple(shape), tuple(strides), x.offset if offset is None else offset)


VIEWS: dict[str, Callable[..., Layout | list[Layout]]] = {
    **dict.fromkeys(("alias", "detach", "lift_fresh", "view_of"), lambda x: x),
    **dict.fromkeys(("view.default", "_unsafe_view"), _view),
    **dict.fromkeys(("t", "transpose.int"), _transpose),
    **dict.fromkeys(("split.Tensor", "unsafe_split"), _split),
    **dict.fromkeys(("split_with_sizes", "unsafe_split_with_sizes"), _split_with_sizes),
    "_reshape_alias": lambda x, shape, strides: _as_strided(x, shape, strides, None),
    "as_strided": _as_strided,
    "diagonal": _diagonal,
    "expand": _expand,
    "permute": _permute,
    "select": _select,
    "slice": _slice,
    "squeeze": _squeeze,
    "unbind": lambda x, dim: [_select(x, dim, index) for index in range(x.shape[dim])],
    "unfold": _unfold,
    "unsqueeze": _unsqueeze,
}
