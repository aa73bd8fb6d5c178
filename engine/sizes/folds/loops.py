"""Closed forms for the spec's folds, and for what a kernel's loop leaves in its variables.

A variable is closed if each trip adds to it, or takes its maximum with, something that reads no variable. Others are
closed through a view of a lemma pack, by induction. The view's lemma says that `recover` inverts `sums`. So if the
state before a trip is `recover(sums)`, and the trip adds to each sum something that reads no variable, then the state
after it is `recover` of the longer sums.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from equikern.engine.algebra.matching import evaluate
from equikern.engine.sizes.folds.forks import multiples
from equikern.engine.sizes.folds.gather import Gatherer, Guarded, Part, maximands
from equikern.engine.sizes.folds.points import Mask, Piecewise, together
from equikern.engine.sizes.folds.scalars import PARAMETER
from equikern.engine.sizes.folds.totals import Place, dependencies, symbols_in
from equikern.ir.ops import Op
from equikern.lemmas.library import Library
from equikern.lemmas.pack import Lemma, View
from equikern.lemmas.syntax import Expr
from equikern.lemmas.syntax import variables as names_in
from equikern.semantics.affine import Affine
from equikern.semantics.real import forms
from equikern.semantics.real.extended import Real
from equikern.semantics.real.forms import ONE, Value, multiply, negated, scaled, summands
from equikern.semantics.real.intervals import REALS, Interval
from equikern.semantics.real.ranges import Opaque
from equikern.semantics.rewrite import bits_of
from equikern.semantics.symbols import Poly, Symbol, poly
from equikern.semantics.terms import Fold, Index, Recurrence, Term

MAX_STATE = 4  # names of a view that are cast at once
MAX_ROLES = 64  # ways to cast a loop's variables as the state of one view


class Unclosed(Exception):
    """A loop has a closed form at no point, so its other lanes are not worth trying."""


@frozen
class _Trips:
    """Each value of the index below the count, which is at least 1, at the points of a mask."""

    index: Symbol
    count: Poly
    mask: Mask


class _Variable(NamedTuple):
    """`after` is its step, in terms of the `atom` of each variable."""

    leaf: Term
    step: Term
    atom: Value
    start: Real | None
    after: Real | None

    @property
    def stays_finite(self) -> bool:
        """As its atom is taken to, so long as the others do."""
        return all(real and not real.sign for real in (self.start, self.after))


class _Role(NamedTuple):
    """A name in a view's state stands for this multiple of a variable."""

    variable: _Variable
    multiple: Value = ONE


