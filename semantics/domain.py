"""What is known of the leaves of terms: the contract's tensors at fixed sizes, and the ranges of symbols."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from attrs import field, frozen

from equikern.ir.contract import Role
from equikern.ir.types import DType
from equikern.semantics.symbols import Symbol
from equikern.semantics.terms import Term

if TYPE_CHECKING:
    from equikern.semantics.inputs import Inputs

Bound = int | Fraction | float  # a float is an infinity, which the range then admits


@frozen
class Buffer:
    """A tensor at fixed sizes. Offsets into it count elements of the allocation, gaps included."""

    name: str
    axis: int
    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    role: Role = Role.IN
    range: tuple[Bound, Bound] | None = None
    init: int | None = None  # as bits
    align: int = 256
    distinct: bool = False
    sorted: bool = False
    held: tuple[int | None, ...] | None = None  # the elements, while one content of a small tensor is taken by itself

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def extent(self) -> int:
        """Elements from the first to the last."""
        return self.count and 1 + sum((n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True))


@frozen
class Domain:
    """`bounds` narrows symbols; the others keep their own.

    `facts` gives truths about the input terms passed to it that hold at their positions alone (`requires`, `sorted`,
    `distinct`). A proof that uses one holds for that term, not for its whole template.
    """

    buffers: Mapping[str, Buffer]
    bounds: Mapping[Symbol, tuple[int, int]] = field(factory=dict)
    facts: Callable[[Iterable[Term]], list[Term]] | None = None
    admits: Callable[[Inputs], bool] | None = None  # whether whole tensors meet `requires`

    def limits(self, symbol: Symbol) -> tuple[int, int]:
        return self.bounds.get(symbol) or (symbol.low, symbol.high)
