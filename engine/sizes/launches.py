"""A launch over a grid whose extents are symbolic, and whether its stores cover a tensor exactly."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import evolve, frozen

from equikern.engine.contents import Contents, is_dense
from equikern.engine.grid import Patch, Trace, depends_on_data, trace_of
from equikern.engine.interference import find_meeting
from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.cover import Piece, piece_of, same_multiset
from equikern.engine.sizes.executor import SizedExecutor, SizedRun
from equikern.engine.sizes.lookup import GuardedReach, read_covered
from equikern.engine.sizes.problem import SizedProblem
from equikern.engine.steps import Launched
from equikern.engine.sums import without
from equikern.engine.sync.ordering import Access
from equikern.engine.team import MAX_GRID, Geometry, Team
from equikern.ir.source import Stuck
from equikern.ir.tensor import whole
from equikern.ir.types import BOOL
from equikern.semantics import lanes, rewrite, values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case, Split, explore
from equikern.semantics.domain import Buffer
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, symbols_of
from equikern.semantics.terms import FALSE, TRUE, Term
from equikern.semantics.values import Value


@frozen(eq=False)
class SizedLaunch(Launched):
    covered: frozenset[str]  # the tensors of which it writes every element once

    def read_written(self, semantics: Symbolic, buffer: Buffer, offset: Affine, size: int) -> Value:
        if buffer.name in self.covered:
            return read_covered(self.patches, semantics, buffer, offset, size)
        return super().read_written(semantics, buffer, offset, size)


def launched(problem: SizedProblem, executor: SizedExecutor, before: Contents) -> SizedLaunch:
    launch, case = executor.launch, problem.case
    if launch.cluster != (1, 1, 1) or launch.kernel.cluster or launch.cooperative or launch.dependent:
        raise Stuck("blocks work together, and the sizes are not fixed", launch.span)
    grid = [problem.extent(extent) for extent in launch.grid]
    if any(case.less(extent, 1) or case.less(most, extent) for extent, most in zip(grid, MAX_GRID, strict=True)):
        raise Stuck("the grid is empty, or too large to launch", launch.span)
    x, y, z = (whole(case.hull(extent)[1]) for extent in grid)
    geometry = Geometry.of(evolve(launch, grid=(x, y, z)), problem)
    axes = [case.counting(f"block.{axis}", Kind.BLOCK, extent) for axis, extent in zip("xyz", grid, strict=True)]

    def work(case: Case) -> Patch:
        index = [case.value(*axis.symbols) if axis.terms else axis for axis in axes]
        symbols = sorted(s for s in set().union(*(part.symbols for part in index)) if s.kind is Kind.BLOCK)
        team = Team(geometry, index, 1)
        runs = explore(case, lambda case: _trace(executor.run(team, case, before)), _splits_data)
        return Patch(case, team, tuple(symbols), tuple(trace for _, trace in runs))

    patches = [patch for _, patch in explore(case, work, lambda split: not splits_size(split))]
    touched = {reach.tensor for patch in patches for trace in patch.traces for reach in trace.reaches}
    covered = frozenset(tensor for tensor in touched if _covers(problem, patches, tensor))
    _require_apart(problem, patches, covered)
    return SizedLaunch(problem, before, executor, geometry, patches, covered)


def splits_size(split: Split) -> bool:
    return split.symbol is not None and split.symbol.kind is Kind.SIZE


def _splits_data(split: Split) -> bool:
    return split.symbol is None or split.symbol.kind is Kind.DATA


def _trace(run: SizedRun) -> Trace:
    trace, reaches = trace_of(run), []
    for reach in trace.reaches:
        allocation = next(region for region in run.allocations if region.name == reach.tensor)
        accesses = [access for base, access in allocation.touched if allocation.in_elements(base) == reach.base]
        guard: Value = 1
        if reach.value is not None and any(isinstance(access.guard, lanes.Terms) for access in accesses):
            writes, reads = (_guards([a for a in accesses if (a.stored is None) == k], allocation.unit) for k in (0, 1))
            if not all(rewrite.settled(when, writes[offset]) for offset, when in reads.items() if offset in writes):
                reaches.append(GuardedReach(reach.tensor, reach.base, reach.offsets, None))
            guard = values.cheapest(lanes.collected([writes[offset] for offset in reach.offsets.tolist()]))
        reaches.append(GuardedReach(reach.tensor, reach.base, reach.offsets, reach.value, guard))
    return Trace(trace.case, tuple(reaches))


def _guards(accesses: Sequence[Access], unit: int) -> Mapping[int, Term]:
    """For each element, the condition under which one of the accesses touches it."""
    found: dict[int, Term] = {}
    for access in accesses:
        offsets = access.footprint.offsets
        if access.footprint.size % unit:
            raise Stuck("part of an element is touched, and the sizes are not fixed", access.span)
        guards = values.as_terms(access.guard, BOOL).at(np.arange(len(offsets)))
        for first, guard in zip((offsets // unit).tolist(), guards, strict=True):
            for offset in range(first, first + access.footprint.size // unit):
                old = found.get(offset, FALSE)
                found[offset] = old if old in (guard, TRUE) else rewrite.either(old, guard)
    return found


def _pieces(patch: Patch, trace: Trace, tensor: str) -> Iterator[Piece | None]:
    assert isinstance(patch.case, SizedCase)
    for reach in trace.reaches:
        if reach.tensor == tensor:
            assert isinstance(reach, GuardedReach)
            trips = sorted(symbol for symbol in symbols_of(reach.base) if symbol.kind is Kind.TRIP)
            piece = piece_of(patch.case, reach.base, reach.offsets, reach.guard, [*patch.symbols, *trips])
            yield None if reach.value is None else piece  # it reads what another block or trip would write


def _covers(problem: SizedProblem, patches: Sequence[Patch], tensor: str) -> bool:
    case, buffer, pieces = problem.case, problem.buffers[tensor], []
    if not is_dense(buffer) or any(case.less(extent, 1) for extent in problem.shapes[tensor]):
        return False
    for patch in patches:
        first, *others = ([*_pieces(patch, trace, tensor)] for trace in patch.traces)
        if any(piece is None for alternative in (first, *others) for piece in alternative):
            return False
        pieces += [piece for piece in first if piece]
        if not all(same_multiset(case, list(filter(None, first)), list(filter(None, other))) for other in others):
            return False
    runs = [(step, extent) for step, extent in zip(buffer.strides, problem.shapes[tensor], strict=True) if step]
    return same_multiset(case, pieces, [Piece(Affine({}), tuple(runs))])


def _require_apart(problem: SizedProblem, patches: Sequence[Patch], covered: frozenset[str]) -> None:
    """Accesses that cover nothing exactly are compared as if each index had its greatest range."""

    others = without(patches, covered)
    reaches = [reach for patch in others for trace in patch.traces for reach in trace.reaches]
    written = {reach.tensor for reach in reaches if reach.value is not None}
    for reach in reaches:
        if reach.tensor in written and depends_on_data(reach):
            raise Stuck(f"the stores to {reach.tensor} do not cover it exactly")
    if written and find_meeting(problem, others):
        raise Stuck("two blocks may touch one element")
