"""Terms for many lanes at the cost of a few.

Lanes whose terms share a template form a class. `Terms` holds one term for each class, and a `Pattern` that says how
far every lane is translated from its class's term. Patterns and routes are interned, and the plan for combining them
is kept, so an operation in a loop touches no array at all.

`Terms` are themselves interned modulo translation, as a `Shape` and a shift. An operation on operands that lie as some
earlier ones did, as in an unrolled loop or another block, is one lookup however many classes there are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from equikern.ir.source import Span
from equikern.semantics.memo import memoised, table
from equikern.semantics.terms import FIELD, Constant, Index, Input, Template, Term, aligned, axes, node

Vector = NDArray[np.int64]

WIDE = 1 << 12  # lanes
MAX_KEPT = 1 << 22  # numbers in wide patterns

_new = tuple.__new__  # skips NamedTuple's constructor, which is written in Python


def classify(rows: Iterable[Vector], size: int) -> tuple[Vector, Vector]:
    """Number the distinct columns in order of appearance. Returns each column's number, and each number's first."""
    key, span = np.zeros(size, np.int64), 1
    for row in rows:
        low = int(row.min())
        width = int(row.max()) - low + 1
        if width == 1:
            continue
        if span * width >= 1 << 62:
            key, row = (np.unique(part, return_inverse=True)[1] for part in (key, row))
            low, width, span = 0, size, size
        key, span = key * width + (row - low), span * width
    if span == 1:
        return key, np.zeros(1, np.int64)
    if span > 4 * size:
        key, span = np.unique(key, return_inverse=True)[1], size
    numbers = np.full(span, size)
    numbers[key[::-1]] = np.arange(size - 1, -1, -1)  # the last assignment stands
    firsts = np.sort(numbers[numbers < size])
    numbers[key[firsts]] = np.arange(len(firsts))
    return numbers[key], firsts


class Route:
    """Lane `i` of a result is lane `lanes[i]` of source number `sources[i]`."""

    __slots__ = ("lanes", "members", "sources")

    def __init__(self, lanes: Vector, sources: Vector | None) -> None:
        self.lanes, self.sources = lanes, sources
        self.members: list[Vector] = []  # for each source, the lanes of the result that it fills
        if sources is not None:
            order = np.argsort(sources, kind="stable")
            self.members = np.split(order, np.cumsum(np.bincount(sources))[:-1])


_routes: dict[tuple[bytes, bytes], Route] = table()


def route(lanes: Vector, sources: Vector | None = None) -> Route:
    key = lanes.astype(np.int32).tobytes(), b"" if sources is None else sources.astype(np.int32).tobytes()
    if key not in _routes:
        _routes[key] = Route(lanes, sources)
    return _routes[key]


class Pattern:
    """Each lane's class, and its offsets from the class's first lane, by axis. Axes with no offset are left out."""

    __slots__ = ("classes", "deltas", "size", "supports")

    def __init__(self, supports: tuple[int, ...], classes: Vector | None, deltas: dict[int, Vector]) -> None:
        self.supports, self.classes, self.deltas = supports, classes, deltas
        self.size = max((len(row) for row in self.rows()), default=0)  # 0 if all lanes hold one term

    def rows(self) -> list[Vector]:
        return [*self.deltas.values()] if self.classes is None else [self.classes, *self.deltas.values()]

    def at(self, lanes: Vector) -> list[tuple[int, int]]:
        """The class and the packed offset of some lanes."""
        shifts = [0] * len(lanes)
        for axis, delta in self.deltas.items():
            shifts = [s + (d << FIELD * axis) for s, d in zip(shifts, delta[lanes].tolist(), strict=True)]
        classes = [0] * len(lanes) if self.classes is None else self.classes[lanes].tolist()
        return list(zip(classes, shifts, strict=True))

    def reads(self, axis: int) -> Vector | int:
        """1 in the lanes whose terms read this axis, else 0."""
        flags = [support >> FIELD * axis & 1 for support in self.supports]
        return flags[0] if len(set(flags)) == 1 else np.array(flags)[self.classes]


_patterns: dict[tuple[object, ...], Pattern] = table()


def _pattern(supports: Sequence[int], classes: Vector, firsts: Vector, offsets: dict[int, Vector]) -> Pattern:
    """The pattern of lanes at these offsets from anywhere."""
    deltas = {}
    for axis in sorted(offsets):
        reads = np.array([support >> FIELD * axis & 1 for support in supports])
        delta = offsets[axis] - offsets[axis][firsts][classes if len(firsts) > 1 else 0]
        if not reads.all():
            delta *= reads[classes]
        if delta.any():
            deltas[axis] = delta
    found = Pattern(tuple(supports), classes if len(firsts) > 1 else None, deltas)
    return _patterns.setdefault((found.supports, *deltas, *(row.tobytes() for row in found.rows())), found)


@memoised
def _uniform(support: int) -> Pattern:
    return _patterns.setdefault(((support,),), Pattern((support,), None, {}))


class Shape:
    """A pattern, and for each class a template and its offset from the first one that reads the same tensors."""

    __slots__ = ("numeric", "offsets", "pattern", "support", "taint", "templates")

    def __init__(self, pattern: Pattern, templates: tuple[Template, ...], offsets: tuple[int, ...], support: int):
        self.pattern, self.templates, self.offsets, self.support = pattern, templates, offsets, support
        self.numeric = not support and all(type(template.head) in (Constant, Index) for template in templates)
        self.taint = 0
        for template in templates:
            self.taint |= template.taint


class Terms(NamedTuple):
    shape: Shape
    shift: int

    @property
    def terms(self) -> tuple[Term, ...]:
        """One for each class. No two share a template."""
        shape, shift = self
        pairs = zip(shape.templates, shape.offsets, strict=True)
        return tuple([_new(Term, (template, (shift & template.support) + offset)) for template, offset in pairs])

    @property
    def pattern(self) -> Pattern:
        return self.shape.pattern

    @property
    def taint(self) -> int:
        return self.shape.taint

    def at(self, lanes: Vector) -> list[Term]:
        return _picked(tuple((0, *place) for place in self.pattern.at(lanes)), (self,))

    @property
    def firsts(self) -> Vector:
        """The lane that holds each of `terms`."""
        classes = self.pattern.classes
        return np.zeros(1, np.int64) if classes is None else classify([classes], len(classes))[1]


def _moved(term: Term, shift: int) -> Term:
    return _new(Term, (term[0], term[1] + shift)) if shift else term


Picks = tuple[tuple[int, int, int], ...]  # terms, each by its operand, its class there and its offset from that


def _picked(picks: Picks, operands: Sequence[Terms]) -> list[Term]:
    terms = []
    for operand, number, offset in picks:
        shape, shift = operands[operand]
        template = shape.templates[number]
        terms.append(_new(Term, (template, (shift & template.support) + shape.offsets[number] + offset)))
    return terms


_shapes: dict[tuple[Any, ...], Shape] = table()


def _interned(terms: Sequence[Term], pattern: Pattern) -> Terms:
    key, shift, support = aligned(pattern, terms)
    shape = _shapes.get(key)
    if shape is None:
        shape = _shapes[key] = Shape(pattern, key[1::2], key[2::2], support)
    return _new(Terms, (shape, shift))


def uniform(term: Term) -> Terms:
    return _interned((term,), _uniform(term[0].support))


def reading(head: Input, offsets: int | Vector) -> Terms:
    """An element of one tensor in each lane."""
    if isinstance(offsets, int):
        return uniform(node(head, offset=offsets))
    term, deltas = node(head, offset=int(offsets[0])), offsets - offsets[0]
    pattern = _patterns.get(((term.template.support,), head.axis, deltas.tobytes()))
    return _interned((term,), pattern) if pattern else spread([term], 0 * offsets, deltas[:1], {head.axis: deltas})


def spread(terms: Sequence[Term], classes: Vector, firsts: Vector, offsets: dict[int, Vector]) -> Terms:
    """Lanes in classes, as `classify` gives them. Each is as far from its class's term as its `offsets` differ."""
    return _settled(terms, _pattern([term.template.support for term in terms], classes, firsts, offsets))


