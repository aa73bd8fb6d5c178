"""Deciding goals over the reals: a glance for a witness, the prover, a harder search, and last the solvers."""

from __future__ import annotations

import itertools
import random
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from equikern.engine.goals import Difference, Goal, Refutation, Vacuous
from equikern.engine.options import Options
from equikern.engine.search import AT_LENGTH, BRIEFLY, reaches, satisfy, trials_for
from equikern.engine.witness.hunt import CLEAR, Hunt, plan_for, scores
from equikern.ir.contract import Contract
from equikern.ir.source import Stuck
from equikern.semantics import rewrite
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate import Doubles, Plan, Point
from equikern.semantics.ieee import formats
from equikern.semantics.inputs import Inputs, Style
from equikern.semantics.proof import OutOfTime, Proof
from equikern.semantics.terms import FALSE, TRUE, Taint

if TYPE_CHECKING:
    from equikern.engine.algebra import Prover
    from equikern.engine.questions import Questions

__all__ = ["Decider", "Difference", "Goal", "Refutation", "Vacuous"]

_GLANCE = 8_000  # steps of a plan, after which no further goal is tried before the prover


class Decider:
    def __init__(self, contract: Contract, proof: Proof, options: Options) -> None:
        self.contract, self.proof, self.options = contract, proof, options
        self._solvers_succeed = False  # then a goal that the prover leaves is likely theirs, and not wrong

    @cached_property
    def _prover(self) -> Prover:
        from equikern.engine.algebra import Prover

        return Prover(self.proof, self.options)

    def decide(self, goals: Sequence[Goal], domain: Domain, partial: bool = False) -> Refutation | None:
        """None if every goal holds for its whole templates. Raises `Vacuous` or `Stuck`.

        A `partial` domain covers only some of the inputs, so it is no fault if nothing is defined there.
        """
        suspects, defined = self._glance(goals, domain)
        for goal in goals:
            if not partial and goal.given == TRUE and goal not in defined:
                self._require_defined(goal, domain)
        for goal in suspects:
            hunt = Hunt(goal, domain, self.proof)
            if point := hunt.among(hunt.trials.ordinary(), least=CLEAR):
                return hunt.refutation(point)
        stuck: list[Stuck] = []
        for goal in goals:
            self.proof.tick("comparing the outputs")
            try:
                if refutation := self._settle(goal, domain, hopeless=bool(stuck)):
                    return refutation
            except Stuck as problem:  # a later goal may still be refuted
                stuck.append(problem)
                if len(stuck) == 4 or isinstance(problem, OutOfTime):
                    break
        if stuck:
            raise stuck[0]
        return None

    def confirm(self, goal: Goal, point: Point, domain: Domain) -> Difference | None:
        """The two values, if they certainly differ here."""
        return Hunt(goal, domain, self.proof).confirm(point)

    def _glance(self, goals: Sequence[Goal], domain: Domain) -> tuple[list[Goal], set[Goal]]:
        """Try some goals on ordinary inputs: those that look wrong, and those whose other side has a value."""
        rest = list(goals[1:-1])
        random.Random(0).shuffle(rest)
        pending, spent = iter([*goals[:1], *goals[1:][-1:], *rest]), 0
        suspects: list[Goal] = []
        defined = set()
        for count in itertools.count():
            if spent > _GLANCE or suspects or not (batch := list(itertools.islice(pending, 2**count))):
                break
            plan = plan_for(batch)
            points = trials_for(plan, domain, self.proof).ordinary()
            try:
                values = plan.run(points, Doubles()) if points else []
            except Stuck:  # identical terms need no meaning
                break
            for goal, (kernel, other, given) in zip(batch, zip(*[iter(values)] * 3, strict=True), strict=False):
                suspects += [goal] * bool(scores(kernel, other, given).max() > CLEAR)
                defined.update([goal] * bool(np.isfinite(other).any()))
            spent += len(plan.steps) + plan.size // 50
        return suspects[:2], defined

    def _require_defined(self, goal: Goal, domain: Domain) -> None:
        """Tensors of ones cost least to try: each template then has one value."""
        if goal.view is None:
            return
        ones = Point({symbol: low for symbol, (low, _) in domain.bounds.items()}, Inputs(domain.buffers, 0, Style.ONES))
        try:
            if np.isfinite(Plan([goal.other], [goal.view], uniform=True).run([ones], Doubles())[0]).all():
                return
        except Stuck:
            return
        from equikern.engine.witness.confirm import has_value

        plan = Plan([goal.other], [goal.view])
        trials = trials_for(plan, domain, self.proof)
        for points in trials.ordinary, trials.styled:
            batch = points()
            values = plan.run(batch, Doubles())[0]
            if any(
                np.isfinite(x) or (np.isinf(x) and has_value(plan, at)) for at, x in zip(batch, values, strict=False)
            ):
                return
        if self._questions(Hunt(goal, domain, self.proof)).never_defined(lambda point: has_value(plan, point)):
            raise Vacuous(goal)

    def _settle(self, goal: Goal, domain: Domain, hopeless: bool) -> Refutation | None:
        """If the claim is `hopeless` to prove already, only a witness is worth any time."""
        self._require_clean(goal, domain)
        if goal.given == FALSE or (goal.kernel == goal.other and not goal.kernel.template.taint):
            return None
        if goal.view and self._prover.prove(goal.kernel, goal.other, goal.given, domain):
            return None
        identity = self._prover.stuck() if goal.view else "two integers may differ"
        hunt = Hunt(goal, domain, self.proof)
        if not self._solvers_succeed and (point := hunt.among(hunt.trials.styled())):
            return hunt.refutation(point)
        questions = self._questions(hunt)
        result = questions.ask(BRIEFLY)
        if result is None and _is_positional(domain):
            return self._settle_members(goal, domain, identity)
        if result is None:
            result = hunt.among(hunt.trials.contrived()) or (None if hopeless else questions.ask(AT_LENGTH))
        return self._conclude(hunt, questions, result, identity)

    def _settle_members(self, goal: Goal, domain: Domain, identity: str) -> Refutation | None:
        """What is known at some positions only proves a goal there, so each member of the class is taken alone."""
        if goal.members is None:
            raise Stuck(f"a fact about some elements is needed for a whole class of them: {identity}")
        for member in goal.members():
            hunt = Hunt(member, domain, self.proof)
            questions = self._questions(hunt, positional=True)
            result = questions.ask(BRIEFLY)
            if result is None:
                result = hunt.among(hunt.trials.contrived()) or questions.ask(AT_LENGTH)
            if refutation := self._conclude(hunt, questions, result, identity):
                return refutation
        return None

    def _conclude(
        self, hunt: Hunt, questions: Questions, result: Point | bool | None, identity: str
    ) -> Refutation | None:
        if isinstance(result, Point):
            return hunt.refutation(result)
        if result:
            self._solvers_succeed = True
            return None
        span = hunt.goal.kernel.template.span
        if hunt.doubted:
            names = ", ".join(
                f"{float(formats.decode(one.type, one.bits)):.9g} ({one.type})" for one in hunt.doubted[:4]
            )
            raise Stuck(f"the sides differ by no more than one ulp in the literal {names} could explain", span)
        raise Stuck(f"no proof and no witness; {questions.reason}; what is left: {identity}", span)

    def _require_clean(self, goal: Goal, domain: Domain) -> None:
        """The two sides do not see the same garbage, so nothing can be said of an `other` that depends on it."""
        taint = Taint.GARBAGE | Taint.UNDEFINED
        if goal.other.template.taint and satisfy(
            rewrite.both(goal.given, reaches(goal.other, taint)), domain, self.proof
        ):
            raise Stuck("the reference's output may depend on memory that nothing wrote", goal.other.template.span)

    def _questions(self, hunt: Hunt, positional: bool = False) -> Questions:
        from equikern.engine.questions import Questions

        return Questions(hunt, self._prover if any(step.view for step in hunt.plan.steps) else None, positional)


def _is_positional(domain: Domain) -> bool:
    return domain.facts is not None or any(buffer.sorted or buffer.distinct for buffer in domain.buffers.values())
