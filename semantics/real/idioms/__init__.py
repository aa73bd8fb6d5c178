"""Sequences of instructions that stand for a function over the reals, such as the one that nvcc inlines for `expf`."""

from __future__ import annotations

from attrs import evolve

from equikern.ir.ops import Op, Operation
from equikern.ir.program import Block, Immediate, Instruction, Kernel, Register
from equikern.ir.types import BOOL
from equikern.semantics.real.idioms.cleanup import clean, jump, reachable
from equikern.semantics.real.idioms.dataflow import Dataflow
from equikern.semantics.real.idioms.editor import Editor
from equikern.semantics.real.idioms.idiom import matches
from equikern.semantics.real.idioms.libdevice import LARGE_ANGLE, LIBDEVICE
from equikern.semantics.real.idioms.ocml import OCML
from equikern.semantics.real.idioms.rounding import ROUNDINGS

IDIOMS = (*LIBDEVICE, *OCML, *ROUNDINGS)


def recognise(kernel: Kernel) -> Kernel:
    """The kernel with each idiom replaced by its meaning and a NOTE. The same kernel, if it has none."""
    constants = {
        operand.bits & operand.type.mask >> 1
        for block in kernel.blocks
        for instruction in block.instructions
        for operand in instruction.operands
        if type(operand) is Immediate
    }
    idioms = [idiom for idiom in IDIOMS if any(k & idiom.type.mask >> 1 in constants for k in (idiom.key, -idiom.key))]
    if not idioms:
        return kernel
    flow = Dataflow(kernel)
    if LARGE_ANGLE in constants:
        blocks = reachable([_without_large_angles(flow, block) for block in kernel.blocks])
        flow = Dataflow(evolve(kernel, blocks=tuple(blocks)))
    found = list(matches(flow, idioms))
    if not found:
        return kernel
    editor = Editor(flow)
    for match in found:
        editor.apply(match)
    return evolve(kernel, blocks=tuple(clean(editor.blocks())))


def _without_large_angles(flow: Dataflow, block: Block) -> Block:
    """sinf and cosf reduce a large angle in a loop over a table, which no idiom matches. That way is refused."""
    condition = flow.conditions.get(block.label)
    if condition is None:
        return block
    test = flow.graph[condition]
    if test.op is not Op.FLE or flow.graph.value(test.operands[0]) != LARGE_ANGLE:
        return block
    *body, branch = block.instructions
    large, negated = Register(f"#large{block.label}", BOOL), condition & 1
    body += (
        Instruction(Operation(Op.XOR, BOOL), (large,), (*branch.operands, Immediate(negated, BOOL)), branch.span),
        Instruction(Operation(Op.UNSUPPORTED, data="sinf or cosf of 105615 or more"), (), (), branch.span, large),
    )
    return jump(block.label, tuple(body), block.targets[1 - negated], branch)
