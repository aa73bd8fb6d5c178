"""Conditions that compare a small symbol of the sizes with a number for each lane, as a ragged tail's masks do.

They are all spelt with the one atom `symbol < k`, so what they imply can be read off them.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from equikern.ir.ops import Op
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, I64
from equikern.semantics import rewrite, values
from equikern.semantics.integers import signed, wrapped
from equikern.semantics.lanes import Terms, Vector
from equikern.semantics.memo import memoised
from equikern.semantics.symbols import Kind, Symbol
from equikern.semantics.terms import FALSE, TRUE, Index, Template, Term, templates_below
from equikern.semantics.values import Value

Limits = Mapping[Symbol, tuple[int, int]]
_LESS = rewrite.plain(Op.LT, BOOL, I64, signed=True)
_ANY = -(1 << 62), 1 << 62


def below(symbol: Symbol, cuts: Vector, low: int | Vector, high: int | Vector) -> Value:
    """`symbol < cut` in each lane, given that the symbol lies within these bounds there."""
    subject = values.index_term(I64, (((symbol,), 1),))

    def atom(cut: Term) -> Term:
        bound = signed(rewrite.bits_of(cut), 64)
        return FALSE if bound == _ANY[0] else TRUE if bound == _ANY[1] else rewrite.build(_LESS, subject, cut)

    clamped = np.where(cuts <= low, _ANY[0], np.where(cuts > high, _ANY[1], cuts))
    return values.mapped(atom, values.as_terms(wrapped(clamped, 64), I64))


def atom_of(template: Template) -> tuple[Symbol, int] | None:
    if template.head != _LESS:
        return None
    subject, cut = template.children[0].head, rewrite.bits_of(Term(template.children[1], 0))
    if isinstance(subject, Index) and cut is not None and len(subject.poly) == 1:
        ((monomial, coefficient),) = subject.poly
        if coefficient == 1 and len(monomial) == 1 and monomial[0].kind is Kind.SIZE:
            return monomial[0], signed(cut, 64)
    return None


def symbols_in(terms: Iterable[Term]) -> set[Symbol]:
    atoms = map(atom_of, templates_below(term.template for term in terms))
    return {atom[0] for atom in atoms if atom}


@memoised
def implied(condition: Term, holds: bool = True) -> Limits:
    """Bounds on symbols wherever the condition has this value."""
    if atom := atom_of(condition.template):
        symbol, cut = atom
        return {symbol: (_ANY[0], cut - 1) if holds else (cut, _ANY[1])}
    op, operands = rewrite.op_of(condition), condition.operands
    if op is Op.XOR and operands[1] == TRUE:
        return implied(operands[0], not holds)
    if op not in (Op.AND, Op.OR):
        return {}
    a, b = (implied(operand, holds) for operand in operands)
    if (op is Op.AND) == holds:
        return {**a, **b} | {s: (max(a[s][0], b[s][0]), min(a[s][1], b[s][1])) for s in a.keys() & b.keys()}
    return {s: (min(a[s][0], b[s][0]), max(a[s][1], b[s][1])) for s in a.keys() & b.keys()}


@memoised
def lane_limits(guard: Terms) -> dict[Symbol, tuple[Vector, Vector]]:
    each = [implied(term) for term in guard.terms]
    classes = np.zeros(1, np.int64) if guard.pattern.classes is None else guard.pattern.classes
    ends = {symbol: np.array([limits.get(symbol, _ANY) for limits in each]) for symbol in set().union(*each)}
    return {symbol: (table[classes, 0], table[classes, 1]) for symbol, table in ends.items()}


def tightened(guard: Term, term: Term) -> Term:
    """A condition, or a choice, less the atoms that the guard's bounds settle."""
    op = rewrite.op_of(term)
    if atom := atom_of(term.template):
        low, high = implied(guard).get(atom[0], _ANY)
        return TRUE if high < atom[1] else FALSE if low >= atom[1] else term
    if op is Op.SELECT or (term.type == BOOL and op in (Op.AND, Op.OR, Op.XOR)):
        return rewrite.build(rewrite.plain(op, term.type), *(tightened(guard, operand) for operand in term.operands))
    return term


@memoised
def is_threshold(condition: Template) -> bool:
    """Whether a condition is made of atoms alone."""
    term = Term(condition, 0)
    joins = condition.type == BOOL and rewrite.op_of(term) in (Op.AND, Op.OR, Op.XOR)
    return term in (TRUE, FALSE) or bool(atom_of(condition)) or (joins and all(map(is_threshold, condition.children)))


def table(
    guard: Value | NDArray[np.bool_], size: int, points: Mapping[Symbol, Vector], count: int
) -> NDArray[np.bool_]:
    """The guard at `count` points, by point and then by lane."""
    if not isinstance(guard, Terms):
        return np.broadcast_to(np.asarray(guard, bool), (count, size))
    if not all(is_threshold(term.template) for term in guard.terms):
        raise Stuck("which elements take part depends on data as well as on the sizes")
    operators = {Op.AND: np.logical_and, Op.OR: np.logical_or, Op.XOR: np.logical_xor}
    truth: dict[Template, NDArray[np.bool_]] = {
        TRUE.template: np.ones(count, bool),
        FALSE.template: np.zeros(count, bool),
    }
    for template in templates_below((term.template for term in guard.terms), lambda t: not atom_of(t)):
        if atom := atom_of(template):
            truth[template] = points[atom[0]] < atom[1]
        elif template.children:
            a, b = template.children
            truth[template] = operators[rewrite.op_of(Term(template, 0)) or Op.AND](truth[a], truth[b])
    classes = np.zeros(size, np.int64) if guard.pattern.classes is None else guard.pattern.classes
    return np.stack([truth[term.template] for term in guard.terms], axis=1)[:, classes]


def every_point(limits: Limits) -> tuple[dict[Symbol, Vector], int]:
    """All values of some symbols, and how many points that is."""
    points = np.array(list(itertools.product(*(range(low, high + 1) for low, high in limits.values()))), np.int64)
    return dict(zip(limits, points.T, strict=True)), len(points)
