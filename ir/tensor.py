"""Tensor expressions: a tensor is a shape and a formula for its element at a general index.

Every NumPy or PyTorch operation lowers to these few nodes. A size expression is one with no tensors in it.
"""

from __future__ import annotations

from fractions import Fraction

from attrs import frozen

from equikern.ir.types import DType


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
