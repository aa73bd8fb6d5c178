"""What it means when no thread can run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from equikern.engine.groups import Group
from equikern.engine.sync.ordering import Moment
from equikern.engine.sync.spins import POLLS
from equikern.ir.ops import Op, Space

if TYPE_CHECKING:
    from equikern.engine.executor import Run


def resolve(run: Run) -> None:
    """Let threads go on that wait only for the executor's own reasons. If there are none, they wait for ever."""
    if run.rendezvous.join_apart() or run.atomics.relent():
        run.progress()
        return
    for group in run.groups:
        step = run.next_step(group)
        run.require_unguarded(group, step.span)
        if step.operation.op in (Op.LOAD, Op.ATOMIC) and step.operation.space is not Space.SHARED:
            run.require_whole_grid()
    time, never = run.ordering.now + 1, "waits for something that never comes"
    moments = [Moment(group.threads, time, never, run.next_step(group).span) for group in run.groups]
    if all(_has_converged(run, group) for group in run.groups):
        run.fail("deadlock", "threads wait for ever", moments)
    else:
        run.fail("divergence", "the lanes of a wave part before they must meet", moments)
    run.groups.clear()  # no input is in this case


def _has_converged(run: Run, group: Group) -> bool:
    return run.next_step(group).operation.op in (*POLLS, Op.AWAIT) or bool(run.barriers.inside[group.threads].all())
