"""Operations that move elements about."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from equikern.frontends.tensors import indices
from equikern.frontends.tensors.core import Operand, at, axis_number, build, replaced, require_equal, show_shape, tensor
from equikern.frontends.tensors.elementwise import cast
from equikern.frontends.tensors.indices import ONE, ZERO
from equikern.frontends.tensors.promotion import common_type
from equikern.ir.source import InputError
from equikern.ir.tensor import Apply, Expr, Number, Tensor, dtype_of, show, whole
from equikern.ir.types import TRUTH


def _if_below(position: Expr, limit: Expr, yes: Expr, no: Expr) -> Expr:
    return Apply("where", (Apply("lt", (position, limit), TRUTH), yes, no), dtype_of(yes))


def _require_count(count: Expr, what: str) -> None:
    if not indices.at_most(ZERO, count):
        raise InputError(f"{what} is {show(count)}, which may be negative")


def arange(start: Expr, stop: Expr | None = None, step: Expr = ONE) -> Tensor:
    first, last = (ZERO, start) if stop is None else (start, stop)
    count = indices.maximum(indices.cdiv(indices.sub(last, first), step), ZERO)
    return build([count], lambda i: indices.add(first, indices.mul(i, step)))


def transpose(x: Tensor, axes: Sequence[int] | None = None) -> Tensor:
    rank = len(x.shape)
    order = list(reversed(range(rank))) if axes is None else [axis_number(axis, rank) for axis in axes]
    if sorted(order) != list(range(rank)):
        raise InputError(f"{list(axes or ())} is not an order of the axes of {show_shape(x.shape)}")
    return build([x.shape[axis] for axis in order], lambda *i: at(x, [i[order.index(axis)] for axis in range(rank)]))


def swapaxes(x: Tensor, axis1: int, axis2: int) -> Tensor:
    order = list(range(len(x.shape)))
    first, second = axis_number(axis1, len(order)), axis_number(axis2, len(order))
    order[first], order[second] = second, first
    return transpose(x, order)


def expand_dims(x: Tensor, axis: int) -> Tensor:
    new = axis_number(axis, len(x.shape) + 1)
    return build((*x.shape[:new], ONE, *x.shape[new:]), lambda *index: at(x, replaced(index, new)))


def reshape(x: Tensor, shape: Sequence[Expr]) -> Tensor:
    context = f"{show_shape(x.shape)} cannot be reshaped to {show_shape(shape)}"
    count, unknown = indices.mul(*x.shape), whole(-1)
    if shape.count(unknown) == 1:
        position = shape.index(unknown)
        shape = replaced(shape, position, indices.divide(count, indices.mul(*replaced(shape, position)))[0])
    for extent in shape:
        _require_count(extent, f"{context}: an extent")
    require_equal(count, indices.mul(*shape), context)
    if count == ZERO:
        return build(shape, lambda *index: Number(0, x.dtype))

    def element(*index: Expr) -> Expr:
        source: list[Expr] = []
        for old, new in _runs(x.shape, shape):
            flat: Expr = ZERO
            for axis in new:
                flat = indices.add(indices.mul(flat, shape[axis]), index[axis])
            digits = []
            for axis in reversed(old[1:]):
                flat, digit = indices.divide(flat, x.shape[axis])
                digits.append(digit)
            source += [flat, *reversed(digits)][: len(old)]
        return at(x, source)

    return build(shape, element)


def _runs(old: Sequence[Expr], new: Sequence[Expr]) -> list[tuple[range, range]]:
    """The shortest runs of axes that hold the same elements before and after, so that indices stay simple."""
    cuts = [(0, 0)]
    for i in range(1, len(old)):
        size = indices.mul(*old[:i])
        matches = (j for j in range(cuts[-1][1], len(new) + 1) if indices.sub(size, indices.mul(*new[:j])) == ZERO)
        if (j := next(matches, None)) is not None:
            cuts.append((i, j))
    ends = [*cuts[1:], (len(old), len(new))]
    return [(range(a, c), range(b, d)) for (a, b), (c, d) in zip(cuts, ends, strict=True)]


def concatenate(pieces: Sequence[Operand], axis: int = 0) -> Tensor:
    if not pieces:
        raise InputError("there are no tensors to join")
    dtype = common_type(*map(tensor, pieces))
    sources = [cast(piece, dtype) for piece in pieces]
    shape = sources[0].shape
    along = axis_number(axis, len(shape))
    for piece in sources[1:]:
        context = f"{show_shape(shape)} and {show_shape(piece.shape)} cannot be joined along axis {axis}"
        if len(piece.shape) != len(shape):
            raise InputError(f"{context}: their numbers of axes differ")
        for left, right in zip(replaced(shape, along), replaced(piece.shape, along), strict=True):
            require_equal(left, right, context)

    def length(run: Sequence[Tensor]) -> Expr:
        return reduce(indices.add, (piece.shape[along] for piece in run))

    def element(run: Sequence[Tensor], index: Sequence[Expr]) -> Expr:
        if len(run) == 1:
            return at(run[0], index)
        front, back = run[: len(run) // 2], run[len(run) // 2 :]
        beyond = replaced(index, along, indices.sub(index[along], length(front)))
        return _if_below(index[along], length(front), element(front, index), element(back, beyond))

    return build(replaced(shape, along, length(sources)), lambda *index: element(sources, index))


def stack(pieces: Sequence[Operand], axis: int = 0) -> Tensor:
    return concatenate([expand_dims(tensor(piece), axis) for piece in pieces], axis)


def repeat(x: Tensor, repeats: Expr, axis: int | None = None) -> Tensor:
    if axis is None:
        x, axis = reshape(x, [whole(-1)]), 0
    along = axis_number(axis, len(x.shape))
    _require_count(repeats, "the number of repeats")
    shape = replaced(x.shape, along, indices.mul(x.shape[along], repeats))
    return build(shape, lambda *index: at(x, replaced(index, along, indices.divide(index[along], repeats)[0])))


def pad(x: Tensor, widths: Sequence[tuple[Expr, Expr]], value: Operand = ZERO) -> Tensor:
    """`widths` holds what to add before and after each axis, or one pair for all."""
    if len(widths) == 1:
        widths = list(widths) * len(x.shape)
    if len(widths) != len(x.shape) or tensor(value).shape:
        raise InputError(f"padding {show_shape(x.shape)} takes a pair of widths for each axis, and one value")
    for width in (width for pair in widths for width in pair):
        _require_count(width, "a width of padding")
    filler = at(cast(value, x.dtype), ())

    def element(*index: Expr) -> Expr:
        inner = [indices.sub(i, before) for i, (before, _) in zip(index, widths, strict=True)]
        result = at(x, inner)
        for position, extent, (before, after) in zip(inner, x.shape, widths, strict=True):
            if after != ZERO:
                result = _if_below(position, extent, result, filler)
            if before != ZERO:
                result = _if_below(position, ZERO, filler, result)
        return result

    return build([indices.add(n, indices.add(*pair)) for n, pair in zip(x.shape, widths, strict=True)], element)


def _triangle(x: Tensor, diagonal: Expr, *, lower: bool) -> Tensor:
    """Keeps the elements left of the diagonal, or all but those. A vector is repeated as the rows of a square."""
    if not x.shape:
        raise InputError("a scalar has no triangle")

    def element(*index: Expr) -> Expr:
        sides = at(x, index[-len(x.shape) :]), Number(0, x.dtype)
        return _if_below(index[-1], indices.add(index[-2], diagonal), *(sides if lower else sides[::-1]))

    return build(x.shape if len(x.shape) > 1 else x.shape * 2, element)


def tril(x: Tensor, k: Expr = ZERO) -> Tensor:
    return _triangle(x, indices.add(k, ONE), lower=True)


def triu(x: Tensor, k: Expr = ZERO) -> Tensor:
    return _triangle(x, k, lower=False)
