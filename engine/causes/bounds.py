"""The bound that leaves work undone: a count that is rounded down, or the guard of a store that never happens."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from equikern.engine.causes.slices import Slices
from equikern.engine.causes.trail import Trail
from equikern.ir.contract import Launch, Pointer
from equikern.ir.ops import Op
from equikern.ir.program import Immediate, Instruction
from equikern.ir.source import Span
from equikern.ir.types import BOOL
from equikern.semantics.terms import Input, Term, subterms

_WRITES = Op.STORE, Op.STORE_TILE, Op.ATOMIC


def short_count(launches: list[Launch], trail: Trail) -> Span | None:
    """The division that explains why the kernel's element takes in fewer inputs than the other side's."""
    span = next((span for launch in launches for span in _floors(Slices(launch.kernel), trail)), None)
    return span if span and trail.sides and _reads(trail.sides[0]) < _reads(trail.sides[1]) else None


def skipping_guard(launches: list[Launch], tensor: str, trail: Trail) -> Span | None:
    """Why an element of the tensor is not written. If no guard turns a thread away, no store is aimed at it."""
    for launch in reversed(launches):
        slices = Slices(launch.kernel)
        if stores := list(_stores(launch, slices, tensor)):
            guards = [guard for store in stores[:8] for guard in slices.guards(store)]
            floors = set(_floors(slices, trail))
            logic = slices.behind(guards, _is_logic)
            tests = [i for i in logic if len(trail.truths.get((i.span, i.operation), ())) == 2]
            tests.sort(key=lambda test: (test.operation.op is Op.EQ, not _from_outside(slices.behind(test.operands))))
            return [*(i for i in slices.behind(guards) if i.span in floors), *tests, *stores][0].span
    return None


def last_store(launches: list[Launch], tensor: str) -> Span | None:
    """Where nothing is computed, it is the places that are wrong."""
    stores = (store for launch in reversed(launches) for store in _stores(launch, Slices(launch.kernel), tensor))
    return next((store.span for store in stores), None)


def _is_logic(instruction: Instruction) -> bool:
    return all(operand.type == BOOL for operand in instruction.operands)


def _from_outside(instructions: list[Instruction]) -> bool:
    return any(instruction.operation.op in (Op.PARAM, Op.LOAD) for instruction in instructions)


def _floors(slices: Slices, trail: Trail) -> Iterator[Span]:
    """Divisions that some condition rests on, of a size to which nothing was added to make them round up.

    One that never ran counts last: compilers test whether a quotient is zero before they compute it.
    """
    divisions = [i for i in slices.behind(slices.conditions()) if i.operation.op in (Op.DIV, Op.SHR, Op.MULHI)]
    for wanted, division in itertools.product((True, None), divisions):
        if trail.inexact.get((division.span, division.operation)) is wanted:
            dividend = slices.behind(division.operands[:1])
            sums = [i for i in dividend if i.operation.op in (Op.ADD, Op.SUB)]
            shared = not any(str(i.operation.data).startswith(("thread.", "lane")) for i in dividend)
            if (
                shared
                and _from_outside(dividend)
                and not any(isinstance(x, Immediate) for i in sums for x in i.operands)
            ):
                yield division.span


def _stores(launch: Launch, slices: Slices, tensor: str) -> Iterator[Instruction]:
    pairs = zip(launch.kernel.parameters, launch.arguments, strict=True)
    names = {p.name for p, fields in pairs for _, f in fields if isinstance(f, Pointer) and f.tensor == tensor}
    for store in (instruction for instruction in slices.instructions if instruction.operation.op in _WRITES):
        if any(i.operation.op is Op.PARAM and i.operation.data in names for i in slices.behind(store.operands[:1])):
            yield store


def _reads(term: Term) -> int:
    return sum(isinstance(part.head, Input) and part.type.is_float for part in subterms([term]))
