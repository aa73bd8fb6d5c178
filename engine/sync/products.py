"""Asynchronous matrix products, which read shared memory and hold on to registers until they are waited for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from equikern.engine.addresses import Request
from equikern.engine.code import Code, Step
from equikern.engine.effects import Effect, Gate, Ready, type_of
from equikern.engine.groups import Actors, Group
from equikern.engine.memory import rows, stacked
from equikern.engine.sync.copies import CHUNK, Log, assume_aligned, swizzled
from equikern.engine.sync.ordering import Clock, Moment, Signal, Strength, joined
from equikern.engine.waves import dot_routes, holders, whole_sets
from equikern.ir.ops import Layout, Op, Space
from equikern.ir.source import Stuck
from equikern.semantics import values
from equikern.semantics.lanes import Vector
from equikern.semantics.memo import memoised
from equikern.semantics.rewrite import operand_type
from equikern.semantics.symbolic import Ways
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run

CORE = 8  # chunks that a matrix in shared memory keeps together


class Stored(NamedTuple):
    """Where a matrix lies in shared memory, for each lane of a fetch. See `Op.MATMUL_ASYNC`."""

    start: Vector
    leading: Vector
    stride: Vector
    swizzle: Vector

    def addresses(self, across: Vector, along: Vector, transposed: bool) -> Vector:
        """Of chunks: the `along`th of the line numbered `across`. A line runs along k, or if `transposed` across it."""
        row, core = self.swizzle // CHUNK, across // CORE
        swapped = transposed & (self.swizzle == CHUNK)
        between_rows, between_cores = np.where(swapped, (self.stride, self.leading), (self.leading, self.stride))
        steps = along % row * CHUNK + along // row * between_rows + across % CORE * self.swizzle + core * between_cores
        return swizzled(self.start + steps, self.swizzle)


class Fetch(NamedTuple):
    """The chunks that each wave reads of a matrix, and where each element of it then is among all waves' elements."""

    lanes: Vector
    across: Vector
    along: Vector
    holding: Vector  # by wave, then by row-major index


