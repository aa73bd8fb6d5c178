"""Asynchronous copies that a ragged end masks by giving them a source size of zero."""

from __future__ import annotations

from equikern.engine.addresses import Request
from equikern.engine.code import Step
from equikern.engine.executor import Run
from equikern.engine.groups import Actors, Group
from equikern.engine.sizes import thresholds
from equikern.ir.ops import Op, Space
from equikern.ir.types import BOOL, I32
from equikern.semantics import rewrite, values
from equikern.semantics.lanes import Terms, route
from equikern.semantics.terms import Term
from equikern.semantics.values import Value


def is_masked(group: Group, step: Step) -> bool:
    """Whether this is a copy that reads all of its bytes or none, by thresholds."""

    def fits(size: Term) -> bool:
        if rewrite.op_of(size) is not Op.SELECT:
            return rewrite.bits_of(size) in (0, step.operation.data)
        return thresholds.is_threshold(size.template.children[0]) and all(map(fits, size.operands[1:]))

    sizes = group.frame[step.operands[2]] if step.operation.op is Op.COPY_ASYNC else None
    return isinstance(sizes, Terms) and all(map(fits, sizes.terms))


def copy_masked(run: Run, group: Group, step: Step) -> None:
    """A load under the mask and a store without it, so that the group stays whole for the commit that follows."""
    target, source, size = (group.frame[operand] for operand in step.operands)
    total, semantics, memory = step.operation.data, run.semantics, run.memory
    assert isinstance(total, int)
    reads = semantics.negate(semantics.apply(rewrite.plain(Op.EQ, BOOL, I32), size, 0))
    members, guard = group.where(reads, semantics)
    words: list[Value] = [0] * (total // 4)
    with memory.recording() as log:
        if len(members):
            readers, wanted = (
                Actors(group.threads[members], guard),
                Request(Space.GLOBAL, total, total, False, step.span),
            )
            loaded = memory.load(readers, values.take(source, route(members)), 0, wanted, 4, step)
            spread = (values.merge(len(group.threads), [(None, 0), (members, word)], 32) for word in loaded)
            words = [semantics.select(reads, word, 0, 32) for word in spread]
        memory.store(group, target, 0, Request(Space.SHARED, total, total, True, step.span), words, step)
    run.queues.start([(site, access) for site, access in log if site.region.writable], "copy")
