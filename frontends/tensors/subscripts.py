"""NumPy's indexing: slices, new axes, integers and integer tensors."""

from __future__ import annotations

from collections.abc import Sequence
from types import EllipsisType

from attrs import frozen

from equikern.frontends.tensors import indices
from equikern.frontends.tensors.core import Operand, at, broadcast_shapes, build, show_shape, spread, tensor
from equikern.frontends.tensors.indices import ONE, ZERO
from equikern.frontends.tensors.promotion import convert
from equikern.ir.source import InputError
from equikern.ir.tensor import INDEX, Apply, Expr, Number, Tensor, show, walk, whole
from equikern.ir.types import TRUTH


@frozen
class Slice:
    start: Expr | None = None
    stop: Expr | None = None
    step: Expr | None = None


Subscript = Operand | Slice | EllipsisType | None


def checked(position: Expr, extent: Expr) -> Expr:
    """An index that counts from the end if it is negative, and is undefined if it is out of range."""
    position = convert(position, INDEX)
    if indices.is_index(position) and _cannot_wrap(position):
        for candidate in (position, indices.add(position, extent)):
            if indices.within(candidate, extent) and (candidate is position or indices.at_most(position, whole(-1))):
                return indices.simplify(candidate)
        if isinstance(position, Number) and isinstance(extent, Number):
            raise InputError(f"the index {show(position)} is outside an axis of {show(extent)}")
    return Apply("index", (position, extent), INDEX)


def _cannot_wrap(position: Expr) -> bool:
    steps = [part for part in walk([position]) if isinstance(part, Apply)]
    ends = (end for step in steps for end in indices.bounds(step))
    return all(step.dtype == INDEX for step in steps) and all(INDEX.limits[0] < end < INDEX.limits[1] for end in ends)


def _end(end: Expr, extent: Expr, low: Expr, high: Expr) -> Expr:
    """One end of a slice, counted from the front and clipped."""
    if indices.at_most(end, whole(-1)):
        end = indices.add(end, extent)
    elif not indices.at_most(ZERO, end):
        end = Apply("where", (Apply("lt", (end, ZERO), TRUTH), indices.add(end, extent), end), INDEX)
    return indices.minimum(indices.maximum(end, low), high)


def _resolve(part: Slice, extent: Expr) -> tuple[Expr, Expr, Expr]:
    """The first index, the step and the number of elements."""
    step = part.step or ONE
    forward = indices.at_most(ONE, step)
    if not forward and not indices.at_most(step, whole(-1)):
        raise InputError(f"the step of a slice is {show(step)}, which may be zero")
    low, high = (ZERO, extent) if forward else (whole(-1), indices.sub(extent, ONE))
    first, last = (low, high) if forward else (high, low)
    start = first if part.start is None else _end(part.start, extent, low, high)
    stop = last if part.stop is None else _end(part.stop, extent, low, high)
    span, stride = (indices.sub(stop, start), step) if forward else (indices.sub(start, stop), indices.sub(ZERO, step))
    return start, step, indices.cdiv(indices.maximum(span, ZERO), stride)


def _without_ellipsis(x: Tensor, subscripts: Sequence[Subscript]) -> list[Operand | Slice | None]:
    spare = len(x.shape) - sum(part is not None and part is not Ellipsis for part in subscripts)
    if spare < 0:
        raise InputError(f"there are too many indices for a tensor of shape {show_shape(x.shape)}")
    ellipses = sum(part is Ellipsis for part in subscripts)
    if ellipses > 1:
        raise InputError("an index may have only one `...`")
    result: list[Operand | Slice | None] = []
    for part in subscripts if ellipses else [*subscripts, ...]:
        result += [Slice()] * spare if isinstance(part, EllipsisType) else [part]
    return result


def subscript(x: Tensor, subscripts: Sequence[Subscript]) -> Tensor:
    """x[subscripts]. The axes of index tensors stand where those do, if they are adjacent, and otherwise first."""
    kept: list[Expr] = []  # extents from slices and new axes
    runs: dict[int, tuple[Expr, Expr, int]] = {}  # by axis of x: start, step, and place in `kept`
    picks: dict[int, Tensor] = {}
    place = 0
    for part in _without_ellipsis(x, subscripts):
        axis = len(runs) + len(picks)
        if part is None:
            kept.append(ONE)
        elif isinstance(part, Slice):
            start, step, count = _resolve(part, x.shape[axis])
            runs[axis] = start, step, len(kept)
            kept.append(count)
        else:
            picks[axis], place = tensor(part), len(kept)
            if picks[axis].dtype.type.is_float or picks[axis].dtype == TRUTH:
                raise InputError(f"an index must be an integer, not {picks[axis].dtype}")
    written = [n for n, part in enumerate(subscripts) if not isinstance(part, Slice | EllipsisType | None)]
    if written and written[-1] - written[0] >= len(written):
        place = 0
    gathered = broadcast_shapes(*(pick.shape for pick in picks.values()))

    def element(*index: Expr) -> Expr:
        inner, outer = index[place : place + len(gathered)], (*index[:place], *index[place + len(gathered) :])
        source = {axis: checked(spread(pick, inner), x.shape[axis]) for axis, pick in picks.items()}
        source |= {axis: indices.add(start, indices.mul(step, outer[n])) for axis, (start, step, n) in runs.items()}
        return at(x, [source[axis] for axis in range(len(x.shape))])

    return build((*kept[:place], *gathered, *kept[place:]), element)
