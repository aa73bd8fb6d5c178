"""Joins each barrier with the fences around it. `s_barrier` only waits, where the IR's barrier also orders memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import attrs

from equikern.ir.ops import Op, Operation, Order, Scope, Space
from equikern.ir.program import Instruction

_UNFENCED = "an `s_barrier` with no release fence before it and acquire fence after it orders memory all the same"


def join_fences(instructions: Sequence[Instruction]) -> list[Instruction]:
    joined: list[list[Instruction]] = [[instruction] for instruction in instructions]
    for index, barrier in enumerate(instructions):
        if barrier.operation.op is not Op.BARRIER:
            continue
        before = list(_fences(instructions, range(index - 1, -1, -1), Order.ACQUIRE))
        after = list(_fences(instructions, range(index + 1, len(instructions)), Order.RELEASE))
        if not (before and after):
            joined[index].append(Instruction(Operation(Op.NOTE, data=_UNFENCED), (), (), barrier.span))
            continue
        sides = [{instructions[at].operation.space for at in side} for side in (before, after)]
        spaces = {space for space in (Space.SHARED, Space.GLOBAL) if all({space, None} & side for side in sides)}
        if len(spaces) == 1:
            joined[index] = [attrs.evolve(barrier, operation=attrs.evolve(barrier.operation, space=spaces.pop()))]
        for at in before + after:
            fence = instructions[at].operation
            if fence.scope is Scope.BLOCK and fence.order in (Order.ACQUIRE, Order.RELEASE):
                joined[at] = []
    return [instruction for group in joined for instruction in group]


def _fences(instructions: Sequence[Instruction], walk: Iterable[int], wrong: Order) -> Iterator[int]:
    """Those that the walk meets before anything else that has an effect."""
    for index in walk:
        operation = instructions[index].operation
        if operation.op is Op.FENCE and operation.scope >= Scope.BLOCK and operation.order is not wrong:
            yield index
        elif not operation.op.is_pure:
            return
