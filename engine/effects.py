"""What each instruction does that is neither pure nor needs other threads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from equikern.engine.addresses import Request
from equikern.engine.code import Step
from equikern.engine.groups import Group
from equikern.ir.contract import ByValue, Field, Pointer, Semantics
from equikern.ir.ops import Flag, Op, Operation
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, Type
from equikern.semantics import values
from equikern.semantics.affine import Affine
from equikern.semantics.integers import wrapped
from equikern.semantics.lanes import Terms
from equikern.semantics.rewrite import plain
from equikern.semantics.symbolic import Concrete
from equikern.semantics.values import Value

if TYPE_CHECKING:
    from equikern.engine.executor import Run

Effect = Callable[..., Sequence[Value] | None]  # of the run, the group, the step and the operands' values


def type_of(step: Step) -> Type:
    assert step.operation.type is not None
    return step.operation.type


def request(step: Step, count: int, writes: bool) -> Request:
    assert step.operation.space is not None
    size = type_of(step).bits // 8
    if step.operation.align < size:
        raise Stuck("an access that need not be aligned to its elements", step.span)
    return Request(step.operation.space, size * count, step.operation.align, writes, step.span)


def _special(run: Run, group: Group, step: Step) -> list[Value]:
    return [values.of_number(run.team.special(str(step.operation.data), group.threads), type_of(step).bits)]


def _field(run: Run, field: Field) -> tuple[Value, int]:
    """A field's value and its bytes."""
    problem = run.problem
    if isinstance(field, Pointer):
        offset = problem.number(field.offset) * problem.buffers[field.tensor].dtype.size if field.offset else 0
        return run.memory.addresses.of_tensor(field.tensor) + offset, 8
    if isinstance(field, ByValue):
        buffer = problem.buffers[field.tensor]
        run.memory.notice_scalar(buffer)
        return run.contents.read(run.semantics, buffer, Affine({}), 1), buffer.dtype.size
    return problem.value(field.value, field.dtype), field.dtype.size


def _param(run: Run, group: Group, step: Step, start: int) -> list[Value]:
    number = [parameter.name for parameter in run.launch.kernel.parameters].index(str(step.operation.data))
    fields = [(offset, *_field(run, field)) for offset, field in run.launch.arguments[number]]

    def piece(start: int, size: int) -> Value:
        for offset, value, width in fields:
            if offset <= start and start + size <= offset + width:
                return values.extract(value, 8 * width, 8 * (start - offset), 8 * size)
        if size == 1:
            return values.undefined(type_of(step), "it is padding in a structure", step.span)
        return values.pack([piece(start, size // 2), piece(start + size // 2, size // 2)], 4 * size)

    return [piece(start, max(type_of(step).bits // 8, 1))]


def _call(run: Run, group: Group, step: Step, *operands: Value) -> None:
    raise Stuck(f"{step.operation.data} is only declared: say what it computes under `externs`", step.span)


def _note(run: Run, group: Group, step: Step) -> None:
    rounds = run.problem.contract.semantics is not Semantics.REAL and not isinstance(run.semantics, Concrete)
    if rounds and Flag.REAL_ONLY in step.operation.flags:
        raise Stuck(str(step.operation.data), step.span)
    run.problem.proof.assume(str(step.operation.data))


def _load(run: Run, group: Group, step: Step, address: Value, displacement: int) -> list[Value]:
    wanted = request(step, len(step.results), writes=False)
    return run.memory.load(group, address, displacement, wanted, wanted.size // len(step.results), step)


def _store(run: Run, group: Group, step: Step, address: Value, displacement: int, *elements: Value) -> None:
    run.memory.store(group, address, displacement, request(step, len(elements), writes=True), elements, step)


def _atomic(run: Run, group: Group, step: Step, address: Value, displacement: int, *operands: Value) -> list[Value]:
    operation, type, semantics = step.operation, type_of(step), run.semantics
    if any(result in run.code.used for result in step.results) and not isinstance(semantics, Concrete):
        raise Stuck("what an atomic operation returns depends on the schedule", step.span)

    def compare(op: Op, a: Value, b: Value) -> Value:
        return semantics.apply(plain(op, BOOL, type), a, b)

    def add(a: Value, b: int) -> Value:
        return semantics.apply(plain(Op.ADD, type), a, b & type.mask)

    def choose(condition: Value, a: Value, b: Value) -> Value:
        return semantics.select(condition, a, b, type.bits)

    named: dict[object, Callable[..., Value]] = {
        "exchange": lambda old, new: new,
        "cas": lambda old, expected, new: choose(compare(Op.EQ, old, expected), new, old),
        "inc": lambda old, limit: choose(compare(Op.LT, old, limit), add(old, 1), 0),
        "dec": lambda old, limit: choose(compare(Op.LT, add(old, -1), limit), add(old, -1), limit),
    }
    if isinstance(operation.data, Op):
        arithmetic = Operation(operation.data, type, flags=operation.flags, rounding=operation.rounding)
        arithmetic = evolve(arithmetic, data="unordered") if operation.data is Op.FADD else arithmetic
        named[operation.data] = semantics.function(arithmetic, step.span)
    wanted = request(step, 1, writes=True)
    old = run.memory.update(group, address, displacement, wanted, operands, step, named[operation.data])
    return [old][: len(step.results)]


def _copy(run: Run, group: Group, step: Step, target: Value, source: Value, filled: Value) -> None:
    length = run.safety.known(group, filled, "the size of a copy", step.span)
    assert isinstance(step.operation.data, int)
    too_long = wrapped(length > step.operation.data, 1)
    run.safety.forbid(group, too_long, "bounds", step.span, lambda _: "reads more bytes than it copies")
    run.memory.copy(group, target, source, length.view(np.int64) if isinstance(length, np.ndarray) else length, step)


def _commit(run: Run, group: Group, step: Step) -> None:
    if isinstance(group.guard, Terms):
        run.split_on_guard(group, step.span)
    run.memory.commit(group.threads, step.operation.data)


def _wait(run: Run, group: Group, step: Step, allowed: int) -> None:
    if isinstance(group.guard, Terms):
        run.split_on_guard(group, step.span)
    run.memory.wait(group.threads, step.operation.data, allowed)


def _check(run: Run, group: Group, step: Step, condition: Value) -> None:
    run.safety.defined(group, condition, "tests", step.span)
    run.safety.forbid(group, run.semantics.negate(condition), "check", step.span, lambda _: str(step.operation.data))


def _unsupported(run: Run, group: Group, step: Step) -> None:
    if run.safety.find(group, 1):
        raise Stuck(f"{step.operation.data} is not modelled", step.span)


EFFECTS: dict[Op, Effect] = {
    Op.SPECIAL: _special,
    Op.PARAM: _param,
    Op.ADDRESS: lambda run, group, step: [run.memory.addresses.of_variable(str(step.operation.data))],
    Op.CALL: _call,
    Op.LOAD: _load,
    Op.STORE: _store,
    Op.ATOMIC: _atomic,
    Op.COPY_ASYNC: _copy,
    Op.COMMIT: _commit,
    Op.WAIT: _wait,
    Op.FENCE: lambda run, group, step: None,  # orders only through an atomic that is read, which is refused above
    Op.CHECK: _check,
    Op.NOTE: _note,
    Op.UNSUPPORTED: _unsupported,
}
