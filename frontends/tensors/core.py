"""Making tensors, reading their elements, and broadcasting."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

from equikern.frontends.tensors import indices
from equikern.frontends.tensors.indices import ONE, ZERO
from equikern.ir.source import InputError
from equikern.ir.tensor import Apply, Axis, Computed, Element, Expr, Given, Reduce, Tensor, dtype_of, parts, show

Operand = Tensor | Expr  # a bare expression is one of Python's scalars, which takes its type from a tensor beside it
Shape = tuple[Expr, ...]

MAX_INLINED = 64  # nodes in a formula that is copied into its readers
MAX_RANK = 32


def build(shape: Sequence[Expr], formula: Callable[..., Expr]) -> Computed:
    """The tensor whose element is `formula` of its indices."""
    if len(shape) > MAX_RANK:
        raise InputError(f"a tensor has more than {MAX_RANK} axes")
    axes = tuple(Axis(extent) for extent in shape)
    body = formula(*(ZERO if axis.extent == ONE else axis for axis in axes))
    return Computed(axes, body, dtype_of(body))


def tensor(operand: Operand) -> Tensor:
    return operand if isinstance(operand, Given | Computed) else Computed((), operand, dtype_of(operand))


def at(source: Tensor, index: Sequence[Expr]) -> Expr:
    """An element. A short formula is written out in place, unless that could lose the check on an index."""
    if isinstance(source, Computed) and _is_short(source.body) and all(map(indices.is_index, index)):
        return _substitute(source.body, dict(zip(source.axes, index, strict=True)))
    return Element(source, tuple(index))


def shared(source: Tensor) -> Tensor:
    """The same tensor, whose formula its readers share and do not copy."""
    return build(source.shape, lambda *index: Element(source, index))


def _is_short(body: Expr) -> bool:
    return not isinstance(body, Reduce) and is_within(body, MAX_INLINED)


def is_within(root: Expr, limit: int) -> bool:
    """Whether it has no more than `limit` nodes, when written out."""

    def nodes(expr: Expr) -> Iterator[Expr]:
        yield expr
        for part in parts(expr):
            yield from nodes(part)

    return next(itertools.islice(nodes(root), limit, None), None) is None


def _substitute(expr: Expr, values: Mapping[Axis, Expr]) -> Expr:
    match expr:
        case Axis():
            return values[expr]
        case Apply(function, operands, dtype):
            return Apply(function, tuple(_substitute(operand, values) for operand in operands), dtype)
        case Element(source, index):
            moved = (_substitute(position, values) for position in index)
            return Element(source, tuple(indices.simplify(i) if indices.is_index(i) else i for i in moved))
    return expr


def show_shape(shape: Sequence[Expr]) -> str:
    return f"[{', '.join(map(show, shape))}]"


def require_equal(left: Expr, right: Expr, context: str) -> None:
    if not indices.equal(left, right):
        raise InputError(f"{context}: {indices.difference(left, right)}")


def broadcast_shapes(*shapes: Shape) -> Shape:
    result = []
    for extents in itertools.zip_longest(*map(reversed, shapes), fillvalue=ONE):
        first, *others = [extent for extent in extents if extent != ONE] or [ONE]
        for other in others:
            require_equal(first, other, f"shapes {' and '.join(map(show_shape, shapes))} do not broadcast")
        result.append(first)
    return tuple(reversed(result))


def spread(source: Tensor, index: Sequence[Expr]) -> Expr:
    """The element that broadcasting puts at `index`."""
    own = index[len(index) - len(source.shape) :]
    return at(source, [ZERO if extent == ONE else i for extent, i in zip(source.shape, own, strict=True)])


def broadcast_to(operand: Operand, shape: Sequence[Expr]) -> Tensor:
    source = tensor(operand)
    context = f"shape {show_shape(source.shape)} does not fit {show_shape(shape)}"
    if len(source.shape) > len(shape):
        raise InputError(f"{context}: it has too many axes")
    for own, wanted in zip(reversed(source.shape), reversed(shape), strict=False):
        if own != ONE:
            require_equal(own, wanted, context)
    return source if source.shape == tuple(shape) else build(shape, lambda *index: spread(source, index))


def axis_number(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise InputError(f"there is no axis {axis} in a tensor with {rank} {'axis' if rank == 1 else 'axes'}")
    return axis % rank


def replaced(items: Sequence[Expr], position: int, *new: Expr) -> Shape:
    return (*items[:position], *new, *items[position + 1 :])
