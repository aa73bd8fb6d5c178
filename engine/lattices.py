"""Sets of offsets as strided boxes, so that questions about a grid cost the same at any size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equikern.ir.source import Stuck
from equikern.semantics.lanes import Vector

MAX_BRANCHES = 100_000


class Stride(NamedTuple):
    """`step` times any integer from `low` to `high`."""

    step: int
    low: int
    high: int

    def __neg__(self) -> Stride:
        return Stride(-self.step, self.low, self.high)

    @property
    def ends(self) -> tuple[int, int]:
        a, b = self.step * self.low, self.step * self.high
        return min(a, b), max(a, b)


class Lattice(NamedTuple):
    """`start` plus one term of each stride."""

    start: int
    strides: tuple[Stride, ...]

    @property
    def ends(self) -> tuple[int, int]:
        ends = [stride.ends for stride in self.strides]
        return self.start + sum(low for low, _ in ends), self.start + sum(high for _, high in ends)


def decompose(offsets: Vector) -> list[Lattice]:
    """Disjoint lattices that make up a sorted set. A tile is one."""
    if len(offsets) == 1:
        return [Lattice(int(offsets[0]), ())]
    gaps = np.diff(offsets)
    step = int(gaps.min())
    starts = np.flatnonzero(np.concatenate(([True], gaps != step)))
    lengths = np.diff(starts, append=len(offsets))
    return [
        Lattice(start, (*strides, Stride(step, 0, length - 1)) if length > 1 else strides)
        for length in np.unique(lengths).tolist()
        for start, strides in decompose(offsets[starts[lengths == length]])
    ]


def solve(strides: Sequence[Stride], target: int) -> list[int] | None:
    """A multiplier for each stride that makes their sum the target. None is exact: there are none."""
    if any(stride.low > stride.high for stride in strides):
        return None
    pooled: dict[int, tuple[int, int]] = {}  # strides of one length act as a single one
    for stride in strides:
        if length := abs(stride.step):
            (low, high), (least, most) = pooled.get(length, (0, 0)), stride.ends
            pooled[length] = low + least // length, high + most // length
    totals = _search([Stride(step, *pooled[step]) for step in sorted(pooled, reverse=True)], target)
    if totals is None:
        return None
    spare = {step: total - pooled[step][0] for step, total in totals.items()}
    solution = []
    for step, low, high in strides:
        share = min(spare.get(abs(step), 0), high - low)
        spare[abs(step)] = spare.get(abs(step), 0) - share
        solution.append(low + share if step >= 0 else high - share)
    return solution


def _search(strides: list[Stride], target: int) -> dict[int, int] | None:
    """Branch on the longest stride, pruned by what the shorter ones can reach and by their common divisor."""
    reaches = [Lattice(0, tuple(strides[place + 1 :])).ends for place in range(len(strides))]
    divisors = [math.gcd(*(stride.step for stride in strides[place:])) for place in range(len(strides))]
    budget = MAX_BRANCHES

    def descend(place: int, rest: int) -> dict[int, int] | None:
        nonlocal budget
        if place == len(strides):
            return None if rest else {}
        if rest % divisors[place]:
            return None
        (step, low, high), (least, most) = strides[place], reaches[place]
        for count in range(max(low, -((most - rest) // step)), min(high, (rest - least) // step) + 1):
            if (budget := budget - 1) < 0:
                raise Stuck("the blocks' accesses are too irregular to compare")
            if (found := descend(place + 1, rest - count * step)) is not None:
                return found | {step: count}
        return None

    return descend(0, target)


def meet(a: Lattice, b: Lattice) -> list[int] | None:
    """The multipliers of a's strides, then b's, at a point that they share."""
    if a.ends[1] < b.ends[0] or b.ends[1] < a.ends[0]:
        return None
    return solve([*a.strides, *(-stride for stride in b.strides)], b.start - a.start)


def digits(lattice: Lattice, points: Vector) -> tuple[np.ndarray, list[Vector]]:
    """Which points lie in a lattice whose strides nest like the digits of a number, and their multipliers."""
    rest = points - lattice.ends[0]
    inside = np.ones(len(points), bool)
    found: dict[int, Vector] = {}
    order = sorted(range(len(lattice.strides)), key=lambda place: -abs(lattice.strides[place].step))
    for number, place in enumerate(order):
        step, low, high = lattice.strides[place]
        if sum(abs(s.step) * (s.high - s.low) for s in (lattice.strides[p] for p in order[number + 1 :])) >= abs(step):
            raise Stuck("the blocks' stores interleave irregularly")
        digit, rest = np.divmod(rest, abs(step))
        inside &= (digit >= 0) & (digit <= high - low)
        found[place] = low + digit if step > 0 else high - digit
    return inside & (rest == 0), [found[place] for place in range(len(order))]
