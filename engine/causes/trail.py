"""What a replay sees the integer instructions do."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import define, field

from equikern.ir.ops import Op, Operation
from equikern.ir.source import Span
from equikern.semantics.integers import Bits, signed
from equikern.semantics.rewrite import operand_type
from equikern.semantics.symbolic import Function, Symbolic
from equikern.semantics.terms import Term
from equikern.semantics.values import KNOWN, Value

Site = tuple[Span, Operation]

_EXACT: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.SHL: lambda a, count: a << count if isinstance(count, int) and 0 <= count < 32 else a,  # else it makes a mask
    Op.EXTRACT: lambda a: a,
}


@define
class Trail:
    wraps: dict[Site, int] = field(factory=dict)  # in order, each with a result that did not fit
    truths: dict[Site, set[bool]] = field(factory=lambda: defaultdict(set))  # of the comparisons
    inexact: dict[Site, bool] = field(factory=dict)  # whether a division dropped a remainder, alike in all lanes
    sides: tuple[Term, Term] | None = None  # the element that differs, from the kernel and from the other side

    def watching(self, semantics: type[Symbolic]) -> type[Symbolic]:
        trail = self

        class Watched(semantics):  # type: ignore[valid-type, misc]
            def function(self, operation: Operation, span: Span | None = None) -> Function:
                function: Function = super().function(operation, span)
                return function if span is None else trail._watched(function, (span, operation))

        return Watched

    def _watched(self, function: Function, site: Site) -> Function:
        operation = site[1]
        if operation.op in (Op.LT, Op.EQ):
            note = self._note_truth
        elif operation.op in (Op.DIV, Op.SHR, Op.MULHI):
            note = self._note_remainder
        elif operation.op in _EXACT and operation.type and 8 <= operation.type.bits <= 32 and not operation.data:
            note = self._note_wrap
        else:
            return function
        pending = True

        def watched(*operands: Value) -> Value:
            nonlocal pending
            result = function(*operands)
            if pending and isinstance(operands[0], KNOWN) and isinstance(operands[-1], KNOWN):
                pending = note(site, result, *operands)
            return result

        return watched

    # Each returns whether there is more to learn at the site.

    def _note_truth(self, site: Site, result: Any, *operands: Any) -> bool:
        self.truths[site] |= {bool(np.all(result)), bool(np.any(result))}
        return len(self.truths[site]) < 2

    def _note_remainder(self, site: Site, result: Any, *operands: Any) -> bool:
        (a, b), op = operands, site[1].op
        if np.min(a) != np.max(a) or np.min(b) != np.max(b):
            self.inexact[site] = False
            return False
        a, b = int(np.min(a)), int(np.min(b))
        self.inexact[site] = bool(op is Op.MULHI or (b and a % b if op is Op.DIV else b < 31 and a % (1 << b)))
        return not self.inexact[site]

    def _note_wrap(self, site: Site, result: Any, *operands: Any) -> bool:
        operation = site[1]
        assert operation.type is not None
        half, exact = 1 << operation.type.bits - 1, _EXACT[operation.op]
        if operation.op is not Op.SUB and exact(*map(_largest, operands)) < half:
            return True
        results = np.atleast_1d(exact(*(signed(operand, operand_type(operation).bits) for operand in operands)))
        beyond = results[(results < -half) | (results >= half)]
        if len(beyond):
            self.wraps.setdefault(site, int(beyond[0]))
        return not len(beyond)


def _largest(bits: Bits) -> int:
    return bits if isinstance(bits, int) else int(bits.max())
