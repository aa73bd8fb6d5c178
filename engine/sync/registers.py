"""The registers of asynchronous products. They need a fence after they are computed, and are busy until a wait.

A compiler's moves between registers are no access, since they vanish when registers are allocated. What is known of
a value follows it through them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from equikern.engine.code import Code, Step
from equikern.engine.groups import Group
from equikern.engine.sync.ordering import Moment
from equikern.ir.ops import Op
from equikern.ir.program import Register
from equikern.semantics.lanes import Vector
from equikern.semantics.memo import memoised

if TYPE_CHECKING:
    from equikern.engine.executor import Run


class Hold(NamedTuple):
    """A register is busy in a thread until `due` of its groups are complete. A factor may be read meanwhile."""

    due: Vector
    issue: Moment
    accumulates: bool


@memoised
def _watched(code: Code) -> set[int]:
    """The registers of products, and those that moves connect with them."""
    if Op.MATMUL_ASYNC not in code.ops:
        return set()
    products = [step for step in code.steps if step.operation.op is Op.MATMUL_ASYNC]
    found = {register for step in products for register in (*step.operands, *step.results)} - code.constants.keys()
    moves = [{*step.operands, *step.results} for step in code.steps if step.operation.op is Op.COPY]
    while joining := [move for move in moves if len(move & found) == 1 < len(move)]:
        found.update(*joining)
    return found


class Registers:
    """Vectors are by thread of the team. Those in the tables are shared between registers, and never written."""

    def __init__(self, run: Run) -> None:
        self._run, self.watched = run, _watched(run.code)
        self._never, self._complete, self._fenced = np.zeros((3, run.team.size), np.int64)
        self._holds: dict[int, Hold] = {}
        self._computed: dict[int, Vector] = {}  # when

    def fence(self, threads: Vector) -> None:
        self._fenced[threads] = self._run.ordering.now

    def claim(self, group: Group, step: Step, factors: Sequence[int], addends: Sequence[int], due: Vector) -> None:
        """A product starts."""
        threads, issue = group.threads, self._run.ordering.moment(group.threads, "starts a matrix product", step.span)
        self._require_free(threads, step, reads=factors, writes=())
        times = {
            id(time): time for register in (*factors, *addends) if (time := self._computed.get(register)) is not None
        }
        unfenced = np.maximum.reduce([self._never, *times.values()])[threads] >= self._fenced[threads]
        action = "starts a matrix product with no fence since it wrote the registers"
        self._run.safety.forbid(group, unfenced.astype(np.uint64), "registers", step.span, lambda _: action)
        self._hold(factors, threads, Hold(due, issue, accumulates=False))
        self._hold(step.results, threads, Hold(due, issue, accumulates=True))
        for register in self._computed.keys() & (set(step.results) - set(addends)):
            self._computed[register] = _amended(self._computed[register], threads, 0)

    def release(self, threads: Vector, complete: Vector) -> None:
        self._complete[threads] = np.maximum(self._complete[threads], complete)
        self._holds = {register: hold for register, hold in self._holds.items() if (hold.due > self._complete).any()}

    def watch(self, threads: Vector, step: Step) -> None:
        """Before each step that names one of the `watched` registers."""
        if step.operation.op is Op.COPY:
            self._move(threads, *step.operands, *step.results)
        elif step.operation.op is not Op.MATMUL_ASYNC:
            self._require_free(threads, step, step.operands, step.results)
            for register in self.watched.intersection(step.results):
                old = self._computed.get(register, self._never)
                self._computed[register] = _amended(old, threads, self._run.ordering.now)

    def _hold(self, registers: Iterable[int], threads: Vector, hold: Hold) -> None:
        amended: dict[int, Hold] = {}
        dues = {
            register: self._holds[register].due if register in self._holds else self._never for register in registers
        }
        for register, old in dues.items():
            if id(old) not in amended:
                amended[id(old)] = hold._replace(due=_amended(old, threads, hold.due))
            self._holds[register] = amended[id(old)]

    def _move(self, threads: Vector, source: int, target: int) -> None:
        hold, old = self._holds.get(source), self._holds.get(target)
        if hold and hold.accumulates:
            self._hold([target], threads, hold._replace(due=hold.due[threads]))
        elif old and old.accumulates:
            self._holds[target] = old._replace(due=_amended(old.due, threads, 0))
        if source in self._computed or target in self._computed:
            earlier, moved = (self._computed.get(register, self._never) for register in (target, source))
            self._computed[target] = _amended(earlier, threads, moved[threads])

    def _require_free(self, threads: Vector, step: Step, reads: Sequence[int], writes: Sequence[int]) -> None:
        for register in filter(self._holds.__contains__, (*reads, *writes)):
            due, issue, accumulates = self._holds[register]
            early = threads[due[threads] > self._complete[threads]]
            if len(early) and (accumulates or register in writes):
                operand = self._run.code.operands[register]
                name = operand.name if isinstance(operand, Register) else "a register"
                use = Moment(early, self._run.ordering.now + 1, f"uses {name} before it has waited", step.span)
                detail = "a register is used while a matrix product is in flight"
                self._run.fail("registers", detail, [issue._replace(threads=early), use])


def _amended(old: Vector, threads: Vector, new: Vector | int) -> Vector:
    vector = old.copy()
    vector[threads] = new
    return vector
