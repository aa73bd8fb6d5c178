"""Whether a failure is an integer overflow: one that the same kernel would not have with wider integers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from attrs import evolve

from equikern.engine.causes.slices import Slices
from equikern.engine.causes.trail import Trail
from equikern.engine.causes.widening import widened
from equikern.engine.outcome import Kind, Outcome
from equikern.ir.contract import Contract, Launch, Scalar, Step
from equikern.ir.ops import Op
from equikern.ir.source import Span
from equikern.ir.tensor import evaluate, show

_NOUNS = {Op.ADD: "A sum", Op.SUB: "A difference", Op.MUL: "A product", Op.SHL: "A product", Op.EXTRACT: "A conversion"}


def as_overflow(
    failure: Outcome, contract: Contract, sizes: Mapping[str, int], trail: Trail, is_cured: Callable[[Contract], bool]
) -> Outcome:
    """Indices are widened alone at first, since a hash beside them is meant to wrap."""
    launches = [step for step in (*contract.steps, *contract.other) if isinstance(step, Launch)]
    if not trail.wraps and not any(_misfits(launch, sizes) for launch in launches):
        return failure

    def widen(step: Step, indices_only: bool) -> Step:
        if not isinstance(step, Launch):
            return step
        arguments = {name: int(evaluate(field.value, sizes)) for name, field in _misfits(step, sizes).items()}
        return evolve(step, kernel=widened(step.kernel, trail.wraps, arguments, indices_only))

    tried = [contract]
    for indices_only in True, False:
        steps, other = (tuple(widen(step, indices_only) for step in side) for side in (contract.steps, contract.other))
        if (wider := evolve(contract, steps=steps, other=other)) not in tried and is_cured(wider):
            cause, span = next(_causes(launches, sizes, trail, indices_only))
            detail = (
                f"{cause}, and so {failure.detail[0].lower() if failure.kind is Kind.UNSAFE else failure.detail[0]}"
            )
            detail += failure.detail[1:]
            return evolve(failure, kind=Kind.OVERFLOW, detail=detail, fault="integer overflow", suspect=span)
        tried.append(wider)
    return failure


def _misfits(launch: Launch, sizes: Mapping[str, int]) -> dict[str, Scalar]:
    """By parameter, the integer arguments that it cannot hold as signed numbers."""
    return {
        parameter.name: field
        for parameter, ((_, field), *more) in zip(launch.kernel.parameters, launch.arguments, strict=True)
        if isinstance(field, Scalar) and not more and not field.dtype.type.is_float and field.dtype.size < 8
        if int(evaluate(field.value, sizes)) >> field.dtype.type.bits - 1 not in (0, -1)
    }


def _causes(
    launches: list[Launch], sizes: Mapping[str, int], trail: Trail, indices_only: bool
) -> Iterator[tuple[str, Span]]:
    sites = set()
    for launch in launches:
        slices, misfits = Slices(launch.kernel), _misfits(launch, sizes)
        for i in slices.behind([*slices.addresses(), *slices.conditions()]) if indices_only else slices.instructions:
            sites.add((i.span, i.operation))
            if i.operation.op is Op.PARAM and (field := misfits.get(str(i.operation.data))):
                argument = f"The argument {show(field.value)} is {evaluate(field.value, sizes):,}"
                yield f"{argument}, which does not fit in its parameter of {field.dtype.type.bits} bits", i.span
    for (span, operation), value in trail.wraps.items():
        if (span, operation) in sites and operation.type:
            result = f"{_NOUNS[operation.op]} at {span.source} comes to {value:,}"
            yield f"{result}, which wraps in {operation.type.bits} bits", span
