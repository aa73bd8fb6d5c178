"""Whether a kernel stays within a tolerance: a bound on its error from above, and a search for the worst from below."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from equikern.engine.algebra import Prover
from equikern.engine.floats.contest import GLANCE, SIEGE, SURVEY, Contest
from equikern.engine.floats.deciding import FloatDecider
from equikern.engine.floats.narrowest import narrowest
from equikern.engine.floats.standins import StandIns
from equikern.engine.floats.subdivision import Subdivision, distance
from equikern.engine.goals import Difference, Goal, Refutation, Vacuous
from equikern.engine.options import Options
from equikern.engine.search import BRIEFLY
from equikern.engine.vacuity import first_vacuous
from equikern.ir.contract import Contract, Role
from equikern.ir.ops import Rounding
from equikern.ir.source import Span, Stuck
from equikern.semantics import evaluate, rewrite
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate import Bits, Plan, Point
from equikern.semantics.ieee import formats
from equikern.semantics.ieee.affine import Form
from equikern.semantics.ieee.canonical import Canonical, is_open
from equikern.semantics.ieee.errors import Estimate
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.intervals import SLACK
from equikern.semantics.ieee.walk import exact_term
from equikern.semantics.integers import signed
from equikern.semantics.proof import OutOfTime, Proof
from equikern.semantics.terms import TRUE, Term, templates_below

_NEAR_THE_WORST = 1.5  # when there is no tolerance to meet, a bound this close to the worst error found will do


class Tolerance(NamedTuple):
    atol: float
    rtol: float

    def share(self, error: Doubles | float, size: Doubles | float) -> Doubles:
        """The part of the allowance that an error takes, beside a value of this size."""
        with np.errstate(all="ignore"):
            return np.where(
                np.equal(error, 0),
                0.0,
                np.fmin(np.divide(error, self.atol + np.where(self.rtol, np.multiply(self.rtol, size), 0)), math.inf),
            )


class Bound(NamedTuple):
    """On the error: as a share of the allowance, as an absolute one, and as a tolerance with a relative part."""

    share: float = 0.0
    absolute: float = 0.0
    mixed: Tolerance = Tolerance(0.0, 0.0)

    def __or__(self, other: Bound) -> Bound:
        mixed = Tolerance(*map(max, self.mixed, other.mixed))
        return Bound(max(self.share, other.share), max(self.absolute, other.absolute), mixed)


NO_BOUND = Bound(math.inf, math.inf, Tolerance(math.inf, 0.0))


def enclosed(plan: Plan, point: Point) -> tuple[Fraction, Fraction] | float | None:
    """Numbers around the real value of a plan's one term; or its infinity; or None where it has no value."""
    from flint import arb

    from equikern.semantics.evaluate.exact import Exact, Special, Undecided, is_defined, to_float

    for arithmetic in (Exact(128, False), Exact(512, True)):
        try:
            with arithmetic.working():
                value = plan.run([point], arithmetic)[0][0]
                if not is_defined(value) or isinstance(value, Special):
                    return to_float(value) if is_defined(value) else None
                middle, radius = (_fraction(*part.man_exp()) for part in (arb(value).mid(), arb(value).rad()))
                return middle - radius, middle + radius
        except (Undecided, OverflowError):
            continue
    return None


def _fraction(mantissa: int, exponent: int) -> Fraction:
    if exponent > 1 << 16:
        raise OverflowError
    return int(mantissa) * Fraction(2) ** int(exponent) if exponent > -(1 << 16) else Fraction(0)


