"""Running a loop for a general trip.

From the states at the start of two periods, the state at period `t` is guessed: an integer grows by what it grew, a
prefetched value slides along its tensor, and any other float is carried. One period is then run with `t` a symbol.
If it leaves the guess for `t + 1`, the guess holds by induction for as long as the run's decisions do, and the loop
goes on from there as any other.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property

from attrs import define, field, frozen

from equikern.engine.cells import Cells, Mark
from equikern.engine.code import Code, Step
from equikern.engine.groups import Group
from equikern.engine.sizes.cases import Irregular, SizedCase, Trip
from equikern.engine.sizes.recurrences import Carried, Closure, typed
from equikern.ir.ops import Op
from equikern.ir.types import BOOL, Type, integer
from equikern.semantics import values
from equikern.semantics.affine import Affine, nonzero
from equikern.semantics.lanes import Terms
from equikern.semantics.substitution import leaves, substituted
from equikern.semantics.symbols import Kind, Symbol
from equikern.semantics.terms import Input
from equikern.semantics.values import Packed, Value

MAX_TRIPS = 1 << 31


class Relearn(Exception):
    """The run must start again with a better guess."""


@frozen(slots=False)
class Loop:
    code: Code
    head: int
    members: frozenset[int]

    @staticmethod
    def all_of(code: Code) -> dict[int, Loop]:
        sources: dict[int, list[int]] = {}
        for pc, segment in enumerate(code.segments):
            for target in segment.targets:
                sources.setdefault(target, []).append(pc)
        loops = {}
        for head, entering in sources.items():
            members, pending = {head}, [pc for pc in entering if pc >= head]
            if pending:
                while pending:
                    if (pc := pending.pop()) > head and pc not in members:
                        members.add(pc)
                        pending += sources[pc]
                loops[head] = Loop(code, head, frozenset(members))
        return loops

    @cached_property
    def steps(self) -> list[Step]:
        return [step for pc in sorted(self.members) for step in self.code.segments[pc].steps]

    @cached_property
    def variables(self) -> list[int]:
        """The registers that a trip writes and a later one, or what follows, may read."""
        live = self.code.live[self.head]
        return sorted({result for step in self.steps for result in step.results if live >> result & 1})

    @cached_property
    def floats(self) -> dict[int, Type]:
        """The registers that are given a float, which known bits would not show."""
        found: dict[int, Type] = {}
        for step in self.steps * 3:
            op, type = step.operation.op, step.operation.type
            if op in (Op.COPY, Op.SELECT, Op.PERMUTE):
                type = next((found[operand] for operand in step.operands if operand in found), None)
            if type and type.is_float and op not in (Op.LOAD, Op.LOAD_TILE):
                found.update(dict.fromkeys(step.results, type))
        return found

    @cached_property
    def tests(self) -> set[int]:
        """The conditions that the loop's exits are computed from."""
        segments = (self.code.segments[pc] for pc in self.members)
        found = {s.branch.operands[0] for s in segments if s.branch and not self.members.issuperset(s.targets)}
        for step in reversed(self.steps * 2):
            if found.intersection(step.results):
                found |= {operand for operand in step.operands if self.code.operands[operand].type == BOOL}
        return found


@define
class Habits:
    """What earlier attempts have shown about a loop. Only ever a guess: each run checks it."""

    period: int = 1
    slides: Mapping[int, int] = field(factory=dict)  # by axis: how far reads move in a period
    sliding: set[Hashable] = field(factory=set)
    unsteady: set[Hashable] = field(factory=set)


@define
class Snapshot:
    threads: bytes
    guard: Value
    registers: dict[int, Value]
    marks: dict[Cells, Mark]
    trips: int = 0
    unbounded: bool = False  # an exit has compared with a size that has many values

    @staticmethod
    def of(loop: Loop, group: Group, memory: Sequence[Cells]) -> Snapshot:
        registers = {number: group.frame[number] for number in loop.variables}
        return Snapshot(group.threads.tobytes(), group.guard, registers, {cells: cells.mark() for cells in memory})

    def fits(self, group: Group) -> bool:
        return self.threads == group.threads.tobytes() and self.guard == group.guard


def same(a: Value, b: Value, bits: int, case: SizedCase) -> bool:
    x, y = values.as_number(a, bits), values.as_number(b, bits)
    if x and y:
        difference = case.expanded(x - y).reduced(bits)
        return not difference.terms and not nonzero(difference.offset)
    return typed(a, integer(bits)) == typed(b, integer(bits))


def slid(value: Value, slides: Mapping[int, int], periods: Affine) -> Value:
    if isinstance(value, Packed):
        return Packed(tuple(slid(part, slides, periods) for part in value.parts), value.width)
    if not isinstance(value, Terms):
        return value
    moved = substituted(value.terms, {}, {axis: (periods * step).at(0) for axis, step in slides.items()})
    return values.mapped(dict(zip(value.terms, moved, strict=True)).__getitem__, value)


