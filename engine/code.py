"""A kernel as the executor runs it: numbered registers, and straight segments in scheduling order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter

from attrs import define, evolve, field

from equikern.ir import flow
from equikern.ir.ops import Op, Operation
from equikern.ir.program import Block, Immediate, Instruction, Kernel, Operand
from equikern.ir.source import Span
from equikern.semantics.symbolic import Function
from equikern.semantics.values import Value


@define
class Step:
    """An instruction over register numbers. `function` is set for a pure one, once it has run."""

    operation: Operation
    results: tuple[int, ...]
    operands: tuple[int, ...]
    span: Span
    predicate: int | None
    function: Function | None = None
    fetch: Callable[[Mapping[int, Value]], Sequence[Value]] = field(init=False, eq=False, repr=False)

    @fetch.default
    def _fetcher(self) -> Callable[[Mapping[int, Value]], Sequence[Value]]:
        """From a frame to the operands' values."""
        numbers = self.operands
        return itemgetter(*numbers) if len(numbers) > 1 else lambda frame: [frame[number] for number in numbers]


@define
class Segment:
    """Threads can wait only at the start of a segment, and only if `gated`: the first step may need other threads."""

    steps: list[Step]
    gated: bool = False
    branch: Step | None = None
    targets: tuple[int, ...] = ()  # none, to exit
    writes: frozenset[int] = field(init=False)

    @writes.default
    def _written(self) -> frozenset[int]:
        return frozenset(result for step in self.steps for result in step.results)


class Code:
    def __init__(self, kernel: Kernel, gated: Callable[[Operation], bool]) -> None:
        self.kernel = kernel
        self.operands: list[Operand] = []
        self._numbers: dict[Operand, int] = {}
        blocks = {piece.label: piece for block in kernel.blocks for piece in _cut(block, gated)}
        order = flow.schedule_order(kernel.blocks[0].label, {label: block.targets for label, block in blocks.items()})
        place = {label: number for number, label in enumerate(order)}
        self.segments = [self._segment(blocks[label], place.__getitem__, gated) for label in order]
        self.constants = {n: operand.bits for operand, n in self._numbers.items() if isinstance(operand, Immediate)}

    def _number(self, operand: Operand) -> int:
        number = self._numbers.setdefault(operand, len(self.operands))
        if number == len(self.operands):
            self.operands.append(operand)
        return number

    def _step(self, instruction: Instruction) -> Step:
        return Step(
            instruction.operation,
            tuple(map(self._number, instruction.results)),
            tuple(map(self._number, instruction.operands)),
            instruction.span,
            None if instruction.predicate is None else self._number(instruction.predicate),
        )

    def _segment(self, block: Block, place: Callable[[str], int], gated: Callable[[Operation], bool]) -> Segment:
        *steps, last = map(self._step, block.instructions)
        waits = bool(steps) and gated(steps[0].operation)
        return Segment(steps, waits, last if last.operation.op is Op.BRANCH else None, tuple(map(place, block.targets)))

    @cached_property
    def exits(self) -> dict[int, tuple[int, int]]:
        """For each branch out of a loop, the loop's head and the target that leaves it. Loops are contiguous."""
        ends = {target: pc for pc, segment in enumerate(self.segments) for target in segment.targets if target <= pc}
        found = {}
        for head, end in sorted(ends.items()):
            for pc in range(head, end + 1):
                outside = [target for target in self.segments[pc].targets if not head <= target <= end]
                if self.segments[pc].branch and len(outside) == 1:
                    found[pc] = head, outside[0]
        return found

    @cached_property
    def live(self) -> list[int]:
        """For each segment, a mask of the registers that may still be read."""
        reads, writes = [], []
        for segment in self.segments:
            read = written = 0
            for step in (*segment.steps, segment.branch) if segment.branch else segment.steps:
                for operand in step.operands if step.predicate is None else (*step.operands, step.predicate):
                    read |= 1 << operand & ~written
                for result in step.results if step.predicate is None else ():
                    written |= 1 << result
            reads.append(read)
            writes.append(written)
        return flow.liveness(reads, writes, [segment.targets for segment in self.segments])

    @cached_property
    def steps(self) -> list[Step]:
        return [step for segment in self.segments for step in (*segment.steps, segment.branch) if step]

    @cached_property
    def operations(self) -> set[Operation]:
        return {step.operation for step in self.steps}

    @cached_property
    def ops(self) -> set[Op]:
        return {operation.op for operation in self.operations}

    @cached_property
    def used(self) -> set[int]:
        """The registers that an effect or a branch depends on."""
        sources: dict[int | None, list[int]] = defaultdict(list)
        for step in self.steps:
            reads = step.operands if step.predicate is None else (*step.operands, step.predicate)
            sources[step.results[0] if step.operation.op.is_pure else None] += reads
        found, pending = set[int](), sources[None]
        while pending:
            if (number := pending.pop()) not in found:
                found.add(number)
                pending += sources[number]
        return found


def _cut(block: Block, gated: Callable[[Operation], bool]) -> Iterator[Block]:
    """Start a block at each instruction that may wait. If it is predicated, branch around it."""
    label, body = block.label, []
    for number, instruction in enumerate(block.instructions):
        if not gated(instruction.operation):
            body.append(instruction)
            continue
        gate, after = f"{block.label} {number}", f"{block.label} {number} done"
        jump = Instruction(Operation(Op.JUMP), (), (), instruction.span)
        if instruction.predicate is None:
            yield Block(label, (*body, jump), (gate,))
            label, body = gate, [instruction]
        else:
            branch = Instruction(Operation(Op.BRANCH), (), (instruction.predicate,), instruction.span)
            yield Block(label, (*body, branch), (gate, after))
            yield Block(gate, (evolve(instruction, predicate=None), jump), (after,))
            label, body = after, []
    yield Block(label, tuple(body), block.targets)
