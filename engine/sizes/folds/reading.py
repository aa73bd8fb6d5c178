"""Terms with folds, loops and thresholds in them, read as normal forms over totals, piece by piece.

A tree of additions, or of maxima, is not read node by node. The thresholds in it are pushed down to its leaves, which
are then gathered at once.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from equikern.engine.sizes import thresholds
from equikern.engine.sizes.folds import forks, nodes
from equikern.engine.sizes.folds.gather import Gatherer, Guarded
from equikern.engine.sizes.folds.loops import Loops
from equikern.engine.sizes.folds.points import Mask, Piecewise, together
from equikern.engine.sizes.folds.totals import totals_in
from equikern.engine.sizes.folds.values import Values
from equikern.ir.ops import Flag, Op, Operation
from equikern.lemmas.library import Library
from equikern.lemmas.pack import Lemma
from equikern.semantics.memo import memoised
from equikern.semantics.real import forms
from equikern.semantics.real.extended import Real, infinity
from equikern.semantics.real.forms import ONE, ZERO, is_number, operands, scaled
from equikern.semantics.terms import Dot, Fold, Recurrence, Template, Term, aligned, rank

_TREES = {Op.FADD: Op.FADD, Op.FSUB: Op.FADD, Op.FMA: Op.FADD, Op.FMAX: Op.FMAX, Op.FMIN: Op.FMIN}
_CLAMPS = Flag.SATFINITE | Flag.RELU | Flag.SAT

Guards = list[tuple[Mask, int]]  # where a term is taken into a tree, and how many times


class _Tree(NamedTuple):
    """A leaf is one term, or the product of two."""

    op: Op
    leaves: list[tuple[Guards, tuple[Term, ...]]]
    flat: bool


class PieceReader:
    def __init__(self, values: Values, library: Library, used: dict[Lemma, None]) -> None:
        self.values, self.points, self.nodes = values, values.points, values.nodes
        self.gather = Gatherer(values)
        self._loops = Loops(self.gather, self.read, self.read_under, library, used)
        self._steps: dict[object, tuple[forms.Rational, Template, int]] = {}
        self._chosen = functools.cache(functools.partial(forks.chosen, self.gather))
        self._first: dict[object, tuple[int, list[Piecewise]]] = {}
        self._scopes: list[tuple[int, dict[Term, Piecewise]]] = [(0, {})]  # with the support of their variables

    def read(self, term: Term, flat: bool = True) -> Piecewise:
        if term not in self._known(term):
            order, trees = self._plan(term, flat)
            for part in reversed(order):
                self.values.spend(1)
                value = self._tree(trees[part]) if part in trees else self._node(part)
                self._known(part)[part] = value = value or self.read(part, flat=False)
                if not part.template.support and len(value) == 1 and (real := value[0][1]) and not real.sign:
                    self.nodes.literals.offer(real.value)
        return self._at(term)

    def read_under(self, variables: Mapping[Term, forms.Value], terms: list[Term]) -> list[Piecewise]:
        """Lanes mostly take one step at different shifts. It is read once, and moved with its totals written out."""
        key, shift, _ = aligned(tuple(variables.values()), [*variables, *terms])
        movable = len(self._scopes) == 1 and not any(term.template.support for _, term in variables.values())
        if movable and key in self._first:
            origin, known = self._first[key]
            known = [[(mask, self._written_out(real, mask)) for mask, real in value] for value in known]
            self._first[key] = origin, known
            if not any(real and totals_in(real.value[1].template) for value in known for _, real in value):
                return [[(mask, real and _moved(real, origin, shift)) for mask, real in value] for value in known]
        values = self._read_in_scope(variables, terms)
        if movable:
            self._first.setdefault(key, (shift, values))
        return values

    def _written_out(self, real: Real | None, mask: Mask) -> Real | None:
        return real and real._replace(value=self.values.written_out(real.value, mask, {}))

    def _read_in_scope(self, variables: Mapping[Term, forms.Value], terms: list[Term]) -> list[Piecewise]:
        support = 0
        for leaf in variables:
            support |= leaf.template.support
        self._scopes.append((support, {leaf: [(self.points.all, Real(value))] for leaf, value in variables.items()}))
        try:
            return [self.read(term) for term in terms]
        finally:
            self._scopes.pop()

    def _known(self, term: Term) -> dict[Term, Piecewise]:
        """What is known in the innermost scope whose variables the term may read."""
        for support, known in reversed(self._scopes):
            if support & term[0].support:
                return known
        return self._scopes[0][1]

    def _at(self, term: Term) -> Piecewise:
        return self._known(term)[term]

    def _plan(self, root: Term, flat: bool) -> tuple[list[Term], dict[Term, _Tree]]:
        """The subterms that need a value of their own, from the top down, and the trees among them."""
        below: dict[Term, list[Term]] = {}
        pending = [root]
        while pending:
            if (term := pending.pop()) not in below and term not in self._known(term):
                below[term] = operands(term) if _is_entered(term.template) else []
                pending += below[term]
        order, trees = [], dict[Term, _Tree]()
        takers: dict[Term, dict[Term, Guards]] = defaultdict(dict)  # the trees that take each term as an operand
        needed = {root}  # by something else
        for term in sorted(below, key=rank, reverse=True):
            op, taken = _tree_op(term.template), takers.pop(term, {})
            owner, guards = next(iter(taken.items())) if len(taken) == 1 and term not in needed else (None, [])
            if owner is None or not flat or op not in (Op.SELECT, trees[owner].op):
                for taker, where in taken.items():
                    trees[taker].leaves.append((where, (term,)))
                order.append(term)
                if op is None:
                    needed.update(below[term])
                    continue
                owner, guards = term, [(self.points.all, 1)]
                trees[term] = _Tree(_root_op(term.template), [], flat)
            for where, parts in self._operands(term, below[term], guards):
                if len(parts) == 1 and parts[0] in below:
                    takers[parts[0]][owner] = _added(takers[parts[0]].get(owner, []), where)
                else:
                    trees[owner].leaves.append((where, parts))
                    needed.update(parts)
        return order, trees

    def _operands(self, term: Term, parts: list[Term], guards: Guards) -> Iterator[tuple[Guards, tuple[Term, ...]]]:
        head = term.template.head
        op = head.op if isinstance(head, Operation) else None
        if op is Op.SELECT:
            holds = self.points.where(parts[0].template)
            for side, part in ((holds, parts[1]), (~holds, parts[2])):
                yield [(mask & side, times) for mask, times in guards if mask & side], (part,)
        elif op is None:
            yield guards, (parts[0],)
            yield from ((guards, pair) for pair in zip(parts[1::2], parts[2::2], strict=True))
        elif op is Op.FMA:
            yield from ((guards, (parts[0], parts[1])), (guards, (parts[2],)))
        else:
            yield guards, (parts[0],)
            yield [(mask, -times) for mask, times in guards] if op is Op.FSUB else guards, (parts[1],)

    def _tree(self, tree: _Tree) -> Piecewise | None:
        """None for the merges of variances, each of which must be simplified before the next."""
        terms: list[Guarded] = []
        undefined, endless = 0, {-1: 0, 1: 0}
        turn = -1 if tree.op is Op.FMIN else 1  # a minimum is the maximum upside down
        for guards, parts in tree.leaves:
            for own, real in self._at(parts[0]) if len(parts) == 1 else self._product(*parts):
                for mask, times in guards:
                    weight = times if tree.op is Op.FADD else turn
                    if real is None:
                        undefined |= own & mask
                    elif real.sign:
                        endless[real.sign if weight > 0 else -real.sign] |= own & mask
                    elif own & mask:
                        terms.append((own & mask, real.value if weight == 1 else scaled(real.value, weight)))
        if tree.op is Op.FADD:
            if tree.flat and len(tree.leaves) > 2 and self.gather.is_merge(terms):
                return None
            undefined |= endless[1] & endless[-1]
            pieces = self.gather.sum(terms, self.points.all & ~(undefined | endless[1] | endless[-1]))
            pieces.append((endless[-1] & ~undefined, infinity(-1)))
        else:
            pieces = self.gather.maximum(terms, self.points.all & ~(undefined | endless[1]))
        pieces += (endless[1] & ~undefined, infinity(1)), (undefined, None)
        return [(mask, real if turn > 0 else real and self.nodes.do.negate(real)) for mask, real in pieces if mask]

    def _product(self, left: Term, right: Term) -> Piecewise:
        rows = together(self.points.all, (self._at(left), self._at(right)))
        return [(mask, self._identified(self._step(None, row), mask)) for mask, row in rows]

    def _node(self, term: Term) -> Piecewise:
        template, everywhere = term.template, self.points.all
        if isinstance(template.head, Fold):
            return self._loops.fold(term)
        if isinstance(template.head, Recurrence):
            return self.values.coalesced(self._loops.recurrence(term))
        if template.children and thresholds.is_threshold(template):
            holds = self.points.where(template)
            return [(mask, Real(truth)) for mask, truth in ((holds, ONE), (everywhere & ~holds, ZERO)) if mask]
        if not _is_entered(template):
            return [(everywhere, self._normal(self.nodes.whole(term)))]
        pieces: Piecewise = []
        for mask, row in together(everywhere, map(self._at, operands(term))):
            pieces += self._fork(term, row, mask) or [(mask, self._identified(self._step(term, row), mask))]
        return self.values.coalesced(pieces)

    def _fork(self, term: Term, row: tuple[Real | None, ...], mask: Mask) -> Piecewise | None:
        if len(row) != 3 or not (order := forks.compared(term)) or not row[0] or is_number(row[0].value):
            return None
        pieces: Piecewise = []
        for cell, sides in together(mask, map(self._at, order)):
            finite = [real.value for real in (*sides, *row[1:]) if real and not real.sign]
            if len(finite) < 4 or not (part := self._chosen(*finite, cell)):
                return None
            pieces += part
        return pieces

    def _step(self, term: Term | None, row: tuple[Real | None, ...]) -> Real | None:
        """A node, or else a product. The terms of the lanes differ in where a mean lies; their values do not."""
        head = term and term.template.head
        if type(head) is Operation and head.op is Op.SELECT and row[0] and is_number(row[0].value):
            return row[1 if row[0].value[0] else 2]
        reals = [real for real in row if real]
        if len(reals) < len(row):
            return None
        key, shift, _ = aligned((head, *[(x.value[0], x.sign) for x in reals]), [x.value[1] for x in reals])
        if kept := self._steps.get(key):
            return Real(forms.placed(kept, shift))
        real = self._normal(self.nodes.step(term, reals) if term else self.nodes.product(*reals))
        if real and not real.sign:
            self._steps[key] = forms.relative(real.value, shift)
        return real

    def _normal(self, real: Real | None) -> Real | None:
        return real if real is None or real.sign else Real(self.values.normal(real.value))

    def _identified(self, real: Real | None, mask: Mask) -> Real | None:
        if real is None or len(totals_in(real.value[1].template)) < 2:
            return real
        return Real(self.values.identified(real.value, mask))


@memoised
def _is_entered(template: Template) -> bool:
    return bool(_tree_op(template)) or (nodes.is_real(Term(template, 0)) and not thresholds.is_threshold(template))


@memoised
def _tree_op(template: Template) -> Op | None:
    """The tree that a node can be in. A choice by thresholds can be in any."""
    head = template.head
    operation = head.operation if isinstance(head, Dot) else head
    if not isinstance(operation, Operation) or not template.type.is_float or operation.flags & _CLAMPS:
        return None
    if operation.op is Op.SELECT:
        return Op.SELECT if thresholds.is_threshold(template.children[0]) else None
    return Op.FADD if isinstance(head, Dot) else _TREES.get(operation.op)


def _root_op(template: Template, depth: int = 3) -> Op:
    """A choice takes one leaf at each point, so it is a tree of any kind: that of its arms is the best."""
    if (op := _tree_op(template)) is not Op.SELECT:
        return op or Op.FADD
    arms = (_root_op(arm, depth - 1) for arm in template.children[1:] if depth)
    return next((op for op in arms if op is not Op.FADD), Op.FADD)


def _moved(real: Real, origin: int, shift: int) -> Real:
    return real._replace(value=forms.placed(forms.relative(real.value, origin), shift))


def _added(guards: Guards, more: Guards) -> Guards:
    if not guards:
        return more
    result = list(guards)
    for mask, times in more:
        for place, (other, count) in enumerate(result):
            if count == times and not other & mask:
                result[place] = other | mask, times
                break
            if other == mask and count * times > 0:
                result[place] = mask, count + times
                break
        else:
            result.append((mask, times))
    return result
