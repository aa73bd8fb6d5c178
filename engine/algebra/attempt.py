"""Proving goals under one reading of the literals."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from equikern.engine.algebra.general import Generaliser
from equikern.engine.algebra.identities import Identities
from equikern.engine.algebra.matching import Matcher
from equikern.engine.algebra.sweeping import Sweeper
from equikern.lemmas.library import Library
from equikern.lemmas.pack import Lemma
from equikern.semantics.domain import Domain
from equikern.semantics.proof import Proof
from equikern.semantics.real import forms
from equikern.semantics.real.algebra import Algebra, negation
from equikern.semantics.real.constants import Literals
from equikern.semantics.real.extended import Arithmetic, Real
from equikern.semantics.real.forms import ONE, ZERO, Value, arguments, kind_of, multiply
from equikern.semantics.real.laws import Law
from equikern.semantics.real.masks import Masks
from equikern.semantics.real.normal import monic
from equikern.semantics.real.reading import Reader
from equikern.semantics.real.signs import Case
from equikern.semantics.real.twins import Twins
from equikern.semantics.terms import Bundle, Template, Term, node

EFFORT = 3_000_000  # steps for one goal
PART_EFFORT = 20_000  # for two parts that look equal
NEAR = 64  # nodes at the top of a value that are searched for roots
MAX_DIVISORS = 4


class Attempt:
    """All that it learns of templates is kept for the next goal. `used` gathers the lemmas that it applies."""

    def __init__(
        self, library: Library, proof: Proof, domain: Domain, literals: Literals, masks: bool, sweep: bool = False
    ) -> None:
        self.library, self.literals = library, literals
        self.used: dict[Lemma, None] = {}
        self._laws: dict[Law, Lemma | None] = {}
        twins = Twins(1 + max((buffer.axis for buffer in domain.buffers.values()), default=0))
        self.algebra = Algebra(self._may_apply, twins)
        self.identities = Identities(self.algebra, proof, Matcher(library, self.used))
        self.arithmetic = Arithmetic(self.algebra, masks)
        self.reader = Reader(self.arithmetic, literals, domain, self.identities.implies, self.identities.spend)
        self._generalise = functools.lru_cache(1)(Generaliser(twins))  # a goal is tried more than once
        self._first: dict[Template, Sequence[Term]] = {}  # by general goal, which a second goal makes worth proving
        self._tried: set[tuple[Template, bool]] = set()
        self._proved: set[Template] = set()
        self._sweeper = Sweeper(self.algebra, self._equal) if sweep else None
        self._masks = Masks(lambda term: monic(self.identities.compact((1, term))))
        self._divisors: list[Value] = []  # of the other side, which are not zero
        self.unproved: Value | None = None  # the side condition that the last goal failed on

    def _may_apply(self, law: Law) -> bool:
        if law not in self._laws:
            self._laws[law] = lemma = self.library.stating(law)
            if lemma:
                self.used[lemma] = None
        return self._laws[law] is not None

    def prove(self, kernel: Term, other: Term, given: Term, thorough: bool) -> bool:
        goal = kernel, other, given
        if general := self._generalise(goal):
            key = node(Bundle(), general).template
            first = self._first.setdefault(key, goal)
            if key not in self._proved and first != goal and (key, thorough) not in self._tried:
                self._tried.add((key, thorough))
                if self._within_effort(general, thorough):
                    self._proved.add(key)
            if key in self._proved:
                return True
        return self._within_effort(goal, thorough)

    def _within_effort(self, goal: Sequence[Term], thorough: bool) -> bool:
        kernel, other, given = goal
        with self.identities.within(EFFORT):
            return self._prove(kernel, other, given, thorough)
        return False

    def _prove(self, kernel: Term, other: Term, given: Term, thorough: bool) -> bool:
        reader, identities = self.reader, self.identities
        self.unproved = identities.left = None
        self._divisors = []
        self.literals.on_other_side, reader.revise = True, self._sweeper.offer if self._sweeper else None
        expected = reader.read(other)
        self.literals.on_other_side, reader.revise = False, self._sweeper.replace if self._sweeper else None
        actual, premise = reader.read(kernel), reader.read(given).value
        if not self._settle(given, identities.everywhere, ONE, thorough):
            return False
        case = identities.everywhere.assuming(premise)
        if case is None:
            return True
        case = self._settle(other, case, premise, thorough, defined=True)
        case = case and (self._knowing_radicands(expected.value, case) if thorough else case)
        case = case and self._settle(kernel, case, premise, thorough)
        if case is None:
            return False
        if not kernel.type.is_float:
            actual, expected = (
                Real(reader.wholes.wrapped(real.value, kernel.type.bits, True)) for real in (actual, expected)
            )
        return all(identities.vanishes(multiply(premise, gap), case, thorough) for gap in self._gaps(actual, expected))

    def _equal(self, a: Value, b: Value) -> bool:
        with self.identities.within(PART_EFFORT):
            return self.identities.vanishes(self.algebra.difference(a, b), self.identities.everywhere)
        return False

    def _knowing_radicands(self, value: Value, case: Case) -> Case:
        """The other side may show by its shape that a sum is not negative, where the kernel's shape hides it."""
        near = [value[1]]
        for term in near:
            kind = kind_of(term.template)
            if kind == forms.SQRT:
                (radicand,) = arguments(term)
                if len(signs := self.algebra.signs(radicand)) < 3:
                    case = case.narrowed(self.identities.compact(radicand), signs) or case
            elif kind not in (None, forms.GUARDED) and len(near) < NEAR:
                near += forms.operands(term)
        return case

    def _settle(self, term: Term, case: Case, premise: Value, thorough: bool, defined: bool = False) -> Case | None:
        """Prove a term's side conditions. If it is known to be `defined`, assume those that say so instead."""
        for condition, implied in self.reader.conditions(term, defined):
            if implied:
                self._divisors += _divisor(condition)
                narrowed = case.assuming(condition)
            elif any(self._masks.needs(divisor, condition) for divisor in self._divisors[:MAX_DIVISORS]):
                narrowed = case
            else:
                holds = self.identities.vanishes(multiply(premise, negation(condition)), case, thorough)
                narrowed = case if holds else None
            if narrowed is None:
                self.unproved = condition
                return None
            case = narrowed
        return case

    def _gaps(self, a: Real, b: Real) -> list[Value]:
        """Values that are all zero if the two are equal."""
        gap = self.algebra.difference(a.value, b.value)
        if a.sign != b.sign or not a.sign:
            return [gap, *(negation(real.finite) for real in (a, b) if real.sign)]
        return [self.algebra.difference(a.finite, b.finite), multiply(a.finite, gap) if a.finite != ZERO else ZERO]


def _divisor(condition: Value) -> list[Value]:
    """The value that a condition says is not zero, if it says that."""
    _, opposite = negation(condition)
    if kind_of(opposite.template) == forms.EQUAL and arguments(opposite)[1] == ZERO:
        return arguments(opposite)[:1]
    return []
