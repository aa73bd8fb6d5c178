"""Finding parts of a kernel that equal parts of the other side, though their normal forms differ.

An activation may be spelt in two ways that only a proof by cases relates. Deep inside a sum no such proof is
affordable, so it is made once, on the activation alone, and the other side's spelling then stands for both.
Values on constant tensors only propose a pair.
"""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from equikern.semantics.real import forms
from equikern.semantics.real.algebra import Algebra
from equikern.semantics.real.forms import Rational, Value, kind_of, weights_of
from equikern.semantics.terms import FIELD, Template, Term, axes, generic, templates_below

Samples = NDArray[np.float64]
Box = dict[int, tuple[int, int]]  # by tensor, the least and greatest offset that a template reads from its own

MAX_PROOFS = 48
MAX_CANDIDATES = 48  # of one extent
REACH = 4  # how far above a function a value may be, if it is to be compared
SIZES = (1.0, -1.0, 0.3, -0.3, 0.05, -0.05, 3.0, -3.0)

_FUNCTIONS: dict[object, Callable[..., Samples]] = {
    forms.EXP: np.exp,
    forms.LOG: np.log,
    forms.SQRT: np.sqrt,
    forms.TANH: np.tanh,
    forms.ERF: np.vectorize(math.erf),
    forms.SIN: np.sin,
    forms.COS: np.cos,
    forms.MAX: lambda *parts: np.max(parts, axis=0),
    forms.GREATER: lambda a, b: 1.0 * (a > b),
    forms.EQUAL: lambda a, b: 1.0 * (a == b),
    forms.NOT: lambda a: 1 - a,
    forms.SELECT: np.where,
    forms.GUARDED: np.where,
    forms.SUM: lambda *parts: np.sum(parts, axis=0),
    forms.PI: lambda: np.full(len(SIZES), math.pi),
}


class Sweeper:
    """`equal(a, b)` proves two values equal at every translation."""

    def __init__(self, algebra: Algebra, equal: Callable[[Value, Value], bool]) -> None:
        self.algebra, self.equal = algebra, equal
        self._facts: dict[Template, tuple[Samples, Box, int]] = {}  # with the steps down to the nearest function
        self._candidates: dict[object, dict[tuple[object, Template], Value]] = defaultdict(dict)
        self._proofs, self._draw = 0, random.Random(0)

    def offer(self, value: Value) -> Value:
        """A value of the other side, which stays as it is."""
        if extent := self._extent(value):
            candidates = self._candidates[extent]
            if len(candidates) < MAX_CANDIDATES:
                candidates[value[0], value[1].template] = value
        return value

    def replace(self, value: Value) -> Value:
        """A value of the other side that equals this one, if there is one."""
        for other in self._candidates.get(self._extent(value), {}).values() if self._proofs < MAX_PROOFS else ():
            (ours, box, _), (theirs, other_box, _) = (self._facts[term.template] for _, term in (value, other))
            if other[1].template is not value[1].template and _alike(value[0], ours, other[0], theirs):
                gap = sum((box[axis][0] - other_box[axis][0]) << (FIELD * axis) for axis in box)
                aligned = other[0], Term(other[1].template, value[1].shift + gap)
                self._proofs += 1
                if self.equal(value, aligned):
                    return aligned
        return value

    def _extent(self, value: Value) -> object:
        """How far it reaches in each tensor. Nothing, unless it is made of functions just below."""
        facts, template = self._facts, value[1].template
        for below in templates_below([template], lambda below: below not in facts and kind_of(below) is not None):
            if below not in facts:
                with np.errstate(all="ignore"):
                    facts[below] = self._learn(below)
        _, box, steps = facts[template]
        return steps <= REACH and tuple((axis, high - low) for axis, (low, high) in sorted(box.items()))

    def _learn(self, template: Template) -> tuple[Samples, Box, int]:
        kind = kind_of(template)
        if kind is None:
            return self._sample(template), dict.fromkeys(axes(template.support), (0, 0)), REACH + 1
        box: Box = {}
        for part in forms.operands(generic(template)):
            for axis, (low, high) in self._facts[part.template][1].items():
                low, high = low + part.offset(axis), high + part.offset(axis)
                box[axis] = (min(low, box[axis][0]), max(high, box[axis][1])) if axis in box else (low, high)
        parts = [self._facts[child] for child in template.children]
        steps = 1 + min((steps for _, _, steps in parts), default=REACH) if kind in (forms.SUM, forms.PRODUCT) else 0
        weighted = [(samples, _double(w)) for (samples, _, _), w in zip(parts, weights_of(template), strict=True)]
        if kind == forms.PRODUCT:
            return math.prod((samples**w for samples, w in weighted), start=np.ones(len(SIZES))), box, steps
        function = _FUNCTIONS.get(kind) or _FUNCTIONS[forms.SUM]
        return function(*(samples * w for samples, w in weighted)), box, steps if template.support else REACH + 1

    def _sample(self, template: Template) -> Samples:
        low, high, _ = self.algebra.ranges.of((1, generic(template)))
        sizes = np.array(self._draw.sample(SIZES, len(SIZES))) * self._draw.uniform(0.5, 1)
        return np.asarray(np.clip(sizes if low < 0 else low + np.abs(sizes), low, high))


def _double(number: Rational) -> float:
    return float(number) if abs(number) < 1e300 else math.nan


@np.errstate(all="ignore")
def _alike(left: Rational, a: Samples, right: Rational, b: Samples) -> bool:
    a, b = _double(left) * a, _double(right) * b
    usable = np.isfinite(a) & np.isfinite(b)
    return bool(np.any(a[usable] != 0) and np.allclose(a[usable], b[usable], rtol=1e-7, atol=1e-10))
