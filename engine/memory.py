"""Loads, stores, atomics and asynchronous copies, and the logs from which races are found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from equikern.engine.addresses import Addresses, Request, Site
from equikern.engine.code import Step
from equikern.engine.contents import Demote, Guess
from equikern.engine.groups import Actors
from equikern.engine.ordering import PENDING, Access
from equikern.engine.races import Races
from equikern.engine.regions import Allocation
from equikern.ir.contract import Role
from equikern.ir.ops import Op, Space
from equikern.ir.source import Stuck
from equikern.ir.types import I64
from equikern.semantics import values
from equikern.semantics.cases import MAX_DATA_RANGE
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import Route, Terms, Vector, route
from equikern.semantics.memo import memoised
from equikern.semantics.rewrite import plain
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run


@memoised
def rows(count: int, size: int) -> list[Route]:
    """Routes to each row of a value that has `count` times `size` lanes."""
    return [route(np.arange(size) + row * size) for row in range(count)]


@memoised
def stacked(count: int, size: int) -> Route:
    """The route that lays `count` values of `size` lanes end to end."""
    return route(np.tile(np.arange(size), count), np.repeat(np.arange(count), size) if count > 1 else None)


def regrouped(elements: Sequence[Value], size: int, new_size: int) -> list[Value]:
    """The same bytes as elements of another size."""
    if size > new_size:
        return [values.extract(e, 8 * size, 8 * b, 8 * new_size) for e in elements for b in range(0, size, new_size)]
    step = new_size // size
    return [values.pack(elements[start : start + step], 8 * size) for start in range(0, len(elements), step)]


class Memory:
    def __init__(self, run: Run) -> None:
        self._run, self._semantics = run, run.semantics
        self.addresses = Addresses(run)
        self._races = Races(run.team, run.ordering, run.safety)
        # Asynchronous accesses by queue, each with the group that it belongs to in each lane.
        self._in_flight: dict[object, list[tuple[Access, Vector]]] = defaultdict(list)
        self._commits: dict[object, Vector] = defaultdict(lambda: np.zeros(run.team.size, np.int64))

    def load(
        self, actors: Actors, address: Value, displacement: int, request: Request, size: int, step: Step
    ) -> list[Value]:
        """Elements of `size` bytes."""
        count, lanes = request.size // size, len(actors.threads)
        sites = self.addresses.resolve(actors, address, displacement, request)
        if sites is None:
            return self._load_computed(actors, address, displacement, request, size)
        pieces = []
        for site in sites:
            self._log(site, actors, step, None)
            pieces.append((site.members, self._read(site, size, count)))
        if len(pieces) == 1 and pieces[0][0] is None:
            return pieces[0][1]
        return [values.merge(lanes, [(None, 0), *((m, got[k]) for m, got in pieces)], 8 * size) for k in range(count)]

    def _read(self, site: Site, size: int, count: int) -> list[Value]:
        region, offsets, unit = site.region, site.footprint.offsets, site.region.unit
        if not isinstance(region, Allocation):
            return region.at(site.base).load(offsets, size, count)
        initial = self._run.problem.initial
        if offsets[0] == offsets[-1] and (offsets == offsets[0]).all():
            self.notice_scalar(region.buffer)
        elif region.name in initial.promoted - initial.settled and not self._semantics.case.point:
            raise Demote({region.name})
        if site.base in region.cells or size * count % unit or (size < unit and (offsets % unit).any()):
            return region.at(site.base).load(offsets, size, count)
        number = size * count // unit
        whole = region.backing(site.base)((offsets + np.arange(0, size * count, unit)[:, None]).ravel())
        return regrouped([values.take(whole, row) for row in rows(number, len(offsets))], unit, size)

    def notice_scalar(self, buffer: Buffer) -> None:
        """A small integer that all threads read is a length or a position, which cases are best split by."""
        problem = self._run.problem
        small = buffer.range and not buffer.dtype.type.is_float and buffer.range[1] - buffer.range[0] <= MAX_DATA_RANGE
        wanted = small and buffer.dtype.size >= 4 and buffer.role is Role.IN and not self._semantics.case.point
        if wanted and buffer.name not in problem.initial.promoted | problem.initial.settled:
            raise Guess({buffer.name})

    def _load_computed(
        self, actors: Actors, address: Value, displacement: int, request: Request, size: int
    ) -> list[Value]:
        region, offset = self.addresses.computed(actors, address, displacement, request)
        if not isinstance(region, Allocation) or region.writable or min(request.size, request.align) < region.unit:
            raise Stuck(f"{region.name} is read at an address that is computed from data", request.span)
        apply = self._semantics.apply
        first = apply(plain(Op.SHR, I64), offset, region.unit.bit_length() - 1)
        indices = (apply(plain(Op.ADD, I64), first, k) for k in range(request.size // region.unit))
        elements = [
            self._run.contents.read_at(self._semantics, region.buffer, values.as_terms(i, I64)) for i in indices
        ]
        return regrouped(elements, region.unit, size)

    def store(
        self, actors: Actors, address: Value, displacement: int, request: Request, elements: Sequence[Value], step: Step
    ) -> list[Access]:
        size, accesses = request.size // len(elements), []
        while all(isinstance(element, values.Packed) and element.width % 8 == 0 for element in elements):
            elements, size = regrouped(elements, size, size // 2), size // 2
        for site in self._sites(actors, address, displacement, request):
            own = elements if site.members is None else [values.take(e, route(site.members)) for e in elements]
            access = self._log(site, actors, step, own)
            if isinstance(access.guard, Terms):
                self._update(site, access, size, lambda old, new: new)
            else:
                site.region.at(site.base).store(site.footprint.offsets, own, size, (access, None))
            accesses.append(access)
        return accesses

    def update(
        self,
        actors: Actors,
        address: Value,
        displacement: int,
        request: Request,
        operands: Sequence[Value],
        step: Step,
        function: Callable[..., Value],
    ) -> Value:
        """Replace an element by a function of it and the operands, one lane after another. Returns the old ones."""
        pieces: list[tuple[Vector | None, Value]] = [(None, 0)]
        for site in self._sites(actors, address, displacement, request):
            own = operands if site.members is None else [values.take(e, route(site.members)) for e in operands]
            for members, old in self._update(site, self._log(site, actors, step, own), request.size, function):
                pieces.append((members if site.members is None else site.members[members], old))
        return values.merge(len(actors.threads), pieces, 8 * request.size)

    def _update(
        self, site: Site, access: Access, size: int, function: Callable[..., Value]
    ) -> list[tuple[Vector, Value]]:
        cells, count, seen = site.region.at(site.base), site.footprint.size // size, []
        for members in _rounds(site.footprint.offsets):
            offsets, way = site.footprint.offsets[members], route(members)
            guard, operands = values.take(access.guard, way), [values.take(v, way) for v in access.stored or ()]
            old = cells.load(offsets, size, count)
            new = [function(old[k], *operands[k::count]) for k in range(count)]
            kept = [self._semantics.select(guard, a, b, 8 * size) for a, b in zip(new, old, strict=True)]
            cells.store(offsets, kept, size, (access, members))
            seen.append((members, old[0]))
        return seen

    def _sites(self, actors: Actors, address: Value, displacement: int, request: Request) -> list[Site]:
        sites = self.addresses.resolve(actors, address, displacement, request)
        if sites is None:
            self.addresses.computed(actors, address, displacement, request)
            raise Stuck("the address of a write is computed from data", request.span)
        return sites

    def _log(self, site: Site, actors: Actors, step: Step, stored: Sequence[Value] | None) -> Access:
        region = site.region
        guard = actors.guard if site.members is None else values.take(actors.guard, route(site.members))
        access = self._run.ordering.access(site.footprint, step.operation, step.span, guard, stored)
        if region.writable and region.sharers != 1:
            region.logs[site.base].append(access)
            if not region.sharers:
                region.touched.append((site.base, access))
        return access

    def copy(self, actors: Actors, target: Value, source: Value, filled: Vector | int, step: Step) -> None:
        """The bytes land at once. Until the thread has waited for them, any other access to them is a race."""
        total, lanes = step.operation.data, len(actors.threads)
        assert isinstance(total, int)
        pieces: list[tuple[Vector | None, list[Value]]] = []
        for length in sorted(set(np.atleast_1d(filled).tolist()) - {0}):
            members = np.flatnonzero(np.broadcast_to(filled == length, lanes))
            address, size = values.take(source, route(members)), min(length & -length, 4)
            request = Request(Space.GLOBAL, min(length, total), total, False, step.span)
            before = self._run.ordering.now
            loaded = self.load(actors.only(members), address, 0, request, size, step)
            self._fly([a for region in self.addresses.regions for _, a in region.touched[-lanes:] if a.time > before])
            pieces.append((members, regrouped(loaded + [0] * (total // size - len(loaded)), size, 4)))
        if len(pieces) == 1 and np.all(filled):
            elements = pieces[0][1]
        else:
            elements = [
                values.merge(lanes, [(None, 0), *((m, e[k]) for m, e in pieces)], 32) for k in range(total // 4)
            ]
        self._fly(self.store(actors, target, 0, Request(Space.SHARED, total, total, True, step.span), elements, step))

    def _fly(self, accesses: list[Access], queue: object = "copy") -> None:
        for access in accesses:
            access.done = np.full(len(access.footprint.threads), PENDING)
            self._in_flight[queue].append((access, self._commits[queue][access.footprint.threads]))

    def commit(self, threads: Vector, queue: object) -> None:
        self._commits[queue][threads] += 1

    def wait(self, threads: Vector, queue: object, allowed: int) -> None:
        ordering = self._run.ordering
        ordering.now += 1
        complete = np.zeros(self._run.team.size, np.int64)
        complete[threads] = self._commits[queue][threads] - allowed
        remaining = []
        for access, groups in self._in_flight[queue]:
            assert access.done is not None
            access.done[(groups < complete[access.footprint.threads]) & (access.done == PENDING)] = ordering.now
            if access.done.max() == PENDING:
                remaining.append((access, groups))
        self._in_flight[queue] = remaining

    def check_races(self, survivors: np.ndarray | None = None) -> None:
        """Check the logs: all of them at the end, or after a barrier among all `survivors` of every block those that
        it settles. What it orders before every later access is then dropped."""
        everyone = survivors is not None and survivors.sum() == len(self._run.team.threads)
        for region in self.addresses.regions:
            if survivors is None or region.sharers or self._run.team.count == 1:
                for log in filter(None, region.logs.values()):
                    self._races.check(region.name, log)
                    log[:] = [
                        access
                        for access in log
                        if (access.done is not None and access.done.max() == PENDING)
                        or not (everyone or survivors is None or survivors[access.footprint.threads].all())
                    ]


def _rounds(offsets: Vector) -> Iterator[Vector]:
    """Lanes in order, in batches within which no offset repeats."""
    order = np.argsort(offsets, kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.searchsorted(offsets[order], offsets[order])
    yield from np.split(np.argsort(turn, kind="stable"), np.cumsum(np.bincount(turn))[:-1])
