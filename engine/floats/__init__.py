"""Deciding goals in floating point: the same bits, a bound on the error, and no overflow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from equikern.ir.contract import Contract, Semantics

if TYPE_CHECKING:
    from equikern.engine.floats.deciding import FloatDecider
    from equikern.engine.options import Options
    from equikern.semantics.proof import Proof


def decider(contract: Contract, proof: Proof, options: Options) -> FloatDecider:
    """For a contract under bits or tolerance."""
    if contract.semantics is Semantics.BITS:
        from equikern.engine.floats.bits import BitsDecider

        return BitsDecider(contract, proof, options)
    from equikern.engine.floats.tolerance import ToleranceDecider

    return ToleranceDecider(contract, proof, options)
