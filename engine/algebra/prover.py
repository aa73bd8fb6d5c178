"""The choice of what each literal stands for, and the record of what a proof rests on."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from equikern.engine.algebra.attempt import Attempt
from equikern.engine.algebra.stuck import describe
from equikern.engine.options import Level, Options
from equikern.lemmas import library
from equikern.semantics.domain import Domain
from equikern.semantics.proof import Proof
from equikern.semantics.real import constants
from equikern.semantics.real.constants import Literals, itself
from equikern.semantics.real.forms import Value
from equikern.semantics.real.laws import Law
from equikern.semantics.real.literals import slack
from equikern.semantics.real.show import show
from equikern.semantics.rewrite import recast
from equikern.semantics.terms import Constant, Term

MAX_READINGS = 8  # tried for one goal
MAX_SWEEPS = 4
MASK = "exp of a finite mask is read as 0, where the ranges prove that it underflows"


class Prover:
    """Serves one verification. Without `masks`, exp(-1e30) is never read as 0.

    The first goal that has a literal settles its reading: the one that proves the goal, else the likeliest.
    `readings` holds those that are not the literal itself, by the literal without its sign.
    """

    def __init__(self, proof: Proof, options: Options, masks: bool = True) -> None:
        self.proof, self.masks = proof, masks
        self.library = library.load(options.lemmas, options.without) if options.level is Level.FULL else library.empty()
        self.readings: dict[Constant, Term] = {}
        self._settled: dict[Constant, Value] = {}
        self._sweeps = 0
        self._deepest: Attempt | None = None  # that which went furthest on the last goal
        self._current: Attempt | None = None

    def prove(self, kernel: Term, other: Term, given: Term, domain: Domain) -> bool:
        """Whether, at every translation, `kernel` equals `other` wherever `given` holds and `other` is defined."""
        view = other.type if other.type.is_float else kernel.type
        kernel, other = recast(kernel, view), recast(other, view)
        if kernel == other and not kernel.template.taint:
            return True
        if self._current is None or not _serves(self._current, domain):
            self._current = self._attempt(domain, Literals(self._settled), self.masks)
        attempts = [self._current]
        self._deepest = self._current
        proved = attempts[0].prove(kernel, other, given, thorough=False)
        if not proved and view.is_float:  # the solvers are better at what is left of integers
            attempts += itertools.islice(self._alternatives(attempts[0], domain), MAX_READINGS)
            sweeping = self._sweeping(attempts[0], domain)
            self._deepest = (sweeping or attempts)[0]
            trials = [(attempt, False) for attempt in attempts[1:] + sweeping]
            trials += [(attempt, True) for attempt in (self._deepest, *attempts[1:3])]
            for attempt, thorough in trials:
                if proved := attempt.prove(kernel, other, given, thorough):
                    self._current = attempt
                    break
        self._record(self._current, proved)
        return proved

    def laws(self, law: Law) -> bool:
        """Whether a loaded lemma states the law, which is then recorded as used."""
        if lemma := self.library.stating(law):
            library.record(lemma, self.proof)
        return lemma is not None

    def stuck(self) -> str:
        """What the last goal, which was not proved, came down to."""
        assert self._deepest is not None
        return describe(self._deepest)

    def _sweeping(self, first: Attempt, domain: Domain) -> list[Attempt]:
        """One that starts afresh and looks for equal parts. That costs, so it is made for the first few goals only."""
        self._sweeps += 1
        if self._sweeps > MAX_SWEEPS:
            return []
        literals = Literals(first.literals.chosen)
        return [Attempt(self.library, self.proof, domain, literals, first.arithmetic.masks, sweep=True)]

    def _attempt(self, domain: Domain, literals: Literals, masks: bool) -> Attempt:
        return Attempt(self.library, self.proof, domain, literals, masks)

    def _alternatives(self, first: Attempt, domain: Domain) -> Iterator[Attempt]:
        def attempt(literals: Literals, masks: bool = first.arithmetic.masks) -> Attempt:
            return self._attempt(domain, literals, masks)

        chosen = first.literals.chosen
        options = {
            literal: values for literal, values in first.literals.options.items() if literal not in self._settled
        }
        if first.arithmetic.met_mask and self.masks:
            yield attempt(Literals(self._settled), not first.arithmetic.masks)
        likeliest = {literal: values[0] for literal, values in options.items()}
        readings = [likeliest, {literal: itself(literal) for literal in options}]
        readings += [
            {literal: values[place]} for place in (1, 2) for literal, values in options.items() if values[place:]
        ]
        for place, reading in enumerate(readings):
            if not reading.items() <= chosen.items() and reading not in readings[:place]:
                yield attempt(Literals(self._settled | reading))
        if any(slack(literal) for literal in options):
            yield attempt(Literals(self._settled, kernel=first.literals.constants[False]))

    def _record(self, attempt: Attempt, proved: bool) -> None:
        chosen = attempt.literals.chosen
        for literal, value in chosen.items() if len(chosen) > len(self._settled) else ():
            if literal not in self._settled:
                self._settled[literal] = value
                if value != itself(literal):
                    self.readings[literal] = constants.as_term(value)
                    number = f"{float(itself(literal)[0]):.{17 if literal.type.bits == 64 else 9}g}"
                    self.proof.assume(f"the {literal.type} constant {number} is read as {show(value)}")
        if proved:
            if attempt.arithmetic.met_mask and attempt.arithmetic.masks:
                self.proof.assume(MASK)
            for lemma in attempt.used:
                library.record(lemma, self.proof)
            attempt.used.clear()


def _serves(attempt: Attempt, domain: Domain) -> bool:
    """Whether what an attempt has learnt holds in this domain, which it then takes on."""
    reader = attempt.reader
    if reader.domain is not domain:
        if reader.domain.buffers != domain.buffers or (reader.met_symbol and reader.domain.bounds != domain.bounds):
            return False
        reader.domain = domain
    return True
