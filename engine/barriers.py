"""The numbered barriers of each block."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from equikern.engine.code import Step
from equikern.engine.effects import Effect
from equikern.engine.groups import Group
from equikern.engine.waves import Gate, Ready, converged
from equikern.ir.ops import Flag, Op
from equikern.ir.source import Span, Stuck
from equikern.ir.types import BOOL, I32
from equikern.semantics import values
from equikern.semantics.lanes import Terms, Vector, route
from equikern.semantics.rewrite import plain
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run


class Barrier:
    """One number's barrier in every block of the team. Arrays are by thread."""

    def __init__(self, size: int) -> None:
        self.arrived, self.waits = np.zeros(size, bool), np.zeros(size, bool)
        self.expects, self.time, self.view = (np.zeros(size, np.int64) for _ in range(3))
        self.previous = np.full(size, -1)  # the time of a thread's arrival in the generation before
        self.votes: Value = 0


class Barriers:
    """A thread arrives when it first tries the gate, and passes once its barrier has let it go."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._barriers: dict[int, Barrier] = {}
        self.inside = np.zeros(run.team.size, bool)  # has arrived, and not yet passed
        self._held = np.zeros(run.team.size, bool)
        self.counts: Value = 0  # what BARRIER_COUNT gives each thread

    def gate(self, group: Group, step: Step) -> Ready:
        run, threads = self._run, group.threads
        if isinstance(group.guard, Terms):
            return False
        number, expects = (group.frame[operand] for operand in step.operands[:2])
        plain_wait = step.operation.op is Op.BARRIER and Flag.ARRIVE not in step.operation.flags
        if plain_wait and not self._barriers and len(threads) == len(run.team.threads) and isinstance(expects, int):
            if not expects and isinstance(number, int):
                run.memory.check_races(run.alive)
                run.ordering.meet_all()
                return True
        fresh = ~self.inside[threads]
        if Flag.ALIGNED in step.operation.flags:
            fresh &= converged(run, group, step)
        if fresh.any():
            numbers, counts = (
                np.broadcast_to(run.safety.known(group, value, "a barrier", step.span), len(threads)).astype(np.int64)
                for value in (number, expects)
            )
            for own in np.unique(numbers[fresh]).tolist():
                members = np.flatnonzero(fresh & (numbers == own))
                self._arrive(own, group, members, counts[members], step)
        for barrier in self._barriers.values():
            self._release(barrier, step.span)
        return self.inside[threads] & ~self._held[threads]

    def _arrive(self, number: int, group: Group, members: Vector, expects: Vector, step: Step) -> None:
        run, threads = self._run, group.threads[members]
        barrier = self._barriers.setdefault(number, Barrier(run.team.size))
        if barrier.arrived[threads].any():
            raise Stuck("a thread arrives twice in one generation of a barrier", step.span)
        run.ordering.now += 1
        waits = Flag.ARRIVE not in step.operation.flags
        barrier.arrived[threads], barrier.waits[threads], barrier.expects[threads] = True, waits, expects
        barrier.time[threads], barrier.view[threads] = run.ordering.now, run.ordering.views[threads]
        self.inside[threads], self._held[threads] = True, waits
        if step.operation.op is Op.BARRIER_COUNT:
            votes = values.take(group.frame[step.operands[2]], route(members))
            barrier.votes = values.merge(run.team.size, [(None, barrier.votes), (threads, votes)], 1)

    def _release(self, barrier: Barrier, span: Span) -> None:
        run, team = self._run, self._run.team
        missing = (run.alive & ~barrier.arrived).reshape(-1, team.wave).any(axis=1)
        whole = barrier.arrived.reshape(-1, team.wave).any(axis=1) & ~missing
        present = whole.reshape(team.count, -1).sum(axis=1) * team.wave
        expects = (barrier.expects * barrier.arrived).reshape(team.count, -1).max(axis=1)
        all_here = ~missing.reshape(team.count, -1).any(axis=1)
        meetings, waiters = [], 0
        for block in np.flatnonzero((present > 0) & np.where(expects, present >= expects, all_here)).tolist():
            start = block * team.stride
            threads = start + np.flatnonzero(barrier.arrived[start : start + team.stride])
            if expects[block]:
                self._check_generation(barrier, threads, start, exact=present[block] == expects[block], span=span)
            waiting = threads[barrier.waits[threads]]
            meetings.append((threads, barrier.time[threads], barrier.view[threads], waiting))
            self._count(barrier, threads)
            barrier.previous[start : start + team.stride] = -1
            barrier.previous[threads] = barrier.time[threads]
            barrier.arrived[threads] = self._held[waiting] = False
            waiters += len(waiting)
        if meetings:
            run.ordering.meet(meetings)
            run.progress()
            if waiters == run.alive.sum() and not expects.any():
                run.memory.check_races(run.alive)

    def _check_generation(self, barrier: Barrier, threads: Vector, start: int, exact: bool, span: Span) -> None:
        """A barrier that counts could pair other threads in another schedule, unless its generations are in order."""
        before = start + np.flatnonzero(barrier.previous[start : start + self._run.team.stride] >= 0)
        views, firsts = np.unique(barrier.view[threads], return_index=True)
        first, second = np.tile(before, len(views)), np.repeat(threads[firsts], len(before))
        ordered = (
            not len(first)
            or self._run.ordering.before(
                first, barrier.previous[first], second, barrier.time[second], barrier.view[second]
            ).all()
        )
        if not exact or not ordered or len(set(barrier.expects[threads].tolist())) > 1:
            raise Stuck("which threads meet at this barrier depends on the schedule", span)

    def _count(self, barrier: Barrier, threads: Vector) -> None:
        if isinstance(barrier.votes, int) and not barrier.votes:
            return
        semantics, size = self._run.semantics, self._run.team.size
        total = semantics.apply(plain(Op.EXTEND, I32, BOOL), values.take(barrier.votes, route(threads)))
        length = len(threads)
        while length > 1:
            half = (length + 1) // 2
            upper = values.merge(
                half, [(None, 0), (np.arange(length - half), values.take(total, route(np.arange(half, length))))], 32
            )
            total, length = semantics.apply(plain(Op.ADD, I32), values.take(total, route(np.arange(half))), upper), half
        total = values.take(total, route(np.zeros_like(threads)))
        self.counts = values.merge(size, [(None, self.counts), (threads, total)], 32)
        barrier.votes = values.merge(size, [(None, barrier.votes), (threads, 0)], 1)


def _pass(run: Run, group: Group, step: Step, *operands: Value) -> list[Value]:
    run.barriers.inside[group.threads] = False
    return [values.take(run.barriers.counts, route(group.threads))] if step.results else []


BARRIERS: dict[Op, Effect] = {Op.BARRIER: _pass, Op.BARRIER_COUNT: _pass}
GATES: dict[Op, Gate] = dict.fromkeys(BARRIERS, lambda run, group, step: run.barriers.gate(group, step))
