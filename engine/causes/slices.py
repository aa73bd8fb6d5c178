"""Which instructions of a kernel a register comes from, and which conditions an instruction runs under."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from equikern.ir.ops import Op
from equikern.ir.program import Block, Instruction, Kernel, Operand, Register


class Slices:
    def __init__(self, kernel: Kernel) -> None:
        self._blocks = {block.label: block for block in kernel.blocks}
        self.instructions = [instruction for block in kernel.blocks for instruction in block.instructions]
        self._writers: dict[Operand | None, list[Instruction]] = defaultdict(list)
        for instruction in self.instructions:
            for result in instruction.results:
                self._writers[result].append(instruction)

    def behind(
        self, roots: Iterable[Operand | None], through: Callable[[Instruction], bool] = lambda i: i.operation.op.is_pure
    ) -> list[Instruction]:
        """The instructions that these are computed by, nearest first."""
        pending = [root for root in dict.fromkeys(roots) if isinstance(root, Register)]
        seen, found = set(pending), []
        for register in pending:
            for instruction in self._writers[register]:
                found.append(instruction)
                for operand in instruction.operands if through(instruction) else ():
                    if isinstance(operand, Register) and operand not in seen:
                        seen.add(operand)
                        pending.append(operand)
        return found

    def conditions(self) -> list[Operand | None]:
        """Of all branches and predicated instructions."""
        return [i.operands[0] if i.operation.op is Op.BRANCH else i.predicate for i in self.instructions]

    def addresses(self) -> list[Operand]:
        accesses = (i for i in self.instructions if i.operation.space or i.operation.op is Op.COPY_ASYNC)
        return [operand for access in accesses for operand in access.operands[:2]]

    def guards(self, instruction: Instruction) -> Iterator[Operand | None]:
        """Its predicate, then from the inside out the conditions of branches that lead to it on one side only."""
        yield instruction.predicate
        (home,) = (b for b in self._blocks.values() if any(other is instruction for other in b.instructions))
        for block in reversed(self._blocks.values()):
            last = block.instructions[-1]
            if last.operation.op is Op.BRANCH and len({self._leads(to, home, block) for to in block.targets}) == 2:
                yield last.operands[0]

    def _leads(self, label: str, goal: Block, avoided: Block) -> bool:
        pending, seen = [label], {label}
        for label in pending:
            if label == goal.label:
                return True
            fresh = set(self._blocks[label].targets) - seen if label != avoided.label else set()
            seen |= fresh
            pending += fresh
        return False
