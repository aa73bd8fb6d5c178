"""Sets of values of the digits that thresholds compare with, and values that differ from one such set to another."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from equikern.engine.sizes import thresholds
from equikern.engine.sizes.cases import SizedCase
from equikern.ir.ops import Op
from equikern.ir.source import Stuck
from equikern.semantics.real.extended import Real
from equikern.semantics.rewrite import op_of
from equikern.semantics.symbols import Symbol
from equikern.semantics.terms import FALSE, TRUE, Template, Term

Mask = int  # a bit for each point
Piecewise = list[tuple[Mask, Real | None]]  # over disjoint masks; None may be NaN, or is not understood

MAX_POINTS = 1 << 18
_JOINS = {Op.AND: operator.and_, Op.OR: operator.or_, Op.XOR: operator.xor}


class Points:
    """A point gives a value to each of the digits."""

    def __init__(self, case: SizedCase, digits: Iterable[Symbol]) -> None:
        limits = {digit: case.limits(digit) for digit in sorted(digits)}
        if math.prod(high - low + 1 for low, high in limits.values()) > MAX_POINTS:
            raise Stuck("the ends of the tensors can fall among the lanes in too many ways")
        self.values, self.count = thresholds.every_point(limits)
        self.all: Mask = (1 << self.count) - 1
        self._masks: dict[Template, Mask] = {TRUE.template: self.all, FALSE.template: 0}

    def where(self, condition: Template) -> Mask:
        """Of a condition that is made of thresholds."""
        if condition not in self._masks:
            if atom := thresholds.atom_of(condition):
                self._masks[condition] = _packed(self.values[atom[0]] < atom[1])
            else:
                join = _JOINS[op_of(Term(condition, 0)) or Op.AND]
                self._masks[condition] = join(*map(self.where, condition.children))
        return self._masks[condition]

    def admitted(self, given: Term) -> Mask:
        """All the points at which any condition may hold, and perhaps more."""
        mask = self.all
        for digit, (low, high) in thresholds.implied(given).items():
            if digit in self.values:
                mask &= _packed((low <= self.values[digit]) & (self.values[digit] <= high))
        return mask

    def table(self, masks: Sequence[Mask]) -> NDArray[np.bool_]:
        """By point, and then by mask."""
        width = (self.count + 7) // 8
        rows = np.frombuffer(b"".join(mask.to_bytes(width, "little") for mask in masks), np.uint8)
        return np.unpackbits(rows.reshape(-1, width), axis=1, count=self.count, bitorder="little").T.astype(bool)

    def fixed(self, mask: Mask) -> dict[Symbol, int]:
        """The digits that have one value throughout a mask."""
        chosen = self.table([mask])[:, 0]
        taken = {digit: values[chosen] for digit, values in self.values.items()}
        return {digit: int(values[0]) for digit, values in taken.items() if values.min() == values.max()}


def _packed(truths: NDArray[np.bool_]) -> Mask:
    return int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little")


def cells(within: Mask, masks: Iterable[Mask]) -> list[Mask]:
    """The coarsest parts of `within` that none of the masks cuts."""
    parts = [within] if within else []
    for mask in dict.fromkeys(masks):
        if mask & within not in (0, within):
            parts = [half for part in parts for half in (part & mask, part & ~mask) if half]
    return parts


def together(within: Mask, values: Iterable[Piecewise]) -> list[tuple[Mask, tuple[Real | None, ...]]]:
    """The parts of `within` on which each of the values has one piece, with those pieces."""
    rows: list[tuple[Mask, tuple[Real | None, ...]]] = [(within, ())]
    for value in values:
        rows = [(both, (*row, real)) for cell, row in rows for mask, real in value if (both := cell & mask)]
    return rows
