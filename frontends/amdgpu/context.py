"""What the rule for one instruction gets to work with."""

from __future__ import annotations

from collections.abc import Callable

from attrs import field, frozen

from equikern.frontends.amdgpu import syntax
from equikern.frontends.amdgpu.builder import Builder, Value, Word, known
from equikern.frontends.amdgpu.layout import Layouts
from equikern.frontends.amdgpu.target import Target
from equikern.ir.ops import Flag
from equikern.ir.program import Operand, Variable
from equikern.ir.types import Type


@frozen
class Context:
    """What holds for a whole kernel."""

    module: syntax.Module
    layouts: Layouts
    builder: Builder
    target: Target
    contracts: bool  # the back end fuses products with sums whether or not they say `contract`
    variables: dict[str, Variable] = field(factory=dict)


@frozen
class Site:
    """An instruction, with the values of its operands."""

    context: Context
    builder: Builder
    instruction: syntax.Instruction
    values: tuple[Value, ...]

    @property
    def scalars(self) -> Value:
        """The operands, each of which must be one scalar."""
        if any(len(value) != 1 for value in self.values):
            raise syntax.Unsupported("an operand that is not one scalar of at most 64 bits")
        return tuple(value[0] for value in self.values)

    @property
    def results(self) -> tuple[Type, ...]:
        """The leaves of the type that the instruction names."""
        return self.context.layouts.leaves(self.instruction.type)

    @property
    def fusable(self) -> Flag:
        return Flag.FUSABLE if self.context.contracts or self.says("contract") or self.says("fast") else Flag.NONE

    def says(self, word: str) -> bool:
        return word in self.instruction.words

    def type(self, index: int) -> syntax.Type:
        return self.context.layouts.resolve(self.instruction.operands[index].type)

    def element(self, index: int = 0) -> Type:
        return self.context.layouts.element(self.type(index))

    def scalar(self, index: int) -> Operand:
        (operand,) = self.values[index]
        return operand

    def word(self, index: int) -> Word:
        return Word(self.builder, self.scalar(index))

    def immediate(self, index: int) -> int:
        return known(self.scalar(index), f"an operand {index}")

    def each(self, rule: Callable[..., Operand], count: int | None = None) -> Value:
        """Applies a rule for scalars to the elements of the first `count` operands."""
        return tuple(rule(*elements) for elements in zip(*self.values[:count], strict=True))


Rule = Callable[[Site], Value]
