"""The strongest claim that can be proved of a kernel: the same bits, else the same real value and a tolerance."""

from __future__ import annotations

import decimal
import math
from collections.abc import Mapping
from typing import Any

from attrs import evolve, frozen

from equikern.engine.floats.allowance import Tolerance
from equikern.engine.options import Options
from equikern.engine.outcome import Kind, Outcome
from equikern.engine.verify import verify
from equikern.ir.contract import Contract, Semantics

_DIGITS = decimal.Context(prec=2, rounding=decimal.ROUND_UP)
_MARGINS = 1.01, 2  # subdivision may not reach the very same bound again
_WORTH_A_RELATIVE_PART = 4  # times less absolute error


@frozen
class Advice:
    """`outcomes` holds the semantics that were tried. `tolerance` was proved as it stands."""

    outcomes: Mapping[Semantics, Outcome]
    tolerance: Tolerance | None = None

    def holds(self, semantics: Semantics) -> bool:
        return semantics in self.outcomes and self.outcomes[semantics].kind is Kind.PROVED


def advise(contract: Contract, options: Options) -> Advice:
    """Each semantics has the whole timeout. The contract's own `[checks]` and `[tolerance]` play no part."""
    bare = evolve(contract, float_overflow=False, narrowest=None)
    outcomes = {Semantics.BITS: verify(evolve(bare, semantics=Semantics.BITS), options)}
    if outcomes[Semantics.BITS].kind in (Kind.UNSAFE, Kind.OVERFLOW, Kind.VACUOUS):
        return Advice(outcomes)
    outcomes[Semantics.REAL] = verify(evolve(bare, semantics=Semantics.REAL), options)
    if outcomes[Semantics.BITS].kind is Kind.PROVED:
        return Advice(outcomes)
    loose = evolve(bare, semantics=Semantics.TOLERANCE)
    measured = outcomes[Semantics.TOLERANCE] = verify(loose, evolve(options, measure=True))
    bound = measured.notes.get("error_bound")
    for margin in _MARGINS if measured.kind is Kind.PROVED and isinstance(bound, dict) else ():
        tolerance = _proposal(bound, margin)
        outcome = verify(evolve(loose, atol=tolerance.atol, rtol=tolerance.rtol), options)
        outcomes[Semantics.TOLERANCE] = evolve(outcome, notes={**outcome.notes, **measured.notes})
        if outcome.kind is Kind.PROVED:
            return Advice(outcomes, tolerance)
    return Advice(outcomes)


def _proposal(bound: Any, margin: float) -> Tolerance:
    absolute, atol, rtol = (float(bound[key]) for key in ("absolute", "atol", "rtol"))
    chosen = (atol, rtol) if atol * _WORTH_A_RELATIVE_PART < absolute or absolute == math.inf else (absolute, 0.0)
    return Tolerance(*(float(_DIGITS.create_decimal(repr(figure * margin))) for figure in chosen))
