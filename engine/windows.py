"""Where the variables of shared and local memory lie, and which one an address is meant for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from equikern.engine.regions import Scratchpad
from equikern.engine.sync.ordering import partition
from equikern.engine.team import Team
from equikern.ir.ops import PEER, WINDOWS, Space
from equikern.ir.program import Kernel
from equikern.ir.source import Stuck
from equikern.semantics.lanes import Vector

SPACING = 1 << 22
PAGE = 1024  # each variable starts at a multiple of this, which is the period of the widest swizzle


class Window:
    """Variables lie as far apart as there is room for, so that an index which leaves one does not land in the next."""

    def __init__(self, regions: Sequence[Scratchpad], room: int) -> None:
        sizes = np.array([-(-region.size // PAGE) * PAGE for region in regions], np.int64)
        self.gap = min((room - int(sizes.sum())) // (len(regions) + 1), SPACING) // PAGE * PAGE
        self.regions, self.starts = regions, np.cumsum(sizes + self.gap) - sizes
        self._borders = self.starts[1:] - self.gap // 2

    def nearest(self, addresses: Vector) -> Vector:
        return np.searchsorted(self._borders, addresses, side="right")


class Windows:
    def __init__(self, kernel: Kernel, team: Team) -> None:
        self._team = team
        self.starts: dict[str, int] = {}
        self.spaces = {
            Space.SHARED: self._lay_out(kernel, Space.SHARED, kernel.shared_window or PEER),
            Space.LOCAL: self._lay_out(kernel, Space.LOCAL, 1 << 31),
        }

    def _lay_out(self, kernel: Kernel, space: Space, room: int) -> Window:
        """All dynamic shared arrays are one."""
        variables = [variable for variable in kernel.variables if variable.space is space]
        dynamic = [variable for variable in variables if variable.size is None]
        placed, team = [variable for variable in variables if variable not in dynamic[1:]], self._team
        sizes = [team.geometry.shared_bytes if variable.size is None else variable.size for variable in placed]
        window = Window([Scratchpad(*pair, team.stride) for pair in zip(placed, sizes, strict=True)], room)
        if window.gap < PAGE:
            raise Stuck(f"there is no room for the variables in {space.value} memory", kernel.span)
        self.starts |= {variable.name: int(start) for variable, start in zip(placed, window.starts, strict=True)}
        self.starts |= {variable.name: self.starts[dynamic[0].name] for variable in dynamic}
        return window

    def locate(
        self, threads: Vector, addresses: Vector, space: Space
    ) -> Iterator[tuple[Vector, Scratchpad | None, Vector, Vector]]:
        """Some lanes, the variable that they mean if any, their offsets into it, and whose copy of it they mean."""
        if space is not Space.GENERIC:
            yield from self._within(threads, addresses, space)
            return
        lost = np.ones(len(threads), bool)
        for each in self.spaces:
            if len(lanes := np.flatnonzero(np.abs(addresses - WINDOWS[each]) < 1 << 40)):
                lost[lanes] = False
                for members, *place in self._within(threads[lanes], addresses[lanes] - WINDOWS[each], each):
                    yield lanes[members], *place  # type: ignore[misc]
        if lost.any():
            yield np.flatnonzero(lost), None, addresses[lost], threads[lost]

    def _within(
        self, threads: Vector, addresses: Vector, space: Space
    ) -> Iterator[tuple[Vector, Scratchpad | None, Vector, Vector]]:
        window, team, owners = self.spaces[space], self._team, threads
        if space is Space.SHARED:
            owners = threads // team.stride
        if space is Space.SHARED and addresses.max() >= PEER:
            ranks = addresses // PEER - 1
            remote = (ranks >= 0) & (ranks < team.cluster)
            owners = np.where(remote, owners - owners % team.cluster + ranks, owners)
            addresses = np.where(remote, addresses % PEER, addresses)
        numbers = window.nearest(addresses)
        for members in partition(numbers):
            number = numbers[members[0]]
            region, start = (window.regions[number], window.starts[number]) if window.regions else (None, 0)
            yield members, region, addresses[members] - start, owners[members]
