"""Writes the meaning of each match into the kernel, over the value that the sequence computes."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve

from equikern.ir.ops import Op, Operation
from equikern.ir.program import Block, Immediate, Instruction, Operand, Register
from equikern.ir.source import Span
from equikern.ir.types import Type, integer
from equikern.semantics.real.idioms.cleanup import jump
from equikern.semantics.real.idioms.dataflow import Dataflow, Site
from equikern.semantics.real.idioms.graph import Ref
from equikern.semantics.real.idioms.idiom import Match, evaluate
from equikern.semantics.real.idioms.values import Value, where


class _Code:
    """Makes values by emitting the instructions that compute them."""

    def __init__(self, names: Iterator[str], span: Span) -> None:
        self.names, self.span = names, span
        self.instructions: list[Instruction] = []

    def constant(self, value: int, bits: int) -> Immediate:
        return Immediate(value, integer(bits))

    def make(self, operation: Operation, *operands: Operand) -> Register:
        assert operation.type
        register = Register(next(self.names), operation.type)
        self.instructions.append(Instruction(operation, (register,), operands, self.span))
        return register

    def value(self, operand: Operand) -> int | None:
        return operand.bits if isinstance(operand, Immediate) else None

    def assign(self, register: Register, value: Value, predicate: Register | None = None) -> None:
        """The value's own instruction writes the register, if it is the last."""
        if self.instructions and self.instructions[-1].results == (value.handle,):
            self.instructions[-1] = evolve(self.instructions[-1], results=(register,), predicate=predicate)
        else:
            copy = Operation(Op.COPY, value.type)
            self.instructions.append(Instruction(copy, (register,), (value.handle,), self.span, predicate))


def _flipped(value: Value, flip: int) -> Value:
    if not flip:
        return value
    return -value if value.type.is_float else value ^ 1 << (value.type.bits - 1)


class Editor:
    def __init__(self, flow: Dataflow) -> None:
        self.flow = flow
        self._names = (f"#idiom{number}" for number in itertools.count())
        self._arguments: dict[Ref, Register] = {}
        self._notes: dict[str, Instruction] = {}
        self._done: set[Ref] = set()
        self._replaced: set[tuple[str, int]] = set()
        self._results: dict[tuple[str, int], list[Instruction]] = defaultdict(list)  # each goes after an instruction
        self._copies: dict[tuple[str, int], list[Instruction]] = defaultdict(list)  # and these after those
        self._detours: dict[tuple[str, str], list[Instruction]] = defaultdict(list)

    def apply(self, match: Match) -> None:
        node = match.result & ~1
        if node not in self._done:
            self._done.add(node)
            for site in self.flow.sites[node]:
                if site.join or site.after >= 0:
                    self._overwrite(site, match)

    def _instruction(self, site: Site) -> Instruction:
        return self.flow.blocks[site.block].instructions[-1 if site.join else max(site.after, 0)]

    def _argument(self, code: _Code, ref: Ref, type: Type) -> Value:
        if (literal := self.flow.graph.value(ref)) is not None:
            return Value(code, Immediate(literal, type), type)
        return _flipped(Value(code, self._copy(ref & ~1, type), type), ref & 1)

    def _copy(self, node: Ref, type: Type) -> Register:
        """Taken wherever the value is computed: its own register may be overwritten before the sequence ends."""
        if node not in self._arguments:
            self._arguments[node] = Register(next(self._names), type)
            for site in self.flow.sites[node]:
                if not site.fused and not site.join:
                    code = _Code(self._names, self._instruction(site).span)
                    code.assign(self._arguments[node], _flipped(Value(code, site.register, type), site.ref & 1))
                    self._copies[site.block, site.after] += code.instructions
        return self._arguments[node]

    def _overwrite(self, site: Site, match: Match) -> None:
        idiom, original = match.idiom, self._instruction(site)
        partial = idiom.when is not None and not self._is_certain(site, match)
        if partial and site.fused:
            return
        code = _Code(self._names, original.span)
        self._notes.setdefault(idiom.note, Instruction(Operation(Op.NOTE, data=idiom.note), (), (), original.span))
        arguments = [self._argument(code, ref, idiom.type) for ref in match.arguments]
        value = _flipped(idiom.meaning(*arguments), (site.ref ^ match.result) & 1)
        if partial and idiom.when:
            value = where(idiom.when(*arguments), value, Value(code, site.register, value.type))
        if site.fused:
            self._replaced.add((site.block, site.after))
            code.assign(site.register, value + Value(code, original.operands[2], value.type), original.predicate)
            self._results[site.block, site.after][:0] = code.instructions
            return
        code.assign(site.register, value)
        place = self._detours[site.block, site.join] if site.join else self._results[site.block, site.after]
        place += code.instructions

    def _is_certain(self, site: Site, match: Match) -> bool:
        """Whether a thread that fails the idiom's condition has been refused before it gets here."""
        assert match.idiom.when
        condition = evaluate(self.flow.graph, match.idiom, match.idiom.when, *match.arguments)
        refusals = self.flow.refused.get(condition ^ 1, ()) if condition is not None else ()
        return any(label != site.block and self.flow.dominators.dominates(label, site.block) for label in refusals)

    def blocks(self) -> list[Block]:
        dominators = self.flow.dominators
        blocks = [self._edited(block) for block in self.flow.blocks.values() if block.label in dominators.rank]
        places = {block.label: block.label for block in blocks}  # a detour stands where its branch does
        for (fork, join), code in sorted(self._detours.items(), key=lambda item: -dominators.rank[item[0][0]]):
            label = next(self._names)
            for index, block in enumerate(blocks):
                if join in block.targets and dominators.dominates(fork, places[block.label]):
                    blocks[index] = evolve(block, targets=tuple(label if t == join else t for t in block.targets))
            position = next(index for index, block in enumerate(blocks) if block.label == join)
            blocks.insert(position, jump(label, tuple(code), join, code[0]))
            places[label] = fork
        start = jump(next(self._names), tuple(self._notes.values()), dominators.order[0], blocks[0].instructions[0])
        return [start, *blocks]

    def _edited(self, block: Block) -> Block:
        label, body = block.label, list(self._copies.get((block.label, -1), ()))
        for index, instruction in enumerate(block.instructions):
            if (label, index) not in self._replaced:
                body.append(instruction)
            body += (*self._results.get((label, index), ()), *self._copies.get((label, index), ()))
        condition = self.flow.conditions.get(label)
        if condition is not None and (taken := self.flow.graph.value(condition)) is not None:
            return jump(label, tuple(body[:-1]), block.targets[1 - taken], body[-1])
        return evolve(block, instructions=tuple(body))
