"""The allocations that a run can reach: tensors, shared and local variables, and tables of constants."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from equikern.engine.cells import Backing, Cells
from equikern.engine.contents import Contents
from equikern.engine.sync.ordering import Access
from equikern.ir.contract import Role
from equikern.ir.ops import Space
from equikern.ir.program import Variable
from equikern.ir.source import Span, Stuck
from equikern.ir.types import integer
from equikern.semantics import values
from equikern.semantics.affine import Affine
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import Vector
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Poly


class Region:
    """`size` bytes, of which there is one copy for each `sharers` threads, or for the grid if that is 0.

    Accesses are kept apart by their `base`, the symbolic part of their offset. That different bases do not meet is
    checked afterwards, along with different blocks, from `touched`.
    """

    def __init__(self, name: str, size: int, unit: int, writable: bool, sharers: int = 0) -> None:
        self.name, self.size, self.unit, self.writable, self.sharers = name, size, unit, writable, sharers
        self.pitch = -(-size // 16) * 16  # between copies
        self.cells: dict[Poly, Cells] = {}
        self.logs: dict[Poly, list[Access]] = defaultdict(list)
        self.touched: list[tuple[Poly, Access]] = []

    def at(self, base: Poly) -> Cells:
        if base not in self.cells:
            self.cells[base] = Cells(self.unit, self.backing(base))
        return self.cells[base]

    def backing(self, base: Poly) -> Backing:
        raise NotImplementedError


class Scratchpad(Region):
    """Shared or local memory, which starts undefined."""

    def __init__(self, variable: Variable, size: int, threads: int) -> None:
        sharers = threads if variable.space is Space.SHARED else 1
        super().__init__(f"{variable.space.value} {variable.label}", size, 8, writable=True, sharers=sharers)
        self.align = variable.align

    def backing(self, base: Poly) -> Backing:
        return lambda offsets: values.undefined(integer(64), f"{self.name} is read before it is written")


class Table(Region):
    """A module variable that the contract does not bind to a tensor. What a launch writes, only it can read back."""

    def __init__(self, variable: Variable, span: Span) -> None:
        super().__init__(variable.name, variable.size or 0, 1, writable=not variable.constant and not variable.fixed)
        self.variable, self._span = variable, span

    def backing(self, base: Poly) -> Backing:
        initial = np.frombuffer((self.variable.initial or b"").ljust(self.size, b"\0"), np.uint8)

        def read(offsets: Vector) -> values.Value:
            if not self.variable.fixed:
                raise Stuck(f"the host may have changed {self.name}: say what it holds under `globals`", self._span)
            return initial[offsets].astype(np.uint64)

        return read


class Allocation(Region):
    """A tensor."""

    def __init__(self, buffer: Buffer, contents: Contents, semantics: Symbolic) -> None:
        unit = buffer.dtype.size
        super().__init__(buffer.name, buffer.extent * unit, unit, writable=buffer.role is not Role.IN)
        self.buffer, self._contents, self._semantics = buffer, contents, semantics

    def in_elements(self, base: Poly) -> Poly:
        return tuple((monomial, coefficient // self.unit) for monomial, coefficient in base)

    def backing(self, base: Poly) -> Backing:
        def read(offsets: Vector) -> values.Value:
            elements = Affine.of_poly(self.in_elements(base), offsets // self.unit)
            return self._contents.read(self._semantics, self.buffer, elements, len(offsets))

        return read
