"""The report's pictures, as grids of cells."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

from equikern.comparison import Difference
from equikern.frontends.contracts.language import parse_scalar
from equikern.ir.tensor import Size, evaluate

ROWS, COLUMNS = 64, 128  # at most, in a map
STRIP = 64  # values of one size


@frozen
class Map:
    """The last axis runs across, and the others down. A cell is wrong if any of its elements is."""

    caption: str
    rows: int
    columns: int
    runs: list[tuple[int, int, int]]  # of wrong cells: row, first column, length
    mark: tuple[int, int] | None
    last: tuple[int, int]  # the last row and column, in elements


@frozen
class Strip:
    name: str
    others: str  # the sizes that are held fixed
    cells: list[tuple[int, bool]]  # a value, and whether the kernel is correct there


def element_map(difference: Difference) -> Map:
    shape = difference.wrong.shape
    wrong = difference.wrong.reshape(-1, shape[-1] if shape else 1)
    tall, wide = -(-wrong.shape[0] // ROWS), -(-wrong.shape[1] // COLUMNS)
    cells = np.logical_or.reduceat(wrong, np.arange(0, wrong.shape[0], tall), 0)
    cells = np.logical_or.reduceat(cells, np.arange(0, wrong.shape[1], wide), 1)
    edges = np.argwhere(np.diff(cells, axis=1, prepend=False, append=False)).tolist()
    runs = [(row, start, stop - start) for (row, start), (_, stop) in zip(edges[::2], edges[1::2], strict=True)]
    mark = None
    if difference.shown:
        row, column = divmod(int(np.ravel_multi_index(difference.shown, shape)), wrong.shape[1])
        mark = row // tall, column // wide
    caption = f"{difference.name}{list(shape)}: {wrong.sum():,} of {wrong.size:,} elements are wrong"
    scale = f", at {tall} by {wide} a cell" if tall * wide > 1 else ""
    return Map(caption + scale, len(cells), len(cells[0]), runs, mark, (wrong.shape[0] - 1, wrong.shape[1] - 1))


def size_strips(
    condition: str, sizes: Mapping[str, Sequence[int]], assume: Sequence[str], witness: Mapping[str, int]
) -> Iterator[Strip]:
    """For each size that varies, the values about the witness's."""
    names = {name: Size(name) for name in sizes}
    correct = None if condition == "never" else parse_scalar(condition, names)
    facts = [parse_scalar(fact, names) for fact in assume]
    for name, values in sizes.items():
        if values[1:] and witness.get(name, -1) in values:
            start = max(values.index(witness[name]) - STRIP // 2, 0)
            points = ({**witness, name: value} for value in values[start : start + 64 * STRIP])
            allowed = (point for point in points if all(evaluate(fact, point) for fact in facts))
            cells = [(p[name], bool(correct and evaluate(correct, p))) for p in itertools.islice(allowed, STRIP)]
            others = ", ".join(f"{other} = {witness[other]}" for other in sizes if other != name and sizes[other][1:])
            yield Strip(name, others, cells)