class ToleranceContest(Contest):
    """The other side is `exact` if it is a spec. `absolute` is the greatest error seen."""

    def __init__(
        self, goal: Goal, domain: Domain, proof: Proof, canonical: Canonical, tolerance: Tolerance, exact: bool
    ) -> None:
        super().__init__(goal, domain, proof, canonical)
        self.tolerance, self.exact, self.absolute = tolerance, exact, 0.0

    @cached_property
    def _sides(self) -> tuple[Plan, Plan]:
        goal = self.goal
        return Plan([goal.kernel, goal.given], [goal.view, None]), Plan([goal.other], [goal.view])

    def values(self, points: Sequence[Point]) -> tuple[Doubles, Doubles]:
        """The other side's is NaN where the two are not compared."""
        view = self.goal.view
        kernel, given = self._sides[0].run(points, Bits())
        (other,) = self._sides[1].run(points, evaluate.Doubles() if self.exact else Bits())
        if view is None:  # by the reading as signed or unsigned that is kinder to the kernel
            mask = np.uint64(self.goal.other.type.mask)
            apart = np.minimum((kernel - other) & mask, (other - kernel) & mask).astype(np.float64)
            return other + apart, np.where(given, other, math.nan)
        return formats.decode(view, kernel), np.where(
            given, other if self.exact else formats.decode(view, other), math.nan
        )

    def scores(self, points: Sequence[Point]) -> Doubles:
        kernel, other = self.values(points)
        with np.errstate(all="ignore"):
            error = np.where((kernel == other) | np.isnan(other), 0.0, np.fmin(np.abs(kernel - other), math.inf))
        self.absolute = max(self.absolute, float(error.max()))
        return np.where(np.isnan(other), -1.0, np.minimum(self.tolerance.share(error, np.abs(other)), 1e300))

    def confirm(self, point: Point) -> Difference | None:
        view, results = self.goal.view, self.possible(self.goal.kernel, point)
        if results is None or (other := self._other(point)) is None:
            return None
        if view is None:
            bits = int(results), int(other[0]) if isinstance(other, tuple) else 0
            apart = abs(signed((bits[0] - bits[1]) % 2**self.goal.other.type.bits, self.goal.other.type.bits))
            return Difference(*bits, bits) if self.tolerance.share(apart, bits[1]) > SLACK else None
        low = high = other
        if isinstance(other, tuple):
            allowance = Fraction(self.tolerance.atol) + Fraction(self.tolerance.rtol) * max(map(abs, other))
            ends = (other[0] - allowance, Rounding.UP), (other[1] + allowance, Rounding.DOWN)
            low, high = (formats.round_fraction(view, *end) for end in ends)
            if math.isinf(low) or math.isinf(high):
                low, high = math.inf, -math.inf
        if not (results["sure"] and results["nan"]) and max(low, results["low"]) <= min(high, results["high"]):
            return None
        kernel, nominal = (float(values[0]) for values in self.values([point]))
        return Difference(kernel, nominal)

    def suspect(self, point: Point) -> Span | None:
        found = narrowest([self.goal.kernel])
        narrow = found and found.type.fraction_bits < 23
        return found.span if found and narrow else super().suspect(point)

    def _other(self, point: Point) -> tuple[Fraction, Fraction] | float | None:
        if self.exact:
            return enclosed(self._sides[1], point) if self.goal.view else _exact_integer(self._sides[1], point)
        if (results := self.possible(self.goal.other, point)) is None:
            return None
        if self.goal.view is None:
            return Fraction(int(results)), Fraction(int(results))
        if results["nan"] or not np.isfinite([results["low"], results["high"]]).all():
            return float(results["low"]) if results["sure"] and not results["nan"] else None
        return Fraction(float(results["low"])), Fraction(float(results["high"]))


def _exact_integer(plan: Plan, point: Point) -> tuple[Fraction, Fraction] | None:
    from equikern.engine.witness.confirm import holds

    found: list[Fraction] = []
    holds(plan, point, lambda value: found.append(Fraction(int(value))) is None)
    return (found[0], found[0]) if found else None


