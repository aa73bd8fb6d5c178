"""Proving that an expression is zero: by normal form, then by clearing denominators, by lemmas and by cases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from equikern.engine.algebra.matching import Matcher
from equikern.engine.algebra.parts import first_elements, independent
from equikern.semantics.proof import Proof
from equikern.semantics.real import forms, normal
from equikern.semantics.real.algebra import Algebra, negation
from equikern.semantics.real.forms import ONE, Value, arguments, factors, kind_of, monomial, multiply, scaled, summands
from equikern.semantics.real.laws import Law
from equikern.semantics.real.normal import Normaliser
from equikern.semantics.real.signs import Case, reachable, rebuilt
from equikern.semantics.terms import Term

EFFORT = 100_000  # steps for each method but the first
SPLIT = 500  # steps that a split counts as
ROUNDS = 12  # of rewriting, between two splits
MAX_SPLITS = 24  # on the way to one case


class Spent(Exception):
    """A method has had its share of the work."""


class Identities:
    def __init__(self, algebra: Algebra, proof: Proof, matcher: Matcher) -> None:
        self.algebra, self.proof, self.matcher = algebra, proof, matcher
        self.compact, self.sealed, self.written_out, self.all_written_out = (
            Normaliser(algebra, style, self.spend)
            for style in (normal.COMPACT, normal.SEALED, normal.WRITTEN_OUT, normal.ALL_WRITTEN_OUT)
        )
        self.everywhere = Case(self.compact)
        self.left: Value | None = None  # what the last failure could not show to be zero
        self._steps, self._limit, self._next_tick = 0, float("inf"), 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._next_tick:
            self._next_tick = self._steps + 256
            self.proof.tick("proving an identity")
        if self._steps > self._limit:
            raise Spent

    @contextmanager
    def within(self, steps: int) -> Iterator[None]:
        outer, self._limit = self._limit, min(self._limit, self._steps + steps)
        try:
            with suppress(Spent):
                yield
        finally:
            self._limit = outer

    def implies(self, premise: Value, conditions: Sequence[Value]) -> bool:
        with self.within(EFFORT // 10):
            case = self.everywhere.assuming(premise)
            return case is None or all(self.vanishes(multiply(premise, negation(c)), case) for c in conditions)
        return False

    def vanishes(self, value: Value, case: Case, thorough: bool = True) -> bool:
        """Whether a value is zero wherever it is defined in the case."""
        self.left = residue = self.compact(value)
        if not residue[0] or (case.known and not self.compact(case.resolve(residue))[0]):
            return True
        with self.within(EFFORT // 20):
            if not self.written_out(residue)[0]:
                return True
        with self.within(10 * EFFORT):
            if self.compact.met_square and not self.sealed(value)[0]:
                return True
        if not thorough:
            return False
        with self.within(EFFORT):
            if self._in_parts(residue, case):
                return True
        smallest = self.left
        with self.within(EFFORT):
            if self._in_parts(self.all_written_out(value), case):
                return True
        self.left = smallest
        return False

    def _from_lemmas(self, value: Value, case: Case) -> bool:
        self.left = value
        return self._by_cases(value, self.matcher.informed(value, case, self._holds), MAX_SPLITS)

    def _in_parts(self, value: Value, case: Case) -> bool:
        """Cases multiply over the terms of a long sum, so its parts are tried first. One element stands for a run."""
        elements = first_elements(value)
        if elements and all(self._in_parts(self.compact(part), self.everywhere) for part in elements):
            return True
        smallest = self.left if elements else None
        with self.within(EFFORT // 2):
            parts = independent(summands(self.written_out(value)), self.spend)
            alike = parts if case.known else list({part[1].template: part for part in parts}.values())
            if len(parts) > 1 and all(self._from_lemmas(part, case) for part in alike):
                return True
        proved = self._from_lemmas(value, case)
        self.left = smallest or self.left
        return proved

    def _holds(self, condition: Value, case: Case) -> bool:
        """Without lemmas, whose own side conditions these are."""
        return not self.compact(case.resolve(self.compact(negation(condition))))[0]

    def _by_cases(self, value: Value, case: Case, splits: int) -> bool:
        value = self.compact(case.resolve(value))
        if not value[0] or not (rewritten := self._rewritten(value, case))[0]:
            return True
        if (cases := case.split(value) if splits else None) is not None:
            self.spend(SPLIT)
            return all(self._by_cases(value, part, splits - 1) for part in cases)
        with self.within(EFFORT // 2):
            return not self.written_out(value)[0] or not self.written_out(rewritten)[0]
        return False

    def _rewritten(self, value: Value, case: Case) -> Value:
        """A value that is zero only where this one is: after lemmas, and without tanh or divisors."""
        for _ in range(ROUNDS):
            rewritten = self.matcher.rewrite(value, case, self._holds) or self._without_tanh(value) or _cleared(value)
            value, before = self.compact(rewritten or value), value
            if not value[0] or (not rewritten and value == before):
                break
        return value

    def _without_tanh(self, value: Value) -> Value | None:
        terms = reachable(value[1], guarded=True)
        if all(kind_of(term.template) != forms.TANH for term in terms) or not self.algebra.laws(Law.TANH_EXP):
            return None

        def replace(term: Term) -> Value:
            if kind_of(term.template) != forms.TANH:
                return 1, term
            below = self.algebra.total([self.algebra.exp(scaled(arguments(term)[0], 2)), ONE])
            return self.algebra.total([ONE, scaled(forms.power(below, -1), -2)])

        return rebuilt(self.compact, value, replace)


def _cleared(value: Value) -> Value | None:
    """The value times its divisors, which are not zero where it is defined."""
    parts = summands(value)
    divisors: dict[Term, int] = {}
    for _, term in parts:
        for atom, power in factors(term).items():
            if power < 0 and kind_of(atom.template) != forms.EXP:
                divisors[atom] = max(divisors.get(atom, 0), -power)
    multiple = 1, monomial(divisors)
    return forms.summed(forms.combine(multiply(part, multiple) for part in parts)) if divisors else None
