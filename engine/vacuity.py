"""Whether the other side of a goal has a value on any input at all."""

from __future__ import annotations

import numpy as np

from equikern.engine.goals import Goal
from equikern.engine.search import AT_LENGTH, known_of, trials_for
from equikern.ir.source import Stuck
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate import Doubles, Plan, Point
from equikern.semantics.inputs import Inputs, Style
from equikern.semantics.proof import Proof


def never_defined(goal: Goal, domain: Domain, proof: Proof) -> bool:
    if goal.view is None or _defined_on_ones(goal, domain):
        return False
    from equikern.engine.solving import Question, Result
    from equikern.engine.witness.confirm import has_value
    from equikern.semantics.smt.logic import and_

    plan = Plan([goal.other], [goal.view])
    trials = trials_for(plan, domain, proof)

    def replay(candidate: Point) -> Point | None:
        point = trials.settled(candidate)
        return point if point and has_value(plan, point) else None

    for points in trials.ordinary, trials.styled:
        if batch := points():
            values = plan.run(batch, Doubles())[0]
            if np.isfinite(values).any() or any(replay(batch[at]) for at in np.flatnonzero(np.isinf(values))):
                return False
    known = known_of([goal.other], domain)
    question = Question(
        lambda encoder, reals: and_(reals.defined(encoder.value(goal.other, goal.view)), encoder.value(known)),
        replay,
        domain,
        proof,
        "looking for an input on which the other side is defined",
        "real",
        local=True,
    )
    if (result := question.ask(AT_LENGTH)) is Result.OPEN:
        raise Stuck(f"{question.reason} while {question.doing}")
    return result is Result.NEVER


def _defined_on_ones(goal: Goal, domain: Domain) -> bool:
    """The cheapest input to try: each template has one value on it, whatever the size of the term."""
    if domain.admits:
        return False
    ones = Point({symbol: low for symbol, (low, _) in domain.bounds.items()}, Inputs(domain.buffers, 0, Style.ONES))
    try:
        return bool(np.isfinite(Plan([goal.other], [goal.view], uniform=True).run([ones], Doubles())[0]).all())
    except Stuck:  # it plays with a float's bits, and is proved only against the very same term
        return True
