"""The contents of the tensors after each step of a side."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve, field, frozen

from equikern.engine import sums
from equikern.engine.contents import Contents, Initial, Promote, truth_bits, unravel
from equikern.engine.executor import Executor
from equikern.engine.flat import is_flat, is_ragged
from equikern.engine.grid import Patch, patch_of, patches_of, strands_of
from equikern.engine.interference import find_meeting
from equikern.engine.lookup import Lookup
from equikern.engine.problem import Problem
from equikern.engine.safety import Fault
from equikern.engine.spec import Reader
from equikern.engine.team import Geometry, Team
from equikern.engine.writers import Writers, is_scattered
from equikern.ir.contract import Assignment, Launch, Semantics, Step
from equikern.ir.program import Kernel
from equikern.ir.source import Stuck
from equikern.semantics import values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import Terms, Vector
from equikern.semantics.memo import table
from equikern.semantics.proof import OutOfTime
from equikern.semantics.substitution import instantiate
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind
from equikern.semantics.values import Value

MAX_TEAM = 1 << 17  # threads that may run together, when blocks must be taken one by one

_recognised: dict[int, tuple[Launch, Kernel]] = table()  # by identity, so the launch is kept alive


@frozen(eq=False)
class After:
    """What a step makes of the contents `before` it."""

    problem: Problem
    before: Contents

    def writes(self, tensor: str) -> bool:
        raise NotImplementedError

    def read_written(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        raise NotImplementedError

    def read(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        read = self.read_written if self.writes(buffer.name) else self.before.read
        return read(semantics, buffer, offset, size)

    def read_at(self, semantics: Symbolic, buffer: Buffer, offset: Terms) -> Value:
        if self.writes(buffer.name):
            raise Stuck(f"{buffer.name} is computed, and then read at an index that is computed from data")
        return self.before.read_at(semantics, buffer, offset)

    def promote(self, value: Value) -> None:
        self.before.promote(value)


@frozen(eq=False)
class Assigned(After):
    step: Assignment
    reader: Reader

    @classmethod
    def of(cls, problem: Problem, step: Assignment, before: Contents) -> Assigned:
        return cls(problem, before, step, Reader(problem.sizes, problem.buffers, before, problem.proof))

    def writes(self, tensor: str) -> bool:
        return tensor in self.step.values

    def read_written(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        index, inside = unravel(semantics.case, buffer, offset)
        value = self.reader.read(
            semantics, self.step.values[buffer.name], [part * (inside * 1) for part in index], size
        )
        if np.all(inside):
            return value
        gap = self.before.read(semantics, buffer, offset, size)
        return semantics.select(truth_bits(inside), value, gap, buffer.dtype.type.bits)


@frozen(eq=False)
class Launched(After):
    executor: Executor
    geometry: Geometry
    patches: Sequence[Patch]
    shares: Mapping[str, Sequence[sums.Share]] = field(factory=dict, kw_only=True)  # of tensors left out of `patches`

    def writes(self, tensor: str) -> bool:
        return tensor in self.shares or any(trace.writes(tensor) for patch in self.patches for trace in patch.traces)

    def read_written(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        bits, unwritten = buffer.dtype.type.bits, np.ones(size, bool)
        if shares := self.shares.get(buffer.name):
            before = self.before.read(semantics, buffer, offset, size)
            return sums.added(self.problem, shares, semantics, buffer, offset, size, before)
        if is_scattered(self.patches, buffer.name):
            before = self.before.read(semantics, buffer, offset, size)
            value = Writers(self.problem, semantics.case, self.patches, buffer).read(offset, size, before)
            return specialised(value, semantics.case, bits)
        pieces: list[tuple[Vector | None, Value]] = []
        for hit in Lookup(self.problem, semantics, self.patches, buffer.name).hits(offset, size):
            pieces.append((hit.members, hit.value(bits)))
            unwritten[hit.members] = False
        if len(rest := np.flatnonzero(unwritten)):
            pieces.append((rest, self.before.read(semantics, buffer, offset.take(rest), len(rest))))
        return specialised(values.merge(size, pieces, bits), semantics.case, bits)


def specialised(value: Value, case: Case, bits: int) -> Value:
    """A value from a wider case, in the symbols of this one."""
    known = {symbol: Affine.of_poly(poly) for symbol, poly in case.values.items() if symbol.kind is not Kind.SIZE}
    for _ in range(2):  # the symbols of elements are renamed along with their indices, and may then be known
        value = instantiate(value, known, bits)
    return value


def run_steps(problem: Problem, steps: Sequence[Step], initial: Initial) -> Contents:
    """Raises `Fault`, with the contents that the faulty launch started from."""
    contents: Contents = initial
    for step in steps:
        contents = (
            Assigned.of(problem, step, contents) if isinstance(step, Assignment) else launched(problem, step, contents)
        )
    return contents


def launched(problem: Problem, launch: Launch, before: Contents) -> Launched:
    kernel = launch.kernel
    if problem.contract.semantics is Semantics.REAL:
        from equikern.semantics.real.idioms import recognise

        if id(launch) not in _recognised:
            _recognised[id(launch)] = launch, recognise(kernel)
        kernel = _recognised[id(launch)][1]
    problem.proof.progress(f"running {kernel.name}")
    empty = Launched(problem, before, Executor(problem, launch, kernel, Symbolic), Geometry.of(launch, problem), ())
    try:
        done = _over_grid(empty) if empty.geometry.blocks else empty
        problem.written[id(launch)] = set(filter(done.writes, problem.buffers))
        return done
    except Fault as fault:
        fault.launch = empty
        raise


def _strands(launch: Launched) -> Sequence[Patch]:
    """With a symbolic thread, where that is likely to take fewer cases. None, if it turns out otherwise."""
    problem, geometry, kernel = launch.problem, launch.geometry, launch.executor.code.kernel
    ragged = not problem.initial.promoted and is_ragged(kernel, geometry, problem.buffers.values())
    if not ragged or launch.executor.launch.dependent or not is_flat(kernel, geometry):
        return ()
    try:
        strands = strands_of(launch.executor, geometry, launch.before)
        return () if find_meeting(problem, strands) else strands
    except OutOfTime:
        raise
    except (Stuck, Promote):
        return ()


def _summing(launch: Launched, patches: Sequence[Patch]) -> Launched | None:
    """The launch, if its blocks meet only to add to tensors, under a semantics in which the order cannot matter."""
    problem, tensors = launch.problem, sums.summed_tensors(launch.executor, patches)
    rounds = problem.contract.semantics is not Semantics.REAL
    if not tensors or rounds or find_meeting(problem, sums.without(patches, tensors)):
        return None
    patches = patches_of(launch.executor, launch.geometry, sums.Zeroed(launch.before, tensors))
    shares = {tensor: list(sums.shares_of(problem, patches, tensor)) for tensor in tensors}
    return evolve(launch, patches=sums.without(patches, tensors), shares=shares)


def _over_grid(launch: Launched) -> Launched:
    """With a symbolic block, if the blocks keep to themselves; otherwise with all of them at once."""
    problem, geometry = launch.problem, launch.geometry
    if strands := _strands(launch):
        return evolve(launch, patches=strands)
    fits = geometry.blocks * geometry.stride <= MAX_TEAM
    meeting = None
    try:
        patches = patches_of(launch.executor, geometry, launch.before)
        if (meeting := find_meeting(problem, patches)) is None:
            return evolve(launch, patches=patches)
        if not fits and (summing := _summing(launch, patches)):
            return summing
    except Stuck as stuck:
        if not fits or geometry.blocks == 1 or isinstance(stuck, OutOfTime):
            raise
    whole = Team.of(geometry, meeting.blocks) if meeting and not fits else Team.numbered(geometry, 0, geometry.blocks)
    try:
        patches = [patch_of(launch.executor, whole, Case(), launch.before)]
    except Stuck as stuck:
        if meeting is None or isinstance(stuck, OutOfTime) or not problem.initial.promoted:
            raise
        fits = False  # data decides where they meet, which only a replay can follow
    if meeting and not fits:
        raise Fault("race", "two blocks touch one element", (), meeting.point, meeting.blocks or [(0, 0, 0)])
    if meeting := find_meeting(problem, patches):
        blocks = [whole.block_at(number, meeting.point.value) for number in range(math.prod(geometry.grid))]
        raise Fault("race", "two threads touch one element", (), meeting.point, blocks)
    return evolve(launch, patches=patches)
