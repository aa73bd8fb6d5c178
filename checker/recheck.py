"""Holding a certificate to what the executor meets, and rechecking each goal and obligation."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from attrs import define, field

from equikern.checker import literals, solving
from equikern.checker.algebra import Algebra
from equikern.checker.certificate import Certificate, Refused, Step, script_digest
from equikern.checker.ring import Unchecked
from equikern.checker.table import Goal
from equikern.ir.ops import Flag, Op, Operation
from equikern.semantics.domain import Domain
from equikern.semantics.ieee.accuracy import is_unordered
from equikern.semantics.memo import verification
from equikern.semantics.terms import FALSE, Fold, Input, Recurrence, Taint, Template, templates_below

_PATIENCE = 3  # goals that are tried and not confirmed, after which the rest are not tried

Met = tuple[Step, Sequence[Goal], Domain]  # a step of the certificate, as the executor has built it again


@define
class Tally:
    confirmed: Counter[str] = field(factory=Counter)  # by method
    unchecked: Counter[str] = field(factory=Counter)  # by reason
    readings: dict[str, Any] = field(factory=dict)


def recheck(certificate: Certificate, runs: Sequence[Sequence[Met]], deadline: float) -> Tally:
    """`runs` has the steps of each run of the executor. Raises `Refused`."""
    tally, solvers = Tally(), {script_digest(one.script): one.solver for one in certificate.obligations}
    if any(digest not in solvers for step in certificate.steps for digest in step.obligations):
        raise Refused("an obligation that a step rests on is missing")
    for run in runs:
        with verification():
            _Run(run, tally, deadline).recheck(solvers)
    for obligation in certificate.obligations:
        try:
            solving.confirm_obligation(obligation, deadline)
            tally.confirmed["obligations by a second solver"] += 1
        except Unchecked as reason:
            tally.unchecked[f"obligations: {reason}"] += 1
    return tally


class _Run:
    def __init__(self, steps: Sequence[Met], tally: Tally, deadline: float) -> None:
        self._steps, self._tally, self._deadline = steps, tally, deadline
        written = {name: tree for step, _, _ in steps for name, tree in step.readings.items()}
        if any(written[name] != tree for step, _, _ in steps for name, tree in step.readings.items()):
            raise Refused("a literal has two readings")
        self._readings = literals.confirmed(written)
        tally.readings |= written
        self._algebras: dict[object, list[Algebra]] = {}
        self._done: set[tuple[str, Goal, tuple[str, ...]]] = set()
        self._failures = 0

    def recheck(self, solvers: dict[str, str]) -> None:
        for step, goals, domain in self._steps:
            avoided = {solvers[digest] for digest in step.obligations}
            for goal in goals:
                if (name := (step.relation, goal, tuple(step.case))) not in self._done:
                    self._done.add(name)
                    try:
                        self._tally.confirmed[f"goals {self._method(step.relation, goal, domain, avoided)}"] += 1
                    except Unchecked as reason:
                        self._tally.unchecked[f"goals: {reason}"] += 1

    def _method(self, relation: str, goal: Goal, domain: Domain, avoided: set[str]) -> str:
        """How the goal is confirmed. Raises `Unchecked`."""
        kernel, other, given = goal
        if relation not in ("real", "bits"):
            raise Unchecked(f"the checker has no rules for {relation}")
        if given == FALSE:
            return "with no input to hold for"
        if self._failures >= _PATIENCE or time.monotonic() > self._deadline:
            raise Unchecked("not tried, after others had failed" if self._failures >= _PATIENCE else "time ran out")
        below = templates_below(term.template for term in goal)
        if relation == "bits" and _has_open_rounding(below):
            raise Unchecked("the checker has no rules for products that may be fused, or sums in no fixed order")
        if kernel == other and not kernel.template.taint:
            return "by identity"
        if other.template.taint & Taint.GARBAGE:  # the two sides do not see the same
            raise Unchecked("the reference may read garbage")
        if any(_is_unbounded(template, domain) for template in below):
            raise Unchecked("the checker has no rules for reductions of no fixed length")
        try:
            if relation == "real":
                return self._over_reals(goal, domain, avoided)
            solving.confirm_goal(solving.over_bits(goal, domain), avoided, self._deadline)
            return "by a solver"
        except Unchecked:
            self._failures += 1
            raise

    def _over_reals(self, goal: Goal, domain: Domain, avoided: set[str]) -> str:
        tensors = tuple(domain.buffers.values())
        if tensors not in self._algebras:
            self._algebras[tensors] = [
                Algebra(domain.buffers, self._readings, self._deadline, seals) for seals in (True, False)
            ]
        reasons = []
        for algebra in self._algebras[tensors]:
            try:
                algebra.confirm(*goal)
                return "by exact algebra"
            except Unchecked as reason:
                if time.monotonic() > self._deadline:
                    raise
                reasons.append(reason)
        try:
            solving.confirm_goal(solving.over_reals(goal, domain, self._readings), avoided, self._deadline)
        except Unchecked as reason:
            raise Unchecked(f"{reasons[0]}, and {reason}") from None
        return "by a solver"


def _has_open_rounding(templates: Sequence[Template]) -> bool:
    heads = {template.head for template in templates if isinstance(template.head, Operation)}
    fusable = {head.op for head in heads if Flag.FUSABLE in head.flags}
    return (Op.FMUL in fusable and len(fusable) > 1) or any(map(is_unordered, heads))


def _is_unbounded(template: Template, domain: Domain) -> bool:
    head = template.head
    return isinstance(head, Fold | Recurrence) or (isinstance(head, Input) and head.tensor not in domain.buffers)
