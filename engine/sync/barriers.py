"""The numbered barriers of each block, and the split barriers of a cluster and of the grid."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
from attrs import define, field

from equikern.engine.code import Step
from equikern.engine.effects import Effect, Gate, Ready
from equikern.engine.groups import Group
from equikern.engine.sync.ordering import Clock, Flags, Moment, Plane, Strength, joined, partition
from equikern.engine.waves import converged
from equikern.ir.ops import Flag, Op, Scope
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, I32
from equikern.semantics import values
from equikern.semantics.lanes import Terms, Vector, route
from equikern.semantics.rewrite import plain
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run

NUMBERS = 16  # of barriers in a block
Key = tuple[int, int]  # a block, and a number


@define
class Generation:
    """One use of one barrier in one block. It expects so many threads, or with 0 all that have not exited."""

    expects: int
    arrived: Flags  # by thread of the block
    arrivals: list[Moment] = field(factory=list)
    clock: Clock = field(factory=dict)
    waiting: Vector = field(factory=lambda: np.zeros(0, np.int64))
    count: Value | None = None  # of true votes, if it takes any

    def is_complete(self, alive: Flags, wave: int) -> bool:
        """A wave counts in full, once all its live lanes have come."""
        missing = (alive & ~self.arrived).reshape(-1, wave).any(axis=1)
        present = self.arrived.reshape(-1, wave).any(axis=1) & ~missing
        return bool(present.sum() * wave >= self.expects if self.expects else not missing.any())


class Barriers:
    """A thread arrives when it first tries the gate, and passes once its generation is complete."""

    def __init__(self, run: Run) -> None:
        self._run, self._team, self._ordering = run, run.team, run.ordering
        self._open: dict[Key, Generation] = {}
        self._closed: dict[Key, Generation] = {}
        self._plain = set(range(NUMBERS))  # the numbers that have never been given a count
        self.inside = np.zeros(run.team.size, bool)  # has arrived, and not yet passed
        self._held = np.zeros(run.team.size, bool)
        self._counts: Value = 0  # what BARRIER_COUNT gives each thread

    def gate(self, group: Group, step: Step) -> Ready:
        threads = group.threads
        if isinstance(group.guard, Terms):
            return False
        if self._is_everyone(group, step):
            self._ordering.moment(threads, "passes a barrier", step.span)
            self._ordering.meet_whole(threads, Scope.BLOCK, Strength.within(step.operation.space))
            self._run.memory.settle(Strength.within(step.operation.space))
            return True
        fresh = ~self.inside[threads]
        if Flag.ALIGNED in step.operation.flags:
            fresh &= converged(self._run, group, step)
        if fresh.any():
            self._arrive_all(group, np.flatnonzero(fresh), step)
        self._release(Strength.within(step.operation.space))
        return self.inside[threads] & ~self._held[threads]

    def leave(self, group: Group, step: Step) -> list[Value]:
        self.inside[group.threads] = False
        return [values.take(self._counts, route(group.threads))] if step.results else []

    def _is_everyone(self, group: Group, step: Step) -> bool:
        """The usual case: all threads of the team come to a plain barrier at once."""
        if len(group.threads) < len(self._team.threads) or self._open or self.inside[group.threads[0]]:
            return False
        number, expects = (group.frame[operand] for operand in step.operands[:2])
        known = isinstance(number, int) and isinstance(expects, int) and number in self._plain and not expects
        return known and not step.results and Flag.ARRIVE not in step.operation.flags

    def _arrive_all(self, group: Group, lanes: Vector, step: Step) -> None:
        run, threads = self._run, group.threads[lanes]
        numbers, counts = (run.known(group, group.frame[o], "a barrier", step.span)[lanes] for o in step.operands[:2])
        invalid = (numbers >= NUMBERS) | (counts % self._team.wave != 0)
        action = "names a barrier that does not exist, or a count that is not whole waves"
        run.safety.forbid(group.only(lanes), invalid.astype(np.uint64), "barrier", step.span, lambda _: action)
        for members in partition(threads // self._team.stride, numbers, counts):
            key, expects = (
                (int(threads[members[0]]) // self._team.stride, int(numbers[members[0]])),
                int(counts[members[0]]),
            )
            first, *others = self._batches(key, expects, lanes[members], group)
            self._arrive(key, expects, group, first, step)
            for batch in others:
                self._release(Strength.within(step.operation.space))
                self._arrive(key, expects, group, batch, step)

    def _batches(self, key: Key, expects: int, lanes: Vector, group: Group) -> list[Vector]:
        """Waves that overfill a barrier come one by one: the even ones first, as the least likely to be meant."""
        waves = group.threads[lanes] // self._team.wave
        here = self._open[key].arrived.reshape(-1, self._team.wave).any(axis=1).sum() if key in self._open else 0
        if not expects or (here + len(set(waves.tolist()))) * self._team.wave <= expects:
            return [lanes]
        each = [lanes[members] for members in partition(waves)]
        return each[::2] + each[1::2]

    def _arrive(self, key: Key, expects: int, group: Group, lanes: Vector, step: Step) -> None:
        threads, stride, number = group.threads[lanes], self._team.stride, key[1]
        generation = self._open.setdefault(key, Generation(expects, np.zeros(stride, bool)))
        moment = self._ordering.moment(threads, f"arrives at barrier {number}", step.span)
        if generation.expects != expects:
            raise Stuck(f"threads give barrier {number} different counts", step.span)
        self._check_once(generation, moment)
        if (previous := self._closed.get(key)) and (expects or previous.expects):
            self._check_after(previous, moment)
        if expects:
            self._plain.discard(number)

        waits, strength = Flag.ARRIVE not in step.operation.flags, Strength.within(step.operation.space)
        generation.arrived[threads % stride] = True
        generation.arrivals.append(moment)
        generation.clock = joined(generation.clock, self._ordering.publish(threads, strength))
        generation.waiting = np.append(generation.waiting, threads) if waits else generation.waiting
        self.inside[threads], self._held[threads] = True, waits
        if step.results:
            semantics, votes = self._run.semantics, values.take(group.frame[step.operands[2]], route(lanes))
            earlier = 0 if generation.count is None else generation.count
            generation.count = semantics.apply(plain(Op.ADD, I32), earlier, _count(semantics, votes, len(lanes)))

    def _check_once(self, generation: Generation, moment: Moment) -> None:
        for earlier in generation.arrivals if generation.arrived[moment.threads % self._team.stride].any() else ():
            if len(again := np.intersect1d(earlier.threads, moment.threads)):
                detail = "a thread can arrive twice in one generation of a barrier"
                self._run.fail("barrier", detail, [earlier._replace(threads=again), moment._replace(threads=again)])

    def _check_after(self, previous: Generation, moment: Moment) -> None:
        """A barrier that counts pairs other threads in another schedule, unless its generations are in order."""
        for earlier in previous.arrivals:
            if found := self._ordering.unaware(moment.threads, earlier.threads, earlier.time, Plane.REACHED):
                self._check_once(previous, moment._replace(threads=np.array(found[:1])))
                self._run.problem.schedules.doubt("which threads meet at this barrier", moment.span)

    def _release(self, strength: Strength) -> None:
        run, team, freed = self._run, self._team, 0
        for key, generation in list(self._open.items()):
            alive = run.alive[key[0] * team.stride :][: team.stride]
            if generation.is_complete(alive, team.wave):
                self._closed[key] = self._open.pop(key)
                self._free(generation)
                freed += len(generation.waiting) if len(generation.waiting) == alive.sum() else 0
        if freed == run.alive.sum():
            run.memory.settle(strength)

    def _free(self, generation: Generation) -> None:
        waiting = generation.waiting
        self._ordering.learn(waiting, generation.clock)
        self._held[waiting] = False
        if generation.count is not None:
            count = values.take(generation.count, route(np.zeros_like(waiting)))
            self._counts = values.merge(self._team.size, [(None, self._counts), (waiting, count)], 32)
        self._run.progress()


def _count(semantics: Symbolic, votes: Value, size: int) -> Value:
    """The number of true votes, in one lane."""
    total = semantics.apply(plain(Op.EXTEND, I32, BOOL), votes)
    while size > 1:
        half = (size + 1) // 2
        upper = values.take(total, route(np.arange(half, size)))
        upper = values.merge(half, [(None, 0), (np.arange(size - half), upper)], 32)
        total, size = semantics.apply(plain(Op.ADD, I32), values.take(total, route(np.arange(half))), upper), half
    return int(total[0]) if isinstance(total, np.ndarray) else total


class SplitBarrier:
    """Arrive, and later wait: for all live threads of a cluster, or for one thread from each block of the grid."""

    def __init__(self, run: Run, scope: Scope) -> None:
        self._run, self._scope = run, scope
        self._arrivals, self._waits = (np.zeros(run.team.size, np.int64) for _ in range(2))  # so far, by thread
        self._clocks: dict[tuple[int, int], Clock] = defaultdict(dict)  # by domain and generation

    def arrive(self, group: Group, step: Step) -> None:
        run, threads = self._run, group.threads
        run.require_unguarded(group, step.span)
        twice = (self._arrivals[threads] > self._waits[threads]).astype(np.uint64)
        run.safety.forbid(group, twice, "barrier", step.span, lambda _: "arrives again before it has waited")
        run.ordering.moment(threads, f"arrives at the {self._scope.name.lower()}'s barrier", step.span)
        for key, own in self._generations(threads):
            self._clocks[key] = joined(self._clocks[key], run.fences.arrival(own, step.operation))
        self._arrivals[threads] += 1
        run.progress()

    def is_open(self, group: Group) -> Ready:
        team, domains = self._run.team, self._run.team.domains(group.threads, self._scope)
        if self._scope is Scope.DEVICE:
            self._run.require_whole_grid()
            complete = self._arrivals.reshape(team.count, -1).sum(axis=1).min(keepdims=True)
        else:
            complete = np.where(self._run.alive, self._arrivals, np.inf).reshape(-1, team.cluster * team.stride).min(1)
        return np.asarray(self._waits[group.threads] < complete[domains])

    def wait(self, group: Group, step: Step) -> None:
        run = self._run
        run.require_unguarded(group, step.span)
        run.ordering.moment(group.threads, f"passes the {self._scope.name.lower()}'s barrier", step.span)
        for key, own in self._generations(group.threads):
            run.fences.departure(own, step.operation, self._clocks[key])
        self._waits[group.threads] += 1

    def _generations(self, threads: Vector) -> list[tuple[tuple[int, int], Vector]]:
        domains, generations = self._run.team.domains(threads, self._scope), self._waits[threads]
        return [((int(domains[m[0]]), int(generations[m[0]])), threads[m]) for m in partition(domains, generations)]


def _split_gate(run: Run, group: Group, step: Step) -> Ready:
    together = converged(run, group, step) if Flag.ALIGNED in step.operation.flags else True
    return together & (step.operation.op is Op.ARRIVE or run.split_barriers[step.operation.scope].is_open(group))


def _leave(run: Run, group: Group, step: Step, *operands: Value) -> list[Value]:
    return run.barriers.leave(group, step)


EFFECTS: dict[Op, Effect] = {
    Op.BARRIER: _leave,
    Op.BARRIER_COUNT: _leave,
    Op.ARRIVE: lambda run, group, step: run.split_barriers[step.operation.scope].arrive(group, step),
    Op.AWAIT: lambda run, group, step: run.split_barriers[step.operation.scope].wait(group, step),
}
GATES: dict[Op, Gate] = {
    **dict.fromkeys((Op.BARRIER, Op.BARRIER_COUNT), lambda run, group, step: run.barriers.gate(group, step)),
    **dict.fromkeys((Op.ARRIVE, Op.AWAIT), _split_gate),
}
