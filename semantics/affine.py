"""Exact integers over lanes: a polynomial in symbols, whose coefficients may differ from lane to lane."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from equikern.semantics.integers import signed
from equikern.semantics.lanes import Vector, classify
from equikern.semantics.symbols import Monomial, Poly, Symbol, poly

Coefficient = int | Vector
Number: TypeAlias = "Affine | int | Vector"


def nonzero(coefficient: Any) -> bool:
    return bool(coefficient.any() if isinstance(coefficient, np.ndarray) else coefficient)


def extremes(coefficient: Coefficient) -> tuple[int, int]:
    if isinstance(coefficient, np.ndarray):
        return int(coefficient.min()), int(coefficient.max())
    return coefficient, coefficient


def pick(coefficient: Coefficient, lanes: Vector) -> Coefficient:
    return coefficient[lanes] if isinstance(coefficient, np.ndarray) else coefficient


def _tidy(coefficient: Coefficient) -> Coefficient:
    if isinstance(coefficient, np.ndarray):
        return coefficient if (coefficient != coefficient[0]).any() else int(coefficient[0])
    return coefficient if -(1 << 63) <= coefficient < 1 << 63 else int(signed(coefficient, 64))


class Affine:
    """`offset` + the sum of coefficient times monomial. Arithmetic is exact modulo 2^64."""

    __slots__ = ("offset", "terms")
    __array_ufunc__ = None  # so that `vector + affine` comes here

    def __init__(self, terms: Mapping[Monomial, Coefficient], offset: Coefficient = 0) -> None:
        self.terms = terms
        self.offset = offset if isinstance(offset, np.ndarray) else _tidy(offset)

    @staticmethod
    def of(value: Number | Symbol) -> Affine:
        if isinstance(value, Affine):
            return value
        return Affine({(value,): 1}) if isinstance(value, Symbol) else Affine({}, value)

    @staticmethod
    def of_poly(polynomial: Poly, offset: Coefficient = 0) -> Affine:
        terms = dict(polynomial)
        return Affine(terms, offset + terms.pop((), 0))

    @staticmethod
    def summing(terms: Any, offset: Coefficient = 0) -> Affine:
        """The sum of pairs of a monomial and a coefficient."""
        total: dict[Monomial, Coefficient] = {}
        for monomial, coefficient in terms:
            total[monomial] = _tidy(total.get(monomial, 0) + _tidy(coefficient))
        offset = offset + total.pop((), 0)
        return Affine({monomial: c for monomial, c in total.items() if nonzero(c)}, offset)

    def __add__(self, other: Number) -> Affine:
        if isinstance(other, int):
            return Affine(self.terms, self.offset + _tidy(other)) if other else self
        other = Affine.of(other)
        if self.terms and other.terms:
            return Affine.summing([*self.terms.items(), *other.terms.items()], self.offset + other.offset)
        return Affine(self.terms or other.terms, self.offset + other.offset)

    def __mul__(self, other: Number) -> Affine:
        other = Affine.of(other)
        left, right = ([*x.terms.items(), ((), x.offset)] for x in (self, other))
        products = ((tuple(sorted(m + n)), c * d) for m, c in left for n, d in right if m or n)
        return Affine.summing(products, self.offset * other.offset)

    def __neg__(self) -> Affine:
        return Affine({monomial: _tidy(-c) for monomial, c in self.terms.items()}, -self.offset)

    def __sub__(self, other: Number) -> Affine:
        return self + -Affine.of(other)

    def __rsub__(self, other: Number) -> Affine:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def symbols(self) -> set[Symbol]:
        return {symbol for monomial in self.terms for symbol in monomial}

    @property
    def size(self) -> int:
        """The number of lanes, or 0 if they are all alike."""
        return max(len(c) if isinstance(c, np.ndarray) else 0 for c in (self.offset, *self.terms.values()))

    @property
    def step(self) -> int:
        """The greatest number that divides the symbolic part; 0 if there is none."""
        return math.gcd(*(int(np.gcd.reduce(c)) if isinstance(c, np.ndarray) else c for c in self.terms.values()))

    @property
    def content(self) -> int:
        """The greatest number that divides every coefficient, the offset included."""
        return math.gcd(self.step, int(np.gcd.reduce(np.atleast_1d(self.offset))))

    @property
    def primitive(self) -> Affine:
        """The number divided by its content."""
        content = self.content or 1
        return Affine({monomial: c // content for monomial, c in self.terms.items()}, self.offset // content)

    def offsets(self, size: int) -> Vector:
        """The offset in each of so many lanes."""
        offset = self.offset
        return offset if isinstance(offset, np.ndarray) and len(offset) == size else np.broadcast_to(offset, size)

    def take(self, lanes: Vector) -> Affine:
        if all(isinstance(coefficient, int) for coefficient in self.terms.values()):
            return Affine(self.terms, pick(self.offset, lanes))
        return Affine.summing(((m, pick(c, lanes)) for m, c in self.terms.items()), pick(self.offset, lanes))

    def at(self, lane: int) -> Poly:
        terms = [*self.terms.items(), ((), self.offset)]
        return poly((monomial, int(c[lane]) if isinstance(c, np.ndarray) else c) for monomial, c in terms)

    def reduced(self, bits: int) -> Affine:
        """Congruent modulo 2^bits, with the smallest coefficients."""
        offset = signed(self.offset, bits)
        if all(isinstance(c, int) and abs(c) < 1 << (bits - 1) for c in self.terms.values()):
            return Affine(self.terms, offset)
        return Affine.summing(((monomial, signed(c, bits)) for monomial, c in self.terms.items()), offset)

    def parts(self) -> Iterator[tuple[Poly, Vector | None]]:
        """Each symbolic part, with the lanes that have it; None stands for all of them."""
        rows = [c for c in self.terms.values() if isinstance(c, np.ndarray)]
        symbolic = Affine(self.terms)
        if not rows:
            yield symbolic.at(0), None
            return
        classes, firsts = classify(rows, len(rows[0]))
        for number, lane in enumerate(firsts.tolist()):
            yield symbolic.at(lane), np.flatnonzero(classes == number)
