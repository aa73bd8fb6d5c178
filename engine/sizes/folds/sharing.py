"""One goal for the many that differ only in which element they are, and in the mask of its store.

Each general goal implies the goals that it stands for, and assumes nothing of their masks.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from equikern.engine.goals import Goal
from equikern.engine.sizes import thresholds
from equikern.ir.ops import Op, Operation
from equikern.semantics import rewrite
from equikern.semantics.memo import memoised, table
from equikern.semantics.real.forms import operands
from equikern.semantics.symbols import Symbol
from equikern.semantics.terms import (
    FALSE,
    TRUE,
    Fold,
    Input,
    Recurrence,
    Template,
    Term,
    axes,
    generic,
    node,
    templates_below,
)

MAX_READS = 8
MAX_NODES = 192  # in the part of a goal that is its own

Outline = Any  # a term, or a head with its operands' outlines, or the head of a read with a number
Cuts = dict[tuple[Symbol, int], tuple[int, int]]  # by digit and by what the choices read: the least and the greatest

_cuts: dict[Template, Cuts] = table()


class _TooLarge(Exception):
    pass


class Sharing:
    """What both the first and the last goal have near the top stays. Other reads become variables, on twin axes."""

    def __init__(self, goals: Sequence[Goal], tensors: int) -> None:
        self._tensors = tensors
        self._stays = _top(goals[0].kernel) & _top(goals[-1].kernel)
        self._shares = len(goals) > 1 and any(term.template.support and term.template.children for term in self._stays)
        self._stays |= _top(goals[0].other) & _top(goals[-1].other)
        self._built: dict[Outline, tuple[Term, Term]] = {}

    def general(self, goal: Goal) -> tuple[Term, Term]:
        if self._shares:
            self._given, self._reads, self._left = goal.given, dict[Term, int](), MAX_NODES
            try:
                outline = self._outline(goal.kernel), self._outline(goal.other)
            except _TooLarge:
                return unmasked(goal.kernel, goal.given), goal.other
            if outline not in self._built:
                self._built[outline] = self._term(outline[0]), self._term(outline[1])
            return self._built[outline]
        return unmasked(goal.kernel, goal.given), goal.other

    def _outline(self, term: Term) -> Outline:
        template = term.template
        head = template.head
        if term in self._stays or not template.support:
            return term
        self._left -= 1
        if self._left < 0 or type(head) in (Fold, Recurrence) or (type(head) is Input and template.children):
            raise _TooLarge
        if type(head) is Input:
            if len(self._reads) == MAX_READS and term not in self._reads:
                raise _TooLarge
            return head, self._reads.setdefault(term, len(self._reads))
        parts = operands(term)
        if type(head) is Operation and head.op is Op.SELECT:
            parts[0] = thresholds.tightened(self._given, parts[0])
            if parts[0] in (TRUE, FALSE):
                return self._outline(parts[1 if parts[0] == TRUE else 2])
        return head, tuple([self._outline(part) for part in parts])

    def _term(self, outline: Outline) -> Term:
        if isinstance(outline, Term):
            return outline
        head, parts = outline
        if isinstance(head, Input):
            return node(evolve(head, axis=head.axis + self._tensors, base=()), offset=parts)
        return node(head, [self._term(part) for part in parts])


def _top(root: Term) -> set[Term]:
    found = [root]
    for term in found:
        if len(found) < MAX_NODES and not isinstance(term.head, Fold | Recurrence):
            found += term.operands
    return set(found)


def unmasked(root: Term, given: Term) -> Term:
    """Without the masks that every read of a tensor has alike and that `given` settles, as `row < M ? a : 0` in a GEMM.

    Settling some masks of a ragged tail would only make goals differ that were alike.
    """
    limits = thresholds.implied(given)
    settled = {
        (digit, support): (limits[digit][1] < cut, cut)
        for (digit, support), (cut, most) in (_cuts_below(root.template) if limits else {}).items()
        if cut == most and digit in limits and not limits[digit][0] < cut <= limits[digit][1]
    }
    done: dict[Template, Term] = {}

    def new(term: Term) -> Term:
        return done[term.template].moved(generic(term.template), term) if term.template in done else term

    def is_open(template: Template) -> bool:
        return type(template.head) is not Input and not settled.keys().isdisjoint(_cuts[template])

    for template in filter(is_open, templates_below([root.template], is_open)) if settled else ():
        parts = [new(part) for part in operands(generic(template))]
        if rewrite.op_of(Term(template, 0)) is Op.SELECT:
            for (digit, support), (truth, cut) in settled.items():
                parts[0] = _given(parts[0], digit, cut, truth) if support == template.support else parts[0]
        is_chosen = parts[0] in (TRUE, FALSE) and rewrite.op_of(Term(template, 0)) is Op.SELECT
        done[template] = parts[1 if parts[0] == TRUE else 2] if is_chosen else node(template.head, parts)
    return new(root)


@memoised
def _given(condition: Term, digit: Symbol, cut: int, truth: bool) -> Term:
    """A condition, where `digit < cut` has this value."""
    if thresholds.atom_of(condition.template) == (digit, cut):
        return TRUE if truth else FALSE
    if isinstance(head := condition.head, Operation) and head.op in (Op.AND, Op.OR, Op.XOR):
        return rewrite.build(head, *(_given(part, digit, cut, truth) for part in condition.operands))
    return condition


def ragged_axes(root: Term) -> set[int]:
    """Those of the tensors that are read under the masks of a ragged end."""
    ragged = (support for (_, support), (least, most) in _cuts_below(root.template).items() if least < most)
    return set(axes(min(ragged, key=int.bit_count, default=0)))


def _cuts_below(root: Template) -> Cuts:
    for template in templates_below([root], lambda below: below not in _cuts):
        if template not in _cuts:
            below = [cuts for child in template.children if (cuts := _cuts[child])]
            if rewrite.op_of(Term(template, 0)) is Op.SELECT and thresholds.is_threshold(template.children[0]):
                atoms = filter(None, map(thresholds.atom_of, templates_below(template.children[:1])))
                below += [{(digit, template.support): (cut, cut)} for digit, cut in atoms]
            _cuts[template] = functools.reduce(_widest, below) if below else {}
    return _cuts[root]


def _widest(a: Cuts, b: Cuts) -> Cuts:
    if a == b:
        return a
    return a | b | {key: (min(a[key][0], b[key][0]), max(a[key][1], b[key][1])) for key in a.keys() & b.keys()}
