"""Whether an output can be infinite or NaN in floating point, where its real value fits the format."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from equikern.engine.floats.contest import SIEGE, SURVEY, Contest
from equikern.engine.floats.deciding import FloatDecider
from equikern.engine.floats.narrowest import describe
from equikern.engine.floats.subdivision import Subdivision
from equikern.engine.goals import Difference, Goal, Refutation
from equikern.engine.options import Options
from equikern.ir.contract import Contract
from equikern.ir.source import Span, Stuck
from equikern.semantics import evaluate, rewrite
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate import Bits, Point
from equikern.semantics.evaluate.arithmetic import Values
from equikern.semantics.evaluate.plan import Step
from equikern.semantics.ieee import formats
from equikern.semantics.ieee.affine import Form
from equikern.semantics.ieee.formats import Doubles
from equikern.semantics.ieee.walk import exact_term
from equikern.semantics.proof import Proof
from equikern.semantics.terms import Constant, Template, Term


class OverflowContest(Contest):
    @cached_property
    def top(self) -> float:
        assert self.goal.view is not None
        return float(formats.largest(self.goal.view))

    def scores(self, points: Sequence[Point]) -> Doubles:
        """Short of an overflow, how near to one any intermediate comes."""
        nearest = np.zeros(1)

        def observe(step: Step, operands: list[Values], result: Values) -> None:
            nonlocal nearest
            if step.view and operands:
                size = np.nan_to_num(np.abs(formats.decode(step.view, result)), posinf=0).max(axis=0)
                nearest = np.maximum(nearest, np.log1p(size) / math.log1p(formats.largest(step.view)))

        assert self.goal.view is not None
        kernel, given = self.sides[0].run(points, Bits(), observe)
        (other,) = self.sides[1].run(points, evaluate.Doubles())
        fits = given.astype(bool) & (np.abs(other) <= self.top)
        return np.where(
            fits, np.where(np.isfinite(formats.decode(self.goal.view, kernel)), np.minimum(nearest, 1), 2), -1
        )

    def confirm(self, point: Point) -> Difference | None:
        results, other = self.possible(self.goal.kernel, point), self.real_value(point)
        if results is None or not isinstance(other, tuple) or max(map(abs, other)) > self.top:
            return None
        if not (np.isposinf(results["low"]) | np.isneginf(results["high"]) | (results["sure"] & results["nan"])).all():
            return None
        return Difference(math.nan if results["nan"][0] else float(results["low"][0]), float(other[0]))

    def culprit(self, point: Point) -> tuple[Template, float]:
        """The first intermediate on the way to the output that is not finite, and its value."""
        values: dict[Step, Doubles] = {}

        def observe(step: Step, operands: list[Values], result: Values) -> None:
            numbers = formats.decode(step.view, result).ravel() if step.view and operands else np.zeros(0)
            values[step] = numbers[~np.isfinite(numbers)]

        self.sides[0].run([point], Bits(), observe)
        step = self.sides[0].roots[0].step
        while earlier := [edge.step for edge in step.edges if len(values[edge.step])]:
            step = earlier[0]
        return step.template, float(values[step][0]) if len(values[step]) else math.inf

    def suspect(self, point: Point) -> Span | None:
        return self.culprit(point)[0].span


class OverflowDecider(FloatDecider):
    """For goals that hold over the reals, with these `readings`. After a refutation, `culprit` says what overflows."""

    relation = "overflow"

    def __init__(self, contract: Contract, proof: Proof, options: Options, readings: Mapping[Constant, Term]) -> None:
        super().__init__(contract, proof, options)
        self.readings, self.culprit = readings, ""

    def contest(self, goal: Goal, domain: Domain) -> OverflowContest:
        return OverflowContest(goal, domain, self.proof, self.canonical)

    def settle(self, goal: Goal, domain: Domain) -> Refutation | None:
        if goal.view is None:
            return None
        kernel, contest = self.canonical(rewrite.recast(goal.kernel, goal.view)), self.contest(goal, domain)
        bounds = self.analysis(domain, self.readings)
        estimate = bounds.of(kernel)
        if estimate.computed.finite:
            return None
        if point := contest.hunt(SURVEY):
            return self._refuted(contest, point)
        if not estimate.computed.nan and estimate.spill > contest.top:
            return None

        def may_fail(computed: Form, exact: Form) -> list[Doubles]:
            return [np.where(computed.reach.finite | (exact.reach.values.least > contest.top), 0.0, 1.0)]

        pieces = Subdivision.of([kernel, exact_term(rewrite.recast(goal.other, goal.view))], domain, self.proof)
        if pieces:
            (failing,), worst = pieces.cover(may_fail, 0)
            if not failing:
                return None
            point = contest.at(worst)
        if point := point or contest.hunt(SURVEY if self.hopeless else SIEGE):
            return self._refuted(contest, point)
        trouble = bounds.trouble([kernel])
        raise Stuck(f"{trouble.message}, but no input was found that spoils the output", trouble.span)

    def _refuted(self, contest: OverflowContest, point: Point) -> Refutation:
        refutation = contest.refutation(point)
        template, value = contest.culprit(refutation.point)
        self.culprit = f"{describe(template)} becomes {'NaN' if math.isnan(value) else 'infinite'}"
        return refutation
