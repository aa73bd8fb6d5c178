"""The blocks that run together as one vector of threads: one with a symbolic index, or several with known ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from attrs import frozen

from equikern.engine.problem import Problem
from equikern.ir.contract import Launch
from equikern.ir.ops import Scope
from equikern.ir.source import InputError
from equikern.semantics.affine import Affine, Number
from equikern.semantics.lanes import Vector
from equikern.semantics.symbols import Symbol, symbols_of, value_of

Triple = tuple[int, int, int]
MAX_GRID = (1 << 31) - 1, 65535, 65535


def coordinates(number: int | Vector, shape: Triple) -> list[int | Vector]:
    return [number % shape[0], number // shape[0] % shape[1], number // (shape[0] * shape[1])]


@frozen
class Geometry:
    grid: Triple
    block: Triple
    wave: int
    shared_bytes: int
    cluster: Triple = (1, 1, 1)

    @staticmethod
    def of(launch: Launch, problem: Problem) -> Geometry:
        (gx, gy, gz), (bx, by, bz) = (map(problem.number, shape) for shape in (launch.grid, launch.block))
        kernel, grid, block = launch.kernel, (gx, gy, gz), (bx, by, bz)
        if min(block) < 1 or math.prod(block) > kernel.max_threads or kernel.block_dim not in (None, block):
            raise InputError(f"{kernel.name} cannot be launched with a block of {list(block)}", launch.span)
        if min(grid) < 0 or any(extent > most for extent, most in zip(grid, MAX_GRID, strict=True)):
            raise InputError(f"no device can launch a grid of {list(grid)}", launch.span)
        if any(extent % width for extent, width in zip(grid, launch.cluster, strict=True)):
            raise InputError(f"a grid of {list(grid)} is not whole clusters of {list(launch.cluster)}", launch.span)
        return Geometry(grid, block, kernel.wave, problem.number(launch.shared_bytes), launch.cluster)

    @property
    def clusters(self) -> Triple:
        x, y, z = (extent // width for extent, width in zip(self.grid, self.cluster, strict=True))
        return x, y, z

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def stride(self) -> int:
        """Thread numbers for each block: its threads, padded to whole waves."""
        return -(-math.prod(self.block) // self.wave) * self.wave


class Team:
    """Whole clusters, each by rank. Thread `t` of the team's block `b` has the number `b * stride + t`."""

    def __init__(self, geometry: Geometry, indices: Sequence[Number], count: int) -> None:
        self.geometry, self.count = geometry, count
        self.stride, self.wave = geometry.stride, geometry.wave
        self.size, self.cluster = count * self.stride, math.prod(geometry.cluster)
        self.threads = np.flatnonzero(np.arange(self.size) % self.stride < math.prod(geometry.block))
        self._indices = [Affine.of(index) for index in indices]

    @staticmethod
    def of_clusters(geometry: Geometry, indices: Sequence[Number], count: int) -> Team:
        size = math.prod(geometry.cluster)
        if size > 1:
            clusters, ranks = np.divmod(np.arange(count * size), size)
            axes = zip(indices, geometry.cluster, coordinates(ranks, geometry.cluster), strict=True)
            indices = [Affine.of(index).take(clusters) * width + place for index, width, place in axes]
        return Team(geometry, indices, count * size)

    @staticmethod
    def of(geometry: Geometry, blocks: Sequence[Triple]) -> Team:
        """The clusters that these blocks are in, in the grid's order."""
        clusters = np.unique(np.array(blocks, np.int64)[:, ::-1] // geometry.cluster[::-1], axis=0)
        return Team.of_clusters(geometry, list(clusters.T[::-1]), len(clusters))

    @staticmethod
    def numbered(geometry: Geometry, start: int, stop: int) -> Team:
        """The clusters that start within a range of the grid's blocks."""
        numbers = np.arange(*(-(-end // math.prod(geometry.cluster)) for end in (start, stop)))
        return Team.of_clusters(geometry, coordinates(numbers, geometry.clusters), len(numbers))

    def domains(self, threads: Vector, scope: Scope) -> Vector:
        """Which wave, block or cluster of the team each thread is in."""
        return threads // (1, self.wave, self.stride, self.stride * self.cluster, self.size)[scope]

    def special(self, name: str, threads: Vector) -> Affine:
        if name == "lane":
            return Affine.of(threads % self.wave)
        if name == "shared_bytes":
            return Affine.of(self.geometry.shared_bytes)
        family, axis = name[:-2], "xyz".index(name[-1])
        if family == "thread":
            index = Affine.of(coordinates(threads % self.stride, self.geometry.block)[axis])
        elif family == "block":
            index = self._indices[axis].take(threads // self.stride)
        else:
            return Affine.of(getattr(self.geometry, family.removesuffix("_dim"))[axis])
        return Affine(index.terms) + Affine.summing([((), index.offset)])  # one number, if all lanes have the same

    def block_at(self, number: int, value: Callable[[Symbol], int]) -> Triple:
        polys = [index.at(number) for index in self._indices]
        x, y, z = (value_of(poly, {symbol: value(symbol) for symbol in symbols_of(poly)}) for poly in polys)
        return x, y, z

    def thread_at(self, thread: int) -> Triple:
        x, y, z = map(int, coordinates(thread % self.stride, self.geometry.block))
        return x, y, z
