"""Which sizes to try next: those at which kernels tend to differ, and those that could prove a guessed rule wrong."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from equikern.engine.ranges.rules import Rule, Test, product, roundest
from equikern.engine.ranges.space import Sizes, Space, moved
from equikern.ir.contract import Contract, Launch
from equikern.ir.tensor import Number, walk

ORDINARY = 37  # more than a wave, and a multiple of nothing
_ROUND = 64, 256, 16, 1024, 96, 4096, 4, 640
_RAGGED = 2, 3, 129, 257, 1025, 4097, 65537
_FEW = 8  # values of an axis, all of which are tried
_FAR = 1 << 13  # steps along an axis within which one test of a rule may come to matter


def everywhere(space: Space, value: int) -> Sizes | None:
    return space.near((value,) * len(space.axes))


def highest(space: Space) -> Sizes | None:
    return space.near(space.numbered(space.count - 1))


def tiles_of(contracts: Iterable[Contract]) -> list[int]:
    """The numbers in the shapes of the launches."""
    launches = [step for contract in contracts for step in contract.steps if isinstance(step, Launch)]
    nodes = walk(extent for launch in launches for extent in (*launch.grid, *launch.block))
    return sorted({int(node.value) for node in nodes if isinstance(node, Number) and node.value > 1})


def opening(space: Space, tiles: Sequence[int]) -> Iterator[Sizes | None]:
    """The least sizes, ordinary ones, and each alone just past the largest tile."""
    yield from (space.least, everywhere(space, ORDINARY))
    for axis in space.varying:
        if space.least and tiles and ORDINARY < tiles[-1] < min(space.values(axis)[-1], _FAR):
            yield from _along(space, space.least, axis, tiles[-1] + 1)


def telling(space: Space, tiles: Sequence[int]) -> Iterator[Sizes | None]:
    """First all sizes alike, then each alone."""
    rounds = list(dict.fromkeys([*tiles, *_ROUND]))
    yield from (everywhere(space, rounds[0]), highest(space))
    yield from (everywhere(space, value) for value in (*rounds, *_RAGGED[:3]))
    least, bases = space.least, (space.least, everywhere(space, rounds[0]))
    for axis in space.varying if least else ():
        values = space.values(axis)
        for value in values if len(values) <= _FEW else (values[0], *rounds, *_RAGGED, values[-1]):
            yield from (space.near(moved(base, axis, value), axis) for base in bases if base)


def challenges(space: Space, rule: Rule, samples: Sequence[Sizes], tiles: Sequence[int]) -> Iterator[Sizes | None]:
    """Between the nearest sizes on the two sides of each test, and around the smallest ones on each side."""
    sides = {}
    for test, _ in rule.steps:
        deciding = sorted((sizes for sizes in samples if rule.hinges_on(test, sizes)), key=_plainness)
        sides[test] = [[sizes for sizes in deciding if rule.holds(sizes) == good] for good in (True, False)]
    for (good, _), axis in itertools.product(sides.values(), space.varying):
        for base in good[:1]:
            yield from _along(space, base, axis, space.values(axis)[0], base[axis] // 2, base[axis] + 1)
    for test, (good, bad) in sides.items():
        if test.bounded and good and bad:
            yield from _between(space, rule, test, good, bad, tiles)
    yield from (everywhere(space, ORDINARY), highest(space))
    for (test, (good, bad)), axis in itertools.product(sides.items(), space.varying):
        low, high = space.values(axis)[0], space.values(axis)[-1]
        for base in good[:1]:
            n = base[axis]
            yield from _along(space, base, axis, *(n + test.modulus // p for p in (2, 3, 5) if test.modulus % p == 0))
            yield from _along(space, base, axis, n // 3, 2 * n, 3 * n, 2 * n - 1, 33 * n, high - high % max(n, 1))
        for base in bad[:1]:  # round sizes may be right although their neighbours are not
            rounder = max(2 << base[axis].bit_length(), 128)
            yield from _along(space, base, axis, rounder, *(low, low + 1) * (len(space.varying) > 1))


def _plainness(sizes: Sizes) -> tuple[bool, int]:
    """The smallest first, but for those at which there is nothing to do."""
    return 0 in sizes, math.prod(sizes)


def _along(space: Space, base: Sizes, axis: int, *values: int) -> Iterator[Sizes | None]:
    return (space.near(moved(base, axis, value), axis) for value in values)


def _between(
    space: Space, rule: Rule, test: Test, good: Sequence[Sizes], bad: Sequence[Sizes], tiles: Sequence[int]
) -> Iterator[Sizes]:
    def measure(sizes: Sizes) -> int:
        return product(sizes, test.bounded)

    below, above = sorted((sorted(good, key=measure), sorted(bad, key=measure)), key=lambda side: measure(side[0]))
    low, high = measure(below[-1]), measure(above[0])
    quarter = (high - low) // 4
    middle = math.isqrt(max(low, 1) * high) if high > 16 * low else (low + high) // 2
    targets = [roundest(max(middle - quarter, middle // 2 + 1), middle + 1)]
    targets[:0] = [tile for tile in reversed(tiles) if low < tile < high]
    if low in tiles or (low.bit_count() == 1 and high <= 2 * low):  # the edge tends to be just past a round number
        targets.insert(0, low + 1)
    # Ragged sizes far above the others are where a symbolic proof stopped, which tends to be the edge itself.
    if (high & -high) * 256 < high - low and all(measure(sizes) != high + 1 for sizes in above):
        targets.insert(0, high - 1)
    bases = [good[0], below[-1], above[0]]
    if len(test.bounded) > 1:  # a round product is met exactly only by round factors
        targets.append(roundest(low + 1, high))
        bases[0] = everywhere(space, 1 << (targets[-1].bit_length() - 1) // len(test.bounded)) or good[0]
    for target, base, axis in itertools.product(targets if high - low > 1 else (), bases, test.bounded):
        others = max(measure(moved(base, axis, 1)), 1)
        line = space.line(base, axis, -(-target // others), min((high - low) // others + 2, _FAR))
        inside = (sizes for sizes in line if low < measure(sizes) < high and rule.hinges_on(test, sizes))
        if sizes := next(filter(space.admits, inside), None):
            yield sizes
