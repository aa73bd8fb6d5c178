"""Reductions and contractions."""

from __future__ import annotations

import functools
import string
from collections.abc import Callable, Sequence

from equikern.frontends.tensors import indices, structure
from equikern.frontends.tensors.core import (
    Operand,
    at,
    axis_number,
    build,
    replaced,
    require_equal,
    shared,
    show_shape,
    tensor,
)
from equikern.frontends.tensors.elementwise import apply, cast
from equikern.frontends.tensors.indices import ONE, ZERO
from equikern.frontends.tensors.promotion import DOUBLE, common_type, convert
from equikern.ir.source import InputError
from equikern.ir.tensor import INDEX, Apply, Axis, Computed, Element, Expr, Reduce, Tensor, dtype_of, walk, whole
from equikern.ir.types import DTYPES, TRUTH

Axes = int | Sequence[int] | None


def fold(function: str, shape: Sequence[Expr], extents: Sequence[Expr], formula: Callable[..., Expr]) -> Tensor:
    """The tensor that reduces `formula` over further axes. It gets the tensor's indices, then those reduced."""
    whole_space = build((*shape, *extents), formula)
    outer, inner = whole_space.axes[: len(shape)], whole_space.axes[len(shape) :]
    body, dtype = whole_space.body, whole_space.dtype
    divisors: list[Expr] = []
    if function == "sum" and dtype.type.is_float and all(indices.at_most(ONE, extent) for extent in extents):
        body = _without_divisors(body, set(inner), divisors)
    axes = (*outer, *(axis for axis in inner if axis.extent != ONE))
    for count in reversed(range(len(outer), len(axes))):
        if isinstance(body, Reduce):
            body = Element(Computed(axes[: count + 1], body, dtype), axes[: count + 1])
        body = Reduce(function, axes[count], body, dtype)
    result = Computed(outer, body, dtype)
    if not divisors:
        return result
    total: Expr = Element(result, outer)
    for divisor in divisors:
        total = Apply("div", (total, convert(divisor, dtype)), dtype)
    return Computed(outer, total, dtype)


def _without_divisors(expr: Expr, axes: set[Axis], divisors: list[Expr]) -> Expr:
    """Takes out of a product the divisors that are the same all along a sum, such as softmax's.

    Over at least one term, sum(a / d * b) and sum(a * b) / d are defined together and equal, even for an infinite d.
    That is not so of a factor: with c infinite, c * 2 + c * -1 is NaN.
    """
    match expr:
        case Apply("div", (dividend, divisor), dtype):
            rest = _without_divisors(dividend, axes, divisors)
            if axes.intersection(part for part in walk([divisor], deep=False) if isinstance(part, Axis)):
                return Apply("div", (rest, divisor), dtype)
            divisors.append(divisor)
            return rest
        case Apply("mul" | "cast" as function, operands, dtype) if dtype_of(operands[0]).type.is_float:
            return Apply(function, tuple(_without_divisors(operand, axes, divisors) for operand in operands), dtype)
    return expr


def _axis_numbers(axis: Axes, rank: int) -> list[int]:
    given = range(rank) if axis is None else [axis] if isinstance(axis, int) else axis
    numbers = sorted(axis_number(each, rank) for each in given)
    if len(set(numbers)) < len(numbers):
        raise InputError("an axis is named twice")
    return numbers


def _accumulating(x: Tensor) -> Tensor:
    """NumPy adds and multiplies integers in 64 bits."""
    return x if x.dtype.type.is_float else cast(x, INDEX if x.dtype.signed or x.dtype == TRUTH else DTYPES["u64"])


