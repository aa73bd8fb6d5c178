"""What is checked in floating point after the outputs have been compared: overflow, and the narrowest format."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from equikern.engine.compare import Discrepancy, compare
from equikern.engine.contents import Contents
from equikern.engine.decide import RealDecider
from equikern.engine.floats.narrowest import narrowest, precision
from equikern.engine.outcome import Kind, Outcome, Witness
from equikern.engine.problem import Problem
from equikern.engine.replay import replay_discrepancy
from equikern.ir.source import Stuck
from equikern.ir.types import TYPES
from equikern.semantics.domain import Buffer


def audited(
    problem: Problem, proved: Outcome, outputs: Sequence[Buffer], ours: Contents, theirs: Contents | None
) -> Outcome:
    """The outcome of a proof, or the failure of one of the contract's `[checks]`."""
    contract, found = problem.contract, narrowest(problem.results)
    notes, stored = problem.proof.notes, [buffer.dtype.type for buffer in outputs if buffer.dtype.type.is_float]
    earlier = [TYPES[str(notes["narrowest"])]] if "narrowest" in notes else []  # at other sizes
    if types := earlier + ([found.type] if found else stored):
        notes["narrowest"] = min(types, key=precision).name
    if contract.float_overflow and (overflow := _overflow(problem, outputs, ours, theirs or ours)):
        return overflow
    if found and contract.narrowest and found.type.fraction_bits < contract.narrowest.type.fraction_bits:
        place = f" at {found.span.source}" if found.span else ""
        detail = f"The kernel rounds to {found.type}{place}, where the contract asks for {contract.narrowest} or wider."
        return Outcome(Kind.IMPRECISE, detail, "narrow format", Witness(problem.sizes), suspect=found.span)
    detail = proved.detail + " None overflows in floating point." * contract.float_overflow
    return evolve(proved, detail=detail)


def _overflow(problem: Problem, outputs: Sequence[Buffer], ours: Contents, theirs: Contents) -> Outcome | None:
    from equikern.engine.floats.overflow import OverflowDecider

    readings = problem.decider.readings if isinstance(problem.decider, RealDecider) else {}
    decider = problem.decider = OverflowDecider(problem.contract, problem.proof, problem.options, readings)
    try:
        for buffer in outputs:
            compare(problem, buffer, ours, theirs)
    except Discrepancy as found:
        witnesses = list(replay_discrepancy(problem, found, ours, theirs))
        if not witnesses or not (mismatch := witnesses[0].mismatch):
            raise Stuck(f"{found.buffer.name} may overflow, but no replay shows it", found.suspect) from None
        element = f"{mismatch.output}[{', '.join(map(str, mismatch.index))}]"
        detail = (
            f"{element} is {mismatch.kernel_value} where it should be {mismatch.spec_value:.9g}: {decider.culprit}."
        )
        return Outcome(Kind.OVERFLOW, detail, "float overflow", witnesses[0], witnesses[-1], found.suspect)
    return None
