"""One goal for the many that differ only in which element they are, and in the mask of its store.

Each general goal implies the goals that it stands for, and assumes nothing of their masks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from equikern.engine.goals import Goal
from equikern.engine.sizes import thresholds
from equikern.ir.ops import Op, Operation
from equikern.semantics import rewrite
from equikern.semantics.memo import table
from equikern.semantics.real.forms import operands
from equikern.semantics.symbols import Symbol
from equikern.semantics.terms import FALSE, TRUE, Fold, Input, Recurrence, Template, Term, axes, node, templates_below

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
        (digit, support)
        for (digit, support), (least, most) in (_cuts_below(root.template) if limits else {}).items()
        if least == most and digit in limits and not limits[digit][0] < least <= limits[digit][1]
    }
    supports = {support for _, support in settled}
    done: dict[Term, Term] = {}
    pending: list[tuple[Term, list[Term] | None]] = [(root, None)] if settled else []
    while pending:
        term, parts = pending.pop()
        if parts is not None:
            parts = [done.get(part, part) for part in parts]
            if rewrite.op_of(term) is Op.SELECT and term.template.support in supports:
                done[term] = rewrite.select(thresholds.tightened(given, parts[0]), *parts[1:])
            else:
                done[term] = node(term.head, parts, term.offset(term.head.axis) if type(term.head) is Input else 0)
        elif term not in done and not settled.isdisjoint(_cuts[term.template]):
            pending.append((term, parts := operands(term)))
            pending += [(part, None) for part in parts]
    return done.get(root, root)


def ragged_axes(root: Term) -> set[int]:
    """Those of the tensors that are read under the masks of a ragged end."""
    ragged = (support for (_, support), (least, most) in _cuts_below(root.template).items() if least < most)
    return set(axes(min(ragged, key=int.bit_count, default=0)))


def _cuts_below(root: Template) -> Cuts:
    for template in templates_below([root], lambda below: below not in _cuts):
        if template not in _cuts:
            entries = [entry for child in template.children for entry in _cuts[child].items()]
            if rewrite.op_of(Term(template, 0)) is Op.SELECT and thresholds.is_threshold(template.children[0]):
                atoms = filter(None, map(thresholds.atom_of, templates_below(template.children[:1])))
                entries += [((digit, template.support), (cut, cut)) for digit, cut in atoms]
            cuts = _cuts[template] = {}
            for key, (least, most) in entries:
                known = cuts.get(key)
                cuts[key] = (min(least, known[0]), max(most, known[1])) if known else (least, most)
    return _cuts[root]
