"""Values that a loop carries from trip to trip: a leaf stands for each, and a `Recurrence` for what it becomes."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from attrs import define

from equikern.engine.sizes.cases import Irregular
from equikern.ir.types import I64, Type
from equikern.semantics import lanes, rewrite, values
from equikern.semantics.lanes import Terms, Vector, classify, route
from equikern.semantics.symbols import Poly, Symbol
from equikern.semantics.terms import FIELD, Input, Recurrence, Template, Term, generic, node, templates_below
from equikern.semantics.values import Value


@define
class Carried:
    """A register, or a part of one. Lanes that start equal share a leaf, whose offset is the first of them."""

    head: Input
    start: Terms
    names: Vector
    step: Terms | None = None

    @staticmethod
    def of(head: Input, value: Value, size: int) -> Carried:
        start = typed(value, head.type)
        classes, firsts = classify(start.pattern.rows(), size)
        return Carried(head, start, firsts[classes])

    @property
    def leaf(self) -> Terms:
        return lanes.reading(self.head, self.names)

    def becomes(self, value: Value) -> None:
        self.step = typed(value, self.head.type)
        if typed(values.take(self.step, route(self.names)), self.head.type) != self.step:
            raise Irregular


def typed(value: Value, type: Type) -> Terms:
    return lanes.combine(lambda term: rewrite.recast(term, type), values.as_terms(value, type))


class Closure:
    """The final values of a loop's variables."""

    def __init__(self, variables: Mapping[int, Carried], index: Symbol, count: Poly) -> None:
        self._variables, self._index, self._count = variables, index, values.index_term(I64, count)
        self._reads: dict[Template, tuple[Term, ...]] = {}
        self._triples: dict[Term, tuple[Term, Term, Term]] = {}
        support = sum(1 << FIELD * axis for axis in variables)
        steps = (term.template for variable in variables.values() if variable.step for term in variable.step.terms)
        for template in templates_below(steps, lambda template: bool(template.support & support)):
            term = generic(template)
            if isinstance(template.head, Input) and template.head.axis in variables:
                self._reads[template] = (term,)
            elif template.support & support:
                self._reads[template] = tuple(dict.fromkeys(x for part in term.operands for x in self._read_by(part)))

    def _read_by(self, term: Term) -> list[Term]:
        return [leaf.moved(generic(term.template), term) for leaf in self._reads.get(term.template, ())]

    def _triple(self, leaf: Term) -> tuple[Term, Term, Term]:
        if leaf not in self._triples:
            assert isinstance(leaf.head, Input)
            variable, lane = self._variables[leaf.head.axis], np.array([leaf.offset(leaf.head.axis)])
            assert variable.step is not None
            self._triples[leaf] = leaf, variable.start.at(lane)[0], variable.step.at(lane)[0]
        return self._triples[leaf]

    def final(self, variable: Carried) -> Terms:
        names, which = np.unique(variable.names, return_inverse=True)
        results = []
        for name in names.tolist():
            needed = [node(variable.head, offset=name)]
            for leaf in needed:
                needed += [other for other in self._read_by(self._triple(leaf)[2]) if other not in needed]
            operands = [part for leaf in needed for part in self._triple(leaf)]
            results.append(node(Recurrence(variable.head.type, self._index), [self._count, *operands]))
        return lanes.gather(route(which), [lanes.collected(results)])
