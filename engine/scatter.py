"""Accesses to writable memory at addresses that data decides. Each becomes one to every place, under a guard."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from equikern.engine.addresses import Request
from equikern.engine.groups import AND, Actors
from equikern.engine.regions import Region
from equikern.ir.ops import Op, Space
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, I32, I64, integer
from equikern.semantics import rewrite, values
from equikern.semantics.affine import Affine
from equikern.semantics.evaluate import Bits, evaluate
from equikern.semantics.lanes import Route, Terms, Vector, route
from equikern.semantics.rewrite import plain
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.terms import Term
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run

FEW_PLACES = 64
MAX_LANES = 1 << 17  # threads times places


class Scatter(NamedTuple):
    """All the lanes at the first place, then all at the second, and so on. `way` leads from the original lanes."""

    actors: Actors
    addresses: Value
    way: Route
    places: int

    def spread(self, operands: Sequence[Value]) -> list[Value]:
        return [values.take(operand, self.way) for operand in operands]

    def chosen(self, semantics: Symbolic, value: Value, bits: int) -> Value:
        """What each original lane finds at the one place whose guard holds."""
        rows = [route(lanes) for lanes in np.arange(len(self.way.lanes)).reshape(self.places, -1)]
        result = values.take(value, rows[-1])
        for row in reversed(rows[:-1]):
            result = semantics.select(values.take(self.actors.guard, row), values.take(value, row), result, bits)
        return result


def scatter(run: Run, actors: Actors, address: Value, displacement: int, request: Request) -> Scatter:
    region, start, offset = _target(run, actors, address, displacement, request)
    places = np.arange(0, region.size - request.size + 1, request.align)
    if isinstance(offset, Affine):
        low, high = run.semantics.case.hull(offset)
        places = places[(low <= places) & (places <= high)]
    elif len(places) > FEW_PLACES:
        places = _narrowed(run, actors, offset, places)
    if not 0 < len(places) * len(actors.threads) <= MAX_LANES:
        raise Stuck(f"where {region.name} is accessed depends on data, with too many places to try", request.span)
    way, wanted = route(np.tile(np.arange(len(actors.threads)), len(places))), np.repeat(places, len(actors.threads))
    there = _by_index(run, actors, address, way, wanted + start.offset - displacement) if not start.terms else None
    there = _equal(run.semantics, values.take(offset, way), wanted) if there is None else there
    guard = run.semantics.apply(AND, values.take(actors.guard, way), there)
    addresses = values.of_number(start + wanted, request.space.address_bits)
    return Scatter(Actors(actors.threads[way.lanes], guard), addresses, way, len(places))


def _narrowed(run: Run, actors: Actors, offset: Value, places: Vector) -> Vector:
    """From the first to the last place that some input leads to."""

    def is_possible(a: Value, b: Value) -> bool:
        return bool(run.safety.find(actors, run.semantics.apply(plain(Op.LT, BOOL, I64), a, b)))

    first = bisect.bisect(places.tolist(), False, key=lambda place: is_possible(offset, place + 1))
    last = bisect.bisect(places.tolist(), False, first, key=lambda place: not is_possible(place, offset))
    return places[first : last + 1]


def _linear(term: Term) -> tuple[Term, int, int]:
    """An index, a scale and a constant that make up the term, modulo its width."""
    op = rewrite.op_of(term)
    if op not in (Op.ADD, Op.MUL, Op.SHL) or (number := rewrite.bits_of(term.operands[1])) is None:
        return term, 1, 0
    index, scale, constant = _linear(term.operands[0])
    factor = {Op.MUL: number, Op.SHL: 1 << min(number, term.type.bits)}.get(op, 1)
    return index, scale * factor, constant * factor + number * (op is Op.ADD)


def _by_index(run: Run, actors: Actors, address: Value, way: Route, wanted: Vector) -> Value | None:
    """Whether a narrow address is each of these, as a test of the index in it. None unless that cannot wrap."""
    forms = {_linear(term)[1:] for term in address.terms} if isinstance(address, Terms) else set()
    if len(forms) != 1 or not isinstance(address, Terms):
        return None
    (scale, constant), apply = forms.pop(), run.semantics.apply
    index = values.mapped(lambda term: _linear(term)[0], address)
    if not 0 < scale < 1 << 16 or run.safety.find(actors, apply(plain(Op.LT, BOOL, I32), 0xFFFF, index)):
        return None
    number, rest = np.divmod(wanted - constant % (1 << 32) & I32.mask, scale)
    equal = apply(plain(Op.EQ, BOOL, I32), values.take(index, way), number.view(np.uint64))
    return apply(AND, equal, (rest == 0).astype(np.uint64))


def _equal(semantics: Symbolic, offset: Value, wanted: Vector) -> Value:
    """As a test of the data itself where that can be, since a spec will put it so."""
    equal = plain(Op.EQ, BOOL, I64)
    if not isinstance(offset, Affine):
        return semantics.apply(equal, offset, wanted.view(np.uint64))
    index, rest = np.divmod(wanted - offset.offset, offset.step)
    data = Affine({monomial: coefficient // offset.step for monomial, coefficient in offset.terms.items()})
    return semantics.apply(AND, semantics.apply(equal, data, index.view(np.uint64)), (rest == 0).astype(np.uint64))


def _target(
    run: Run, actors: Actors, address: Value, displacement: int, request: Request
) -> tuple[Region, Affine, Value]:
    """The region, its address, and the checked offset into it."""
    addresses, apply, bits = run.memory.addresses, run.semantics.apply, request.space.address_bits
    whole = apply(plain(Op.ADD, integer(bits)), address, displacement)
    if request.space in (Space.GLOBAL, Space.GENERIC):
        region, start = addresses.pointed_into(whole, request.span)
    else:
        region, start = _variable(run, actors, whole, request)
    if isinstance(whole, Affine):
        offset: Value = (whole - start).reduced(bits)
    elif bits == 64:
        offset = addresses.computed(actors, address, displacement, request)[1]
    else:
        narrow = apply(plain(Op.SUB, integer(bits)), whole, values.of_number(start, bits))
        offset = apply(plain(Op.EXTEND, I64, integer(bits), signed=True), narrow)
    addresses.check_value(actors, region, offset, start if start.terms else 0, request)
    return region, start, offset


def _variable(run: Run, actors: Actors, address: Value, request: Request) -> tuple[Region, Affine]:
    """The one that the first lane means on some input. The check of bounds shows that all do, on every input."""
    term = values.as_terms(address, integer(32)).terms[0]
    sample = evaluate([term], [run.problem.completed(run.semantics.case)], Bits())[0].astype(np.int64)
    if isinstance(address, Affine):
        sample = np.atleast_1d(address.reduced(32).offset)[:1]
    ((_, region, offsets, _),) = run.memory.addresses.windows.locate(actors.threads[:1], sample, request.space)
    if region is None:
        raise Stuck(f"an address in {request.space.value} memory depends on data", request.span)
    return region, Affine.of(int(sample[0] - offsets[0]))
