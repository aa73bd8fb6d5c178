"""Finding two accesses to one byte, at least one a write, that nothing orders."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from equikern.engine.ordering import Access, Ordering
from equikern.engine.safety import Safety
from equikern.engine.team import Team
from equikern.ir.ops import Op, Order, Scope
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, integer
from equikern.semantics import rewrite, values
from equikern.semantics.evaluate import Point
from equikern.semantics.lanes import Vector, classify
from equikern.semantics.memo import table
from equikern.semantics.terms import Bundle, Term, node

MAX_PAIRS = 1 << 22
COMMUTING = {Op.ADD, Op.FADD, Op.MIN, Op.MAX, Op.FMIN, Op.FMAX, Op.AND, Op.OR, Op.XOR}

_uncontested: dict[tuple[object, ...], bool] = table()


def is_atomic(access: Access) -> bool:
    return access.operation.op is Op.ATOMIC or access.operation.order is not Order.WEAK


@frozen
class Touches:
    """One entry for each cell that each lane of each access touches, by cell and then by time."""

    cell: Vector
    access: Vector
    lane: Vector
    thread: Vector
    start: Vector
    end: Vector
    view: Vector
    writes: NDArray[np.bool_]

    @staticmethod
    def contested(log: Sequence[Access]) -> Touches | None:
        """Only the cells that are written, and touched by more than one thread or copy in flight."""
        granule = min(access.footprint.size & -access.footprint.size for access in log)
        columns = []
        for number, access in enumerate(log):
            footprint = access.footprint
            cells = footprint.offsets // granule + np.arange(footprint.size // granule)[:, None]
            agents = footprint.threads if access.done is None else footprint.threads + (number + 1 << 32)
            columns.append(np.stack(np.broadcast_arrays(cells, agents, number, np.arange(len(agents)))).reshape(4, -1))
        cell, agent, owner, lane = np.concatenate(columns, axis=1)
        writes = np.array([access.stored is not None for access in log])[owner]
        chosen = np.flatnonzero(np.isin(cell, cell[writes]))
        chosen = chosen[np.argsort(cell[chosen], kind="stable")]
        rivals = (np.diff(cell[chosen]) == 0) & (np.diff(agent[chosen]) != 0)
        chosen = chosen[np.isin(cell[chosen], cell[chosen[1:][rivals]])]
        if not len(chosen):
            return None
        owner, lane = owner[chosen], lane[chosen]
        entry = np.cumsum([0, *(len(access.footprint.threads) for access in log)])[owner] + lane
        views = np.concatenate([access.views[access.footprint.threads] for access in log])
        ends = [np.full(len(a.footprint.threads), a.time) if a.done is None else a.done for a in log]
        start = np.array([access.time for access in log])[owner]
        thread = agent[chosen] & (1 << 32) - 1
        return Touches(
            cell[chosen], owner, lane, thread, start, np.concatenate(ends)[entry], views[entry], writes[chosen]
        )


class Races:
    def __init__(self, team: Team, ordering: Ordering, safety: Safety) -> None:
        self._team, self._ordering, self._safety = team, ordering, safety

    def check(self, region: str, log: Sequence[Access]) -> None:
        if all(access.stored is None for access in log):
            return
        if all(access.operation == log[0].operation for access in log) and self._commute(log[0], log[0], apart=True):
            return
        key = tuple((access.footprint, access.stored is None, access.done is None) for access in log)
        if key in _uncontested:
            return
        touches = Touches.contested(log)
        if touches is None:
            _uncontested[key] = True
            return
        first, second = self._unordered(touches)
        if len(first):
            self._judge(region, log, touches, first, second)

    def _ordered(self, touches: Touches, first: Vector, second: Vector) -> NDArray[np.bool_]:
        t = touches
        return self._ordering.before(t.thread[first], t.end[first], t.thread[second], t.start[second], t.view[second])

    def _unordered(self, touches: Touches) -> tuple[Vector, Vector]:
        """All pairs that conflict. Order is transitive, so a cell has none if each touch is ordered with the writes
        just before and after it, and only the other cells need their pairs listed."""
        cell, entries = touches.cell, np.arange(len(touches.cell))
        writes = np.flatnonzero(touches.writes)
        earlier = writes[np.maximum(np.searchsorted(writes, entries) - 1, 0)]
        later = writes[np.minimum(np.searchsorted(writes, entries, side="right"), len(writes) - 1)]
        first, second = np.concatenate((earlier, entries)), np.concatenate((entries, later))
        neighbours = (first < second) & (cell[first] == cell[second])
        first, second = first[neighbours], second[neighbours]
        writes = writes[np.isin(cell[writes], cell[first[~self._ordered(touches, first, second)]])]

        low, high = (np.searchsorted(cell, cell[writes], side=side) for side in ("left", "right"))
        counts = high - low
        if counts.sum() > MAX_PAIRS:
            raise Stuck("too many unordered accesses to one place")
        write = np.repeat(writes, counts)
        other = np.arange(counts.sum()) + np.repeat(high - np.cumsum(counts), counts)
        distinct = (write < other) | ~touches.writes[other]
        first, second = np.minimum(write, other)[distinct], np.maximum(write, other)[distinct]
        unordered = ~self._ordered(touches, first, second)
        return first[unordered], second[unordered]

    def _commute(self, a: Access, b: Access, apart: bool) -> bool:
        """Whether two accesses are atomic to each other and leave the same value in either order."""
        same = all(getattr(a.operation, name) == getattr(b.operation, name) for name in ("data", "type", "flags"))
        return same and a.operation.data in COMMUTING and self._mutually_atomic(a, b, apart)

    def _mutually_atomic(self, a: Access, b: Access, apart: bool) -> bool:
        reach = Scope.DEVICE if apart and self._team.count > 1 else Scope.BLOCK
        return is_atomic(a) and is_atomic(b) and min(a.operation.scope, b.operation.scope) >= reach

    def _judge(self, region: str, log: Sequence[Access], touches: Touches, first: Vector, second: Vector) -> None:
        apart = touches.thread[first] // self._team.stride != touches.thread[second] // self._team.stride
        kinds, examples = classify((touches.access[first], touches.access[second], apart.astype(np.int64)), len(first))
        undetermined = None
        for kind, example in enumerate(examples.tolist()):
            a, b = log[touches.access[first[example]]], log[touches.access[second[example]]]
            if self._mutually_atomic(a, b, apart[example]):
                undetermined = undetermined if self._commute(a, b, apart[example]) else b
            elif found := self._harmful(a, touches.lane[first[kinds == kind]], b, touches.lane[second[kinds == kind]]):
                self._report(region, a, b, *found)
        if undetermined and not self._safety.replaying:
            raise Stuck(f"what {region} holds depends on the order of atomic operations", undetermined.span)

    def _harmful(self, a: Access, left: Vector, b: Access, right: Vector) -> tuple[int, int, Point] | None:
        """Of these pairs of lanes, one that can both act, unless they are plain writes of one value."""
        plain = all(x.stored is not None and x.operation.op is not Op.ATOMIC for x in (a, b))
        comparable = plain and a.footprint.size == b.footprint.size and len(a.stored or ()) == len(b.stored or ())
        (facts_a, kinds_a), (facts_b, kinds_b) = _described(a, left, comparable), _described(b, right, comparable)
        aligned = a.footprint.offsets[left] == b.footprint.offsets[right]
        for pair in classify((kinds_a, kinds_b, aligned.astype(np.int64)), len(left))[1].tolist():
            (guard_a, *xs), (guard_b, *ys) = facts_a[kinds_a[pair]].operands, facts_b[kinds_b[pair]].operands
            given = rewrite.both(guard_a, guard_b)
            if comparable and aligned[pair]:
                points = (self._safety.differ(x, y, given) for x, y in zip(xs, ys, strict=True) if x != y)
                point = next(filter(None, points), None)
            else:
                point = self._safety.possible(given)
            if point:
                return int(left[pair]), int(right[pair]), point
        return None

    def _report(self, region: str, a: Access, b: Access, left: int, right: int, point: Point) -> None:
        byte = max(a.footprint.offsets[left], b.footprint.offsets[right])
        verbs = ["reads" if access.stored is None else "writes" for access in (a, b)]
        deeds = [
            (int(access.footprint.threads[lane]), f"{verb} byte {byte} of {region}", access.span)
            for access, lane, verb in zip((a, b), (left, right), verbs, strict=True)
        ]
        self._safety.fail("race", f"a {verbs[0][:-1]} and a {verbs[1][:-1]} of {region} are not ordered", deeds, point)


def _described(access: Access, members: Vector, with_values: bool) -> tuple[list[Term], Vector]:
    """The distinct bundles of guard and stored values among some lanes, and which one each lane has."""
    stored = access.stored if with_values and access.stored else ()
    type = integer(8 * access.footprint.size // len(stored)) if stored else BOOL
    columns = [values.as_terms(access.guard, BOOL), *(values.as_terms(value, type) for value in stored)]
    kinds, firsts = classify((row[members] for column in columns for row in column.pattern.rows()), len(members))
    rows = zip(*(column.at(members[firsts]) for column in columns), strict=True)
    return [node(Bundle(), row) for row in rows], kinds
