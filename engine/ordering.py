"""Which accesses happen before which. Lock step is only the order of evaluation, and orders nothing.

Time counts the accesses of a run. What a thread knows is a row: for each thread of its block, the latest time of
that thread's that is ordered before the present. Threads that have just met share a row, so a barrier costs one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import define
from numpy.typing import NDArray

from equikern.engine.team import Team
from equikern.ir.ops import Operation
from equikern.ir.source import Span
from equikern.semantics.lanes import Vector
from equikern.semantics.values import Value

PENDING = 1 << 60


@define(eq=False)
class Footprint:
    """`size` bytes from each offset into a region, by these threads. Equal ones are shared, to spare checks."""

    threads: Vector
    offsets: Vector
    size: int


@define(eq=False)
class Access:
    footprint: Footprint
    operation: Operation
    span: Span
    guard: Value
    stored: Sequence[Value] | None  # None for a read
    time: int
    views: Vector  # each thread's row at that time
    done: Vector | None = None  # of an asynchronous access: when each lane's thread saw it end, or PENDING


class Ordering:
    def __init__(self, team: Team, lockstep: bool) -> None:
        self._team, self._lockstep = team, lockstep
        self.now = 0
        self.views = np.zeros(team.size, np.int64)  # replaced and never written, so that accesses can keep it
        self._rows = [np.zeros(team.stride, np.int64)]

    def access(
        self, footprint: Footprint, operation: Operation, span: Span, guard: Value, stored: Sequence[Value] | None
    ) -> Access:
        self.now += 1
        return Access(footprint, operation, span, guard, stored, self.now, self.views)

    def meet_all(self) -> None:
        """Every thread of every block waits for the rest of its block."""
        self._rows.append(np.full(self._team.stride, self.now))
        self.views = np.full(self._team.size, len(self._rows) - 1)

    def meet(self, meetings: Sequence[tuple[Vector, Vector | int, Vector, Vector]]) -> None:
        """Each meeting is within a block: who arrives, when and with what view, and who waits for them."""
        views = self.views.copy()
        for arriving, times, known, waiting in meetings:
            row = np.max([self._rows[view] for view in set(known.tolist())], axis=0)
            row[arriving % self._team.stride] = times
            views[waiting] = len(self._rows)
            self._rows.append(row)
        self.views = views

    def before(self, first: Vector, end: Vector, second: Vector, start: Vector, view: Vector) -> NDArray[np.bool_]:
        """Whether what threads `first` had ended at one time precedes what threads `second` started at another."""
        stride, together = self._team.stride, self._team.wave if self._lockstep else 1
        used, rows = np.unique(view, return_inverse=True)
        known = np.array([self._rows[number] for number in used.tolist()]).reshape(-1, stride)[rows, first % stride]
        own = (first // together == second // together) & (end < start)
        return np.asarray(own | ((first // stride == second // stride) & (end <= known)))
