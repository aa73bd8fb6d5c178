"""What the lemma packs say of the calls in a query. Without a pack, a solver knows nothing of exp and its like."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from equikern.backends.formulas import Formula
from equikern.ir.ops import Op
from equikern.semantics.real.laws import Law, Laws
from equikern.semantics.smt.floats import Reals

_MOST_PAIRED = 12
_EXPS, _LOGS = (Op.EXP, Op.EXP2), (Op.LOG, Op.LOG2)

# Over the manager, the argument and the result.
_SINGLE: list[tuple[tuple[Op, ...], tuple[Law, ...], Callable[[Any, Formula, Formula], Formula]]] = [
    (_EXPS, (Law.EXP_POSITIVE,), lambda m, a, y: m.LT(m.Real(0), y)),
    (_EXPS, (Law.EXP_ZERO, Law.EXP_RISES), lambda m, a, y: _through(m, a, y, 0, 1)),
    (_LOGS, (Law.LOG_PRODUCT, Law.LOG_RISES), lambda m, a, y: m.Implies(m.LT(m.Real(0), a), _through(m, a, y, 1, 0))),
    (
        (Op.SQRT,),
        (Law.SQRT_SQUARED, Law.SQRT_RISES),
        lambda m, a, y: m.Implies(m.LE(m.Real(0), a), m.And(m.LE(m.Real(0), y), m.Equals(m.Times(y, y), a))),
    ),
    ((Op.TANH,), (Law.TANH_ODD, Law.TANH_RISES), lambda m, a, y: _through(m, a, y, 0, 0)),
    ((Op.TANH,), (Law.TANH_EXP, Law.EXP_POSITIVE), lambda m, a, y: m.And(m.LT(m.Real(-1), y), m.LT(y, m.Real(1)))),
    ((Op.ERF,), (Law.ERF_ODD, Law.ERF_RISES), lambda m, a, y: _through(m, a, y, 0, 0)),
    ((Op.SIN,), (Law.SIN_BOUNDED,), lambda m, a, y: m.And(m.LE(m.Real(-1), y), m.LE(y, m.Real(1)))),
    ((Op.COS,), (Law.COS_BOUNDED,), lambda m, a, y: m.And(m.LE(m.Real(-1), y), m.LE(y, m.Real(1)))),
]
# Over the manager, and the arguments and results of two calls.
_PAIRED: list[tuple[tuple[Op, ...], tuple[Law, ...], Callable[..., Formula]]] = [
    (_EXPS, (Law.EXP_RISES,), lambda m, a, y, b, z: m.Implies(m.LE(a, b), m.LE(y, z))),
    (
        _EXPS,
        (Law.EXP_SUM, Law.EXP_ZERO),
        lambda m, a, y, b, z: m.Implies(_opposite(m, a, b), m.Equals(m.Times(y, z), m.Real(1))),
    ),
    (_LOGS, (Law.LOG_RISES,), lambda m, a, y, b, z: m.Implies(m.And(m.LT(m.Real(0), a), m.LE(a, b)), m.LE(y, z))),
    ((Op.TANH,), (Law.TANH_RISES,), lambda m, a, y, b, z: m.Implies(m.LE(a, b), m.LE(y, z))),
    ((Op.ERF,), (Law.ERF_RISES,), lambda m, a, y, b, z: m.Implies(m.LE(a, b), m.LE(y, z))),
    ((Op.TANH,), (Law.TANH_ODD,), lambda m, a, y, b, z: m.Implies(_opposite(m, a, b), _opposite(m, y, z))),
    ((Op.ERF,), (Law.ERF_ODD,), lambda m, a, y, b, z: m.Implies(_opposite(m, a, b), _opposite(m, y, z))),
]


def instances(reals: Reals, laws: Laws) -> list[Formula]:
    """Each row of the tables follows from the laws that it names."""
    found = []
    for op, by_argument in reals.calls.items():
        calls = [(call.argument, call.result) for call in by_argument.values()]
        pairs = [(*a, *b) for a, b in itertools.permutations(calls[:_MOST_PAIRED], 2)]
        for table, uses in (_SINGLE, calls), (_PAIRED, pairs):
            for ops, needed, instance in table:
                if uses and op in ops and all(map(laws, needed)):
                    found += [instance(reals.m, *use) for use in uses]
    return found


def _through(m: Any, a: Formula, y: Formula, at: int, value: int) -> Formula:
    """A rising function with this value at that argument."""
    at, value = m.Real(at), m.Real(value)
    return m.And(m.Implies(m.LE(a, at), m.LE(y, value)), m.Implies(m.LE(at, a), m.LE(value, y)))


def _opposite(m: Any, a: Formula, b: Formula) -> Formula:
    return m.Equals(m.Plus(a, b), m.Real(0))
