"""Whether strided pieces make up a set exactly, each element once, at every size of a case.

A multiset of offsets is its generating function, the sum of z^offset. A run of `n` offsets at stride `s` is
(1 - z^(n s)) / (1 - z^s), so once denominators are cleared each piece is a few powers of z, whatever its length.
Those either cancel or they do not. The digits that guards compare with are taken at all their values.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from equikern.engine.sizes import thresholds
from equikern.engine.sizes.cases import SizedCase
from equikern.ir.source import Stuck
from equikern.semantics.affine import Affine
from equikern.semantics.lanes import Terms, Vector
from equikern.semantics.symbols import Kind, Poly, Symbol
from equikern.semantics.values import Value

MAX_TABLE = 1 << 27


class Piece(NamedTuple):
    """`base + offsets`, in the lanes where the guard holds, plus any of `count` multiples of each run's step."""

    base: Affine  # over the sizes
    runs: tuple[tuple[int, Affine], ...] = ()
    offsets: Vector = np.zeros(1, np.int64)
    guard: Value | NDArray[np.bool_] = 1


def piece_of(case: SizedCase, base: Poly, offsets: Vector, guard: Value, indices: Sequence[Symbol]) -> Piece | None:
    """The piece that an offset makes as the indices take all their values. None if one of them does not move it."""
    terms = dict(base)
    steps = [terms.pop((symbol,), 0) for symbol in indices]
    if not all(steps) or any(symbol.kind is not Kind.SIZE for monomial in terms for symbol in monomial):
        return None
    counts = [case.count_of(symbol) for symbol in indices]
    if any(symbol.kind is not Kind.SIZE for count in counts for symbol in count.symbols):
        return None
    start = sum(step * case.limits(symbol)[0] for step, symbol in zip(steps, indices, strict=True))
    runs = tuple(zip(steps, counts, strict=True))
    return Piece(Affine.of_poly(tuple(terms.items()), start), runs, offsets, guard)


def same_multiset(case: SizedCase, left: Sequence[Piece], right: Sequence[Piece]) -> bool:
    """True is a proof. No count may be negative."""
    pieces = [*left, *right]
    digits = thresholds.symbols_in(
        term for piece in pieces if isinstance(piece.guard, Terms) for term in piece.guard.terms
    )
    limits = {symbol: case.limits(symbol) for symbol in sorted(digits)}
    if math.prod(high - low + 1 for low, high in limits.values()) * max(len(p.offsets) for p in pieces) > MAX_TABLE:
        raise Stuck("the ends of the tensors can fall among the lanes in too many ways")
    return same_at(case, left, right, *thresholds.every_point(limits))


def same_at(
    case: SizedCase, left: Sequence[Piece], right: Sequence[Piece], points: Mapping[Symbol, Vector], count: int
) -> bool:
    """The same, at these values of the digits. A guard may then be a table, by point and then by lane."""
    pieces = [*left, *right]
    denominator: Counter[int] = Counter()
    for piece in pieces:
        denominator |= Counter(abs(step) for step, _ in piece.runs)
    total: dict[Poly, list[Vector]] = defaultdict(list)
    for number, piece in enumerate(pieces):
        for symbolic, rows in _powers(case, piece, denominator, points, count):
            total[symbolic].append(rows * np.array([[1], [1], [1 if number < len(left) else -1]]))
    return all(_cancel(np.concatenate(rows, axis=1)) for rows in total.values())


def _powers(
    case: SizedCase, piece: Piece, denominator: Counter[int], points: Mapping[Symbol, Vector], count: int
) -> Iterator[tuple[Poly, Vector]]:
    """The piece times (1 - z) and the denominator. For each symbolic exponent: rows of point, exponent and sign."""
    factors = [(piece.base, 1)]
    for step, length in piece.runs:
        if step < 0:
            factors = [(exponent + (length - 1) * step, sign) for exponent, sign in factors]
        factors += [(exponent + length * abs(step), -sign) for exponent, sign in factors]
    for step in (denominator - Counter(abs(step) for step, _ in piece.runs)).elements():
        factors += [(exponent + step, -sign) for exponent, sign in factors]
    point, offset, signs = _edges(piece, points, count)
    for exponent, sign in factors:
        at_points = Affine.of(np.zeros(count, np.int64))
        for monomial, coefficient in (*case.expanded(exponent).at(0),):
            at_points += math.prod((Affine.of(points.get(s, s)) for s in monomial), start=Affine.of(coefficient))
        for symbolic, members in at_points.parts():
            chosen = slice(None) if members is None else np.isin(point, members)
            shift = np.broadcast_to(at_points.offset, count)[point[chosen]]
            yield symbolic, np.stack((point[chosen], offset[chosen] + shift, signs[chosen] * sign))


def _edges(piece: Piece, points: Mapping[Symbol, Vector], count: int) -> tuple[Vector, Vector, Vector]:
    """The guarded offsets times (1 - z): where each stretch of consecutive ones starts, and where it has ended."""
    order = np.argsort(piece.offsets, kind="stable")
    offsets, present = piece.offsets[order], thresholds.table(piece.guard, len(order), points, count)[:, order]
    joined = np.pad(present[:, 1:] & present[:, :-1] & (np.diff(offsets) == 1), ((0, 0), (1, 1)))
    (starting, starts), (ending, ends) = np.nonzero(present & ~joined[:, :-1]), np.nonzero(present & ~joined[:, 1:])
    signs = np.repeat([1, -1], len(starts))
    return np.concatenate((starting, ending)), np.concatenate((offsets[starts], offsets[ends] + 1)), signs


def _cancel(rows: Vector) -> bool:
    point, exponent, sign = rows[:, np.lexsort(rows[:2])]
    ends = np.append((np.diff(point) != 0) | (np.diff(exponent) != 0), True)
    return not len(sign) or not np.cumsum(sign)[ends].any()
