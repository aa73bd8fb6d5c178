"""Asking a solver other than those that the proof relied on."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from equikern.backends import race, scripts
from equikern.backends.formulas import Formula
from equikern.backends.printer import to_query
from equikern.backends.query import Answer, Query, SolverError
from equikern.backends.solvers import BUILT_IN, DEFAULT
from equikern.checker.certificate import Obligation, Refused
from equikern.checker.ring import Unchecked
from equikern.checker.table import Goal
from equikern.ir.source import Stuck
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate.views import view_of
from equikern.semantics.ieee.encoding import Patterns
from equikern.semantics.smt.encoder import Encoder
from equikern.semantics.smt.floats import Reals
from equikern.semantics.smt.goals import differ
from equikern.semantics.smt.integers import Vectors, Wholes
from equikern.semantics.smt.logic import and_, not_
from equikern.semantics.terms import Constant, Term

SECONDS = 10.0  # for one query


def confirm_obligation(obligation: Obligation, deadline: float) -> None:
    try:
        query, _ = scripts.parse(f"{obligation.script}(check-sat)", Path("its script"))
    except SolverError as error:
        raise Refused(f"the obligation from {obligation.origin} is malformed: {error}") from None
    answer = _second_opinion(query, [obligation.solver], deadline)
    if answer.sat:
        raise Refused(f"{answer.solver} finds the obligation from {obligation.origin} to be satisfiable")
    if not answer.unsat:
        raise Unchecked(f"no solver but {obligation.solver} settles it")


def confirm_goal(queries: Iterable[Formula], avoided: Collection[str], deadline: float) -> None:
    """Each formula says that the goal fails. It is built afresh, so nothing rests on what a stored query means."""
    try:
        for formula in queries:
            answer = _second_opinion(to_query(formula, "a goal", "goal"), avoided, deadline)
            if answer.unsat:
                return
            if answer.sat:  # which refutes nothing: the encoding knows little of exp and its like, and no `requires`
                break
    except Stuck as stuck:
        raise Unchecked(stuck.message) from None
    raise Unchecked("no further solver proves it")


def over_reals(goal: Goal, domain: Domain, readings: Mapping[Constant, Term]) -> Iterator[Formula]:
    for integers in Wholes(), Vectors():
        reals = Reals(integers)
        encoder = Encoder(domain, integers, reals, readings=readings)
        yield and_(differ(encoder, reals, *goal), *encoder.constraints())
        if not encoder.has_integers:
            return


def over_bits(goal: Goal, domain: Domain) -> Iterator[Formula]:
    """With no device named, a matrix unit is an unknown function."""
    kernel, other, given = goal
    floats, view = Patterns(device=""), view_of(other.type) or view_of(kernel.type)
    encoder = Encoder(domain, Vectors(), floats)
    same = (
        floats.alike(view, encoder.value(kernel, view), encoder.value(other, view))
        if view
        else encoder.same_bits(kernel, other)
    )
    yield and_(encoder.value(given), not_(same), *encoder.constraints())


def _second_opinion(query: Query, avoided: Collection[str], deadline: float) -> Answer:
    """Two configurations of one solver count as one."""
    drivers = {BUILT_IN[name].driver if name in BUILT_IN else name for name in avoided}
    if not (others := [solver for solver in DEFAULT if solver.driver not in drivers]):
        raise Unchecked("the proof has used every solver")
    with race.using(others):
        return race.solve(query, min(deadline, time.monotonic() + SECONDS))