def reduce(function: str, x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """A sum, prod, max or min."""
    gone = _axis_numbers(axis, len(x.shape))
    if function in ("sum", "prod"):
        x = _accumulating(x)
    elif x.dtype == TRUTH:
        return cast(reduce(function, cast(x, DTYPES["u8"]), axis, keepdims), TRUTH)
    elif any(x.shape[n] == ZERO for n in gone):
        raise InputError(f"an empty axis of {show_shape(x.shape)} has no {function}")
    kept = [n for n in range(len(x.shape)) if keepdims or n not in gone]

    def element(*index: Expr) -> Expr:
        source = dict(zip((*kept, *gone), index, strict=True))
        return at(x, [source[n] for n in range(len(x.shape))])

    return fold(function, [ONE if n in gone else x.shape[n] for n in kept], [x.shape[n] for n in gone], element)


def mean(x: Tensor, axis: Axes = None, keepdims: bool = False, *, lost: Expr = ZERO) -> Tensor:
    count = indices.mul(*(x.shape[n] for n in _axis_numbers(axis, len(x.shape))))
    total = reduce("sum", x if x.dtype.type.is_float else cast(x, DOUBLE), axis, keepdims)
    return tensor(apply("div", total, indices.sub(count, lost)))


def var(x: Tensor, axis: Axes = None, keepdims: bool = False, ddof: Expr = ZERO) -> Tensor:
    centred = apply("sub", x, mean(x, axis, keepdims=True))
    return mean(tensor(apply("mul", centred, centred)), axis, keepdims, lost=ddof)


def logsumexp(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return tensor(apply("log", reduce("sum", tensor(apply("exp", x)), axis, keepdims)))


def softmax(x: Tensor, axis: Axes = -1) -> Tensor:
    weights = shared(tensor(apply("exp", x)))
    return tensor(apply("div", weights, reduce("sum", weights, axis, keepdims=True)))


def cumsum(x: Tensor, axis: int | None = None) -> Tensor:
    if axis is None:
        x, axis = structure.reshape(x, [whole(-1)]), 0
    along, terms = axis_number(axis, len(x.shape)), _accumulating(x)

    def element(*index: Expr) -> Expr:
        earlier = Axis(indices.add(index[along], ONE))
        return Reduce("sum", earlier, at(terms, replaced(index, along, earlier)), terms.dtype)

    return build(x.shape, element)


def argmax(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The first position of the greatest element, or of a NaN."""
    if axis is None:
        first = argmax(structure.reshape(x, [whole(-1)]), 0)
        return structure.reshape(first, [ONE] * len(x.shape)) if keepdims else first
    along = axis_number(axis, len(x.shape))
    found = apply("eq", x, reduce("max", x, along, keepdims=True))
    if x.dtype.type.is_float:
        found = apply("or", found, apply("not", apply("eq", x, x)))
    marks = tensor(found)
    positions = build(x.shape, lambda *i: Apply("where", (at(marks, i), i[along], x.shape[along]), INDEX))
    return reduce("min", positions, along, keepdims)


def _labels(term: str, rank: int) -> list[str]:
    """One label for each axis. Those under `...` are numbered from the right, as they broadcast."""
    before, dots, after = term.partition("...")
    spare = rank - len(before + after)
    if not set(before + after) <= set(string.ascii_letters) or spare < 0 or (spare and not dots):
        raise InputError(f"the subscripts `{term}` do not fit a tensor with {rank} axes")
    return [*before, *(f".{n:02}" for n in reversed(range(spare))), *after]


def einsum(subscripts: str, *operands: Operand) -> Tensor:
    inputs, arrow, output = "".join(subscripts.split()).partition("->")
    if inputs.count(",") + 1 != len(operands):
        raise InputError(f"`{subscripts}` names {inputs.count(',') + 1} operands, but {len(operands)} are given")
    dtype = common_type(*map(tensor, operands))
    sources = [cast(operand, DTYPES["u64"] if dtype == TRUTH else dtype) for operand in operands]
    labels = [_labels(term, len(source.shape)) for term, source in zip(inputs.split(","), sources, strict=True)]
    extents: dict[str, Expr] = {}
    for own, source in zip(labels, sources, strict=True):
        for label, extent in zip(own, source.shape, strict=True):
            if extents.get(label, ONE) == ONE:
                extents[label] = extent
            elif extent != ONE:
                shapes = " and ".join(show_shape(each.shape) for each in sources)
                require_equal(extents[label], extent, f"shapes {shapes} cannot be contracted")
    if not arrow:
        output = "..." + "".join(sorted(label for label in extents if inputs.count(label) == 1))
    batch = sum(label.startswith(".") for label in extents)
    kept = _labels(output, len(output.replace("...", "")) + batch)
    if len(set(kept)) < len(kept) or not set(kept) <= set(extents):
        raise InputError(f"the result of `{subscripts}` repeats a subscript, or has one that no operand has")
    summed = [label for label in extents if label not in kept]

    def product(*index: Expr) -> Expr:
        value = dict(zip(kept + summed, index, strict=True))
        factors = [
            at(source, [ZERO if n == ONE else value[label] for label, n in zip(own, source.shape, strict=True)])
            for own, source in zip(labels, sources, strict=True)
        ]
        return functools.reduce(lambda a, b: Apply("mul", (a, b), sources[0].dtype), factors)

    return cast(fold("sum", [extents[label] for label in kept], [extents[label] for label in summed], product), dtype)


def matmul(left: Operand, right: Operand) -> Tensor:
    a, b = tensor(left), tensor(right)
    context = f"shapes {show_shape(a.shape)} and {show_shape(b.shape)} cannot be multiplied"
    if not a.shape or not b.shape:
        raise InputError(f"{context}: `@` takes no scalars")
    rows, columns = "i" * (len(a.shape) > 1), "j" * (len(b.shape) > 1)
    require_equal(a.shape[-1], b.shape[-2 if columns else -1], context)
    return einsum(f"...{rows}k,...k{columns}->...{rows}{columns}", a, b)
