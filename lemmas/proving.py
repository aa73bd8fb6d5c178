"""Checking a lemma: a rigorous search for a counterexample, and a proof by the solvers from the axioms."""

from __future__ import annotations

import functools
import itertools
import operator
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from attrs import frozen
from flint import arb, ctx, fmpq

from equikern.backends import formulas as smt
from equikern.backends.race import check
from equikern.lemmas import syntax
from equikern.lemmas.axioms import AXIOMS
from equikern.lemmas.pack import Lemma
from equikern.lemmas.syntax import TRANSCENDENTAL, Claim, Expr, fold, substitute, walk

SECONDS = 10.0  # for the solvers, on one lemma
TRIALS = 400
MAX_INSTANCES = 4000  # of one axiom
_FAMILY = {"cos": "sin"}  # functions that are applied to each other's arguments
_PLAIN = [Fraction(n) for n in (1, 0, 2, -1, 3, -2)]


@frozen
class Finding:
    """Proved, or false at the `counterexample`, or neither."""

    proved: bool
    counterexample: Mapping[str, Fraction] | None = None


def examine(lemma: Lemma) -> Finding:
    claim = lemma.claim
    if (point := counterexample(claim)) is not None:
        return Finding(False, point)
    answer = check(_negation(claim, lemma.hints), time.monotonic() + SECONDS, origin=lemma.name, kind="lemma")
    if answer.sat:
        point = {name: Fraction(answer.model.get(f"variable {name}", 0)) for name in claim.variables}
        return Finding(False, point if _is_false(claim, point) else None)
    return Finding(answer.unsat)


# Proofs.


def _negation(claim: Claim, hints: Sequence[Expr]) -> smt.Formula:
    """Each application of a function is a fresh real, tied to the others only by instances of the axioms."""
    m = smt.manager()
    applied: dict[tuple[str, smt.Formula], smt.Formula] = {}
    facts = []

    def function(name: str, argument: smt.Formula) -> smt.Formula:
        if (name, argument) not in applied:
            result = smt.symbol(f"{name} {len(applied)}", smt.REAL)
            for (other_name, other), value in applied.items():
                if other_name == name:
                    facts.append(m.Implies(m.Equals(argument, other), m.Equals(result, value)))
            applied[name, argument] = result
        return applied[name, argument]

    def divide(a: smt.Formula, b: smt.Formula) -> smt.Formula:
        inverse = function("inverse", b)
        facts.append(m.Or(m.Equals(b, m.Real(0)), m.Equals(m.Times(inverse, b), m.Real(1))))
        return m.Times(a, inverse)

    meanings: dict[str, Callable[..., Any]] = {
        **{name: functools.partial(function, name) for name in TRANSCENDENTAL},
        **{"+": m.Plus, "-": m.Minus, "*": m.Times, "/": divide, "==": m.Equals, "<": m.LT, "<=": m.LE},
        **{"and": m.And, "or": m.Or, "not": m.Not, "where": m.Ite, "number": m.Real},
        "negative": lambda a: m.Minus(m.Real(0), a),
        "abs": lambda a: m.Ite(m.LT(a, m.Real(0)), m.Minus(m.Real(0), a), a),
        "maximum": lambda a, b: m.Ite(m.LT(a, b), b, a),
        "minimum": lambda a, b: m.Ite(m.LT(a, b), a, b),
        "variable": lambda name: smt.symbol(f"variable {name}", smt.REAL),
        "pi": lambda: smt.symbol("pi", smt.REAL),
    }

    def holds(claim: Claim) -> smt.Formula:
        return m.Implies(m.And([fold(part, meanings) for part in claim.when]), fold(claim.statement, meanings))

    truths = [holds(instance) for instance in _instances([claim.statement, *claim.when, *hints])]
    return m.And(m.Not(holds(claim)), *truths, *facts)


def _instances(exprs: list[Expr]) -> Iterator[Claim]:
    """The axioms at the arguments that occur. Those of log and tanh come first, since they bring up more of exp."""
    axioms = [syntax.claim(*texts) for texts in AXIOMS.values()]
    for axiom in sorted(axioms, key=lambda axiom: _subject(axiom) == "exp"):
        subject, names = _subject(axiom), axiom.variables
        found = [expr for expr in walk(exprs) if _FAMILY.get(expr.operator, expr.operator) == subject]
        arguments = list(dict.fromkeys(operand for expr in found for operand in expr.operands))
        arguments += [syntax.number(0)] * (len(names) == 3 and syntax.number(0) not in arguments)
        for chosen in itertools.islice(itertools.product(arguments, repeat=len(names)), MAX_INSTANCES if found else 0):
            values = dict(zip(names, chosen, strict=True))
            instance = Claim(substitute(axiom.statement, values), tuple(substitute(c, values) for c in axiom.when))
            if subject != "exp":
                exprs.append(instance.statement)
            yield instance


def _subject(axiom: Claim) -> str:
    """The function that it applies to a bare variable."""
    applications = (expr for expr in walk([axiom.statement]) if expr.operator in TRANSCENDENTAL)
    return next((expr.operator for expr in applications if expr.operands[0].operator == "variable"), "pi")


# Counterexamples.


class _Undecided(ArithmeticError):
    """A value is undefined, or a comparison needs more digits."""


def counterexample(claim: Claim) -> dict[str, Fraction] | None:
    return next((point for point in _trials(claim.variables) if _is_false(claim, point)), None)


def _trials(names: Sequence[str]) -> Iterator[dict[str, Fraction]]:
    for values in itertools.islice(itertools.product(_PLAIN, repeat=len(names)), TRIALS // 2):
        yield dict(zip(names, values, strict=True))
    draw = random.Random(0)
    for _ in range(TRIALS // 2 if names else 0):
        yield {name: Fraction(draw.randint(-40, 60), draw.choice((1, 4, 10, 100))) for name in names}


def _is_false(claim: Claim, point: Mapping[str, Fraction]) -> bool:
    meanings = _RIGOROUS | {"variable": lambda name: _RIGOROUS["number"](point[name])}
    try:
        with ctx.workprec(200):
            return all(fold(part, meanings) for part in claim.when) and not fold(claim.statement, meanings)
    except ArithmeticError:
        return False


def _sign(a: Any, b: Any) -> int:
    """Of a - b. A comparison of balls is true only if it is so for all their members."""
    gap = a - b
    for sign, certain in ((1, gap > 0), (-1, gap < 0), (0, gap == 0)):
        if certain:
            return sign
    raise _Undecided


def _finite(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*operands: Any) -> Any:
        result = function(*operands)
        if isinstance(result, arb) and not result.is_finite():
            raise _Undecided
        return result

    return checked


_RIGOROUS: dict[str, Callable[..., Any]] = {
    **{name: _finite(lambda a, name=name: getattr(arb(a), name)()) for name in TRANSCENDENTAL},
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": _finite(operator.truediv), "abs": abs},
    **{"and": operator.and_, "or": operator.or_, "not": operator.not_, "negative": operator.neg, "pi": arb.pi},
    "==": lambda a, b: _sign(a, b) == 0,
    "<": lambda a, b: _sign(a, b) < 0,
    "<=": lambda a, b: _sign(a, b) <= 0,
    "maximum": lambda a, b: a if _sign(a, b) > 0 else b,
    "minimum": lambda a, b: a if _sign(a, b) < 0 else b,
    "where": lambda condition, a, b: a if condition else b,
    "number": lambda value: fmpq(value.numerator, value.denominator),
}
