"""The CPU interpreter: the executor under the concrete semantics, over the whole grid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from equikern.engine.executor import Executor
from equikern.engine.grid import trace_of
from equikern.engine.options import Options
from equikern.engine.problem import Problem
from equikern.engine.replay import Drawn, Evaluated
from equikern.engine.safety import Fault
from equikern.engine.steps import MAX_TEAM
from equikern.engine.team import Geometry, Team
from equikern.ir.contract import Assignment, Contract, Launch, Role, Semantics
from equikern.ir.source import InputError, Span, Stuck
from equikern.semantics import values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case
from equikern.semantics.evaluate import Point
from equikern.semantics.inputs import Inputs
from equikern.semantics.memo import verification
from equikern.semantics.proof import Proof
from equikern.semantics.symbolic import Concrete


def interpret(contract: Contract, seed: int, arrays: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
    """The outputs, on these arrays and on inputs drawn from the seed. An unsafe kernel is `Stuck` at its fault."""
    if open_sizes := [name for name, allowed in contract.sizes.items() if len(allowed) > 1]:
        raise InputError(f"choose one value for {', '.join(open_sizes)}", Span(contract.path, 0))
    with verification():
        sizes = {name: allowed[0] for name, allowed in contract.sizes.items()}
        problem = Problem(contract, sizes, Options(rounded=contract.semantics is Semantics.REAL), Proof())
        inputs = Inputs.from_arrays(problem.buffers, arrays, seed)
        writable = [buffer for buffer in problem.buffers.values() if buffer.role is not Role.IN]
        held = {buffer.name: inputs.read(buffer.name, np.arange(buffer.extent)) for buffer in writable}
        inputs = evolve(inputs, arrays={**inputs.arrays, **held})
        try:
            for step in contract.steps:
                if isinstance(step, Assignment):
                    _assign(problem, step, inputs)
                else:
                    _launch(problem, step, inputs)
        except Fault as fault:
            event = fault.events[-1]
            raise Stuck(f"unsafe in thread {event.thread} of block {event.block}: {fault.detail}", event.span) from None
        return {buffer.name: inputs.array(buffer.name) for buffer in writable if buffer.role is not Role.SCRATCH}


def _launch(problem: Problem, launch: Launch, inputs: Inputs) -> None:
    geometry, executor = Geometry.of(launch, problem), Executor(problem, launch, launch.kernel, Concrete)
    batch = MAX_TEAM // geometry.stride
    for start in range(0, geometry.blocks, batch):
        team = Team.numbered(geometry, start, min(start + batch, geometry.blocks))
        for reach in trace_of(executor.run(team, Case(point=Point({}, inputs)), Drawn(inputs))).reaches:
            if reach.value is not None:
                inputs.arrays[reach.tensor][reach.offsets] = _bits(reach.value, problem, reach.tensor)


def _assign(problem: Problem, step: Assignment, inputs: Inputs) -> None:
    contents, semantics = Evaluated.of(problem, step, Drawn(inputs)), Concrete(Case(point=Point({}, inputs)))
    buffers = [problem.buffers[name] for name in step.values]
    results = [contents.read(semantics, b, Affine.of(np.arange(b.extent)), b.extent) for b in buffers]
    for buffer, value in zip(buffers, results, strict=True):
        inputs.arrays[buffer.name][:] = _bits(value, problem, buffer.name)


def _bits(value: values.Value, problem: Problem, tensor: str) -> Any:
    """What is undefined becomes garbage."""
    type = problem.buffers[tensor].dtype.type
    return value if isinstance(value, values.KNOWN) else values.known_lanes(values.as_terms(value, type), type.mask)[0]
