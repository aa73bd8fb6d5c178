"""Bytes that hold values of any form.

A cell does not hold a value, but a reference: which stored value, which lane of it, which byte. A load is then a
route from the stored values, and a loop that repeats its addresses repeats its routes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from equikern.semantics import values
from equikern.semantics.lanes import Route, Vector, classify, route
from equikern.semantics.memo import table
from equikern.semantics.values import Value

Backing = Callable[[Vector], Value]  # what the units at these byte offsets held before any store
Piece = tuple[Route, list[tuple[int, int]]]  # from stored values, each by its number and the byte to start at

_STORE, _LANE = 32, 3  # where the fields of a reference start; 0 refers to nothing
_PAGE = 10  # log2 of the bytes in one

_plans: dict[tuple[object, ...], list[tuple[int, list[Piece]]]] = table()


class Mark(NamedTuple):
    """The state of some cells, to compare a later one with."""

    stores: int
    granule: int
    references: Vector


class Cells:
    """Sparse. Each cell is as wide as the narrowest access so far."""

    def __init__(self, unit: int, backing: Backing) -> None:
        self._unit, self._backing = unit, backing
        self._granule = unit
        self._pages = np.zeros(0, np.int64)  # in order of first use
        self._references = np.zeros(0, np.int64)
        self._slots_at: dict[tuple[bytes, int], Vector] = {}
        self._stored: list[tuple[Value, int]] = [(0, 0)]
        self._origins: list[object] = [None]

    def store(self, offsets: Vector, elements: Sequence[Value], size: int, origin: object) -> None:
        """Consecutive elements of `size` bytes from each lane's offset. `origin` is None only for the backing."""
        slots = self._slots(offsets, size, len(elements))
        byte = np.arange(len(slots))[:, None] * self._granule
        rows = (byte // size + len(self._stored) << _STORE) + byte % size
        self._references[slots] = rows + (np.arange(len(offsets)) << _LANE)
        self._stored += [(element, size) for element in elements]
        self._origins += [origin] * len(elements)

    def load(self, offsets: Vector, size: int, count: int) -> list[Value]:
        slots = self._slots(offsets, size, count)
        references = self._references[slots]
        first = int(references.min()) >> _STORE
        if not first:
            self._fill(offsets, references)
            return self.load(offsets, size, count)
        references -= first << _STORE
        key = references.tobytes(), count, size, self._granule
        if key not in _plans:
            _plans[key] = [_plan(rows, self._granule) for rows in np.split(references, count)]
        return [
            values.pack([self._piece(way, sources, first, width) for way, sources in pieces], 8 * width)
            for width, pieces in _plans[key]
        ]

    def _piece(self, way: Route, sources: list[tuple[int, int]], first: int, width: int) -> Value:
        parts = []
        for number, byte in sources:
            value, size = self._stored[first + number]
            parts.append(value if size == width else values.extract(value, 8 * size, 8 * byte, 8 * width))
        return values.gather(way, parts, 8 * width)

    def mark(self) -> Mark:
        return Mark(len(self._stored), self._granule, self._references.copy())

    def stores_since(self, mark: Mark | None) -> list[int]:
        return [n for n in range(mark.stores if mark else 1, len(self._stored)) if self._origins[n] is not None]

    def stored(self, store: int) -> tuple[Value, int]:
        """What a store put here, and the bytes of each lane."""
        return self._stored[store]

    def replace(self, store: int, value: Value) -> None:
        self._stored[store] = value, self._stored[store][1]

    def repeats(self, mark: Mark, earlier: Sequence[int], later: Sequence[int]) -> bool:
        """Whether, since the mark, each of the later stores has taken the place of an earlier one, and that is all."""
        sizes = [[self._stored[store][1] for store in stores] for stores in (earlier, later)]
        if sizes[0] != sizes[1] or mark.granule != self._granule:
            return False
        shift = np.zeros(len(self._stored), np.int64)
        shift[list(earlier)] = np.subtract(later, earlier) << _STORE if earlier else 0
        was = np.pad(mark.references, (0, len(self._references) - len(mark.references)))
        backing = np.array([origin is None for origin in self._origins])[self._references >> _STORE]
        return bool(((was + shift[was >> _STORE] == self._references) | (backing & (was == 0))).all())

    def written(self) -> Vector:
        """The byte offsets of the units that some store has reached, in order."""
        stores = np.array([origin is not None for origin in self._origins])
        bytes_in = np.flatnonzero(stores[self._references >> _STORE]) * self._granule
        offsets = (self._pages[bytes_in >> _PAGE] << _PAGE) + (bytes_in & (1 << _PAGE) - 1)
        return np.unique(offsets // self._unit * self._unit)

    def origin(self, offset: int) -> tuple[object, int]:
        """The last store to a unit, and its lane."""
        references = self._references[self._slots(np.array([offset]), self._unit, 1)].ravel().tolist()
        reference = max(references, key=lambda reference: self._origins[reference >> _STORE] is not None)
        return self._origins[reference >> _STORE], (reference & (1 << _STORE) - 1) >> _LANE

    def _fill(self, offsets: Vector, references: Vector) -> None:
        rows, members = np.nonzero(references == 0)
        units = np.unique((offsets[members] + rows * self._granule) // self._unit * self._unit)
        slots = self._slots(units, self._unit, 1)
        before = self._references[slots]
        self.store(units, [self._backing(units)], self._unit, None)
        self._references[slots] = np.where(before, before, self._references[slots])

    def _slots(self, offsets: Vector, size: int, count: int) -> Vector:
        """Where the references are, by cell and then by lane."""
        if size < self._granule:
            steps = np.arange(0, self._granule, size)
            self._references = np.where(self._references[:, None], self._references[:, None] + steps, 0).ravel()
            self._granule = size
            self._slots_at.clear()
        key = offsets.tobytes(), size * count
        if key not in self._slots_at:
            cells = offsets + np.arange(0, size * count, self._granule)[:, None]
            self._slots_at[key] = (
                (self._places(cells >> _PAGE) << _PAGE) + (cells & (1 << _PAGE) - 1)
            ) // self._granule
        return self._slots_at[key]

    def _places(self, pages: Vector) -> Vector:
        fresh = np.setdiff1d(pages, self._pages)
        if len(fresh):
            self._pages = np.concatenate((self._pages, fresh))
            room = (len(self._pages) << _PAGE) // self._granule - len(self._references)
            if room > 0:
                self._references = np.pad(self._references, (0, max(room, len(self._references))))
        order = np.argsort(self._pages)
        return order[np.searchsorted(self._pages, pages, sorter=order)]


def _plan(references: Vector, granule: int) -> tuple[int, list[Piece]]:
    """Cut an element into the widest pieces that each come from one stored value in every lane."""
    cells = len(references)
    while cells > 1:
        pieces = references.reshape(-1, cells, references.shape[1])
        if (np.diff(pieces, axis=1) == granule).all() and not (pieces[:, 0] % (cells * granule)).any():
            break
        cells //= 2
    plan = []
    for row in references[::cells]:
        numbers, byte = row >> _STORE, row & (1 << _LANE) - 1
        sources, firsts = classify((numbers, byte), len(row))
        way = route((row & (1 << _STORE) - 1) >> _LANE, sources if len(firsts) > 1 else None)
        plan.append((way, list(zip(numbers[firsts].tolist(), byte[firsts].tolist(), strict=True))))
    return cells * granule, plan
