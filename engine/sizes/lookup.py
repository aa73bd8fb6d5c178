"""Reading a tensor that a launch has covered exactly, where the sizes are symbols."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import define

from equikern.engine.grid import Patch, Reach
from equikern.engine.groups import AND, Actors
from equikern.engine.lattices import Lattice
from equikern.engine.lookup import Hit
from equikern.engine.sizes import thresholds
from equikern.engine.sizes.cases import SizedCase
from equikern.ir.ops import Op
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL
from equikern.semantics import lanes, rewrite, values
from equikern.semantics.affine import Affine
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import route
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, Symbol
from equikern.semantics.terms import Input, Term, node
from equikern.semantics.values import Value


@define(eq=False, slots=False)
class GuardedReach(Reach):
    """Each element is written where its guard holds."""

    guard: Value = 1


def where_written(guard: Term, term: Term) -> Term:
    """A stored value, without what the element held before."""
    term = rewrite.under(guard, thresholds.tightened(guard, term))
    if rewrite.op_of(term) is not Op.SELECT or not thresholds.is_threshold(term.template.children[0]):
        return term
    condition, a, b = term.operands
    sides = ((rewrite.both(guard, condition), a), (rewrite.both(guard, rewrite.negate(condition)), b))
    return rewrite.select(condition, *(where_written(*side) for side in sides))


def read_covered(patches: Sequence[Patch], semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
    """Each element has one writer, so any that is found is the one. Where none is found the result is garbage."""
    type = buffer.dtype.type
    result: Value = lanes.uniform(node(Input(type, buffer.name, buffer.axis, garbage=True)))
    for patch in patches:
        if len(patch.traces) > 1:
            raise Stuck(f"what is written to {buffer.name} falls into cases of the data, and is read again")
        for reach in patch.traces[0].writes(buffer.name):
            assert isinstance(reach, GuardedReach)
            for hit, inside in _hits(semantics, patch, reach, offset + np.zeros(size, np.int64)):
                guard = values.as_terms(
                    semantics.apply(AND, inside, values.take(reach.guard, route(hit.positions))), BOOL
                )
                new = lanes.combine(where_written, guard, values.as_terms(hit.value(type.bits), type))
                chosen = semantics.select(
                    values.cheapest(guard), new, values.take(result, route(hit.members)), type.bits
                )
                result = values.merge(size, [(None, result), (hit.members, chosen)], type.bits)
    return result


def _hits(semantics: Symbolic, patch: Patch, reach: Reach, offset: Affine) -> Iterator[tuple[Hit, Value]]:
    indices = {monomial[0]: step for monomial, step in reach.base if monomial[0].kind is not Kind.SIZE}
    shift = Affine.of_poly(tuple(term for term in reach.base if term[0][0] not in indices))
    for lattice in reach.lattices:
        if hit := _hit(semantics, patch, reach, indices, lattice, offset - shift):
            yield hit


def _hit(
    semantics: Symbolic, patch: Patch, reach: Reach, indices: dict[Symbol, int], lattice: Lattice, rest: Affine
) -> tuple[Hit, Value] | None:
    """Take the offset apart into a digit for each of the writer's indices, and for each stride of its lanes."""
    case = semantics.case
    assert isinstance(case, SizedCase) and isinstance(patch.case, SizedCase)
    lows = {symbol: patch.case.limits(symbol)[0] for symbol in indices}
    places: list[tuple[int, Affine, Symbol | None]] = [(step, patch.case.count_of(s), s) for s, step in indices.items()]
    places += [(step, Affine.of(high + 1), None) for step, _, high in lattice.strides]
    if any(step < 0 for step in indices.values()):
        raise Stuck(f"blocks write {reach.tensor} backwards, and it is read again")
    rest -= lattice.start + sum(step * lows[symbol] for symbol, step in indices.items())
    members, position = np.arange(rest.size), Affine.of(lattice.start)
    symbols: dict[Symbol, Affine] = {}
    inside: Value = 1
    for step, count, symbol in (*sorted(places, key=lambda place: -place[0]), (1, Affine.of(1), None)):
        for side in 0, 1:
            within = case.condition(rest, count * step) if side else case.condition(-1, rest)
            kept, inside = Actors(members, inside).where(within, semantics)
            if not len(kept):
                return None
            members, rest, position = members[kept], rest.take(kept), position.take(kept)
            symbols = {name: number.take(kept) for name, number in symbols.items()}
        digit, rest = case.divide(rest, step)
        if symbol:
            symbols[symbol] = digit + lows[symbol]
        elif digit.terms:
            case.pin(digit.symbols)
        else:
            position += digit * step
    positions = np.searchsorted(reach.offsets, np.broadcast_to(position.offset, len(members)))
    return Hit(members, patch, reach, positions, symbols), inside