class ToleranceDecider(FloatDecider):
    """With `Options.measure` it refutes nothing, and only gives the figures."""

    def __init__(self, contract: Contract, proof: Proof, options: Options) -> None:
        super().__init__(contract, proof, options)
        self.tolerance = Tolerance(1e100, 0.0) if options.measure else Tolerance(contract.atol, contract.rtol)
        self._bound, self._found, self._searched = Bound(), 0.0, False
        self._loosest: ToleranceContest | None = None
        self._typical: float | None = None  # the size of an output
        self._provable = False  # the last goal held over the reals, so the next is not tried on numbers first
        self._stand_ins: StandIns | None = None
        self._private = Proof(proof.deadline)  # how literals are read is no assumption here: it counts as an error
        self._prover = Prover(self._private, options, masks=False)

    def contest(self, goal: Goal, domain: Domain) -> ToleranceContest:
        return ToleranceContest(goal, domain, self.proof, self.canonical, self.tolerance, self.has_spec)

    def decide(self, goals: Sequence[Goal], domain: Domain, partial: bool = False) -> Refutation | None:
        whole = [goal for goal in goals if self.has_spec and not partial and goal.given == TRUE]
        if vacuous := first_vacuous(whole, domain, self.proof):
            raise Vacuous(vacuous)
        self._loosest = None
        if refutation := super().decide(goals, domain, partial):
            return refutation
        if self._loosest:  # so that the proved bound can be set beside an error that does occur
            self._loosest.hunt(SIEGE if self.options.measure else SURVEY)
            self._record(self._loosest)
        return None

    def settle(self, goal: Goal, domain: Domain) -> Refutation | None:
        contest, first = self.contest(goal, domain), not self._searched
        self._searched = True
        if first and (point := contest.hunt(SURVEY if self.options.measure else GLANCE)):
            return self._refuted(contest, point)
        bound, reason = NO_BOUND, "the sides were not shown to be equal over the reals"
        for found in self._bounds(contest):
            if isinstance(found, Point):
                return self._refuted(contest, found)
            if isinstance(found, str):
                reason = found
            elif (bound := min(bound, found)).share <= self._target(contest):
                break
        if bound.share > 1.1 * self._bound.share:
            self._loosest = contest
        self._bound |= bound
        if bound.share > 1 and (point := contest.hunt(SURVEY if self.hopeless else SIEGE)):
            return self._refuted(contest, point)
        self._record(contest)
        if bound.share <= 1:
            return None
        proved = (
            f"the proved bound is {bound.share:.3g} times the tolerance"
            if bound.share < math.inf
            else f"no bound was proved: {reason}"
        )
        raise Stuck(f"{proved}; the worst error found is {self._found:.3g} times it", goal.kernel.template.span)

    def _target(self, contest: ToleranceContest) -> float:
        """The share of the allowance at which a bound is good enough."""
        if not self.options.measure:
            return 1.0
        return _NEAR_THE_WORST * max(self._found, contest.best[0] if contest.best else 0.0)

    def _refuted(self, contest: ToleranceContest, point: Point) -> Refutation:
        self._bound = NO_BOUND
        self._record(contest)
        return contest.refutation(point)

    def _record(self, contest: ToleranceContest) -> None:
        self._found = max(self._found, contest.best[0] if contest.best else 0.0)
        bound = self._bound
        _raise(self.proof.notes, "error_bound", share=bound.share, absolute=bound.absolute, **bound.mixed._asdict())
        _raise(self.proof.notes, "error_found", share=self._found, absolute=contest.absolute)
        for lemma in self._private.lemmas:
            self.proof.use(lemma)

    def _bounds(self, contest: ToleranceContest) -> Iterator[Bound | Point | str]:
        """From the cheapest method up: a bound, a witness, or why there is no bound."""
        goal, domain = contest.goal, contest.domain
        kernel, other = (rewrite.recast(side, goal.view or goal.other.type) for side in (goal.kernel, goal.other))
        kernel, other = self.canonical(kernel), exact_term(other) if self.has_spec else self.canonical(other)
        if kernel == other and not any(map(is_open, templates_below([kernel.template]))):
            yield Bound()
        pieces = Subdivision.of([kernel, other], domain, self.proof) if goal.view else None
        direct = bool(pieces) or not self._stand_ins
        if equal := direct and self._are_equal(kernel, other, goal, domain, ask=not pieces):
            yield self._estimated(kernel, other, contest)
        if pieces:
            yield from self._subdivided(pieces, contest)
        if equal or not goal.view:
            return
        if not self._stand_ins:
            self._stand_ins = StandIns(exact_term(other), self.analysis(domain, {}))
            self._prover = Prover(self._private, self.options, masks=False)  # free of the readings that failed
        sides = self._stand_ins(kernel), other if self.has_spec else self._stand_ins(other)
        if not (direct and sides == (kernel, other)) and self._are_equal(*sides, goal, domain, ask=not pieces):
            yield self._estimated(*sides, contest)

    def _are_equal(self, kernel: Term, other: Term, goal: Goal, domain: Domain, ask: bool) -> bool:
        """Over the reals. With `ask`, the solvers get what the prover leaves."""
        from equikern.engine.witness.hunt import CLEAR, Hunt

        given = goal.given if not any(t.type.is_float for t in templates_below([goal.given.template])) else TRUE
        hunt, likely, self._provable = Hunt(Goal(kernel, other, given), domain, self._private), self._provable, False
        try:
            if not likely and (points := hunt.trials.ordinary()) and hunt.scores(points).max() > CLEAR:
                return False
            self._provable = goal.view is not None and self._prover.prove(kernel, other, given, domain)
            if ask and not self._provable:
                from equikern.engine.questions import Questions

                return Questions(hunt, self._prover if goal.view else None, False).ask(BRIEFLY) is True
        except OutOfTime:
            raise
        except Stuck:
            return False
        return self._provable

    def _estimated(self, kernel: Term, other: Term, contest: ToleranceContest) -> Bound | str:
        """Of sides that are equal over the reals."""
        bounds = self.analysis(contest.domain, self._prover.readings)
        terms = [kernel] if self.has_spec else [kernel, other]
        if not kernel.type.is_float:  # as each of the outputs of this width is read
            signs = {
                t.dtype.signed
                for t in self.contract.tensors.values()
                if t.dtype.type == kernel.type and t.role is not Role.IN
            }
            found = (_bound_of([bounds.of_integer(x, signed) for x in terms], self.tolerance, 1.0) for signed in signs)
            return functools.reduce(Bound.__or__, found)
        sides = [bounds.of(term) for term in terms]
        if not all(side.is_faithful for side in sides):
            return bounds.trouble(terms).message
        if self._typical is None:
            points = contest.trials.ordinary()
            self._typical = float(np.nan_to_num(np.abs(contest.values(points)[1])).mean()) if points else 1.0
        return _bound_of(sides, self.tolerance, self._typical)

    def _subdivided(self, pieces: Subdivision, contest: ToleranceContest) -> Iterator[Bound | Point]:
        def measure(kernel: Form, other: Form) -> list[Doubles]:
            error = distance(kernel, other)
            return [self.tolerance.share(error, other.reach.values.least) * SLACK, error]

        (share, absolute), worst = pieces.cover(measure, self._target(contest))
        if share > 1 and (point := contest.at(worst)):
            yield point
        mixed = (
            Tolerance(share * self.tolerance.atol, share * self.tolerance.rtol) if share < math.inf else NO_BOUND.mixed
        )
        yield Bound(float(share), float(absolute), Tolerance(*map(float, mixed)))