@memoised
def _fetch(layout: Layout, matrix: int, size: int, wave: int, waves: int) -> Fetch:
    """A wave reads its own rows of A, and all of B. Its lanes share the chunks among them."""
    run, transposed = CHUNK // size, layout.transposed[matrix]
    extent = layout.n if matrix else layout.m * wave // len(layout.c[0])
    outer, inner = np.indices((layout.k, extent) if transposed else (extent, layout.k))
    chunks = outer * (inner.shape[1] // run) + inner // run
    count, owners = chunks.size // run, np.arange(waves)[:, None]
    across, along = np.divmod(np.arange(count), inner.shape[1] // run)
    first = 0 * owners if matrix else owners * extent % layout.m
    across, along = (across + 0 * first, along + first // run) if transposed else (across + first, along + 0 * first)
    places = inner % run * count * waves + chunks
    places = (places.T if transposed != bool(matrix) else places).ravel()
    holding = np.tile(places, 1 if matrix else layout.m // extent) + owners * count
    return Fetch((owners * wave + np.arange(count) % wave).ravel(), across.ravel(), along.ravel(), holding)


@memoised
def _ways(layout: Layout, size: int, wave: int, sets: int) -> Ways:
    waves = sets * len(layout.c[0]) // wave
    a = (
        np.repeat(holders(layout.a, sets), waves // sets, axis=0)
        if layout.a
        else _fetch(layout, 0, size, wave, waves).holding
    )
    return dot_routes(layout, a, _fetch(layout, 1, size, wave, waves).holding, wave)


class Flight(NamedTuple):
    """A product that has been issued: to whom, in which of their groups, and what waiting for it tells."""

    threads: Vector
    groups: Vector
    clock: Clock


class Hold(NamedTuple):
    """A register is busy in a thread until that thread's group number `due` is complete."""

    due: Vector
    issue: Moment
    accumulates: bool


class Products:
    def __init__(self, run: Run) -> None:
        self._run, size = run, run.team.size
        self._agents: dict[int, int] = defaultdict(run.ordering.new_agent)  # by the first thread of a set
        self._flights: list[Flight] = []
        self._complete = np.zeros(size, np.int64)  # groups, by thread
        self._holds: dict[int, Hold] = {}
        self._fenced = np.zeros(size, np.int64)  # when each thread last ran the fence for products
        self._written: dict[int, Vector] = {}  # when each thread last computed what a register holds
        self.registers = _registers(run.code) if Op.MATMUL_ASYNC in run.code.ops else set()

    def _assume(self) -> None:
        window, assume = self._run.memory.addresses.windows.spaces[Space.SHARED], self._run.problem.proof.assume
        assume("a wait for wgmma covers the products of the whole warpgroup, and not only those of the warp")
        if len(window.regions) > 1:  # descriptors are too narrow for arrays to lie as far apart as they usually do
            assume(f"an index that leaves a shared array does not jump {window.gap} bytes into another")

    def gate(self, group: Group, step: Step) -> Ready:
        self._run.require_unguarded(group, step.span)
        self._assume()
        sets = self._sets(np.arange(self._run.team.size), step)
        absent = self._run.alive.copy()
        absent[group.threads] = False
        return np.asarray(np.bincount(sets, absent)[sets[group.threads]] == 0)

    def _sets(self, threads: Vector, step: Step) -> Vector:
        assert isinstance(step.operation.data, Layout)
        return threads - threads % self._run.team.stride % len(step.operation.data.c[0])

    def fence(self, threads: Vector) -> None:
        self._run.ordering.now += 1
        self._fenced[threads] = self._run.ordering.now

    def multiply(self, group: Group, step: Step, *operands: Value) -> list[Value]:
        run, layout, size = self._run, step.operation.data, len(group.threads)
        assert isinstance(layout, Layout)
        sets, source, bits = (
            whole_sets(run, group, step, len(layout.c[0])),
            operand_type(step.operation),
            type_of(step).bits,
        )
        *places, keeps = (run.known(group, value, "part of a matrix product", step.span) for value in operands[:9])
        held = len(layout.a) * source.bits // 32
        a, c = (
            _elements(part, width) for part, width in ((operands[9:][:held], source.bits), (operands[9 + held :], bits))
        )
        self._claim(group, step, step.operands[9:][:held], step.operands[9 + held :])
        with run.memory.recording() as log:
            left = values.gather(stacked(len(a), size), a, source.bits) if a else self._read(group, step, 0, places[:4])
            right = self._read(group, step, 1, places[4:])
        self._launch(group, step, log)
        c = [run.semantics.select(keeps.view(np.uint64), element, 0, bits) for element in c] if not keeps.all() else c
        matrices = values.gather(stacked(len(c), size), c, bits), left, right
        whole = run.semantics.dot(
            step.operation, _ways(layout, source.bits // 8, run.team.wave, sets), matrices, step.span
        )
        results, run_length = [values.take(whole, row) for row in rows(len(c), size)], 32 // bits
        return [values.pack(results[start : start + run_length], bits) for start in range(0, len(c), run_length)]

    def _read(self, group: Group, step: Step, matrix: int, places: Sequence[Vector]) -> Value:
        run, layout, size = self._run, step.operation.data, operand_type(step.operation).bits // 8
        assert isinstance(layout, Layout)
        if any(np.ptp(place.reshape(-1, run.team.wave), axis=1).any() for place in places):
            raise Stuck("the lanes of a wave describe different matrices", step.span)
        if not places[3].all():
            raise Stuck("a swizzle that starts part of the way through its pattern is not modelled", step.span)
        if places[3].max() > CHUNK:
            assume_aligned(run)
        fetch = _fetch(layout, matrix, size, run.team.wave, len(group.threads) // run.team.wave)
        stored = Stored(*(place[fetch.lanes] for place in places))
        addresses = stored.addresses(fetch.across, fetch.along, layout.transposed[matrix]).view(np.uint64)
        wanted = Request(Space.SHARED, CHUNK, CHUNK, False, step.span)
        elements = run.memory.load(Actors(group.threads[fetch.lanes]), addresses, 0, wanted, size, step)
        return values.gather(stacked(len(elements), len(addresses)), elements, 8 * size)

    def _launch(self, group: Group, step: Step, log: Log) -> None:
        ordering, sets = self._run.ordering, self._sets(group.threads, step)
        agents = np.zeros(self._run.team.size, np.int64)
        for first in np.unique(sets).tolist():
            threads = group.threads[sets == first]
            agents[threads] = agent = self._agents[first]
            clock = joined(ordering.publish(threads, Strength.PROGRESS), ordering.reading(agent, ordering.now))
            self._flights.append(Flight(threads, self._run.queues.commits["matmul"][threads], clock))
        for access in self._run.queues.start(log, None):
            own = access.footprint.threads
            access.signal = Signal(agents[own], np.full(len(own), ordering.now))

    def wait(self, threads: Vector, allowed: int) -> None:
        commits = self._run.queues.commits["matmul"]
        self._complete[threads] = np.maximum(self._complete[threads], commits[threads] - allowed)
        here, told = np.zeros(len(commits), bool), set()
        here[threads] = True
        for flight in reversed(self._flights):  # the latest of a set's tells all that its earlier ones would
            over = flight.threads[here[flight.threads] & (flight.groups < self._complete[flight.threads])]
            if len(over) and over.tobytes() not in told:
                told.add(over.tobytes())
                self._run.ordering.learn(over, flight.clock)
        self._flights = [f for f in self._flights if (f.groups >= self._complete[f.threads]).any()]
        busy = {id(hold.due): (hold.due > self._complete).any() for hold in self._holds.values()}
        self._holds = {register: hold for register, hold in self._holds.items() if busy[id(hold.due)]}

    # Registers. A compiler's moves between them are no access: they vanish when registers are allocated.

    def _claim(self, group: Group, step: Step, factors: Sequence[int], addends: Sequence[int]) -> None:
        threads, run = group.threads, self._run
        issue = run.ordering.moment(threads, "starts a matrix product", step.span)
        self._require_free(threads, [r for r in factors if r in self._holds and self._holds[r].accumulates], step)
        times = {
            id(time): time for register in (*factors, *addends) if (time := self._written.get(register)) is not None
        }
        stale = np.logical_or.reduce(
            [self._fenced[threads] == 0, *(t[threads] > self._fenced[threads] for t in times.values())]
        )
        action = "starts a matrix product with no fence since it wrote the registers"
        run.safety.forbid(group, stale.astype(np.uint64), "registers", step.span, lambda _: action)
        due = run.queues.commits["matmul"][threads] + 1
        for registers, accumulates in (factors, False), (step.results, True):
            updated: dict[int, Hold] = {}
            for register in registers:
                old = self._holds.get(register)
                if id(old) not in updated:
                    updated[id(old)] = Hold(self._with(old and old.due, threads, due), issue, accumulates)
                self._holds[register] = updated[id(old)]
        for register in step.results:
            if register not in addends and register in self._written:
                self._written[register] = self._with(self._written[register], threads, 0)

    def watch(self, group: Group, step: Step) -> None:
        """Before any other step that has to do with the registers of a product."""
        threads, holds = group.threads, self._holds
        if step.operation.op is Op.MATMUL_ASYNC:
            return
        if step.operation.op is Op.COPY:
            self._move(threads, step)
            return
        reads = [register for register in step.operands if register in holds and holds[register].accumulates]
        self._require_free(threads, [*reads, *(register for register in step.results if register in holds)], step)
        for register in self.registers.intersection(step.results):
            self._written[register] = self._with(self._written.get(register), threads, self._run.ordering.now + 1)

    def _move(self, threads: Vector, step: Step) -> None:
        (source,), (target,) = step.operands, step.results
        hold, old = self._holds.get(source), self._holds.get(target)
        if hold and hold.accumulates:
            self._holds[target] = hold._replace(due=self._with(old and old.due, threads, hold.due[threads]))
        elif old and old.accumulates:
            self._holds[target] = old._replace(due=self._with(old.due, threads, 0))
        if source in self._written or target in self._written:
            times = self._written[source][threads] if source in self._written else 0
            self._written[target] = self._with(self._written.get(target), threads, times)

    def _with(self, old: Vector | None, threads: Vector, new: Vector | int) -> Vector:
        vector = np.zeros(self._run.team.size, np.int64) if old is None else old.copy()
        vector[threads] = new
        return vector

    def _require_free(self, threads: Vector, registers: Sequence[int], step: Step) -> None:
        for register in registers:
            due, issue, _ = self._holds[register]
            if len(early := threads[due[threads] > self._complete[threads]]):
                name = getattr(self._run.code.operands[register], "name", "")
                use = Moment(early, self._run.ordering.now + 1, f"uses {name} before it has waited", step.span)
                detail = "a register is used while a matrix product is in flight"
                self._run.fail("registers", detail, [issue._replace(threads=early), use])


def _elements(registers: Sequence[Value], bits: int) -> list[Value]:
    return [values.extract(register, 32, start, bits) for register in registers for start in range(0, 32, bits)]


@memoised
def _registers(code: Code) -> set[int]:
    """The registers of products, and those that moves connect with them."""
    products = [step for step in code.steps if step.operation.op is Op.MATMUL_ASYNC]
    found = {register for step in products for register in (*step.operands[9:], *step.results)}
    moves = [{*step.operands, *step.results} for step in code.steps if step.operation.op is Op.COPY]
    while joining := [move for move in moves if len(move & found) == 1 < len(move)]:
        found.update(*joining)
    return found


EFFECTS: dict[Op, Effect] = {Op.MATMUL_ASYNC: lambda run, *arguments: run.products.multiply(*arguments)}
GATES: dict[Op, Gate] = {Op.MATMUL_ASYNC: lambda run, group, step: run.products.gate(group, step)}