def collected(terms: Sequence[Term]) -> Terms:
    """One term for each lane."""
    classes, firsts = classify([np.array([term.template.serial for term in terms])], len(terms))
    read = {axis for lane in firsts.tolist() for axis in axes(terms[lane].template.support)}
    offsets = {axis: np.array([term.offset(axis) for term in terms]) for axis in read}
    return spread([terms[lane] for lane in firsts.tolist()], classes, firsts, offsets)


def translated(value: Terms, offsets: dict[int, Vector]) -> Terms:
    """Move each lane by its offsets."""
    if not offsets:
        return value
    pattern, firsts = value.pattern, value.firsts
    terms = [
        _moved(term, sum(int(offsets[a][lane]) << FIELD * a for a in axes(term.template.support) if a in offsets))
        for term, lane in zip(value.terms, firsts.tolist(), strict=True)
    ]
    classes = np.zeros_like(next(iter(offsets.values()))) if pattern.classes is None else pattern.classes
    total = pattern.deltas | {axis: offset + pattern.deltas.get(axis, 0) for axis, offset in offsets.items()}
    return spread(terms, classes, firsts, total)


def _settled(terms: Sequence[Term], pattern: Pattern) -> Terms:
    """Merge classes that came to share a template, and forget the axes that a simplified term no longer reads."""
    if len(terms) == 1 and terms[0][0].support == pattern.supports[0]:
        return _interned(terms, pattern)
    if len(dict(terms)) == len(terms) and tuple([term[0].support for term in terms]) == pattern.supports:
        return _interned(terms, pattern)
    kept: dict[object, tuple[int, Term]] = {}
    moves = []
    for term in terms:
        number, first = kept.setdefault(term[0], (len(kept), term))
        moves.append((number, term[1] - first[1], term[0].support))
    return _interned([term for _, term in kept.values()], _merged(pattern, tuple(moves)))


