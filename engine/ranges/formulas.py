"""Building size expressions, and asking the solvers for sizes that meet them."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from equikern.backends import race
from equikern.ir.source import Stuck
from equikern.ir.tensor import INDEX, Apply, Expr, Number, Size, show, whole
from equikern.ir.types import TRUTH

_PATIENCE = 2.0  # seconds for one query


def number(function: str, left: Expr | int, right: Expr | int) -> Apply:
    return Apply(function, tuple(whole(x) if isinstance(x, int) else x for x in (left, right)), INDEX)


def truth(function: str, left: Expr | int, right: Expr | int) -> Apply:
    return Apply(function, number(function, left, right).operands, TRUTH)


def negation(condition: Expr) -> Expr:
    match condition:
        case Apply("le" | "lt" as function, (left, right)):
            return truth("lt" if function == "le" else "le", right, left)
    return Apply("not", (condition,), TRUTH)


def joined(function: str, conditions: Iterable[Expr]) -> Expr:
    """The "and" or the "or" of them all."""
    parts = list(conditions) or [Number(int(function == "and"), TRUTH)]
    return functools.reduce(functools.partial(truth, function), parts)


def conjuncts(condition: Expr) -> list[Expr]:
    match condition:
        case Apply("and", operands) if condition.dtype == TRUTH:
            return [part for operand in operands for part in conjuncts(operand)]
    return [condition]


def among(name: str, values: Sequence[int]) -> Expr:
    size = Size(name)
    if not isinstance(values, range) or not values:
        return joined("or", (truth("eq", size, value) for value in values))
    steps = [truth("eq", number("mod", size, values.step), values[0] % values.step)] if values.step > 1 else []
    return joined("and", [truth("le", values[0], size), truth("le", size, values[-1]), *steps])


def solve(conditions: Iterable[Expr]) -> Mapping[str, int] | None:
    """Sizes that meet all the conditions. None is a proof that there are none."""
    formula = _Encoder().condition(joined("and", conditions))
    answer = race.check(formula, time.monotonic() + _PATIENCE, origin="the assumptions on the sizes", kind="sizes")
    if not answer.sat and not answer.unsat:
        raise Stuck("the solvers found no sizes that meet the assumptions, nor that there are none")
    return {name: int(value) for name, value in answer.model.items()} if answer.sat else None


class _Encoder:
    def __init__(self) -> None:
        from equikern.backends import formulas as smt

        self._smt, m = smt, smt.manager()

        def floor(a: Any, b: Any) -> Any:
            return m.Ite(m.LT(b, m.Int(0)), smt.div(m.Minus(m.Int(0), a), m.Minus(m.Int(0), b)), smt.div(a, b))

        self._logic: dict[str, Callable[..., Any]] = {"and": m.And, "or": m.Or, "not": m.Not}
        self._comparisons: dict[str, Callable[..., Any]] = {"eq": m.Equals, "lt": m.LT, "le": m.LE}
        self._arithmetic: dict[str, Callable[..., Any]] = {
            "add": m.Plus,
            "sub": m.Minus,
            "mul": m.Times,
            "neg": lambda a: m.Minus(m.Int(0), a),
            "floordiv": floor,
            "mod": lambda a, b: m.Minus(a, m.Times(b, floor(a, b))),
            "maximum": m.Max,
            "minimum": m.Min,
        }

    def condition(self, expr: Expr) -> Any:
        match expr:
            case Apply(function, operands) if expr.dtype == TRUTH and function in self._logic:
                return self._logic[function](*map(self.condition, operands))
            case Apply(function, operands) if function in self._comparisons:
                return self._comparisons[function](*map(self._integer, operands))
        m = self._smt.manager()
        return m.Not(m.Equals(self._integer(expr), m.Int(0)))

    def _integer(self, expr: Expr) -> Any:
        m = self._smt.manager()
        match expr:
            case Number(int(value)):
                return m.Int(int(value))
            case Size(name):
                return self._smt.symbol(name, self._smt.INT)
            case Apply("where", (condition, yes, no)):
                return m.Ite(self.condition(condition), self._integer(yes), self._integer(no))
            case Apply(function) if expr.dtype == TRUTH and function in (*self._logic, *self._comparisons):
                return m.Ite(self.condition(expr), m.Int(1), m.Int(0))
            case Apply("cast", (operand,), dtype) if dtype == INDEX:
                return self._integer(operand)
            case Apply(function, operands, dtype) if dtype == INDEX and function in self._arithmetic:
                return self._arithmetic[function](*map(self._integer, operands))
        raise Stuck(f"no sizes were found that meet the assumptions, and the solvers cannot read `{show(expr)}`")
