"""A tolerance, and the figures that say how much of it an error takes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equikern.semantics.ieee.errors import Estimate
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.intervals import SLACK


class Tolerance(NamedTuple):
    atol: float
    rtol: float

    def share(self, error: Doubles | float, size: Doubles | float) -> Doubles:
        """The part of the allowance that an error takes, beside a value of this size."""
        with np.errstate(all="ignore"):
            allowance = self.atol + (np.multiply(self.rtol, size) if self.rtol else 0.0)
            return np.where(np.equal(error, 0), 0.0, np.fmin(np.divide(error, np.abs(allowance)), math.inf))


class Bound(NamedTuple):
    """On the error: as a share of the allowance, as an absolute one, and as a tolerance with a relative part."""

    share: float = 0.0
    absolute: float = 0.0
    mixed: Tolerance = Tolerance(0.0, 0.0)

    def __or__(self, other: Bound) -> Bound:
        mixed = Tolerance(*map(max, self.mixed, other.mixed))
        return Bound(max(self.share, other.share), max(self.absolute, other.absolute), mixed)


NO_BOUND = Bound(math.inf, math.inf, Tolerance(math.inf, 0.0))


def raise_note(notes: dict[str, object], name: str, **figures: float) -> None:
    """Each figure of a note is the greatest so far, over all goals and sizes. JSON spells infinity as a string."""
    old = notes.get(name)
    merged = {key: max(value, float(old[key]) if isinstance(old, dict) else 0.0) for key, value in figures.items()}
    notes[name] = {key: value if value < math.inf else "inf" for key, value in merged.items()}


def bound_of(sides: Sequence[Estimate], tolerance: Tolerance, typical: float) -> Bound:
    """The second side, if there is one, is the reference, whose computed value the relative tolerance applies to."""
    relative, absolute = (
        np.sum(parts, axis=0) * SLACK for parts in zip(*((x.relative, x.absolute) for x in sides), strict=True)
    )
    if len(sides) == 2:  # |ideal| <= (|reference| + its absolute error) / (1 - its relative error)
        relative = relative / (1 - sides[1].relative) * SLACK
        absolute = absolute + np.where(relative > 0, relative * sides[1].absolute * SLACK, 0)
    sizes = sides[1].computed.values if len(sides) == 2 else sides[0].ideal
    # Each bound is linear in the size, so it is worst at an end of any stretch of sizes.
    most = min(float(sizes.most), 1e300)
    marks = np.unique(np.clip([0, *2.0 ** np.arange(-160, 130), most], min(float(sizes.least), most), most))
    with np.errstate(all="ignore"):
        shares = tolerance.share(relative[:, None] * marks + absolute[:, None], marks)
    stretches = np.maximum(shares[:, :-1], shares[:, 1:]) if len(marks) > 1 else shares
    best = int((relative * typical + absolute).argmin())
    mixed = Tolerance(float(absolute[best]), float(relative[best]))
    return Bound(float(stretches.min(axis=0).max()) * SLACK, float(absolute[0]), mixed)