@memoised
def _merged(pattern: Pattern, moves: tuple[tuple[int, int, int], ...]) -> Pattern:
    supports = tuple({number: support for number, _, support in moves}.values())
    if supports == pattern.supports:
        return pattern
    if not pattern.size:
        return _uniform(supports[0])
    old = np.zeros(pattern.size, np.int64) if pattern.classes is None else pattern.classes
    offsets = dict(pattern.deltas)
    for axis in {axis for support in set(supports) for axis in axes(support)}:
        gaps = np.array([_field(shift, axis) for _, shift, _ in moves])
        offsets[axis] = gaps[old] + offsets.get(axis, 0)
    classes = np.array([number for number, _, _ in moves])[old]
    return _pattern(supports, classes, classify([classes], len(classes))[1], offsets)


def _field(difference: int, axis: int) -> int:
    """One signed field of the difference of two shifts."""
    rounded = (difference + (1 << FIELD * axis >> 1)) >> FIELD * axis
    return (rounded + (1 << FIELD - 1)) % (1 << FIELD) - (1 << FIELD - 1)


Plan = tuple[Pattern, tuple[Picks, ...]]
Ways = tuple[tuple[int, Route], ...]  # operands, each as a source taken along a route


@memoised
def _joined(*patterns: Pattern) -> Plan:
    """Two lanes share a class if their operands do, and lie alike relative to each other."""
    distinct = list(dict.fromkeys(patterns))
    size = max(pattern.size for pattern in distinct) or 1
    rows = [pattern.classes for pattern in distinct if pattern.classes is not None]
    anchors = {}
    for axis in {axis for pattern in distinct for axis in pattern.deltas}:
        anchor: Vector = np.zeros(size, np.int64)
        anchored: Vector | int = 0
        for pattern in distinct:
            reads, delta = pattern.reads(axis), pattern.deltas.get(axis, 0)
            if np.any(reads & anchored):
                rows.append((delta - anchor) * (reads & anchored))
            if np.any(reads & ~anchored):
                anchor = anchor + delta * (reads & ~anchored)
            anchored = anchored | reads
        anchors[axis] = anchor
    classes, firsts = classify(rows, size)
    places = {pattern: pattern.at(firsts) for pattern in distinct}
    picks = tuple(tuple((i, *places[p][k]) for i, p in enumerate(patterns)) for k in range(len(firsts)))
    supports = [0] * len(firsts)
    for pattern in distinct:
        supports = [s | pattern.supports[number] for s, (number, _) in zip(supports, places[pattern], strict=True)]
    return _pattern(supports, classes, firsts, anchors), picks