class Loops:
    """`read_under(values, terms)` reads terms where some variables have those values."""

    def __init__(
        self,
        gather: Gatherer,
        read: Callable[[Term], Piecewise],
        read_under: Callable[[Mapping[Term, Value], list[Term]], list[Piecewise]],
        library: Library,
        used: dict[Lemma, None],
    ) -> None:
        self.gather, self.values, self.read_under = gather, gather.values, read_under
        self.read, self.library, self.used = read, library, used
        self._depth = 0  # of nested loops, whose atoms must differ

    @functools.cached_property
    def _views(self) -> list[View]:
        return [part for pack in self.library.packs for view in pack.views for part in _parts(view)]

    def fold(self, term: Term) -> Piecewise:
        head = term.head
        assert isinstance(head, Fold)
        count = self._count(term.operands[0])
        pieces: Piecewise = []
        for mask, real in self.read(term.operands[1]):
            if count is None or real is None or real.sign:
                pieces.append((mask, None))
            else:
                pieces += self._folded(head.operation.op, None, real.value, _Trips(head.index, count, mask))
        return pieces

    def recurrence(self, term: Term) -> Piecewise:
        head, (length, *triples) = term.head, term.operands
        assert isinstance(head, Recurrence)
        everywhere, count = self.values.points.all, self._count(length)
        if count is None or not all(leaf.type.is_float for leaf in triples[0::3]):
            return [(everywhere, None)]
        leaves, steps, starts = triples[0::3], triples[2::3], list(map(self.read, triples[1::3]))
        pieces: Piecewise = []
        self._depth += 1
        try:
            atoms = [self._atom("variable", place) for place in range(len(leaves))]
            afters = self.read_under(dict(zip(leaves, atoms, strict=True)), steps)
            for mask, row in together(everywhere, starts + afters):
                variables = list(map(_Variable, leaves, steps, atoms, row[: len(leaves)], row[len(leaves) :]))
                trips = _Trips(head.index, count, mask)
                pieces += self._alone(variables, trips) or self._viewed(variables, trips)
        finally:
            self._depth -= 1
        if not any(real for _, real in pieces):
            raise Unclosed
        return pieces

    def _count(self, term: Term) -> Poly | None:
        """None unless it is at least 1."""
        count = term.head.poly if isinstance(term.head, Index) else poly([((), bits_of(term) or 0)])
        number = self.values.case.expanded(Affine.of_poly(count))
        return number.at(0) if self.values.case.surely_less(0, number) else None

    def _atom(self, name: str, place: int, bounds: Interval = REALS) -> Value:
        return forms.apply(Opaque(name, bounds, (self._depth, place)))

    # Folding over the trips.

    def _folded(self, op: Op, start: Real | None, term: Value, trips: _Trips) -> Piecewise:
        """The operation over a term at each trip, and over a finite `start` if there is one."""
        do, mask = self.values.nodes.do, trips.mask
        if op is Op.FMIN:
            pieces = self._folded(Op.FMAX, start and do.negate(start), negated(term), trips)
            return [(where, real and do.negate(real)) for where, real in pieces]
        if op is Op.FADD:
            totals = [self._summed(part, trips) for part in summands(term)]
        else:
            totals = [self._greatest(part, trips) if op is Op.FMAX else None for part in maximands(term)]
        terms: list[Guarded] = [(mask, total) for total in totals if total]
        if len(terms) < len(totals):
            return [(mask, None)]
        terms += [(mask, start.value)] if start else []
        return self.gather.sum(terms, mask) if op is Op.FADD else self.gather.maximum(terms, mask)

    def _summed(self, value: Value, trips: _Trips) -> Value | None:
        scale, term = value
        if trips.index not in dependencies(term.template):
            return self.values.normal(multiply(value, self.values.nodes.number(trips.count)))
        cofactor, part = self.gather.factored(term, trips.index)
        total = part and trips.index not in dependencies(cofactor.template) and self._run(forms.SUM, part, trips)
        return multiply((scale, cofactor), total) if total else None

    def _greatest(self, value: Value, trips: _Trips) -> Value | None:
        if trips.index not in dependencies(value[1].template):
            return value
        part = self.gather.part(forms.MAX, value)
        return part and self._run(forms.MAX, part, trips)

    def _run(self, kind: str, part: Part, trips: _Trips) -> Value | None:
        """A part at every trip. The index may only move each of its places, at a fixed step."""
        bag: dict[Place, Mask] = {}
        for (base, offset, runs), where in part.bag.items():
            rest = dict(base)
            step = rest.pop((trips.index,), 0)
            if not step or trips.index in symbols_in([tuple(rest.items()), *(count for _, count in runs)]):
                return None
            if where & trips.mask:
                bag[Place(tuple(rest.items()), offset, (*runs, (step, trips.count)))] = where & trips.mask
        if trips.index in dependencies(part.line.template):
            return None
        return part.scale, self.values.totals.atom(kind, part.line, bag, part.bounds)

    # Variables.

    def _change(self, atom: Value, after: Value, atoms: Sequence[Value], mask: Mask = 0) -> tuple[Op, Value] | None:
        """How a trip changes a variable, if it folds in something that reads none of the atoms.

        With a mask, the totals there are written out if that is needed to cancel the atoms.
        """

        def free(value: Value) -> bool:
            return dependencies(value[1].template).isdisjoint(term.template for _, term in atoms)

        for op, sign in ((Op.FMAX, 1), (Op.FMIN, -1)):
            parts = maximands(scaled(after, sign))
            others = [part for part in parts if part != scaled(atom, sign)]
            if 0 < len(others) < len(parts) and all(map(free, others)):
                return op, scaled(self.values.normal(forms.apply(forms.MAX, *others)), sign)
        gain = self.values.normal(self.values.algebra.difference(after, atom))
        gain = gain if free(gain) or not mask else self.values.written_out(gain, mask, {})
        return (Op.FADD, gain) if free(gain) else None

    def _own_change(self, variable: _Variable, variables: Sequence[_Variable]) -> tuple[Op, Value] | None:
        if not variable.after or not variable.stays_finite:
            return None
        return self._change(variable.atom, variable.after.value, [other.atom for other in variables])

    def _alone(self, variables: Sequence[_Variable], trips: _Trips) -> Piecewise | None:
        change = all(v.stays_finite for v in variables) and self._own_change(variables[0], variables)
        return self._folded(change[0], variables[0].start, change[1], trips) if change else None

    def _viewed(self, variables: Sequence[_Variable], trips: _Trips) -> Piecewise:
        if all(variable.start and not variable.start.sign for variable in variables):
            for view in self._views:
                for roles in itertools.islice(self._casts(view, variables), MAX_ROLES):
                    if pieces := self._through(view, roles, variables, trips):
                        self.used[view.lemma] = None
                        return pieces
        return [(trips.mask, None)]

    def _casts(self, view: View, variables: Sequence[_Variable]) -> Iterator[dict[str, _Role]]:
        """Roles for the variables, with one for the result. A name that is its own sum is for one that closes alone."""
        alone = [variable for variable in variables if self._own_change(variable, variables)]
        after = variables[0].after.value if variables[0].after else ONE
        scaled_roles = [_Role(v, unit) for v in alone for unit in dict.fromkeys([*multiples(v.atom, after), ONE])]
        plain_roles = [_Role(variable) for variable in variables if variable not in alone]
        choices = [scaled_roles if _own_sum(view, name) else plain_roles for name in view.state]
        for roles in itertools.product(*choices):
            cast = {role.variable.leaf for role in roles}
            others = (variable for variable in variables if variable.leaf not in cast)
            if len(cast) == len(roles) and variables[0].leaf in cast and all(other.stays_finite for other in others):
                yield dict(zip(view.state, roles, strict=True))

    def _through(
        self, view: View, roles: Mapping[str, _Role], variables: Sequence[_Variable], trips: _Trips
    ) -> Piecewise | None:
        before = {name: self._atom("sum", place) for place, name in enumerate(view.sums)}
        atoms = [*before.values(), *(variable.atom for variable in variables)]
        bound = {variable.leaf: variable.atom for variable in variables}
        finals: dict[str, Piecewise] = {}
        for place, (name, (variable, multiple)) in enumerate(roles.items()):
            if (own := _own_sum(view, name)) and (change := self._own_change(variable, variables)):
                if not dependencies(multiple[1].template).isdisjoint([trips.index, *(a.template for _, a in atoms)]):
                    return None
                atoms.append(parameter := self._atom(PARAMETER, place, self._reach(variable, *change)))
                bound[variable.leaf], before[own] = parameter, multiply(multiple, parameter)
                closed = self._folded(change[0], variable.start, change[1], trips)
                finals[own] = [(mask, real and Real(multiply(multiple, real.value))) for mask, real in closed]
        state = self._recovered(view, before)
        if state is None:
            return None
        bound |= {role.variable.leaf: state[name] for name, role in roles.items() if not _own_sum(view, name)}
        rows = together(trips.mask, self.read_under(bound, [role.variable.step for role in roles.values()]))
        first = self._sums(view, roles, [role.variable.start for role in roles.values()])
        after = self._sums(view, roles, rows[0][1]) if len(rows) == 1 else None
        if first is None or after is None:
            return None
        for name in view.sums.keys() - finals.keys():
            if not (change := self._change(before[name], after[name], atoms, trips.mask)):
                return None
            finals[name] = self._folded(
                change[0], Real(self.values.identified(first[name], trips.mask)), change[1], trips
            )
        result = next(name for name, role in roles.items() if role.variable is variables[0])
        pieces: Piecewise = []
        for mask, row in together(trips.mask, finals.values()):
            sums = {name: real.value for name, real in zip(finals, row, strict=True) if real}
            if len(sums) < len(row) or not (state := self._recovered(view, sums)):
                return None
            pieces.append((mask, Real(state[result])))
        return pieces

    def _reach(self, variable: _Variable, op: Op, term: Value) -> Interval:
        """Bounds on a variable that closes alone, before and after every trip."""
        assert variable.start is not None
        start, gain = (self.values.algebra.ranges.of(value) for value in (variable.start.value, term))
        rises = op is Op.FMAX or (op is Op.FADD and gain.low >= 0)
        return Interval(start.low, math.inf, start.positive) if rises else REALS

    def _sums(self, view: View, roles: Mapping[str, _Role], reals: Sequence[Real | None]) -> dict[str, Value] | None:
        finite = [real.value for real in reals if real and not real.sign]
        if len(finite) < len(reals):
            return None
        state = {
            name: multiply(role.multiple, value) for (name, role), value in zip(roles.items(), finite, strict=True)
        }
        return self._evaluated(view.sums, state)

    def _recovered(self, view: View, sums: Mapping[str, Value]) -> dict[str, Value] | None:
        conditions = self._evaluated({str(place): when for place, when in enumerate(view.when)}, sums)
        if conditions is None or any(truth != ONE for truth in conditions.values()):
            return None
        return self._evaluated(dict(zip(view.state, view.recover, strict=True)), sums)

    def _evaluated(self, exprs: Mapping[str, Expr], names: Mapping[str, Value]) -> dict[str, Value] | None:
        """None unless they are all plainly defined."""
        do = self.values.nodes.do
        do.owed = []
        results = {name: evaluate(expr, dict(names), do) for name, expr in exprs.items()}
        return None if do.owed else {name: self.values.normal(value) for name, value in results.items()}


def _parts(view: View) -> Iterator[View]:
    """The view, and those of its parts that can be recovered without the rest, as Welford's mean can without m2."""
    for count in range(min(len(view.state), MAX_STATE), 0, -1):
        for kept in itertools.combinations(zip(view.state, view.recover, strict=True), count):
            state, recover = zip(*kept, strict=True)
            sums = {name: expr for name, expr in view.sums.items() if set(names_in([expr])) <= set(state)}
            if set(names_in([*recover, *view.when])) <= sums.keys():
                yield evolve(view, state=state, sums=sums, recover=recover)


def _own_sum(view: View, name: str) -> str | None:
    """The sum that is just this part of the state, if there is one."""
    return next((own for own, expr in view.sums.items() if expr == Expr("variable", leaf=name)), None)
