"""Asking a solver other than those that the proof relied on."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping
from pathlib import Path

from equikern.backends import race, scripts
from equikern.backends.query import Answer, Query, SolverError
from equikern.backends.solvers import BUILT_IN, DEFAULT
from equikern.checker.certificate import Obligation, Refused
from equikern.checker.ring import Unchecked
from equikern.checker.table import Goal
from equikern.ir.source import Stuck
from equikern.semantics.domain import Domain
from equikern.semantics.terms import Constant, Taint, Term

OBLIGATION, GOAL = 10.0, 3.0  # seconds for one query


def confirm_obligation(obligation: Obligation, deadline: float) -> None:
    try:
        query, _ = scripts.parse(f"{obligation.script}(check-sat)", Path("its script"))
    except SolverError as error:
        raise Refused(f"the obligation from {obligation.origin} is malformed: {error}") from None
    answer = _second_opinion(query, [obligation.solver], min(deadline, time.monotonic() + OBLIGATION))
    if answer.sat:
        raise Refused(f"{answer.solver} finds the obligation from {obligation.origin} to be satisfiable")
    if not answer.unsat:
        raise Unchecked(f"no solver but {obligation.solver} settles it")


def confirm_goal(
    goal: Goal, domain: Domain, readings: Mapping[Constant, Term], avoided: Collection[str], deadline: float
) -> None:
    """The goal is encoded afresh, so nothing rests on a stored query's meaning what it should."""
    from equikern.backends.printer import to_query
    from equikern.semantics.smt.encoder import Encoder
    from equikern.semantics.smt.floats import Reals
    from equikern.semantics.smt.goals import differ
    from equikern.semantics.smt.integers import Vectors, Wholes
    from equikern.semantics.smt.logic import and_

    if goal[1].template.taint & Taint.GARBAGE:  # the encoding would give both sides the same garbage
        raise Unchecked("the reference may read garbage")
    for integers in Wholes(), Vectors():
        reals = Reals(integers)
        encoder = Encoder(domain, integers, reals, readings=readings)
        try:
            query = to_query(and_(differ(encoder, reals, *goal), *encoder.constraints()), "a goal", "goal")
        except Stuck as stuck:
            raise Unchecked(stuck.message) from None
        answer = _second_opinion(query, avoided, min(deadline, time.monotonic() + GOAL))
        if answer.unsat:
            return
        if answer.sat or not encoder.has_integers:  # a model refutes nothing: exp and its like are unknown to it
            break
    raise Unchecked("no further solver proves it")


def _second_opinion(query: Query, avoided: Collection[str], deadline: float) -> Answer:
    """Two configurations of one solver count as one."""
    drivers = {BUILT_IN[name].driver if name in BUILT_IN else name for name in avoided}
    if not (others := [solver for solver in DEFAULT if solver.driver not in drivers]):
        raise Unchecked("the proof has used every solver")
    with race.using(others):
        return race.solve(query, deadline)
