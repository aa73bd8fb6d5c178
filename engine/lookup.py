"""Reading what a launch left: finding the block that wrote each element, and moving its value there."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from equikern.engine import lattices
from equikern.engine.grid import Patch, Reach, Trace, depends_on_data, spread
from equikern.engine.lattices import Lattice, Stride
from equikern.engine.problem import Problem
from equikern.ir.source import Stuck
from equikern.semantics import values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Truth
from equikern.semantics.lanes import Vector, route
from equikern.semantics.substitution import instantiate
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, Monomial, Symbol, symbols_of


class Hit(NamedTuple):
    """These lanes' elements are those at `positions` of the reach, as written where the patch's symbols are so."""

    members: Vector
    patch: Patch
    reach: Reach
    positions: Vector
    symbols: dict[Symbol, Affine]

    def value(self, bits: int) -> values.Value:
        assert self.reach.value is not None
        return instantiate(values.take(self.reach.value, route(self.positions)), self.symbols, bits)


class Lookup:
    def __init__(self, problem: Problem, semantics: Symbolic, patches: Sequence[Patch], tensor: str) -> None:
        self._problem, self._semantics, self._case = problem, semantics, semantics.case
        self._writes = [(p, trace, reach) for p in patches for trace in p.traces for reach in trace.writes(tensor)]

    def hits(self, offset: Affine, size: int) -> Iterator[Hit]:
        """Raises `Split` unless each lane is written alike, or not at all, throughout the case."""
        offsets = np.broadcast_to(offset.offset, size)
        for base, members in offset.parts():
            pending = np.arange(size) if members is None else members
            target = Affine.of_poly(base)
            for patch, trace, reach in self._writes:
                if len(pending) and (hit := self._hit(patch, trace, reach, target + offsets[pending])):
                    yield hit._replace(members=pending[hit.members])
                    pending = np.delete(pending, hit.members)

    def _hit(self, patch: Patch, trace: Trace, reach: Reach, target: Affine) -> Hit | None:
        (low, high), (first, last) = self._case.hull(target), trace.case.hull(Affine.of_poly(reach.base, reach.offsets))
        if high < first or last < low:
            return None
        if depends_on_data(reach) or trace.case.given or any(len(monomial) > 1 for monomial, _ in reach.base):
            raise Stuck(f"which block writes an element of {reach.tensor} depends on data")
        corner = {monomial: self._case.hull(Affine({monomial: 1}))[0] for monomial in target.terms}
        points = target.offset + sum(corner[monomial] * step for monomial, step in target.terms.items())
        assert isinstance(points, np.ndarray)
        found, blocks = np.zeros(len(points), bool), np.zeros((len(reach.base), len(points)), np.int64)
        for lattice in reach.lattices:
            inside, digits = lattices.digits(spread(reach, patch.case, lattice), points)
            found |= inside
            for row, digit in zip(blocks, digits, strict=False):
                row[inside] = digit[inside]
        if target.terms and not found.all():
            self._require_missed(patch, reach, target.take(np.flatnonzero(~found)))
        if not found.any():
            return None
        members = np.flatnonzero(found)
        steps = np.array([step for _, step in reach.base], np.int64)
        positions = np.searchsorted(reach.offsets, (points - steps @ blocks)[members])
        symbols = {m[0]: Affine.of(row[members]) for (m, _), row in zip(reach.base, blocks, strict=True)}
        for monomial, step in target.terms.items():
            assert isinstance(step, int)
            symbol, slope = self._following(reach, monomial, step)
            symbols[symbol] += (Affine({monomial: 1}) - corner[monomial]) * slope
        if not np.all(self._within(symbols, patch)):
            raise Stuck(f"the block that writes an element of {reach.tensor} could not be found")
        taken = np.flatnonzero(np.broadcast_to(self._follows(trace, symbols, len(members)), len(members)))
        symbols = {symbol: number.take(taken) for symbol, number in symbols.items()}
        return Hit(members[taken], patch, reach, positions[taken], symbols) if len(taken) else None

    def _require_missed(self, patch: Patch, reach: Reach, target: Affine) -> None:
        """These lanes are not written at one corner of the case. Split it unless that holds throughout."""
        assert isinstance(target.offset, np.ndarray)
        moves = [Stride(int(step), *self._case.hull(Affine({m: 1}))) for m, step in target.terms.items()]
        for start, strides in lattices.decompose(np.unique(target.offset)):
            for lattice in reach.lattices:
                if lattices.meet(Lattice(start, (*moves, *strides)), spread(reach, patch.case, lattice)) is not None:
                    self._approach(patch, reach, target)

    def _approach(self, patch: Patch, reach: Reach, target: Affine) -> None:
        """Cut at the reach's ends if the target crosses one, and otherwise in half."""
        first, last = patch.case.hull(Affine.of_poly(reach.base, reach.offsets))
        self._case.less(target, first)
        self._case.less(last, target)
        self._case.pin(target.symbols)

    def _following(self, reach: Reach, monomial: Monomial, step: int) -> tuple[Symbol, int]:
        """The writer's symbol that keeps pace with one term of the target, and how fast it goes."""
        low, high = self._case.hull(Affine({monomial: 1}))
        longer = None
        for (symbol,), stride in sorted(reach.base, key=lambda term: -abs(term[1])):
            if step % stride == 0 and (longer is None or abs(step) * (high - low) < abs(longer)):
                return symbol, step // stride
            if step % stride == 0:
                break
            longer = stride
        if longer is None or len(monomial) > 1:
            self._case.pin(monomial)
        self._case.split_by(monomial[0], abs(longer) // math.gcd(longer, step))

    def _within(self, symbols: dict[Symbol, Affine], patch: Patch) -> Truth:
        inside: Truth = True
        for symbol, number in symbols.items():
            low, high = patch.case.limits(symbol)
            after = high + 1 if symbol.ceiling is None else Affine.of_poly(symbol.ceiling)
            inside = inside & self._case.less(low - 1, number) & self._case.less(number, after)
        return inside

    def _between(self, number: Affine, low: int, high: int) -> Truth:
        return self._case.less(low - 1, number) & self._case.less(number, high + 1)

    def _follows(self, trace: Trace, symbols: dict[Symbol, Affine], size: int) -> Truth:
        """Whether the writing block's data puts it in this trace. Adds the data's values to `symbols`."""

        def number(symbol: Symbol) -> Affine:
            if symbol not in symbols and symbol.digit:
                parent, period, part = symbol.digit
                symbols[symbol] = self._case.divide(number(parent), period)[part]
            elif symbol not in symbols:
                buffer = self._problem.buffers[symbol.name]
                value = self._problem.initial.read(self._semantics, buffer, evaluated(symbol.index or ()), size)
                read = values.as_number(value, buffer.dtype.type.bits) or Affine({})
                symbols[symbol] = self._case.wrap(read, buffer.dtype.type.bits, buffer.dtype.signed)
            return symbols[symbol]

        def evaluated(polynomial: Sequence[tuple[Monomial, int]]) -> Affine:
            terms = (math.prod(map(number, monomial), start=Affine.of(step)) for monomial, step in polynomial)
            return sum(terms, Affine({}))

        follows: Truth = True
        case = trace.case
        mentioned = {*case.bounds, *case.values, *(s for value in case.values.values() for s in symbols_of(value))}
        for symbol in sorted(symbol for symbol in mentioned if symbol.kind is Kind.DATA):
            if np.any(follows):
                follows = follows & self._between(number(symbol), *case.limits(symbol))
            if np.any(follows) and symbol in case.values:
                follows = follows & self._case.equal(number(symbol), evaluated(case.values[symbol]))
        return follows
