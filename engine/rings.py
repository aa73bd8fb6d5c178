"""Equality of machine integers as sums: both sides multiplied out, modulo their width.

That settles scans, reductions and integer matrix products, which solvers find hard in any other order.
"""

from __future__ import annotations

from collections import Counter

from equikern.ir.ops import Flag, Op, Operation
from equikern.ir.types import integer
from equikern.semantics import rewrite
from equikern.semantics.integers import signed
from equikern.semantics.terms import Dot, Term, rank

MAX_STEPS = 50_000
Monomial = tuple[Term, ...]


def congruent(a: Term, b: Term) -> bool:
    """True is a proof that two integers of one width are equal, at every translation."""
    if a.template.taint or b.template.taint or a.type.is_float or b.type.is_float or a.type.bits < 2:
        return False
    bits = a.type.bits
    total: Counter[Monomial] = Counter()
    pending: list[tuple[int, Monomial, tuple[Term, ...]]] = [(1, (), (a,)), (-1, (), (b,))]
    for _ in range(MAX_STEPS):
        if not pending:
            return not any(coefficient % (1 << bits) for coefficient in total.values())
        coefficient, atoms, factors = pending.pop()
        if not factors:
            total[tuple(sorted(atoms, key=rank))] += coefficient
        elif (summands := _summands(factors[0], bits)) is None:
            pending.append((coefficient, (*atoms, _atom(factors[0], bits)), factors[1:]))
        else:
            pending += [(coefficient * scale % (1 << bits), atoms, parts + factors[1:]) for scale, parts in summands]
    return False


def _summands(term: Term, bits: int) -> list[tuple[int, tuple[Term, ...]]] | None:
    """The low bits of a term, which has at least that many, as a sum of scaled products."""
    head, op, operands = term.head, rewrite.op_of(term), term.operands
    if (value := rewrite.bits_of(term)) is not None:
        return [(signed(value, bits), ())]
    if isinstance(head, Dot) and not head.type.is_float and Flag.SATFINITE not in head.operation.flags:
        widen = rewrite.plain(Op.EXTEND, head.type, head.operation.source, Flag.SIGNED in head.operation.flags)
        wide = [rewrite.build(widen, operand) for operand in operands[1:]]
        return [(1, operands[:1]), *((1, pair) for pair in zip(wide[::2], wide[1::2], strict=True))]
    if op in (Op.ADD, Op.SUB):
        return [(1, operands[:1]), (1 if op is Op.ADD else -1, operands[1:])]
    if op is Op.MUL:
        return [(1, operands)]
    if op is Op.SHL and (count := rewrite.bits_of(operands[1])) is not None:
        return [(1 << min(count, bits), operands[:1])]
    truncates = isinstance(head, Operation) and op is Op.EXTRACT and not head.data
    return [(1, operands)] if truncates or (op is Op.EXTEND and operands[0].type.bits >= bits) else None


def _atom(term: Term, bits: int) -> Term:
    """The same low bits, spelt alike however far they were extended."""
    head = term.head
    if isinstance(head, Operation) and head.op is Op.EXTEND:
        extend = rewrite.plain(Op.EXTEND, integer(bits), head.source, Flag.SIGNED in head.flags)
        return rewrite.build(extend, *term.operands)
    return rewrite.extract(term, 0, bits)
