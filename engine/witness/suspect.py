"""Where a kernel most likely goes wrong, judged by the values that it shares with the other side at a witness."""

from __future__ import annotations

import numpy as np

from equikern.engine.goals import Goal
from equikern.ir.source import Span
from equikern.semantics.evaluate import Doubles, Plan, Point
from equikern.semantics.evaluate.arithmetic import Values
from equikern.semantics.evaluate.plan import Step
from equikern.semantics.terms import Term

_CLOSE = 1e-5


def suspect(goal: Goal, point: Point) -> Span | None:
    """Where a NaN is born; else the last step that turns values which the other side has into one which it lacks."""
    (root, values), (_, others) = (_trace(term, goal, point) for term in (goal.kernel, goal.other))
    known = np.sort(np.abs(np.concatenate(list(others.values()))))
    if np.isnan(values[root]).any():
        wrong = {step for step, own in values.items() if np.isnan(own).any()}
    else:
        wrong = {step for step, own in values.items() if not _among(np.abs(own), known)}
    reached = {root}
    for step in reversed(values):
        if step in reached:
            reached.update(edge.step for edge in step.edges if edge.step in wrong and _is_computed(edge.step))
    placed = {step for step in reached if step.template.span}
    if not placed:  # a choice between right values: its condition is wrong
        placed = {step for step in values if step.template.span and step.template.type.bits == 1}
    sources = [step for step in placed if not any(edge.step in placed for edge in step.edges)]
    return max(sources, key=lambda step: step.template.serial).template.span if sources else None


def _is_computed(step: Step) -> bool:
    """A constant or a condition that the other side lacks is no sign of a fault."""
    return bool(step.template.support) and step.template.type.bits > 1


def _trace(term: Term, goal: Goal, point: Point) -> tuple[Step, dict[Step, Values]]:
    plan, values = Plan([term], [goal.view]), {}
    plan.run([point], Doubles(), lambda step, _, result: values.update({step: result.ravel()[:4096].astype(float)}))
    return plan.roots[0].step, values


def _among(values: Values, known: Values) -> bool:
    above = np.searchsorted(known, values * (1 - _CLOSE)).clip(max=len(known) - 1)
    return bool(np.isclose(known[above], values, rtol=2 * _CLOSE, atol=0).all())
