"""Beyond the block: clusters, the barrier of a cooperative grid, and launches that overlap."""

from __future__ import annotations

import functools

from attrs import evolve

from equikern.frontends.ptx.builder import constant, operation
from equikern.frontends.ptx.context import DERIVED, Context, rule
from equikern.frontends.ptx.rules.memory import ORDERS
from equikern.ir.ops import PEER, Flag, Op, Order, Scope
from equikern.ir.program import Block, Instruction, Operand, Register
from equikern.ir.types import I32

_DRIVER = "the word behind %envreg1 and %envreg2 is used only as the grid barrier of cooperative groups"
_FLIPPED = 1 << 31  # that barrier is open once this bit of its word has changed


def _per_cluster(c: Context, op: Op, name: str, axis: str) -> Operand:
    return c.compute(op, c.special(f"{name}.{axis}"), c.special(f"cluster_dim.{axis}"))


def _rank(c: Context) -> Operand:
    rank: Operand = constant(0)
    for axis in "zyx":
        scaled = c.compute(Op.MUL, c.special(f"cluster_dim.{axis}"), rank)
        rank = c.compute(Op.ADD, scaled, _per_cluster(c, Op.REM, "block", axis))
    return rank


def _size(c: Context) -> Operand:
    return functools.reduce(functools.partial(c.compute, Op.MUL), (c.special(f"cluster_dim.{axis}") for axis in "xyz"))


def _driver_word(c: Context) -> Operand:
    """Either half of its address: zero unless the launch is cooperative."""
    c.note(_DRIVER)
    return c.special("cooperative")


_BY_AXIS = {"clusterid": (Op.DIV, "block"), "nclusterid": (Op.DIV, "grid_dim"), "cluster_ctaid": (Op.REM, "block")}
DERIVED.update(
    {
        f"%{register}.{axis}": functools.partial(_per_cluster, op=op, name=name, axis=axis)
        for register, (op, name) in _BY_AXIS.items()
        for axis in "xyz"
    }
)
DERIVED.update({"%cluster_ctarank": _rank, "%cluster_nctarank": _size})
DERIVED.update(dict.fromkeys(("%envreg1", "%envreg2"), _driver_word))


@rule("mapa")
def map_address(c: Context) -> None:
    c.has("shared::cluster")
    type = c.kind(("u32", "u64")).element
    address, rank = c.inputs(type, I32)
    own = c.compute(Op.AND, address, ~(I32.mask & -PEER))
    c.output(c.compute(Op.ADD, own, c.resize(c.compute(Op.MUL, c.compute(Op.ADD, rank, 1), PEER), type)))


@rule("getctarank")
def rank_of_address(c: Context) -> None:
    c.has("shared::cluster")
    window = c.compute(Op.DIV, c.resize(c.inputs(c.kind(("u32", "u64")).element)[0], I32), PEER)
    c.output(c.select(c.compute(Op.EQ, window, 0), _rank(c), c.compute(Op.SUB, window, 1)))


@rule("barrier.cluster.arrive", "barrier.cluster.wait")
def barrier(c: Context) -> None:
    c.operands(0)
    op, order = (Op.ARRIVE, Order.RELEASE) if c.name.endswith("arrive") else (Op.AWAIT, Order.ACQUIRE)
    flags = c.flags({"aligned": Flag.ALIGNED})
    c.emit(operation(op, flags=flags, order=c.choose(ORDERS, order), scope=Scope.CLUSTER))


@rule("griddepcontrol")
def depend(c: Context) -> None:
    """To let the next launch start promises it nothing: it may start at any time, and must wait."""
    c.operands(0)
    if c.choose({"wait": True, "launch_dependents": False}):
        c.emit(operation(Op.WAIT, data="launch"), constant(0))


def with_grid_barriers(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    """An atomic add to the driver's word is an arrival at the grid's barrier, and a load of it is a wait."""
    instructions = [instruction for block in blocks for instruction in block.instructions]
    pointers: set[Operand] = {i.results[0] for i in instructions if i.operation.data == "cooperative" and i.results}
    while pointers and (more := _derived(instructions, pointers) - pointers):
        pointers |= more
    if not pointers:
        return blocks
    return tuple(
        evolve(block, instructions=tuple(new for old in block.instructions for new in _as_barrier(old, pointers)))
        for block in blocks
    )


def _derived(instructions: list[Instruction], sources: set[Operand]) -> set[Register]:
    computed = (instruction for instruction in instructions if instruction.operation.op.is_pure)
    return {result for i in computed if not sources.isdisjoint(i.operands) for result in i.results}


def _as_barrier(instruction: Instruction, pointers: set[Operand]) -> list[Instruction]:
    old = instruction.operation
    arrives = old.op is Op.ATOMIC and old.data is Op.ADD
    if old.space is None or pointers.isdisjoint(instruction.operands):
        return [instruction]
    if not (arrives or old.op is Op.LOAD) or old.type != I32 or instruction.operands[0] not in pointers:
        return [
            evolve(
                instruction, operation=operation(Op.UNSUPPORTED, data="this use of %envreg"), results=(), operands=()
            )
        ]
    step = operation(
        Op.ARRIVE if arrives else Op.AWAIT, order=old.order if old.scope is Scope.DEVICE else Order.RELAXED
    )
    seen = constant(0 if arrives else _FLIPPED)
    return [
        evolve(instruction, operation=step, results=(), operands=()),
        *(evolve(instruction, operation=operation(Op.COPY, I32), operands=(seen,)) for _ in instruction.results),
    ]