def _raise(notes: dict[str, object], name: str, **figures: float) -> None:
    """Each figure of a note is the greatest so far, over all goals and sizes. JSON spells infinity as a string."""
    old = notes.get(name)
    merged = {key: max(value, float(old[key]) if isinstance(old, dict) else 0.0) for key, value in figures.items()}
    notes[name] = {key: value if value < math.inf else "inf" for key, value in merged.items()}


def _bound_of(sides: Sequence[Estimate], tolerance: Tolerance, typical: float) -> Bound:
    """The second side, if there is one, is the reference, whose computed value the relative tolerance applies to."""
    relative, absolute = (
        np.sum(parts, axis=0) * SLACK for parts in zip(*((x.relative, x.absolute) for x in sides), strict=True)
    )
    if len(sides) == 2:  # |ideal| <= (|reference| + its absolute error) / (1 - its relative error)
        relative = relative / (1 - sides[1].relative) * SLACK
        absolute = absolute + np.where(relative > 0, relative * sides[1].absolute * SLACK, 0)
    sizes = sides[1].computed.values if len(sides) == 2 else sides[0].ideal
    # Each bound is linear in the size, so it is worst at an end of any stretch of sizes.
    most = min(float(sizes.most), 1e300)
    marks = np.unique(np.clip([0, *2.0 ** np.arange(-160, 130), most], min(float(sizes.least), most), most))
    with np.errstate(all="ignore"):
        shares = tolerance.share(relative[:, None] * marks + absolute[:, None], marks)
    stretches = np.maximum(shares[:, :-1], shares[:, 1:]) if len(marks) > 1 else shares
    best = int((relative * typical + absolute).argmin())
    mixed = Tolerance(float(absolute[best]), float(relative[best]))
    return Bound(float(stretches.min(axis=0).max()) * SLACK, float(absolute[0]), mixed)
