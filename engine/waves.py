"""Instructions that the lanes of a wave carry out together: permutations, votes, tiles and matrix products."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from equikern.engine.code import Step
from equikern.engine.effects import Effect, request, type_of
from equikern.engine.groups import AND, Actors, Group
from equikern.engine.memory import rows, stacked
from equikern.ir.ops import Flag, Layout, Op, Table, Tile
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, I32, integer
from equikern.semantics import values
from equikern.semantics.integers import Bits, wrapped
from equikern.semantics.lanes import Route, Terms, Vector, classify, route
from equikern.semantics.memo import memoised, table
from equikern.semantics.rewrite import operand_type, plain
from equikern.semantics.symbolic import Concrete, Ways
from equikern.semantics.terms import Term, constant
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run

Ready = bool | NDArray[np.bool_]  # for each lane of a group, whether it may go on
Gate = Callable[["Run", Group, Step], Ready]
MASKED = Op.PERMUTE, Op.BALLOT, Op.CONVERGE  # these name their lanes, which may meet at different instructions
EVERY_LANE = (1 << 64) - 1

_permutations: dict[tuple[object, ...], tuple[Route, Bits]] = table()


def lane_masks(run: Run, threads: Vector, flags: Bits = 1) -> NDArray[np.uint64]:
    """For each wave of the team, the lanes among these threads whose flag is set."""
    masks = np.zeros(run.team.size // run.team.wave, np.uint64)
    np.add.at(masks, threads // run.team.wave, flags << (threads % run.team.wave).astype(np.uint64))
    return masks


def members_of(run: Run, group: Group, step: Step) -> Bits:
    """The lanes that each thread expects at this instruction."""
    if run.launch.kernel.lockstep or step.operation.op not in MASKED:
        return EVERY_LANE
    return run.safety.known(group, group.frame[step.operands[-1]], "a mask of lanes", step.span)


def converged(run: Run, group: Group, step: Step) -> Ready:
    """Whether all the lanes that a thread expects are here, or gone for good."""
    if run.launch.kernel.lockstep or (len(run.groups) == 1 and not isinstance(group.guard, Terms)):
        return True
    waves, members = group.threads // run.team.wave, members_of(run, group, step)
    present = lane_masks(run, group.threads)
    absent = lane_masks(run, np.flatnonzero(run.alive)) & ~present
    ready: NDArray[np.bool_] = absent[waves] & members == 0
    if isinstance(group.guard, Terms):
        # Lanes under one guard are here together, whatever the input.
        expected = present[waves] & members
        first = np.bitwise_count((expected & (~expected + 1)) - 1).astype(np.int64)
        leader = np.minimum(np.searchsorted(group.threads, waves * run.team.wave + first), len(waves) - 1)
        differs = values.mapped(_differ, group.guard, values.as_terms(values.take(group.guard, route(leader)), BOOL))
        ready &= lane_masks(run, group.threads, differs)[waves] & members == 0  # type: ignore[arg-type]
    return ready


def _differ(a: Term, b: Term) -> Term:
    return constant(BOOL, a != b)


def _checked_members(run: Run, group: Group, step: Step) -> Bits:
    """The mask, which must name the thread itself, and be the same in all the lanes that it names."""
    members, wave = members_of(run, group, step), run.team.wave
    if isinstance(members, int) and members & (1 << wave) - 1 == (1 << wave) - 1:
        return members
    members = np.broadcast_to(np.asarray(members, np.uint64), len(group.threads))
    stray = ~members >> (group.threads % wave).astype(np.uint64) & 1
    run.safety.forbid(group, stray, "collective", step.span, lambda _: "is not in the mask of lanes that it gives")
    for mask in np.unique(members):
        others = lane_masks(run, group.threads, wrapped(members != mask, 1))[group.threads // wave]
        mixed = wrapped((members == mask) & (others & mask != 0), 1)
        run.safety.forbid(group, mixed, "collective", step.span, lambda _: "names a lane that gives another mask")
    return members


def _permute(run: Run, group: Group, step: Step, value: Value, source: Value, _: Value) -> list[Value]:
    members, type = _checked_members(run, group, step), type_of(step)
    if isinstance(source, values.KNOWN):
        return [_from_lane(run, group, step, value, source, members)]
    run.safety.defined(group, source, "takes for a lane", step.span)
    run.safety.steer(source)
    result = _from_lane(run, group, step, value, run.team.wave, members)
    for lane in range(run.team.wave):
        chosen = run.semantics.apply(plain(Op.EQ, BOOL, I32), source, lane)
        result = run.semantics.select(chosen, _from_lane(run, group, step, value, lane, members), result, type.bits)
    return [result]


def _from_lane(run: Run, group: Group, step: Step, value: Value, source: Bits, members: Bits) -> Value:
    threads, wave, type = group.threads, run.team.wave, type_of(step)
    key = wave, threads.tobytes(), *(x if isinstance(x, int) else x.tobytes() for x in (source, members))
    if key not in _permutations:
        lane = np.broadcast_to(np.asarray(source, np.uint64), len(threads))
        wanted = threads // wave * wave + lane.astype(np.int64)
        found = np.minimum(np.searchsorted(threads, wanted), len(threads) - 1)
        present = (lane < wave) & (threads[found] == wanted) & (members >> lane & 1 == 1)
        _permutations[key] = route(found), 1 if present.all() else wrapped(present, 1)
    way, present_bits = _permutations[key]
    there: Value = present_bits
    if run.launch.kernel.lockstep:
        there = run.semantics.apply(AND, there, values.take(group.guard, way))
    if isinstance(there, int) and there:
        return values.take(value, way)
    missing = values.undefined(type, "it comes from a lane that takes no part", step.span)
    return run.semantics.select(there, values.take(value, way), missing, type.bits)


def _ballot(run: Run, group: Group, step: Step, vote: Value, _: Value = 0) -> list[Value]:
    members, wave = _checked_members(run, group, step), run.team.wave
    if run.launch.kernel.lockstep:
        vote = run.semantics.apply(AND, vote, group.guard)
    if isinstance(vote, values.KNOWN):
        return [lane_masks(run, group.threads, vote)[group.threads // wave] & members]
    voters = lane_masks(run, group.threads)[group.threads // wave] & members
    bits: list[Value] = [0] * 64
    for lane in range(wave):
        found = np.minimum(np.searchsorted(group.threads, group.threads // wave * wave + lane), len(voters) - 1)
        bits[lane] = run.semantics.select(voters >> lane & 1, values.take(vote, route(found)), 0, 1)
    return [values.pack(bits, 1)]


def _active(run: Run, group: Group, step: Step) -> list[Value]:
    if not run.launch.kernel.lockstep and not isinstance(run.semantics, Concrete):
        raise Stuck("which lanes run together depends on the schedule", step.span)
    return _ballot(run, group, step, 1)


def _converge(run: Run, group: Group, step: Step, _: Value) -> None:
    members, ordering = _checked_members(run, group, step), run.ordering
    # Under a guard the lanes meet for some inputs only, and that must not order accesses for the others.
    if Flag.ORDERS in step.operation.flags and not isinstance(group.guard, Terms) and not run.launch.kernel.lockstep:
        masks = np.broadcast_to(np.asarray(members, np.uint64), len(group.threads)).view(np.int64)
        meetings, firsts = classify((group.threads // run.team.wave, masks), len(masks))
        sets = [group.threads[meetings == number] for number in range(len(firsts))]
        ordering.meet([(threads, ordering.now, ordering.views[threads], threads) for threads in sets])


def _whole_waves(run: Run, group: Group, step: Step, width: int) -> int:
    """How many sets of `width` threads the group is. None may lack a thread."""
    threads = group.threads
    starts = threads[::width]
    if (
        len(threads) % width
        or (starts % run.team.stride % width).any()
        or (threads[width - 1 :: width] - starts >= width).any()
    ):
        sets = threads // run.team.stride * run.team.stride + threads % run.team.stride // width
        short = wrapped(np.bincount(sets)[sets] < width, 1)
        run.safety.forbid(group, short, "collective", step.span, lambda _: f"needs {width} lanes, and some are missing")
        raise Stuck("lanes are missing from an operation that needs them all", step.span)
    return len(starts)


@memoised
def _tile_routes(tile: Tile, waves: int) -> tuple[Route, Vector]:
    """For each element and lane: which lane gives its address, and its offset from that."""
    width = len(tile.lane[0])
    starts = np.repeat(np.arange(waves) * width, width)
    return route((np.tile(tile.lane, waves) + starts).ravel()), np.tile(tile.offset, waves).ravel()


def _tile_access(run: Run, group: Group, step: Step, address: Value, displacement: int) -> tuple[Actors, Value]:
    tile, space = step.operation.data, step.operation.space
    assert isinstance(tile, Tile) and space is not None
    way, offsets = _tile_routes(tile, _whole_waves(run, group, step, len(tile.lane[0])))
    repeat = route(stacked(len(tile.lane), len(group.threads)).lanes)
    actors = Actors(group.threads[repeat.lanes], values.take(group.guard, repeat))
    type, apply = integer(space.address_bits), run.semantics.apply
    starts = values.take(address, way)
    stray = apply(plain(Op.AND, type), apply(plain(Op.ADD, type), starts, displacement), step.operation.align - 1)
    if not isinstance(stray, values.KNOWN) or np.any(stray):
        action = f"moves a tile whose row is not aligned to {step.operation.align}"
        run.safety.forbid(actors, apply(plain(Op.LT, BOOL, type), 0, stray), "alignment", step.span, lambda _: action)
    return actors, apply(plain(Op.ADD, type), starts, offsets.view(np.uint64))


def _load_tile(run: Run, group: Group, step: Step, address: Value, displacement: int) -> list[Value]:
    actors, addresses = _tile_access(run, group, step, address, displacement)
    wanted = request(step, 1, writes=False)
    (whole,) = run.memory.load(actors, addresses, displacement, wanted._replace(align=wanted.size), wanted.size, step)
    return [values.take(whole, row) for row in rows(len(step.results), len(group.threads))]


def _store_tile(run: Run, group: Group, step: Step, address: Value, displacement: int, *elements: Value) -> None:
    actors, addresses = _tile_access(run, group, step, address, displacement)
    wanted = request(step, 1, writes=True)
    whole = values.gather(stacked(len(elements), len(group.threads)), elements, type_of(step).bits)
    run.memory.store(actors, addresses, displacement, wanted._replace(align=wanted.size), [whole], step)


@memoised
def _matrix_routes(layout: Layout, sets: int) -> Ways:
    """From the stacked registers of C, A and B to the operands c, a0, b0, ... of every element of D."""
    width = len(layout.c[0])
    starts = np.repeat(np.arange(sets) * width, width)
    row, column = np.divmod(np.tile(layout.c, sets), layout.n)

    def holding(held: Table, index: Vector) -> Route:
        element, lane = np.divmod(np.unique(held, return_index=True)[1][index], width)
        return route((element * sets * width + starts + lane).ravel())

    ways = [(0, route(np.arange(row.size)))]
    for k in range(layout.k):
        ways += (1, holding(layout.a, row * layout.k + k)), (2, holding(layout.b, k * layout.n + column))
    return tuple(ways)


def _matmul(run: Run, group: Group, step: Step, *elements: Value) -> list[Value]:
    layout, size = step.operation.data, len(group.threads)
    assert isinstance(layout, Layout)
    ways = _matrix_routes(layout, _whole_waves(run, group, step, len(layout.c[0])))
    a, b, c = elements[: len(layout.a)], elements[len(layout.a) : -len(layout.c)], elements[-len(layout.c) :]
    widths = type_of(step).bits, *[operand_type(step.operation).bits] * 2
    matrices = [values.gather(stacked(len(m), size), m, bits) for m, bits in zip((c, a, b), widths, strict=True)]
    whole = run.semantics.dot(step.operation, ways, matrices, step.span)
    return [values.take(whole, row) for row in rows(len(c), size)]


COLLECTIVES: dict[Op, Effect] = {
    Op.PERMUTE: _permute,
    Op.BALLOT: _ballot,
    Op.CONVERGE: _converge,
    Op.LOAD_TILE: _load_tile,
    Op.STORE_TILE: _store_tile,
    Op.MATMUL: _matmul,
    Op.ACTIVE: _active,
}
GATES: dict[Op, Gate] = {op: converged for op in COLLECTIVES if op is not Op.ACTIVE}
