"""Deciding all the goals of a claim with one query, which makes a hard instance for the solvers."""

from __future__ import annotations

from equikern.backends import formulas as smt
from equikern.backends.formulas import Formula
from equikern.backends.race import check
from equikern.engine.decide import RealDecider, where_defined
from equikern.engine.goals import Goal
from equikern.engine.ledger import Entry, entered
from equikern.engine.options import Options
from equikern.ir.source import Stuck
from equikern.semantics.domain import Domain
from equikern.semantics.proof import Proof
from equikern.semantics.smt.encoder import Encoder
from equikern.semantics.smt.floats import Reals
from equikern.semantics.smt.goals import differ
from equikern.semantics.smt.integers import Wholes
from equikern.semantics.smt.logic import and_


class WholeDecider(RealDecider):
    """It refutes only what a glance refutes. The other goals wait, so nothing is proved until `conclude` returns."""

    def __init__(self, proof: Proof, options: Options) -> None:
        super().__init__(proof, options)
        self._failures: list[Formula] = []

    def _settle(self, goal: Goal, domain: Domain) -> None:
        self.proof.tick("building the query")
        self._require_clean(goal, domain)
        goal, integers = where_defined(goal), Wholes()
        reals = Reals(integers)
        encoder = Encoder(domain, integers, reals)
        # Each alternative carries its own constraints, so it does no harm that they share the names of unknowns.
        self._failures.append(and_(differ(encoder, reals, goal.kernel, goal.other, goal.given), *encoder.constraints()))

    def conclude(self) -> None:
        if self._failures:  # a step with no goal of its own, to which the query belongs
            entered(self.options.ledger, Entry("real", (), Domain({})), self._ask)

    def _ask(self) -> None:
        answer = check(smt.manager().Or(self._failures), self.proof.deadline, origin="the whole claim", kind="claim")
        if not answer.unsat:
            reason = "found a model, which need be no witness" if answer.sat else f"gave up ({answer.reason})"
            raise Stuck(f"the whole claim was put as one query, and the solvers {reason}")
