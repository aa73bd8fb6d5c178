"""Replaying a witness. Only the blocks involved run, at known indices, on inputs that are made as they are read."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
from attrs import define, evolve, field, frozen

from equikern.engine import sums
from equikern.engine.compare import Discrepancy, goal_of, typed
from equikern.engine.contents import Contents, unravel
from equikern.engine.executor import Executor, Run
from equikern.engine.grid import Patch, trace_of
from equikern.engine.lookup import Lookup
from equikern.engine.outcome import Mismatch, Witness
from equikern.engine.problem import Problem
from equikern.engine.safety import Fault
from equikern.engine.search import reaches
from equikern.engine.steps import MAX_TEAM, After, Assigned, Launched
from equikern.engine.team import Team, Triple
from equikern.engine.writers import Writers, is_scattered
from equikern.ir.contract import Semantics
from equikern.ir.source import Stuck
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case, Split
from equikern.semantics.domain import Buffer
from equikern.semantics.evaluate import Bits, Doubles, Point, evaluate
from equikern.semantics.inputs import Inputs
from equikern.semantics.integers import signed
from equikern.semantics.lanes import Terms
from equikern.semantics.symbolic import Concrete, Symbolic
from equikern.semantics.terms import TRUE, Taint, Term
from equikern.semantics.values import Value

FEW_THREADS = 1 << 12  # a grid this small is replayed whole


@frozen
class Drawn:
    """The tensors at launch, as bits."""

    inputs: Inputs

    def read(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        bits = self.inputs.read(buffer.name, semantics.case.interval(offset)[0])
        return bits if bits.size > 1 else int(bits.item())

    def read_at(self, semantics: Symbolic, buffer: Buffer, offset: Terms) -> Value:
        raise Stuck(f"{buffer.name} is read at an undefined index")

    def promote(self, value: Value) -> None:
        return


@define(eq=False)
class Rerun:
    """A launch whose blocks run again when an element that they wrote is read."""

    original: Launched
    before: Contents
    executor: Executor
    point: Point
    _blocks: set[Triple] = field(factory=set)
    _patches: list[Patch] = field(factory=list)

    def read(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        if self.original.writes(buffer.name) and (blocks := sorted(self._writers(buffer, offset, size) - self._blocks)):
            if self.original.shares:  # blocks that add to one element must run together
                blocks, self._patches = sorted(self._blocks.union(blocks)), []
            if len(blocks) * self.original.geometry.stride > MAX_TEAM:
                raise Stuck(f"replaying the witness takes {len(blocks)} blocks", self.executor.launch.span)
            run = self.run(blocks)
            self._blocks.update(blocks)
            self._patches.append(Patch(Case(), run.team, (), (evolve(trace_of(run), case=Case()),)))
        return evolve(self.original, before=self.before, patches=self._patches, shares={}).read(
            semantics, buffer, offset, size
        )

    def _writers(self, buffer: Buffer, offset: Affine, size: int) -> set[Triple]:
        launch = self.original
        if (
            launch.patches[0].team.count > launch.patches[0].team.cluster
            or launch.geometry.blocks * launch.geometry.stride <= FEW_THREADS
        ):
            return {(x, y, z) for x, y, z in np.ndindex(*launch.geometry.grid)}
        if shares := launch.shares.get(buffer.name):
            return set(sums.adders(launch.problem, shares, Symbolic(Case(point=self.point)), buffer, offset, size))
        if is_scattered(launch.patches, buffer.name):
            writers = Writers(launch.problem, Case(point=self.point), launch.patches, buffer)
            return {writer.block.coordinates for writer in writers.of(offset, size)}
        blocks = set()
        lookup = Lookup(launch.problem, Symbolic(Case(point=self.point)), launch.patches, buffer.name)
        for hit in lookup.hits(offset, size):
            columns = [np.broadcast_to(hit.symbols[s].offset, len(hit.members)) for s in hit.patch.symbols]
            for row in np.unique(np.array([*columns, 0 * hit.members]).T, axis=0).tolist():
                blocks.add(hit.patch.team.block_at(0, dict(zip(hit.patch.symbols, row, strict=False)).__getitem__))
        return blocks

    def run(self, blocks: Sequence[Triple]) -> Run:
        case = Case(point=self.point)
        while True:
            try:
                return self.executor.run(Team.of(self.original.geometry, blocks), case, self.before)
            except Split as split:  # on a condition on floats, which holds at the point or does not
                real = self.original.problem.contract.semantics is Semantics.REAL
                holds = evaluate(split.parts[0].given, [self.point], Doubles() if real else Bits())[0][0]
                case = case.refined(split, split.parts[0 if holds else 1])

    def read_at(self, semantics: Symbolic, buffer: Buffer, offset: Terms) -> Value:
        return evolve(self.original, before=self.before).read_at(semantics, buffer, offset)

    def promote(self, value: Value) -> None:
        return


@frozen(eq=False)
class Evaluated(Assigned):
    """An assignment in IEEE arithmetic."""

    def read_written(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        value, point = super().read_written(Symbolic(semantics.case), buffer, offset, size), semantics.case.point
        if not isinstance(value, Terms) or value.taint & Taint.UNDEFINED or point is None:
            return value
        return np.concatenate(evaluate(value.at(np.arange(size)), [point], Bits())).astype(np.uint64)


def again(contents: Contents, point: Point, semantics: type[Symbolic]) -> Contents:
    """The same steps, to be run at a point."""
    if not isinstance(contents, After):
        return Drawn(point.inputs) if semantics is Concrete else contents
    before = again(contents.before, point, semantics)
    if isinstance(contents, Assigned):
        return (Evaluated if semantics is Concrete else Assigned).of(contents.problem, contents.step, before)
    assert isinstance(contents, Launched)
    problem, launch = contents.problem, contents.executor.launch
    kernel = launch.kernel if semantics is Concrete else contents.executor.kernel  # the interpreter knows no idioms
    return Rerun(contents, before, Executor(problem, launch, kernel, problem.trail.watching(semantics)), point)


def watch_ends(contents: Contents, point: Point, semantics: type[Symbolic]) -> None:
    """Run the first and the last block of each launch, for the trail that they leave."""
    while isinstance(contents, After):
        if isinstance(rerun := again(contents, point, semantics), Rerun) and rerun.original.geometry.blocks:
            x, y, z = rerun.original.geometry.grid
            with contextlib.suppress(Stuck, Fault):
                rerun.run(sorted({(0, 0, 0), (x - 1, y - 1, z - 1)}))
        contents = contents.before


def replay_fault(fault: Fault, point: Point) -> Fault | None:
    """The fault that the interpreter meets on this input."""
    assert fault.launch is not None
    rerun = again(fault.launch, point, Concrete)
    assert isinstance(rerun, Rerun)
    try:
        rerun.run(fault.blocks)
    except Fault as met:
        return met
    return None


def replay_discrepancy(
    problem: Problem, found: Discrepancy, ours: Contents, theirs: Contents | None
) -> Iterator[Witness]:
    """Floats are recorded and not rounded, so that the one element can then be evaluated rigorously."""
    buffer, runs = found.buffer, {}
    for point in found.points:
        case = Case(point=point)
        offset = Affine.of(case.hull(found.offset)[0])
        # Unless inputs steer the run, points with the same symbols share one.
        key = point if problem.initial.promoted or found.case.given else frozenset(point.symbols.items())
        if key not in runs:
            read = (
                again(side, point, Symbolic).read(Symbolic(case), buffer, offset, 1) for side in (ours, theirs or ours)
            )
            runs[key] = [typed(value, buffer.dtype.type, case).terms[0] for value in read]
        index = tuple(case.hull(part)[0] for part in unravel(case, buffer, offset)[0])
        if witness := _confirmed(problem, found, point, index, *runs[key]):
            problem.trail.sides = runs[key][0], runs[key][1]
            yield witness


def _confirmed(
    problem: Problem, found: Discrepancy, point: Point, index: tuple[int, ...], mine: Term, other: Term
) -> Witness | None:
    buffer = found.buffer
    if found.unwritten:
        if not evaluate([reaches(other, Taint.GARBAGE)], [point], Doubles())[0][0]:
            return None
        shown = float(evaluate([mine], [point], Doubles())[0][0]), float("nan")
        return Witness(problem.sizes, point.inputs, Mismatch(buffer.name, index, *shown))
    difference = problem.decider.confirm(goal_of(mine, other, TRUE), point, problem.domain(Case()))
    if difference is None:
        return None
    numbers = difference.kernel_value, difference.spec_value
    if not buffer.dtype.type.is_float and difference.bits:
        x, y = (signed(bits, buffer.dtype.type.bits) if buffer.dtype.signed else bits for bits in difference.bits)
        numbers = x, y
    bits = difference.bits if buffer.dtype.type.is_float else None
    return Witness(problem.sizes, point.inputs, Mismatch(buffer.name, index, *numbers, bits))
