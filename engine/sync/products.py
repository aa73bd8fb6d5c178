"""Asynchronous matrix products, which read their factors from shared memory until they are waited for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from equikern.engine.addresses import Request
from equikern.engine.code import Step
from equikern.engine.effects import Effect, Gate, Ready, type_of
from equikern.engine.groups import Actors, Group
from equikern.engine.memory import regrouped, rows, stacked
from equikern.engine.sync.copies import CHUNK, Log, assume_aligned, swizzled
from equikern.engine.sync.ordering import Clock, Signal, Strength, joined
from equikern.engine.sync.registers import Registers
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

QUEUE = "matmul"
SETTINGS = 9  # the operands ahead of the registers
CORE = 8  # chunks that a matrix in shared memory keeps together


class Stored(NamedTuple):
    """Where a matrix lies in shared memory, for each lane. See `Op.MATMUL_ASYNC`."""

    start: Vector
    leading: Vector
    stride: Vector
    swizzle: Vector

    def addresses(self, fetch: Fetch, transposed: bool) -> Vector:
        """The lines of a matrix run along k, or if it is `transposed`, across k."""
        across, along = fetch.across, fetch.along
        row, core = self.swizzle // CHUNK, across // CORE
        swapped = transposed & (self.swizzle == CHUNK)
        between_rows, between_cores = np.where(swapped, (self.stride, self.leading), (self.leading, self.stride))
        steps = along % row * CHUNK + along // row * between_rows + across % CORE * self.swizzle + core * between_cores
        return swizzled(self.start + steps, self.swizzle)


class Fetch(NamedTuple):
    """The chunks that each wave reads of a matrix, and where each element of it then is among all waves' elements."""

    lanes: Vector
    across: Vector  # which line
    along: Vector  # which chunk of it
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
    if layout.a:
        a = np.repeat(holders(layout.a, sets), waves // sets, axis=0)
    else:
        a = _fetch(layout, 0, size, wave, waves).holding
    return dot_routes(layout, a, _fetch(layout, 1, size, wave, waves).holding, wave)


class Flight(NamedTuple):
    """A product that has been issued: to whom, in which of their groups, and what waiting for it tells."""

    threads: Vector
    groups: Vector
    clock: Clock


def _layout(step: Step) -> Layout:
    assert isinstance(step.operation.data, Layout)
    return step.operation.data


def _unpacked(registers: Sequence[Value], bits: int) -> list[Value]:
    return [values.extract(register, 32, start, bits) for register in registers for start in range(0, 32, bits)]


class Products:
    """A set of threads issues a product as one. An agent for each set tells how far the tensor cores have got."""

    def __init__(self, run: Run) -> None:
        self._run, self.registers = run, Registers(run)
        self._agents: dict[int, int] = defaultdict(run.ordering.new_agent)  # by the first thread of a set
        self._flights: list[Flight] = []

    def _sets(self, threads: Vector, step: Step) -> Vector:
        return threads - threads % self._run.team.stride % len(_layout(step).c[0])

    def gate(self, group: Group, step: Step) -> Ready:
        self._run.require_unguarded(group, step.span)
        sets, absent = self._sets(np.arange(self._run.team.size), step), self._run.alive.copy()
        absent[group.threads] = False
        return np.asarray(np.bincount(sets, absent)[sets[group.threads]] == 0)

    def multiply(self, group: Group, step: Step, *operands: Value) -> list[Value]:
        run, layout, size = self._run, _layout(step), len(group.threads)
        narrow, wide = operand_type(step.operation).bits, type_of(step).bits
        ways = _ways(layout, narrow // 8, run.team.wave, whole_sets(run, group, step, len(layout.c[0])))
        *places, keeps = (run.known(group, value, "part of a product", step.span) for value in operands[:SETTINGS])
        factors, addends = slice(SETTINGS, -len(step.results)), slice(-len(step.results), None)
        due = run.queues.commits[QUEUE][group.threads] + 1
        self.registers.claim(group, step, step.operands[factors], step.operands[addends], due)

        held, c = _unpacked(operands[factors], narrow), _unpacked(operands[addends], wide)
        with run.memory.recording() as log:
            a = values.gather(stacked(len(held), size), held, narrow) if held else self._read(group, step, 0, places)
            b = self._read(group, step, 1, places)
        self._launch(group, step, log)
        if not keeps.all():
            c = [run.semantics.select(keeps.view(np.uint64), element, 0, wide) for element in c]
        whole = run.semantics.dot(
            step.operation, ways, (values.gather(stacked(len(c), size), c, wide), a, b), step.span
        )
        return regrouped([values.take(whole, row) for row in rows(len(c), size)], wide // 8, 4)

    def _read(self, group: Group, step: Step, matrix: int, places: Sequence[Vector]) -> Value:
        run, layout, size = self._run, _layout(step), operand_type(step.operation).bits // 8
        stored = Stored(*places[4 * matrix :][:4])
        if any(np.ptp(field.reshape(-1, run.team.wave), axis=1).any() for field in stored):
            raise Stuck("the lanes of a wave describe different matrices", step.span)
        if not stored.swizzle.all():
            raise Stuck("a swizzle that starts part of the way through its pattern is not modelled", step.span)
        self._assume(stored)
        fetch = _fetch(layout, matrix, size, run.team.wave, len(group.threads) // run.team.wave)
        addresses = Stored(*(field[fetch.lanes] for field in stored)).addresses(fetch, layout.transposed[matrix])
        wanted = Request(Space.SHARED, CHUNK, CHUNK, False, step.span)
        elements = run.memory.load(Actors(group.threads[fetch.lanes]), addresses.view(np.uint64), 0, wanted, size, step)
        return values.gather(stacked(len(elements), len(addresses)), elements, 8 * size)

    def _assume(self, stored: Stored) -> None:
        window, assume = self._run.memory.addresses.windows.spaces[Space.SHARED], self._run.problem.proof.assume
        assume("a wait for wgmma covers the products of the whole warpgroup, and not only those of the warp")
        if len(window.regions) > 1:  # descriptors are too narrow for arrays to lie as far apart as they usually do
            assume(f"an index that leaves a shared array does not jump {window.gap} bytes into another")
        if stored.swizzle.max() > CHUNK:
            assume_aligned(self._run)

    def _launch(self, group: Group, step: Step, log: Log) -> None:
        ordering, sets = self._run.ordering, self._sets(group.threads, step)
        agents = np.zeros(self._run.team.size, np.int64)
        for first in np.unique(sets).tolist():
            threads = group.threads[sets == first]
            agents[threads] = agent = self._agents[first]
            clock = joined(ordering.publish(threads, Strength.PROGRESS), ordering.reading(agent, ordering.now))
            self._flights.append(Flight(threads, self._run.queues.commits[QUEUE][threads], clock))
        for access in self._run.queues.start(log, None):
            own = access.footprint.threads
            access.signal = Signal(agents[own], np.full(len(own), ordering.now))

    def wait(self, threads: Vector, allowed: int) -> None:
        complete = np.zeros(self._run.team.size, np.int64)
        complete[threads] = self._run.queues.commits[QUEUE][threads] - allowed
        self.registers.release(threads, complete[threads])
        latest, remaining = {}, []  # the latest product of a set tells all that its earlier ones would
        for flight in self._flights:
            over = flight.groups < complete[flight.threads]
            latest[flight.threads[over].tobytes()] = flight.threads[over], flight.clock
            if not over.all():
                remaining.append(Flight(flight.threads[~over], flight.groups[~over], flight.clock))
        self._flights = remaining
        for waiting, clock in latest.values():
            self._run.ordering.learn(waiting, clock)


EFFECTS: dict[Op, Effect] = {Op.MATMUL_ASYNC: lambda run, *arguments: run.products.multiply(*arguments)}
GATES: dict[Op, Gate] = {Op.MATMUL_ASYNC: lambda run, group, step: run.products.gate(group, step)}
