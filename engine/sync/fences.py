"""Release and acquire: on an operation itself, or by a fence before or after one that is relaxed."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from attrs import define

from equikern.engine.sync.ordering import Clock, Ordering, Plane, Strength, joined, partition
from equikern.engine.team import Team
from equikern.ir.ops import Operation, Order, Scope, Space
from equikern.semantics.lanes import Vector

RELEASES = {Order.RELEASE, Order.ACQ_REL, Order.SEQ_CST}
ACQUIRES = {Order.ACQUIRE, Order.ACQ_REL, Order.SEQ_CST}
SCOPES = Scope.BLOCK, Scope.CLUSTER, Scope.DEVICE

Message = Mapping[tuple[Scope, int], Clock]  # what has been released to a block, to a cluster, or to the device

_PROXIES = {
    ("async", None): (Plane.ASYNC_GLOBAL, Plane.ASYNC_SHARED),
    ("async", Space.GLOBAL): (Plane.ASYNC_GLOBAL,),
    ("async", Space.SHARED): (Plane.ASYNC_SHARED,),
    ("maps", None): (Plane.MAPS,),
}


@define(eq=False)
class _Heard:
    """What threads of one block have read at some scope, and a later fence of theirs would acquire."""

    threads: Vector
    scope: Scope
    message: Message


def merged(a: Message, b: Message) -> Message:
    return {**a, **{key: joined(a.get(key, {}), clock) for key, clock in b.items()}}


class Fences:
    def __init__(self, team: Team, ordering: Ordering) -> None:
        self._team, self._ordering = team, ordering
        self._last: dict[tuple[Scope, Strength], Vector] = {}  # each thread's view and time at its last release fence
        self._heard: list[_Heard] = []

    def fence(self, threads: Vector, operation: Operation) -> None:
        ordering = self._ordering
        if planes := _PROXIES.get((str(operation.data), operation.space)):
            ordering.cross(threads, planes)
            return
        strength = Strength.SETUP if operation.data == "setup" else Strength.within(operation.space)
        if operation.order in ACQUIRES:
            self._catch_up(threads, operation.scope, strength)
        for scope in SCOPES if operation.order in RELEASES else ():
            if scope <= operation.scope:
                last = self._last.setdefault((scope, strength), np.zeros((2, self._team.size), np.int64))
                last[0, threads], last[1, threads] = ordering.views[threads], ordering.now

    def _catch_up(self, threads: Vector, scope: Scope, strength: Strength) -> None:
        here = np.zeros(self._team.size, bool)
        here[threads] = True
        for heard in self._heard:
            if (fenced := here[heard.threads]).any():
                self._acquire(heard.threads[fenced], min(scope, heard.scope), heard.message, strength)
                if scope >= heard.scope and strength is Strength.FULL:
                    heard.threads = heard.threads[~fenced]
        self._heard = [heard for heard in self._heard if len(heard.threads)]

    def _passed_on(self, threads: Vector, order: Order, scope: Scope) -> Clock:
        """By an operation, within a scope. Even a relaxed one shows that the threads have got so far."""
        if order in RELEASES:
            return self._ordering.publish(threads, Strength.FULL)
        clocks = [self._ordering.publish(threads, Strength.PROGRESS)]
        for strength in Strength:
            last = self._last.get((scope, strength))
            if last is not None and len(fenced := threads[last[1, threads] > 0]):
                clocks.append(self._ordering.publish(fenced, strength, (last[0, fenced], last[1, fenced])))
        return joined(*clocks)

    def send(self, threads: Vector, operation: Operation) -> Message:
        """What an atomic write by threads of one block leaves with its value."""
        return {
            key: self._passed_on(threads, operation.order, key[0]) for key in self._audiences(threads, operation.scope)
        }

    def receive(self, threads: Vector, operation: Operation, message: Message) -> None:
        """Threads of one block read a value that came with this message."""
        acquires = operation.order in ACQUIRES
        self._acquire(threads, operation.scope, message, Strength.FULL if acquires else Strength.PROGRESS)
        if message and not acquires:
            self._heard.append(_Heard(threads, operation.scope, message))

    def arrival(self, threads: Vector, operation: Operation) -> Clock:
        """What threads bring to a barrier."""
        return self._passed_on(threads, operation.order, max(operation.scope, Scope.BLOCK))

    def departure(self, threads: Vector, operation: Operation, clock: Clock) -> None:
        """Threads leave a barrier, with what was brought to it."""
        for members in partition(threads // self._team.stride):
            self.receive(threads[members], operation, {self._audiences(threads[members], Scope.BLOCK)[0]: clock})

    def _acquire(self, threads: Vector, scope: Scope, message: Message, strength: Strength) -> None:
        clocks = (message.get(key, {}) for key in self._audiences(threads, scope))
        self._ordering.learn(threads, strength.of(joined(*clocks)))

    def _audiences(self, threads: Vector, scope: Scope) -> list[tuple[Scope, int]]:
        return [(each, int(self._team.domains(threads[:1], each)[0])) for each in SCOPES if each <= scope]
