"""Deciding goals over the reals for all the sizes of a case.

Failures are found at fixed sizes, so none needs a witness.

| module    | its job                                                                       |
| --------- | ----------------------------------------------------------------------------- |
| `sharing` | one goal for those that differ only in the element                            |
| `reading` | a term's value, as a normal form on each of a few sets of `points`            |
| `gather`  | the elements of each of the `lines` in a sum or a maximum as one of `totals`  |
| `loops`   | closed forms for folds and recurrences                                        |
| `values`  | one atom for totals that cover the same elements                              |
| `prover`  | the goals of fixed size that are left, for the ordinary prover                |
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from equikern.engine.decide import RealDecider
from equikern.engine.goals import Goal
from equikern.engine.ledger import Entry, entered
from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.folds.prover import FoldProver
from equikern.engine.sizes.folds.sharing import Sharing
from equikern.engine.sizes.folds.survey import survey
from equikern.ir.source import Stuck
from equikern.semantics.terms import FALSE, TRUE, Bundle, Template, Term, node

if TYPE_CHECKING:
    from equikern.engine.sizes.problem import SizedProblem

__all__ = ["Folds"]


class Folds:
    def __init__(self, problem: SizedProblem) -> None:
        assert isinstance(problem.decider, RealDecider)
        self._problem, self._decider = problem, problem.decider
        self._prover: FoldProver | None = None
        self._proved: set[Template] = set()  # in the prover's case

    def prove(self, goals: Sequence[Goal], case: SizedCase) -> None:
        """Raises `Stuck` unless every goal holds, for its whole templates."""
        goals = [goal for goal in goals if goal.given != FALSE]
        if goals:
            entry = Entry("real", goals, self._problem.domain(case), lambda: self._decider.readings)
            entered(self._problem.options.ledger, entry, lambda: self._prove(goals, case))

    def _prove(self, goals: Sequence[Goal], case: SizedCase) -> None:
        if not self._problem.options.level.normalises:
            raise Stuck("a reduction of no fixed length needs the normal form")
        if self._prover is None or self._prover.case is not case:
            self._prover, self._proved = FoldProver(self._decider.prover, case), set()
        sharing = Sharing(goals, len(self._problem.buffers))
        classes: dict[tuple[Term, Term], list[Goal]] = defaultdict(list)
        for goal in goals:
            self._problem.proof.tick("comparing the outputs")
            classes[sharing.general(goal)].append(goal)
        for (kernel, other), members in classes.items():
            if kernel == other and not survey(other.template).tensors <= self._problem.buffers.keys():
                raise Stuck("an output depends on the trips of a loop before it")  # two loops' leaves are spelt alike
            if not self._holds(Goal(kernel, other, TRUE), self._prover):
                for goal in members:
                    self._settle(goal, self._prover)

    def _holds(self, goal: Goal, prover: FoldProver) -> bool:
        terms = goal.kernel, goal.other, goal.given
        key = node(Bundle(), terms).template
        if key not in self._proved and goal.view:
            suited = self._decider.prover if survey(key).is_plain(self._problem.buffers) else prover
            if suited.prove(*terms, self._problem.domain(prover.case)):
                self._proved.add(key)
        return key in self._proved

    def _settle(self, goal: Goal, prover: FoldProver) -> None:
        if self._holds(goal, prover):
            return
        span, found = goal.kernel.template.span, survey(goal.kernel.template) | survey(goal.other.template)
        if found.reduces or not found.tensors <= self._problem.buffers.keys():
            left = f": {prover.stuck()}" if goal.view else ""
            raise Stuck(f"a reduction of no fixed length was not shown to match the spec{left}", span)
        if self._decider.decide([goal], self._problem.domain(prover.case), partial=True):
            raise Stuck("an output may be wrong", span)