def combine(function: Callable[..., Term], *operands: Terms) -> Terms:
    """Apply a function that commutes with translation to each lane."""
    return _carry_out(function, _joined(*[operand[0].pattern for operand in operands]), operands)


def _carry_out(function: Callable[..., Term], plan: Plan, operands: Sequence[Terms]) -> Terms:
    pattern, classes = plan
    return _settled([function(*_picked(picks, operands)) for picks in classes], pattern)


@memoised
def _routed(way: Route, *patterns: Pattern) -> tuple[Pattern, Picks]:
    size = len(way.lanes)
    sources = np.zeros(size, np.int64) if way.sources is None else way.sources
    old = np.zeros(size, np.int64)
    offsets = {axis: np.zeros(size, np.int64) for pattern in patterns for axis in pattern.deltas}
    fills: Sequence[Vector | slice] = way.members if way.members else (slice(None),)
    for pattern, members in zip(patterns, fills, strict=False):
        lanes = way.lanes[members]
        if pattern.classes is not None:
            old[members] = pattern.classes[lanes]
        for axis, delta in pattern.deltas.items():
            offsets[axis][members] = delta[lanes]
    classes, firsts = classify((sources, old), size)
    places = Pattern((), old, offsets).at(firsts)
    picks = tuple((source, *place) for source, place in zip(sources[firsts].tolist(), places, strict=True))
    return _pattern([patterns[i].supports[k] for i, k, _ in picks], classes, firsts, offsets), picks


_results: dict[tuple[Any, ...], tuple[Shape, int]] = table()  # each with its offset from the operands


def gather(way: Route, sources: Sequence[Terms]) -> Terms:
    key, shift, _ = aligned(way, sources) if len(sources) > 1 else ((way, sources[0][0]), sources[0][1], 0)
    if known := _results.get(key):
        return _new(Terms, (known[0], (shift & known[0].support) + known[1]))
    pattern, picks = _routed(way, *[source[0].pattern for source in sources])
    return _kept(key, shift, _settled(_picked(picks, sources), pattern))


def _kept(key: tuple[Any, ...], anchor: int, result: Terms) -> Terms:
    shape, shift = result
    _results[key] = shape, shift - (anchor & shape.support)
    return result


@memoised
def _joined_along(ways: Ways, *patterns: Pattern) -> Plan:
    routed = [_routed(way, patterns[source]) for source, way in ways]
    pattern, classes = _joined(*[pattern for pattern, _ in routed])
    return pattern, tuple(
        tuple((ways[i][0], routed[i][1][k][1], routed[i][1][k][2] + shift) for i, k, shift in picks)
        for picks in classes
    )


def shed() -> None:
    """Forget the wide patterns and routes, and the plans that hold them, once they take much memory."""
    wide = {key: pattern for key, pattern in _patterns.items() if pattern.size >= WIDE}
    if sum(pattern.size * len(pattern.rows()) for pattern in wide.values()) < MAX_KEPT:
        return
    for key in wide:
        del _patterns[key]
    for place in [place for place, way in _routes.items() if len(way.lanes) >= WIDE]:
        del _routes[place]
    for key in [key for key, shape in _shapes.items() if shape.pattern.size >= WIDE]:
        del _shapes[key]
    _results.clear()
    for plans in (_merged, _joined, _routed, _joined_along):
        plans.cache_clear()  # type: ignore[union-attr]


def lift(function: Callable[..., Term], operands: Sequence[Terms], span: Span | None = None, ways: Ways = ()) -> Terms:
    """`combine` for a pure function that will be used again: results are kept by it. New templates get the span."""
    key, shift, _ = aligned((function, ways) if ways else function, operands)
    if known := _results.get(key):
        return _new(Terms, (known[0], (shift & known[0].support) + known[1]))
    patterns = [operand[0].pattern for operand in operands]
    result = _carry_out(function, _joined_along(ways, *patterns) if ways else _joined(*patterns), operands)
    for template in result.shape.templates:
        if template.span is None:
            template.span = span
    return _kept(key, shift, result)
