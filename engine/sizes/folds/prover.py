"""The prover over the reals, on goals whose reductions are first read as totals. What is left has a fixed size."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from equikern.engine.algebra.attempt import Attempt
from equikern.engine.algebra.prover import Prover
from equikern.engine.sizes import thresholds
from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.folds.forks import hoisted
from equikern.engine.sizes.folds.lines import direction_of
from equikern.engine.sizes.folds.loops import Unclosed
from equikern.engine.sizes.folds.nodes import NodeReader, is_real
from equikern.engine.sizes.folds.points import Piecewise, Points, together
from equikern.engine.sizes.folds.reading import PieceReader
from equikern.engine.sizes.folds.scalars import divides
from equikern.engine.sizes.folds.sharing import ragged_axes
from equikern.engine.sizes.folds.survey import survey
from equikern.engine.sizes.folds.values import Values
from equikern.ir.ops import Op
from equikern.semantics.domain import Domain
from equikern.semantics.real.constants import Literals
from equikern.semantics.real.forms import ZERO, Value, apply, scaled
from equikern.semantics.real.intervals import REALS
from equikern.semantics.real.normal import monic
from equikern.semantics.real.ranges import Opaque
from equikern.semantics.rewrite import op_of
from equikern.semantics.terms import TRUE, Bundle, Template, Term, node, rank

EFFORT = 30_000_000  # steps for one goal
MAX_READINGS = 3  # of the literals, each of which reads the whole goal again
MAX_OPEN = 256  # nodes above the subterms that have a value
_PARTIAL = (Op.SQRT, Op.RSQRT, Op.LOG, Op.LOG2)


class FoldProver(Prover):
    """For one case. It gives each literal the reading that the `ordinary` prover does."""

    def __init__(self, ordinary: Prover, case: SizedCase) -> None:
        vars(self).update(vars(ordinary))
        self._current, self.case = None, case

    def _attempt(self, domain: Domain, literals: Literals, masks: bool) -> Attempt:
        attempt = FoldAttempt(self.library, self.proof, domain, literals, masks)
        attempt.enter(self.case)
        return attempt

    def stuck(self) -> str:
        if isinstance(self._deepest, FoldAttempt) and self._deepest.is_unclosed:
            return "a loop's variable is no sum or maximum, and no lemma pack has a view that makes it one"
        return super().stuck()

    def _alternatives(self, first: Attempt, domain: Domain) -> Iterator[Attempt]:
        return itertools.islice(super()._alternatives(first, domain), MAX_READINGS)

    def _sweeping(self, first: Attempt, domain: Domain) -> list[Attempt]:
        """None: what is left of a goal is too small to have equal parts worth a search."""
        return []


class FoldAttempt(Attempt):
    reader: NodeReader

    def enter(self, case: SizedCase) -> None:
        self.reader = NodeReader(self.reader, case)
        self._readers: dict[object, PieceReader] = {}
        self.is_unclosed = False
        self._closed: set[Template] = set()

    def prove(self, kernel: Term, other: Term, given: Term, thorough: bool) -> bool:
        """What is left of a goal costs little beside reading it, so the first try is the thorough one."""
        if thorough:
            return False
        self.is_unclosed, self.unproved = False, None
        try:
            with self.identities.within(EFFORT):
                if (goals := self._fixed_goals(hoisted(kernel), hoisted(other), given)) is not None:
                    return all(map(self._holds, goals))
                self.unproved = ZERO
        except Unclosed:
            self.is_unclosed = True
        return False

    def _holds(self, goal: Sequence[Term]) -> bool:
        key = node(Bundle(), goal).template
        if key in self._closed or self._within_effort(goal, thorough=True):
            self._closed.add(key)
        return key in self._closed

    def _pieces(self, kernel: Term, other: Term) -> PieceReader:
        digits = (survey(kernel.template) | survey(other.template)).digits
        direction = direction_of(other) or direction_of(kernel) or frozenset((axis, 1) for axis in ragged_axes(other))
        key = digits, direction
        if key not in self._readers:
            case = self.reader.case
            values = Values(case, Points(case, digits), direction, self.reader, self.identities.all_written_out)
            self._readers[key] = PieceReader(values, self.library, self.used)
        return self._readers[key]

    def _fixed_goals(self, kernel: Term, other: Term, given: Term) -> list[tuple[Term, Term, Term]] | None:
        """One for each set of points on which the two sides have one form."""
        reader = self._pieces(kernel, other)
        admitted = reader.points.admitted(given)
        self.literals.on_other_side = True
        theirs = _Top.of(other, reader, admitted)
        self.literals.on_other_side = False
        ours = theirs and _Top.of(kernel, reader, admitted)
        if not ours or not theirs:
            return None
        goals = []
        for mask, row in together(admitted, [*theirs.known.values(), *ours.known.values()]):
            values = reader.values.compared([real.value for real in row if real], mask)
            count = len(theirs.known)
            premise = given if self.reader.is_plain(given.template) or thresholds.is_threshold(given.template) else TRUE
            goals.append((ours.built(values[count:], self.reader), theirs.built(values[:count], self.reader), premise))
        return goals


class _Top:
    """The greatest subterms that have a finite value at all the points, and the nodes above them.

    Those nodes have side conditions that ranges do not meet, and which the prover may derive from the other side's.
    """

    def __init__(self, root: Term) -> None:
        self.root, self.known, self.above = root, dict[Term, Piecewise](), list[Term]()

    @staticmethod
    def of(root: Term, reader: PieceReader, points: int) -> _Top | None:
        top, pending = _Top(root), [root]
        for term in pending:
            value = reader.read(term)
            if term.type.is_float and all(real and not real.sign for mask, real in value if mask & points):
                top.known[term] = value
            elif is_real(term) and term.template.children and len(pending) < MAX_OPEN:
                top.above.append(term)
                pending += [part for part in dict.fromkeys(term.operands) if part not in pending]
            elif not reader.nodes.is_plain(term.template):
                return None
        return top

    def built(self, values: Sequence[Value], reader: NodeReader) -> Term:
        known = dict(zip(self.known, values, strict=True))
        done = {term: reader.standing_for(value) for term, value in known.items()}
        for term in sorted(self.above, key=rank):
            if op_of(term) in _PARTIAL and (value := known.get(term.operands[0])) and divides(value[1].template):
                done[term] = node(term.head, [reader.standing_for(_sealed(value))])
                continue
            done[term] = node(term.head, [done.get(part, part) for part in term.operands])
        return done.get(self.root, self.root)


def _sealed(value: Value) -> Value:
    """As one atom, so that the sign of a variance, which the other side assumes, is not lost among its divisors."""
    scale, term = monic(value)
    return scaled(apply(Opaque("sealed", REALS), (1, term)), scale)