class Trial:
    """The general period of one loop, for one group."""

    def __init__(
        self, loop: Loop, habits: Habits, before: Snapshot, start: Snapshot, size: int, axes: Iterator[int], since: int
    ) -> None:
        self.loop, self.start, self._habits, self.since = loop, start, habits, since
        self.trip = Trip(Symbol("trip", Kind.TRIP, 0, MAX_TRIPS - 1), [Affine.of(MAX_TRIPS)])
        self._growth: dict[int, Affine] = {}
        self._carried: dict[int, list[Carried]] = {}
        self._stores = {cells: cells.stores_since(before.marks.get(cells)) for cells in start.marks}
        self._stored = {(c, n): c.stored(store) for c, stores in self._stores.items() for n, store in enumerate(stores)}
        for number, value in start.registers.items():
            bits, earlier = self._bits(number), before.registers[number]
            now, then = values.as_number(value, bits), values.as_number(earlier, bits)
            if now and then and number not in loop.floats:
                self._growth[number] = (now - then).reduced(bits) if bits > 1 else Affine({})
            elif number not in habits.sliding and (
                number in loop.floats or not same(value, earlier, bits, SizedCase())
            ):
                parts, width = (value.parts, value.width) if isinstance(value, Packed) else ((value,), bits)
                types = [p.terms[0].type if isinstance(p, Terms) else integer(width) for p in parts]
                types = [loop.floats[number]] if number in loop.floats and len(parts) == 1 else types
                heads = [Input(type, "carried", next(axes)) for type in types]
                self._carried[number] = [Carried.of(head, part, size) for head, part in zip(heads, parts, strict=True)]

    def _bits(self, number: int) -> int:
        return self.loop.code.operands[number].type.bits

    def _guess(self, number: int, periods: Affine) -> Value:
        value, bits = self.start.registers[number], self._bits(number)
        if number in self._growth:
            return values.of_number(self._growth[number] * periods + (values.as_number(value, bits) or 0), bits)
        return slid(value, self._habits.slides, periods) if number in self._habits.sliding else value

    def _place(self, group: Group, periods: Affine, carried: Mapping[int, Sequence[Value]]) -> None:
        """Put the registers and the scratch memory as they are after so many periods."""
        for number in self.start.registers:
            parts = carried.get(number)
            width = self._bits(number) // len(parts or [0])
            group.frame[number] = values.pack(parts, width) if parts else self._guess(number, periods)
        group.changed.update(self.start.registers)
        for place, (cells, stores) in enumerate(self._stores.items()):
            for rank, store in enumerate(stores):
                value, size = self._stored[cells, rank]
                stale = values.undefined(integer(8 * size), "it is left over from an earlier trip of a loop")
                steady = (place, rank) in self._habits.sliding
                cells.replace(store, slid(value, self._habits.slides, periods) if steady else stale)

    def begin(self, group: Group) -> None:
        leaves = {number: [part.leaf for part in parts] for number, parts in self._carried.items()}
        self._place(group, Affine.of(self.trip.symbol), leaves)

    def end(self, group: Group, memory: Sequence[Cells], case: SizedCase) -> None:
        """Check the induction step, and move the group to the first period for which the run does not stand."""
        after = Affine.of(self.trip.symbol) + 1
        if not self.start.fits(group) or set(memory) != self._stores.keys():
            raise Irregular
        for cells, stores in self._stores.items():
            self._stores[cells] = cells.stores_since(self.start.marks[cells])
            if not cells.repeats(self.start.marks[cells], stores, self._stores[cells]):
                raise Irregular
        self._learn(group, case)
        for number in self.start.registers:
            value, bits = group.frame[number], self._bits(number)
            if parts := self._carried.get(number):
                for place, part in enumerate(parts):
                    part.becomes(values.extract(value, bits, place * bits // len(parts), bits // len(parts)))
            elif not same(value, self._guess(number, after), bits, case):
                raise Irregular
        count, symbol = self._count(case), self.trip.symbol
        symbol.ceiling, symbol.high = count.at(0), case.hull(count)[1] - 1
        closure = Closure(
            {part.head.axis: part for parts in self._carried.values() for part in parts}, symbol, count.at(0)
        )
        self._place(group, count, {n: [closure.final(part) for part in parts] for n, parts in self._carried.items()})

    def _count(self, case: SizedCase) -> Affine:
        least = self.trip.counts[0]
        for count in self.trip.counts[1:]:
            if case.hull(least - count)[1] > 0 and case.less(count, least + 1):
                least = count
        if not least.terms or case.less(least, 1):
            raise Irregular
        return least

    def _learn(self, group: Group, case: SizedCase) -> None:
        """Check the values that were taken to slide, and look for others that do."""
        pairs: dict[Hashable, tuple[Value, Value, int]] = {
            number: (value, group.frame[number], self._bits(number))
            for number, value in self.start.registers.items()
            if number not in self._growth and number not in self.loop.floats
        }
        for place, (cells, stores) in enumerate(self._stores.items()):
            for rank, store in enumerate(stores):
                (old, size), (new, _) = self._stored[cells, rank], cells.stored(store)
                pairs[place, rank] = old, new, 8 * size
        habits, symbol = self._habits, self.trip.symbol
        news = [values.as_terms(new, integer(bits)) for _, new, bits in pairs.values()]
        heads = leaves(tuple(term.template for new in news for term in new.terms))
        seen = {h.axis: step for h in heads if isinstance(h, Input) for m, step in h.base if m == (symbol,)}
        slides = habits.slides if habits.sliding else seen
        after = Affine.of(symbol) + 1
        steady = {key for key, (old, new, bits) in pairs.items() if same(slid(old, slides, after), new, bits, case)}
        lost, found = habits.sliding - steady, steady - habits.sliding - habits.unsteady
        stale = any(values.is_undefined(group.frame[number]) for number in self._carried)
        if lost or (found and (stale or found & self._carried.keys())):
            habits.unsteady |= lost
            habits.slides, habits.sliding = slides, steady - habits.unsteady
            raise Relearn
