"""Approximations within a large term, replaced by the functions that they approximate.

A subterm that depends on one value alone may be a polynomial for exp, or a library's inlined code. Samples propose
what it stands for, and subdivision over that value's range proves how closely. The prover can then use the function.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from attrs import evolve

from equikern.engine.floats.bounds import Bounds
from equikern.engine.floats.population import columns
from equikern.engine.floats.subdivision import Subdivision, distance
from equikern.ir.ops import Flag, Op, Operation
from equikern.ir.types import F64, DType, Type
from equikern.semantics.domain import Buffer
from equikern.semantics.evaluate import Bits, Doubles, Plan, Point
from equikern.semantics.ieee import accuracy, formats, ordinals
from equikern.semantics.ieee.accuracy import TRANSCENDENTAL, exactly
from equikern.semantics.ieee.intervals import SLACK
from equikern.semantics.ieee.walk import Rewriter, Visit, each, rebuilt
from equikern.semantics.inputs import Inputs
from equikern.semantics.rewrite import build, op_of, plain
from equikern.semantics.terms import Constant, Ideal, Input, Template, Term, constant, generic, node, templates_below

_MOST_SOURCES = 4  # tried for one subterm, nearest first
_MOST_OPERATIONS = 120
_WORST_FIT = 0.05
_SAMPLES = 256
_BASIC = (Op.EXP, Op.EXP2, Op.LOG, Op.LOG2, Op.TANH, Op.ERF, Op.SIN, Op.COS, Op.RSQRT, Op.SQRT, Op.RCP)


class _Fit(NamedTuple):
    """`function` is exact, and over the hole. The error is `misfit * (|function| + scale)`."""

    misfit: float
    scale: float
    function: Term


def _hole(type: Type) -> Term:
    return node(Input(type, "argument", 0))


def _substituted(term: Term, old: Term, new: Term) -> Term:
    """In a small term that depends on `old` alone."""
    done = {old: new}

    def of(x: Term) -> Term:
        if x not in done:
            done[x] = node(x.head, [of(operand) for operand in x.operands])
        return done[x]

    return of(term)


class _Sources:
    """For each template, the nearest value on which alone it depends, if there is one."""

    def __init__(self, root: Term) -> None:
        self._nearest: dict[Template, Term | None] = {}
        self._fixed: set[Template] = set()
        self._size: dict[Template, int] = {}
        self.add(root)

    def add(self, root: Term) -> None:
        for template in templates_below([root.template], lambda template: template not in self._nearest):
            if template not in self._nearest:
                varying = [x for x in generic(template).operands if x.template not in self._fixed]
                if isinstance(template.head, Constant | Ideal) or (template.children and not varying):
                    self._fixed.add(template)
                self._nearest[template] = None if isinstance(template.head, Input) else self._common(set(varying))

    def chain(self, term: Term) -> Iterator[Term]:
        while source := self._nearest[term.template]:
            yield (term := source.moved(generic(term.template), term))

    def _common(self, terms: set[Term]) -> Term | None:
        for _ in range(_MOST_OPERATIONS):
            if len(terms) < 2:
                return next(iter(terms), None)
            latest = max(terms, key=lambda term: term.template.serial)
            if not (source := next(self.chain(latest), None)):
                return None
            terms = terms - {latest} | {source}
        return None

    def shapes(self, term: Term) -> Iterator[tuple[Term, Term]]:
        """A term as a function of each of its float sources, over the hole."""
        floats = (
            source for _, source in zip(range(_MOST_OPERATIONS), self.chain(term), strict=False) if source.type.is_float
        )
        for _, source in zip(range(_MOST_SOURCES), floats, strict=False):
            yield _substituted(term, source, _hole(source.type)), source


class StandIns:
    """`other` is exact. Its functions, and its own subterms of one value, are what the kernel may approximate."""

    def __init__(self, other: Term, bounds: Bounds) -> None:
        self._bounds, self._sources, self._rewrite = bounds, _Sources(other), Rewriter(self._visit)
        self._fits: dict[tuple[Term, float, float], _Fit | None] = {}  # by subterm and range
        below, hole = templates_below([other.template]), _hole(F64)
        ops = {op_of(generic(template)) for template in below}
        functions = [node(exactly(plain(op, F64)), [hole]) for op in sorted(_BASIC, key=lambda op: op not in ops)]
        for template in below if not _has_bit_tricks(other) else ():
            for shape, source in self._sources.shapes(generic(template)) if template.type.is_float else ():
                if any(op_of(generic(part)) in TRANSCENDENTAL for part in templates_below([shape.template])):
                    argument = node(exactly(plain(Op.CONVERT, source.type, F64)), [hole])
                    functions.append(_substituted(shape, _hole(source.type), argument))
        mirror = node(exactly(plain(Op.FNEG, F64)), [hole])
        self._functions = [g for f in list(dict.fromkeys(functions))[:32] for g in (f, _substituted(f, hole, mirror))]

    def __call__(self, term: Term) -> Term:
        """A canonical term, with each approximation as its function and an error."""
        self._sources.add(term)
        return self._rewrite(term, None)

    def _visit(self, term: Term, mode: None) -> Visit[None]:
        head = term.head
        if replaced := (yield from self._replaced(term)):
            return replaced
        if isinstance(head, Operation) and head.op is Op.FMA and Flag.FTZ not in head.flags:
            product = node(exactly(plain(Op.FMUL, term.type)), term.operands[:2])
            self._sources.add(product)
            if factor := (yield from self._replaced(product)):  # such as the last product of exp, fused into a sum
                one = constant(term.type, formats.nearest(term.type, 1.0))
                return node(head, [factor, one, (yield term.operands[2], mode)])
        return rebuilt(term, (yield from each(term.operands, mode))) if term.operands else term

    def _replaced(self, term: Term) -> Generator[tuple[Term, None], Term, Term | None]:
        for shape, old in self._sources.shapes(term) if term.type.is_float else ():
            if _is_contrived(shape) and (fit := self._fit(shape, source := (yield old, None))):
                value = _substituted(fit.function, _hole(F64), build(exactly(plain(Op.CONVERT, F64, old.type)), source))
                error = accuracy.within(term.type, fit.misfit, fit.misfit * fit.scale * SLACK)
                return node(evolve(error, source=value.type), [value])
        return None

    def _fit(self, shape: Term, source: Term) -> _Fit | None:
        results = self._bounds.plain(source).computed
        key = shape, float(results.values.low), float(results.values.high)
        if key not in self._fits:
            fit = self._propose(*key, source.type) if not results.nan else None
            self._fits[key] = fit and self._prove(*key, source.type, fit)
        return self._fits[key]

    def _propose(self, shape: Term, low: float, high: float, type: Type) -> _Fit | None:
        buffer = Buffer("argument", 0, DType(type.name, type), (1,), (1,))
        spaced = np.linspace(*ordinals.between(type, low, high), _SAMPLES // 4)[1:-1].astype(np.int64)
        share, top = np.linspace(0, 1, _SAMPLES), float(formats.largest(type))
        even = formats.rounded(type, np.clip(low, -top, top) * (1 - share) + np.clip(high, -top, top) * share)
        x = np.concatenate([even, ordinals.to_values(type, spaced)]).clip(low, high)

        def at(format: Type) -> list[Point]:
            rows = {"argument": (np.zeros(1, np.int64), formats.encode(format, x)[None])}
            return [columns(Point({}, Inputs({"argument": buffer})), rows)]

        if shape.head == exactly(plain(Op.FMUL, shape.type)):
            values = math.prod(formats.decode(shape.type, bits) for bits in Plan(shape.operands).run(at(type), Bits()))
        else:
            values = formats.decode(shape.type, Plan([shape]).run(at(type), Bits())[0])
        fits = []
        with np.errstate(all="ignore"):
            for function, exact in zip(self._functions, Plan(self._functions).run(at(F64), Doubles()), strict=True):
                size = float(np.abs(exact).max())
                for scale in (
                    max(size * 2.0**-90, accuracy.least_normal(shape.type) * 2**shape.type.fraction_bits),
                    min(size, 1.0),
                ):
                    fits.append(_Fit(float(np.max(np.abs(values - exact) / (np.abs(exact) + scale))), scale, function))
        fitting = [fit for fit in fits if fit.misfit < _WORST_FIT]
        least = min((fit.misfit for fit in fitting), default=0.0)
        return next(
            (fit for fit in sorted(fitting, key=lambda fit: fit.scale) if fit.misfit <= 16 * least + 2.0**-22), None
        )

    def _prove(self, shape: Term, low: float, high: float, type: Type, fit: _Fit) -> _Fit | None:
        argument = node(exactly(plain(Op.CONVERT, F64, type)), [_hole(type)])
        roots = [shape, _substituted(fit.function, _hole(F64), argument)]
        pieces = Subdivision(roots, {_hole(type): (low, high)}, self._bounds.proof)
        target = 1.25 * fit.misfit + float(accuracy.ulps(shape.type, 5).relative)
        (misfit,), _ = pieces.cover(lambda f, g: [distance(f, g) / (g.reach.values.least + fit.scale) * SLACK], target)
        return fit._replace(misfit=float(misfit)) if misfit < 2 * _WORST_FIT else None


def _has_bit_tricks(term: Term) -> bool:
    return any(op_of(generic(t)) is Op.COPY for t in templates_below([term.template]))


def _is_contrived(shape: Term) -> bool:
    """Whether its argument takes several ways to the result, unlike in a mere composition of functions."""
    templates = templates_below([shape.template])
    return sum(len({child for child in t.children if child.support}) > 1 for t in templates) > 0 and len(templates) > 4
