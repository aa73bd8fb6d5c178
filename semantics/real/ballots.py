"""Integers whose bits are conditions: how many are set, and whether any or all are."""

from __future__ import annotations

import functools
from collections.abc import Callable

from equikern.ir.ops import Flag, Op, Operation
from equikern.ir.types import BOOL
from equikern.semantics.real.algebra import Algebra, negation
from equikern.semantics.real.forms import ONE, ZERO, Value, multiply, operands
from equikern.semantics.rewrite import bits_of, op_of
from equikern.semantics.terms import Constant, Term

DEPTH = 5  # operations that may mask or cut a ballot


def read(algebra: Algebra, term: Term, vote: Callable[[Term], Value]) -> Value | None:
    """A count of a ballot's bits, or its comparison with a constant. `vote` reads a condition."""
    if op_of(term) not in (Op.POPCOUNT, Op.EQ):
        return None
    ballot, *other = operands(term)
    if not (bits := _bits(ballot, vote, DEPTH)):
        return None
    if not other:
        return algebra.total(bits)
    if (wanted := bits_of(other[0])) is None:
        return None
    ones, zeros = ([bit for place, bit in enumerate(bits) if wanted >> place & 1 == side] for side in (1, 0))
    some = functools.reduce(algebra.either, zeros, ZERO)
    return multiply(functools.reduce(algebra.minimum, ones, ONE), negation(some))


def _bits(term: Term, vote: Callable[[Term], Value], depth: int) -> list[Value] | None:
    """The lowest first."""
    head, width = term.head, term.type.bits
    if isinstance(head, Constant):
        return [ONE if head.bits >> place & 1 else ZERO for place in range(width)]
    if term.type == BOOL:
        return [vote(term)]
    if not depth or not isinstance(head, Operation) or head.op not in (Op.CONCAT, Op.AND, Op.EXTRACT, Op.EXTEND):
        return None
    parts = [bits for part in operands(term) if (bits := _bits(part, vote, depth - 1))]
    if len(parts) < len(term.template.children) or Flag.SIGNED in head.flags:
        return None
    bits = list(map(multiply, *parts)) if head.op is Op.AND else [bit for part in parts for bit in part]
    start = head.data if head.op is Op.EXTRACT and isinstance(head.data, int) else 0
    return (bits + [ZERO] * width)[start : start + width]
