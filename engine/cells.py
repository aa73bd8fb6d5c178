"""Bytes that hold values of any form.

A cell does not hold a value, but a reference: which stored value, which lane of it, which byte. A load is then a
route from the stored values. After the same stores as last time it is the same route, and no cell is looked at.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from attrs import define, field

from equikern.semantics import values
from equikern.semantics.lanes import Route, Vector, classify, route
from equikern.semantics.memo import table
from equikern.semantics.values import Value

Backing = Callable[[Vector], Value]  # what the units at these byte offsets held before any store
Piece = tuple[Route, list[tuple[int, int]]]  # from stored values, each by its number and the byte to start at

_STORE, _LANE = 32, 3  # where the fields of a reference start; 0 refers to nothing
_PAGE = 10  # log2 of the bytes in one
_RECALL = 256  # the stores that a load may reach back over, and still be known by them

Plan = list[tuple[int, list[Piece]]]  # for each element, the bytes of its pieces; stores count from the earliest read

_plans: dict[tuple[object, ...], Plan] = table()


@define(eq=False)
class _Place:
    """Where an access lands: its `slots` among the references, by cell and then by lane."""

    slots: Vector
    plan: Plan = field(factory=list)  # of the last load here
    history: list[object] | None = None  # where the stores went, from the earliest that it read until then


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
        self._pages: dict[int, int] = {}  # each with its rank by first use
        self._references = np.zeros(0, np.int64)
        self._known: dict[tuple[bytes, int, int], _Place] = {}
        self._stored: list[tuple[Value, int]] = [(0, 0)]
        self._origins: list[object] = [None]
        self._history: list[object] = [None]  # the place of each stored value

    def store(self, offsets: Vector, elements: Sequence[Value], size: int, origin: object) -> None:
        """Consecutive elements of `size` bytes from each lane's offset. `origin` is None only for the backing."""
        place = self._place(offsets, size, len(elements))
        slots = place.slots
        byte = np.arange(len(slots))[:, None] * self._granule
        rows = (byte // size + len(self._stored) << _STORE) + byte % size
        self._references[slots] = rows + (np.arange(len(offsets)) << _LANE)
        self._stored += [(element, size) for element in elements]
        self._origins += [origin] * len(elements)
        self._history += [place] * len(elements)

    def load(self, offsets: Vector, size: int, count: int) -> list[Value]:
        place = self._place(offsets, size, count)
        if place.history and self._history[-len(place.history) :] == place.history:
            first = len(self._stored) - len(place.history)
        else:
            first = self._look(place, offsets, count)
        return [self._element(pieces, first, width) for width, pieces in place.plan]

    def _look(self, place: _Place, offsets: Vector, count: int) -> int:
        """Plan a load from its cells. Returns the earliest store that it reads."""
        references = self._references[place.slots]
        first = int(references.min()) >> _STORE
        if not first:
            self._fill(offsets, references)
            return self._look(place, offsets, count)
        references -= first << _STORE
        key = references.tobytes(), references.shape, count, self._granule
        if key not in _plans:
            _plans[key] = [_plan(rows, self._granule) for rows in np.split(references, count)]
        place.plan = _plans[key]
        place.history = self._history[first:] if len(self._history) - first <= _RECALL else None
        return first

    def _element(self, pieces: list[Piece], first: int, width: int) -> Value:
        parts = []
        for way, sources in pieces:
            held = []
            for number, byte in sources:
                value, size = self._stored[first + number]
                held.append(value if size == width else values.extract(value, 8 * size, 8 * byte, 8 * width))
            parts.append(values.take(held[0], way) if len(held) == 1 else values.gather(way, held, 8 * width))
        return parts[0] if len(parts) == 1 else values.pack(parts, 8 * width)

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
        offsets = (np.array([*self._pages], np.int64)[bytes_in >> _PAGE] << _PAGE) + (bytes_in & (1 << _PAGE) - 1)
        return np.unique(offsets // self._unit * self._unit)

    def origin(self, offset: int) -> tuple[object, int]:
        """The last store to a unit, and its lane."""
        references = self._references[self._place(np.array([offset]), self._unit, 1).slots].ravel().tolist()
        reference = max(references, key=lambda reference: self._origins[reference >> _STORE] is not None)
        return self._origins[reference >> _STORE], (reference & (1 << _STORE) - 1) >> _LANE

    def _fill(self, offsets: Vector, references: Vector) -> None:
        rows, members = np.nonzero(references == 0)
        units = np.unique((offsets[members] + rows * self._granule) // self._unit * self._unit)
        slots = self._place(units, self._unit, 1).slots
        before = self._references[slots]
        self.store(units, [self._backing(units)], self._unit, None)
        self._references[slots] = np.where(before, before, self._references[slots])
        self._history[-1] = object()  # unlike any other store, for it fills only the gaps

    def _place(self, offsets: Vector, size: int, count: int) -> _Place:
        if size < self._granule:
            steps = np.arange(0, self._granule, size)
            self._references = np.where(self._references[:, None], self._references[:, None] + steps, 0).ravel()
            self._granule = size
            self._known.clear()
        key = offsets.tobytes(), size, count
        place = self._known.get(key)
        if place is None:
            cells = offsets + np.arange(0, size * count, self._granule)[:, None]
            packed = (self._frames(cells >> _PAGE) << _PAGE) + (cells & (1 << _PAGE) - 1)
            place = self._known[key] = _Place(packed // self._granule)
        return place

    def _frames(self, pages: Vector) -> Vector:
        """The rank of each page among those in use."""
        numbers, firsts = classify([pages.ravel()], pages.size)
        frames = [self._pages.setdefault(page, len(self._pages)) for page in pages.ravel()[firsts].tolist()]
        room = (len(self._pages) << _PAGE) // self._granule - len(self._references)
        if room > 0:
            self._references = np.pad(self._references, (0, max(room, len(self._references))))
        return np.array(frames)[numbers].reshape(pages.shape)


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
