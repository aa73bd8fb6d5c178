"""What the solvers are asked about a goal: first with what its sides share left opaque, and then in full."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

from attrs import evolve

from equikern.backends.formulas import Formula
from equikern.engine.search import AT_LENGTH
from equikern.engine.solving import Question, Result
from equikern.engine.witness.hunt import Hunt
from equikern.ir.ops import Op, Operation
from equikern.ir.source import Stuck
from equikern.semantics.evaluate import Point
from equikern.semantics.smt.encoder import MOST_NODES, Encoder
from equikern.semantics.smt.floats import Reals
from equikern.semantics.smt.logic import and_, not_, or_
from equikern.semantics.terms import Template, Term, templates_below

if TYPE_CHECKING:
    from equikern.engine.algebra import Prover

_WORTH_HIDING = 8  # operations in a shared term
_MARGIN = Fraction(1, 16)


class Questions:
    def __init__(self, hunt: Hunt, prover: Prover | None, positional: bool) -> None:
        self.hunt, self.goal = hunt, hunt.goal
        self._full = Question(
            self._differ,
            hunt.replay,
            hunt.domain,
            hunt.proof,
            "comparing the outputs",
            "real" if prover else "integer",
            self.goal.kernel.template.span,
            positional,
            readings=prover.readings if prover else {},
            laws=prover.laws if prover else None,
            robust=self._differ_widely if self.goal.view else None,
        )
        shared = _shared(self.goal.kernel, self.goal.other)
        self._pending = [evolve(self._full, opaque=self._finiteness(shared))] if shared else []
        if hunt.plan.size <= MOST_NODES:
            self._pending.append(self._full)
        self.reason = "the terms are too large for the solvers"

    def ask(self, seconds: float) -> Point | bool | None:
        """A witness, True for a proof, or None."""
        for question in self._pending:
            result = question.ask(seconds)
            if result is not Result.OPEN:
                return result if isinstance(result, Point) else True
            self.reason = question.reason
        return None

    def never_defined(self, has_value: Callable[[Point], bool]) -> bool:
        def replay(candidate: Point) -> Point | None:
            point = self.hunt.trials.settled(candidate)
            return point if point and has_value(point) else None

        def defined(encoder: Encoder, reals: Reals) -> Formula:
            return reals.defined(encoder.value(self.goal.other, self.goal.view))

        question = evolve(self._full, formula=defined, replay=replay, positional=True, robust=None)
        if (result := question.ask(AT_LENGTH)) is Result.OPEN:
            raise Stuck(f"no input was found on which the other side is defined; {question.reason}")
        return result is Result.NEVER

    def _differ(self, encoder: Encoder, reals: Reals) -> Formula:
        goal = self.goal
        if goal.view is None:
            return and_(encoder.value(goal.given), not_(encoder.same_bits(goal.kernel, goal.other)))
        other = encoder.value(goal.other, goal.view)
        if (compared := and_(encoder.value(goal.given), reals.defined(other))).is_false():
            return compared
        return and_(compared, not_(reals.equal(encoder.value(goal.kernel, goal.view), other)))

    def _differ_widely(self, encoder: Encoder, reals: Reals) -> Formula:
        kernel, other = (encoder.value(side, self.goal.view) for side in (self.goal.kernel, self.goal.other))
        gap = reals.apply(Operation(Op.FABS), reals.apply(Operation(Op.FSUB), kernel, other))
        return or_(gap.nan, reals.less(reals.number(_MARGIN), gap))

    def _finiteness(self, terms: set[Term]) -> dict[Term, bool]:
        if not any(term.type.is_float for term in terms):
            return dict.fromkeys(terms, False)
        from equikern.semantics.real.facts import Facts

        facts = Facts(self.hunt.domain)
        return {term: term.type.is_float and facts.of(term).finite for term in terms}


def _shared(kernel: Term, other: Term) -> set[Term]:
    """The outermost terms of some size whose templates both sides have."""
    below = templates_below([kernel.template])
    weight: dict[Template, int] = {}
    for template in below:
        weight[template] = min(1 + sum(weight[child] for child in template.children), _WORTH_HIDING)
    common = {template for template in templates_below([other.template]) if weight.get(template) == _WORTH_HIDING}
    found, seen, pending = set(), {kernel, other}, [kernel, other]
    while common and pending and len(seen) < MOST_NODES:
        term = pending.pop()
        if term.template in common:
            found.add(term)
        else:
            fresh = set(term.operands) - seen
            seen |= fresh
            pending += fresh
    return found
