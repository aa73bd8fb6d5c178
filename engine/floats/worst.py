"""The search for the input on which a kernel is furthest from the other side."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from equikern.engine.floats.allowance import Tolerance
from equikern.engine.floats.contest import Contest
from equikern.engine.floats.narrowest import narrowest
from equikern.engine.goals import Difference, Goal
from equikern.ir.ops import Rounding
from equikern.ir.source import Span
from equikern.ir.types import F32, Type
from equikern.semantics import evaluate
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate import Bits, Point
from equikern.semantics.ieee import formats
from equikern.semantics.ieee.canonical import Canonical
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.intervals import SLACK
from equikern.semantics.proof import Proof


class ToleranceContest(Contest):
    """The other side is `exact` if it is a spec. `absolute` is the greatest error seen."""

    def __init__(
        self, goal: Goal, domain: Domain, proof: Proof, canonical: Canonical, tolerance: Tolerance, exact: bool
    ) -> None:
        super().__init__(goal, domain, proof, canonical)
        self.tolerance, self.exact, self.absolute = tolerance, exact, 0.0

    def values(self, points: Sequence[Point]) -> tuple[Doubles, Doubles]:
        """The other side's is NaN where the two are not compared."""
        view = self.goal.view
        kernel, given = self.sides[0].run(points, Bits())
        (other,) = self.sides[1].run(points, evaluate.Doubles() if self.exact else Bits())
        if view:
            kernel, other = formats.decode(view, kernel), other if self.exact else formats.decode(view, other)
        else:
            kernel = other + self._apart(kernel, other)
        return kernel, np.where(given, other, math.nan)

    def scores(self, points: Sequence[Point]) -> Doubles:
        kernel, other = self.values(points)
        with np.errstate(all="ignore"):
            error = np.where((kernel == other) | np.isnan(other), 0.0, np.fmin(np.abs(kernel - other), math.inf))
        self.absolute = max(self.absolute, float(error.max()))
        return np.where(np.isnan(other), -1.0, np.minimum(self.tolerance.share(error, np.abs(other)), 1e300))

    def confirm(self, point: Point) -> Difference | None:
        view, results = self.goal.view, self.possible(self.goal.kernel, point)
        if results is None or (other := self.real_value(point) if self.exact else self._reference(point)) is None:
            return None
        if view is None:
            assert isinstance(other, tuple)
            a, b = int(results[0]), int(other[0])
            shares = self.tolerance.share(self._apart(results, np.array([b], np.uint64)), b)
            return Difference(a, b, (a, b)) if (shares > SLACK).all() else None
        low, high = self._allowed(view, *other) if isinstance(other, tuple) else (other, other)
        overlaps = np.maximum(low, results["low"]) <= np.minimum(high, results["high"])
        if (overlaps & ~(results["sure"] & results["nan"])).any():
            return None
        kernel, nominal = (float(values[0]) for values in self.values([point]))
        return Difference(kernel, nominal)

    def suspect(self, point: Point) -> Span | None:
        found = narrowest([self.goal.kernel])
        return found.span if found and found.type.fraction_bits < F32.fraction_bits else super().suspect(point)

    def _apart(self, a: formats.Bits, b: formats.Bits) -> Doubles:
        """Of integers, by the reading as signed or unsigned that is kinder to the kernel."""
        mask = np.uint64(self.goal.other.type.mask)
        return np.minimum((a - b) & mask, (b - a) & mask).astype(np.float64)

    def _allowed(self, type: Type, low: Fraction, high: Fraction) -> tuple[float, float]:
        """The least and greatest float within the tolerance of some number between these. There may be none."""
        allowance = Fraction(self.tolerance.atol) + Fraction(self.tolerance.rtol) * max(-low, high)
        first = formats.round_fraction(type, low - allowance, Rounding.UP)
        last = formats.round_fraction(type, high + allowance, Rounding.DOWN)
        return first, last

    def _reference(self, point: Point) -> tuple[Fraction, Fraction] | float | None:
        """As `real_value`, around all that the hardware may give."""
        if (results := self.possible(self.goal.other, point)) is None:
            return None
        if self.goal.view is None:
            return (Fraction(int(results[0])),) * 2 if (results == results[0]).all() else None
        low, high = float(results["low"].min()), float(results["high"].max())
        if results["nan"].any() or math.isinf(low) or math.isinf(high):
            return low if low == high and not results["nan"].any() else None
        return Fraction(low), Fraction(high)
