"""Removes what a recognised sequence leaves behind: values that nothing reads, and branches around nothing."""

from __future__ import annotations

from attrs import evolve

from equikern.ir.ops import Op, Operation
from equikern.ir.program import Block, Instruction, Register
from equikern.semantics.real.idioms.dataflow import Dominators

_REMOVABLE = frozenset(op for op in Op if op.is_pure) | {Op.ADDRESS}


def clean(blocks: list[Block]) -> list[Block]:
    while True:
        blocks = _without_dead_values(reachable(blocks))
        shortened = _without_idle_branches(blocks)
        if all(old.targets == new.targets for old, new in zip(blocks, shortened, strict=True)):
            return blocks
        blocks = shortened


def reachable(blocks: list[Block]) -> list[Block]:
    found = Dominators({block.label: block for block in blocks}).rank
    return [block for block in blocks if block.label in found]


def jump(label: str, body: tuple[Instruction, ...], target: str, model: Instruction) -> Block:
    """A block that ends in a jump, with the span of `model`."""
    return Block(label, (*body, Instruction(Operation(Op.JUMP), (), (), model.span)), (target,))


def _without_dead_values(blocks: list[Block]) -> list[Block]:
    live_in: dict[str, set[str]] = {block.label: set() for block in blocks}
    live_out: dict[str, set[str]] = {}
    kept: dict[str, list[Instruction]] = {}
    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            after = set[str]().union(*(live_in[target] for target in block.targets))
            if live_out.get(block.label) != after:
                changed, live_out[block.label] = True, after
                kept[block.label], live_in[block.label] = _needed(block, set(after))
    return [evolve(block, instructions=tuple(kept[block.label])) for block in blocks]


def _needed(block: Block, live: set[str]) -> tuple[list[Instruction], set[str]]:
    kept = []
    for instruction in reversed(block.instructions):
        if instruction.operation.op in _REMOVABLE and instruction.results[0].name not in live:
            continue
        kept.append(instruction)
        if instruction.predicate:
            live.add(instruction.predicate.name)
        else:
            live.difference_update([result.name for result in instruction.results])
        live.update([operand.name for operand in instruction.operands if isinstance(operand, Register)])
    return kept[::-1], live


def _without_idle_branches(blocks: list[Block]) -> list[Block]:
    onward = {block.label: block.targets[0] for block in blocks if len(block.instructions) == len(block.targets) == 1}

    def destination(label: str) -> str:
        seen = set()
        while label in onward and label not in seen:
            seen.add(label)
            label = onward[label]
        return min(seen) if label in seen else label

    def shortened(block: Block) -> Block:
        targets = tuple(map(destination, block.targets))
        if len(targets) == 2 and targets[0] == targets[1]:
            return jump(block.label, block.instructions[:-1], targets[0], block.instructions[-1])
        return evolve(block, targets=targets)

    return [shortened(block) for block in blocks]
