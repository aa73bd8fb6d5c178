"""From a contract at fixed sizes to its outcome."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping

from attrs import evolve

from equikern.backends import race
from equikern.engine.causes.bounds import last_store, short_count, skipping_guard
from equikern.engine.causes.overflow import as_overflow
from equikern.engine.causes.trail import Trail
from equikern.engine.compare import Discrepancy, compare
from equikern.engine.contents import Contents, Promote
from equikern.engine.floats.audit import audited
from equikern.engine.goals import Unmet, Vacuous
from equikern.engine.options import Level, Options
from equikern.engine.outcome import Kind, Outcome, Witness
from equikern.engine.problem import Problem
from equikern.engine.replay import replay_discrepancy, replay_fault, watch_ends
from equikern.engine.safety import Fault
from equikern.engine.steps import Assigned, run_steps
from equikern.engine.sync.schedules import Schedules
from equikern.engine.tables import Table, table_of
from equikern.ir.contract import Contract, Launch, Role, Semantics
from equikern.ir.source import Span, Stuck
from equikern.semantics.cases import Case
from equikern.semantics.inputs import Style
from equikern.semantics.memo import verification
from equikern.semantics.proof import Proof
from equikern.semantics.symbolic import Concrete, Symbolic
from equikern.semantics.terms import Input

_SECOND_OPINION = 2.0  # seconds, at the least, for the kernel with wider integers
_PER_CONTENT = 0.004  # seconds that symbols are tried for, for each content of the offsets that they stand for
_OPENERS = {*"a an at it lanes no the there thread threads time too what whether which".split()}  # noqa: SIM905


def verify_at(contract: Contract, sizes: Mapping[str, int], options: Options, proof: Proof) -> Outcome:
    start = time.monotonic()
    outcome, trail = _attempt(contract, sizes, options, proof)
    if outcome.kind not in (Kind.UNSAFE, Kind.COUNTEREXAMPLE):
        return outcome
    patience = max(_SECOND_OPINION, 3 * (time.monotonic() - start))

    def is_cured(wider: Contract) -> bool:
        claims, only_safety = [wider], outcome.kind is Kind.UNSAFE
        if only_safety:
            claims = [evolve(wider, steps=side) for side in (wider.steps, wider.other)]
        asked, aside = evolve(options, only_sync=only_safety, proof_only=True), Proof(time.monotonic() + patience)
        return all(_attempt(claim, sizes, asked, aside)[0].kind is Kind.PROVED for claim in claims)

    return as_overflow(outcome, contract, sizes, trail, is_cured)


def _attempt(contract: Contract, sizes: Mapping[str, int], options: Options, proof: Proof) -> tuple[Outcome, Trail]:
    race.forget()
    with verification():
        trail = Trail()
        try:
            outcome, trail = _for_all_data(Problem(contract, sizes, options, proof))
        except Vacuous:
            detail = "An element of the output is defined on no input, so nothing would be proved."
            outcome = Outcome(Kind.VACUOUS, detail, "vacuous", Witness(sizes))
        except Unmet:
            outcome = Outcome(Kind.VACUOUS, "No input meets `requires`.", "vacuous", Witness(sizes))
        except Stuck as stuck:
            outcome = unknown(stuck)
        notes = {**proof.notes, **outcome.notes}
        return evolve(outcome, assumptions=tuple(proof.assumptions), lemmas=tuple(proof.lemmas), notes=notes), trail


def _for_all_data(problem: Problem) -> tuple[Outcome, Trail]:
    """With symbols for the integers that steer the kernel, and failing that with each content that they can have."""
    proof, deadline = problem.proof, problem.proof.deadline
    try:
        while True:
            try:
                return _for_all_schedules(problem)
            except Promote as promotion:
                problem = problem.again(promotion.applied(problem.initial))
                proof.deadline = deadline
                if any(problem.buffers[name].sorted for name in problem.initial.promoted) and (
                    table := table_of(problem)
                ):
                    proof.deadline = min(deadline, time.monotonic() + table.count * _PER_CONTENT)
    except Stuck:
        proof.deadline = deadline
        if time.monotonic() > deadline or not (table := table_of(problem)):
            raise
    finally:
        proof.deadline = deadline
    return _for_each_content(table)


def _for_each_content(table: Table) -> tuple[Outcome, Trail]:
    found, initial = None, table.problem.initial
    for problem in table.problems():
        while True:
            try:
                found = _for_all_schedules(problem.again(initial))
                break
            except Promote as promotion:
                initial = promotion.applied(initial)
        if found[0].kind is not Kind.PROVED:
            break
    if found is None:
        raise Unmet
    return found


def _for_all_schedules(problem: Problem) -> tuple[Outcome, Trail]:
    schedules = Schedules(hostile=True)
    while True:
        problem.schedules = schedules
        outcome = _settle_at_once(problem) if problem.options.level is Level.ONE_QUERY else _settle(problem)
        if outcome.kind is not Kind.PROVED or not schedules.advance():
            return outcome, problem.trail
        problem = problem.again(problem.initial)


def unknown(stuck: Stuck) -> Outcome:
    return Outcome(Kind.UNKNOWN, _sentence(stuck.message), suspect=stuck.span, stuck_at=str(stuck))


def _settle_at_once(problem: Problem) -> Outcome:
    from equikern.engine.whole import WholeDecider

    decider = WholeDecider(problem.proof, problem.options)
    if problem.contract.semantics is Semantics.REAL:
        problem.decider = problem.equality = decider
    outcome = _settle(problem)
    if outcome.kind is Kind.PROVED:
        decider.conclude()
    return outcome


def _settle(problem: Problem) -> Outcome:
    contract, sides = problem.contract, []
    for steps in filter(None, (contract.steps, () if problem.options.only_sync else contract.other)):
        try:
            sides.append(run_steps(problem, steps, problem.initial))
        except Fault as fault:
            return _unsafe(problem, fault, in_reference=bool(sides))
    if problem.options.only_sync:
        return Outcome(Kind.PROVED, "Safe on every input and in every schedule. No output was compared.")
    ours, theirs = sides[0], sides[1] if contract.other else None
    outputs = [buffer for buffer in problem.buffers.values() if buffer.role in (Role.OUT, Role.INOUT)]
    try:
        for buffer in outputs:
            compare(problem, buffer, ours, theirs)
    except Discrepancy as found:
        return _counterexample(problem, found, ours, theirs)
    if theirs is None:
        return audited(problem, Outcome(Kind.PROVED, "Safe on every input."), outputs, ours, theirs)
    floats = [b.name for b in problem.buffers.values() if b.dtype.type.is_float and b.role in (Role.IN, Role.INOUT)]
    if contract.semantics is not Semantics.BITS and (
        unbounded := [name for name in floats if not problem.buffers[name].range]
    ):
        problem.proof.assume(f"{', '.join(unbounded)}: any value within the format's finite range")
    count = sum(buffer.count for buffer in outputs)
    detail = f"Safe, and all {count:,} outputs agree under {contract.semantics.value} semantics, on every input."
    return audited(problem, Outcome(Kind.PROVED, detail), outputs, ours, theirs)


def _unsafe(problem: Problem, suspected: Fault, in_reference: bool) -> Outcome:
    if problem.options.proof_only:
        raise Stuck(f"it may be that {suspected.detail}")
    fault = replay_fault(suspected, suspected.point)
    if fault is None and not problem.contract.requires:  # stores of equal values do not race, and zeros are equal
        inputs = evolve(suspected.point.inputs, style=Style.ORDINARY, styles={})
        fault = replay_fault(suspected, evolve(suspected.point, inputs=inputs))
    if fault is None:
        span = suspected.events[-1].span if suspected.events else None
        raise Stuck(f"it may be that {suspected.detail}, but no replay shows it", span)
    typical = minimal = Witness(problem.sizes, fault.point.inputs, events=fault.events)
    zeros = evolve(fault.point, inputs=evolve(fault.point.inputs, style=Style.ZEROS, styles={}))
    if not problem.contract.requires and (simple := replay_fault(suspected, zeros)) and simple.events == fault.events:
        minimal = Witness(problem.sizes, zeros.inputs, events=fault.events)
    doers = [
        f"thread {e.thread} of block {e.block} {e.action} at {e.span.source}" for e in fault.events if not e.leads
    ][:2]
    story = doers[0] if len(doers) == 1 else f"{fault.detail}: {', and '.join(doers)}"
    detail = _sentence(f"the fault is the reference's: {story}" if in_reference else story)
    return Outcome(Kind.UNSAFE, detail, fault.kind, minimal, typical, fault.events[-1].span)


def _counterexample(problem: Problem, found: Discrepancy, ours: Contents, theirs: Contents | None) -> Outcome:
    problem.proof.progress("replaying the witness")
    witnesses = list(replay_discrepancy(problem, found, ours, theirs))
    if not witnesses:
        raise Stuck(f"{found.buffer.name} may be wrong, but no replay shows it", found.suspect)
    mismatch = witnesses[0].mismatch
    assert mismatch is not None
    element = f"{mismatch.output}[{', '.join(map(str, mismatch.index))}]"
    if found.unwritten is not None:
        whose = "The fault is the reference's: " if found.unwritten is theirs else ""
        fault, detail = "unwritten", f"{whose}{element} is never written, or depends on memory that nothing wrote."
    elif _is_untouched(problem, found) and found.buffer.role is Role.OUT and found.buffer.init is None:
        fault, detail = "unwritten", f"{element} is never written."
    else:
        other = "spec" if isinstance(theirs, Assigned) else "reference"
        fault = "nan" if math.isnan(mismatch.kernel_value) else "mismatch"
        digits = 17 if f"{mismatch.kernel_value:.9g}" == f"{mismatch.spec_value:.9g}" else 9
        detail = f"{element} is {mismatch.kernel_value:.{digits}g} where the {other} has "
        detail += f"{mismatch.spec_value:.{digits}g}."
    suspect = _suspect(problem, found, ours)
    return Outcome(Kind.COUNTEREXAMPLE, detail, fault, witnesses[0], witnesses[-1], suspect)


def _is_untouched(problem: Problem, found: Discrepancy) -> bool:
    """Whether the element still holds what it did at launch."""
    if problem.trail.sides is None:
        return False
    term = problem.trail.sides[0]
    place = Case(point=found.points[-1]).hull(found.offset)[0]
    return (
        isinstance(term.head, Input) and term.head.tensor == found.buffer.name and term.offset(term.head.axis) == place
    )


def _suspect(problem: Problem, found: Discrepancy, ours: Contents) -> Span | None:
    """An instruction on integers that accounts for the discrepancy, else the one on floats that the decider blames."""
    trail, tensor, point = problem.trail, found.buffer.name, found.points[0]
    steps = problem.contract.steps if found.unwritten in (None, ours) else problem.contract.other
    launches = [step for step in steps if isinstance(step, Launch)]
    if found.unwritten is not None or _is_untouched(problem, found):
        watch_ends(found.unwritten or ours, point, Symbolic)
        return skipping_guard(launches, tensor, trail)
    if not found.buffer.dtype.type.is_float:  # only the interpreter sees data wrap
        watch_ends(ours, point, Concrete)
    return short_count(launches, trail) or found.suspect or last_store(launches, tensor)


def _sentence(text: str) -> str:
    """Only a word of ours takes a capital: the text may start with the name of a tensor."""
    return (text[0].upper() + text[1:] if text.split()[0] in _OPENERS else text) + "."
