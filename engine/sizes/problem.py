"""A contract over a case of its sizes.

A tensor whose inner extents are symbolic is given a pitch far longer than any of its rows. An address is taken apart
by the true extents, checked against them, and put together again at that pitch. From there on every offset is linear,
and the engine works as it does at fixed sizes.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from equikern.engine.addresses import Addresses, Request, Site
from equikern.engine.contents import Initial
from equikern.engine.groups import Actors
from equikern.engine.options import Options
from equikern.engine.problem import Problem
from equikern.engine.regions import Allocation, Region
from equikern.engine.sizes.arithmetic import SizedReader, SizedSymbolic
from equikern.engine.sizes.cases import Fork, SizedCase, coefficient_of
from equikern.ir.contract import Contract, Declaration
from equikern.ir.source import Stuck
from equikern.ir.tensor import Computed, Expr, Size, dtype_of, walk, whole
from equikern.ir.types import DType
from equikern.semantics import values
from equikern.semantics.affine import Affine, nonzero
from equikern.semantics.cases import Case
from equikern.semantics.domain import Buffer, Domain
from equikern.semantics.integers import signed
from equikern.semantics.lanes import Terms
from equikern.semantics.proof import Proof
from equikern.semantics.symbols import Kind
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.sizes.folds import Folds


def size_value(expression: Expr, sizes: Mapping[str, Affine], case: SizedCase, proof: Proof) -> Affine:
    dtype = dtype_of(expression)
    value = SizedReader(sizes, {}, Initial(), proof).read(SizedSymbolic(case), Computed((), expression, dtype), [], 1)
    number = values.as_number(value, max(dtype.type.bits, 2))
    if number is None or dtype.type.is_float:
        raise Stuck("a size expression is not a polynomial in the sizes")
    return Affine.of_poly(number.at(0))


class SizedProblem(Problem):
    """`sizes` holds only those that are fixed."""

    def __init__(
        self,
        contract: Contract,
        sizes: Mapping[str, Affine],
        case: SizedCase,
        options: Options,
        proof: Proof,
        initial: Initial,
    ) -> None:
        self.case, self.symbolic = case, sizes
        self.shapes: dict[str, list[Affine]] = {}
        fixed = {name: int(size.offset) for name, size in sizes.items() if not size.terms}
        super().__init__(contract, fixed, options, proof, initial)

    def varies(self, *expressions: Expr) -> bool:
        return any(isinstance(part, Size) and part.name not in self.sizes for part in walk(expressions))

    def extent(self, expression: Expr) -> Affine:
        return size_value(expression, self.symbolic, self.case, self.proof)

    @cached_property
    def folds(self) -> Folds:
        from equikern.engine.sizes.folds import Folds

        return Folds(self)

    def number(self, expression: Expr) -> int:
        if not self.varies(expression):
            return super().number(expression)
        number = self.case.expanded(self.extent(expression))
        if number.terms:
            self.case.pin(number.symbols)
        return int(number.offset)

    def value(self, expression: Expr, dtype: DType) -> Value:
        if not self.varies(expression):
            return super().value(expression, dtype)
        if dtype.type.is_float:
            raise Stuck("a float argument depends on a size")
        return values.of_number(self.extent(expression), dtype.type.bits)

    def _buffer(self, tensor: Declaration, axis: int) -> Buffer:
        if self.varies(*(tensor.range or ()), *filter(None, [tensor.init])):
            raise Stuck(f"the values of {tensor.name} depend on a size", tensor.span)
        shape = self.shapes[tensor.name] = [self.extent(extent) for extent in tensor.shape]
        if any(self.case.less(extent, 0) for extent in shape):
            raise Stuck(f"{tensor.name} has a negative extent", tensor.span)
        room = [self.case.hull(extent)[1] for extent in shape]
        if any(extent.terms for extent in shape[1:]):
            dense = (math.prod(shape[after + 1 :], start=Affine.of(1)) for after in range(len(shape)))
            differences = (
                self.extent(stride) - step for stride, step in zip(tensor.strides or (), dense, strict=False)
            )
            if any(difference.terms or difference.offset for difference in differences):
                raise Stuck(f"{tensor.name} is a view with an inner extent that is not fixed", tensor.span)
            room[1:] = [
                max(8 << n.bit_length(), 1 << 16) if e.terms else n for e, n in zip(shape[1:], room[1:], strict=True)
            ]
            if math.prod(room) >= 1 << 56:
                raise Stuck(f"{tensor.name} has too many extents that are not fixed", tensor.span)
            tensor = evolve(tensor, strides=None)
        strides = tensor.strides and tuple(whole(self.number(stride)) for stride in tensor.strides)
        return super()._buffer(evolve(tensor, shape=tuple(map(whole, room)), strides=strides), axis)

    def domain(self, case: Case) -> Domain:
        if self.contract.requires:
            raise Stuck("`requires` is not read over a range of sizes")
        sizes = {symbol: case.hull(Affine.of(symbol)) for symbol in case.values if symbol.kind is Kind.SIZE}
        return Domain(self.buffers, {**case.bounds, **sizes})


class SizedAddresses(Addresses):
    def _resolve(self, actors: Actors, address: Value, displacement: int, request: Request) -> list[Site] | None:
        pointers = [s for s in address.symbols if s.kind is Kind.POINTER] if isinstance(address, Affine) else []
        if isinstance(address, Affine):
            starts = Affine({m: c for m, c in address.terms.items() if any(s in pointers for s in m)})
            if starts.size:
                return self._resolve_apart(actors, address, starts, displacement, request)
        if not isinstance(address, Affine) or len(pointers) != 1:
            return super()._resolve(actors, address, displacement, request)
        region, align = self._pointed[pointers[0]]
        start = Affine.of(pointers[0]) * align
        offset = address - start + signed(displacement, 64)
        if pointers[0] in offset.symbols or not isinstance(region, Allocation):
            return super()._resolve(actors, address, displacement, request)
        case = self._semantics.case
        assert isinstance(case, SizedCase)
        case = case.under(actors.guard)
        if align % request.align or not _aligned(case, offset, request.align):
            raise Stuck(f"an access to {region.name} may be misaligned", request.span)
        return super()._resolve(actors, start + case.expanded(self._pitched(case, region, offset, request)), 0, request)

    def _resolve_apart(
        self, actors: Actors, address: Affine, starts: Affine, displacement: int, request: Request
    ) -> list[Site] | None:
        """Lanes point into different tensors, each of which has its own extents."""
        sites = []
        for _, members in starts.parts():
            assert members is not None
            own = values.of_number(address.take(members), request.space.address_bits)
            try:
                found = self._resolve(actors.only(members), own, displacement, request)
            except Fork as fork:  # its condition is over these lanes alone, so the group cannot part by it
                raise Stuck(fork.message, request.span) from None
            if found is None:
                return None
            sites += [s._replace(members=members if s.members is None else members[s.members]) for s in found]
        return sites

    def _pitched(self, case: SizedCase, region: Allocation, offset: Affine, request: Request) -> Affine:
        problem = self._run.problem
        assert isinstance(problem, SizedProblem)
        buffer, shape = region.buffer, problem.shapes[region.name]

        def require_within(position: Affine, length: int, room: Affine) -> None:
            if nonzero(case.less(position, 0)) or nonzero(case.less(room, position + length)):
                raise Stuck(f"an access to {region.name} may be out of bounds", request.span)

        if not any(extent.terms for extent in shape[1:]):
            last = sum(
                ((extent - 1) * stride for extent, stride in zip(shape, buffer.strides, strict=True)), Affine({})
            )
            if any(problem.case.less(extent, 1) for extent in shape):
                raise Stuck(f"{region.name} is empty", request.span)
            require_within(offset, request.size, (last + 1) * region.unit)
            return offset
        total, length, pitch, row = Affine({}), request.size, 1, Affine.of(region.unit)
        for axis in reversed(range(1, len(shape))):
            row *= shape[axis]
            if shape[axis].terms:
                offset, within = _divided(case, offset, row)
                require_within(within, length, row)
                total += within * pitch
                length, pitch, row = 1, buffer.strides[axis - 1] * region.unit, Affine.of(1)
        require_within(offset, length, row * shape[0])
        return total + offset * pitch

    def _check(self, actors: Actors, region: Region, offset: Affine, start: Affine, request: Request) -> np.ndarray:
        if isinstance(region, Allocation):
            return np.ones(len(actors.threads), bool)
        return super()._check(actors, region, offset, start, request)

    def computed(self, actors: Actors, address: Value, displacement: int, request: Request) -> tuple[Region, Terms]:
        raise Stuck("an address is computed from data, and the sizes are not fixed", request.span)


def _divided(case: SizedCase, offset: Affine, row: Affine) -> tuple[Affine, Affine]:
    """Any quotient and remainder will do, so long as the remainder is then shown to lie within the row."""
    (monomial, scale), *others = row.terms.items()
    if others or len(monomial) > 1:
        raise Stuck("an inner extent is not linear in one size")
    multiple = coefficient_of(offset, monomial[0])[0]
    quotient = Affine.summing(((m, c // scale) for m, c in multiple.terms.items()), multiple.offset // scale)
    quotient -= case.less(offset - quotient * row, 0) * 1
    return quotient, offset - quotient * row


def _aligned(case: SizedCase, offset: Affine, align: int) -> bool:
    number = case.expanded(offset)
    for monomial, coefficient in number.terms.items():
        if nonzero(coefficient % align):
            sizes = [symbol for symbol in monomial if symbol.kind is Kind.SIZE]
            rest = case.divide(Affine.of(sizes[0]) * Affine({monomial: coefficient}).step, align)[1] if sizes else None
            if rest is not None and rest.terms:
                case.pin(rest.symbols)
            return False
    return not nonzero(number.offset % align)
