"""A case is a box of symbol values. What is not the same all over the box raises `Split`, and the parts run apart."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NoReturn, TypeVar

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from equikern.ir.source import Stuck
from equikern.semantics.affine import Affine, Coefficient, Number, extremes, nonzero
from equikern.semantics.symbols import Kind, Monomial, Poly, Symbol, element, poly, substitute
from equikern.semantics.terms import Term

if TYPE_CHECKING:
    from equikern.semantics.evaluate import Point

T = TypeVar("T")
Truth = bool | NDArray[np.bool_]

MAX_CASES = 20_000
FEW_VALUES = 64  # a range this short that keeps being cut is taken one value at a time
MAX_SPLIT_DATA = 3  # cases multiply with each element of data that is split; further ones stay symbolic
MAX_GIVEN = 8  # conditions on data that one case may be split by
MAX_DATA_RANGE = 4096  # nor is one split that has more values than this,
WIDE_CUTS = 3  # but for so many cuts at which all lanes change together


@frozen
class Part:
    """One part of a case: a symbol narrowed or rewritten in new ones, or a condition taken as true."""

    values: Mapping[Symbol, Poly] = field(factory=dict)
    bounds: Mapping[Symbol, tuple[int, int]] = field(factory=dict)
    given: tuple[Term, ...] = ()


class Split(Exception):
    """`parts` partition the case by `symbol`, or by a condition on data if that is None."""

    def __init__(self, symbol: Symbol | None, parts: list[Part]) -> None:
        self.symbol, self.parts = symbol, parts


class Undecided(Stuck):
    """No split of the case would settle the question at a fair price."""


@frozen
class Case:
    """`values` rewrites the symbols that splits have replaced. `cuts` lists the symbols split so far.

    A replay's case is one `point`. Pointers stay symbols even there, which is how an address is known by its tensor.
    """

    bounds: Mapping[Symbol, tuple[int, int]] = field(factory=dict)
    values: Mapping[Symbol, Poly] = field(factory=dict)
    given: tuple[Term, ...] = ()
    cuts: tuple[Symbol, ...] = ()
    point: Point | None = None
    splits_data: bool = field(default=True, kw_only=True)

    def limits(self, symbol: Symbol) -> tuple[int, int]:
        if self.point and (symbol.kind is not Kind.AXIS or symbol in self.point.symbols):  # a spec has axes of its own
            value = self.point.value(symbol)
            return value, value
        return self.bounds.get(symbol) or (symbol.low, symbol.high)

    def value(self, symbol: Symbol) -> Affine:
        if symbol in self.values:
            return Affine.of_poly(self.values[symbol])
        low, high = self.limits(symbol)
        return Affine.of(low if low == high and symbol.kind is not Kind.POINTER else symbol)

    def refined(self, split: Split, part: Part) -> Case:
        def renamed(symbol: Symbol) -> Symbol:
            if not symbol.index:
                return symbol
            return element(symbol.name, substitute(symbol.index, part.values), symbol.low, symbol.high)

        # Should two elements of data become one, a constraint is lost. The case only grows by that.
        return evolve(
            self,
            bounds={renamed(symbol): limits for symbol, limits in {**self.bounds, **part.bounds}.items()},
            values={renamed(s): substitute(value, part.values) for s, value in self.values.items()} | dict(part.values),
            given=self.given + part.given,
            cuts=(*self.cuts, split.symbol) if split.symbol else self.cuts,
        )

    def expanded(self, number: Affine) -> Affine:
        """The number in the symbols that the case is a box of."""
        return number

    def _range(self, monomial: Monomial) -> tuple[int, int]:
        low, high = self.limits(monomial[0])
        for symbol in monomial[1:]:
            corners = [x * y for x in (low, high) for y in self.limits(symbol)]
            low, high = min(corners), max(corners)
        return low, high

    def hull(self, number: Affine) -> tuple[int, int]:
        """Bounds over all lanes."""
        low, high = extremes(number.offset)
        for monomial, coefficient in number.terms.items():
            corners = [x * y for x in self._range(monomial) for y in extremes(coefficient)]
            low, high = low + min(corners), high + max(corners)
        return low, high

    def interval(self, number: Affine) -> tuple[Coefficient, Coefficient]:
        """Bounds for each lane."""
        if not number.size:
            return self.hull(number)
        ranges = [(self._range(monomial), coefficient) for monomial, coefficient in number.terms.items()]
        sizes = [max(map(abs, ends)) * max(map(abs, extremes(c))) for ends, c in (*ranges, ((1, 1), number.offset))]
        kind = np.int64 if sum(sizes) < 1 << 62 else object
        low = high = np.broadcast_to(number.offset, number.size).astype(kind)
        for (least, most), c in ranges:
            if isinstance(c, int):
                low, high = low + min(c * least, c * most), high + max(c * least, c * most)
            else:
                ends = c.astype(kind) * least, c.astype(kind) * most
                low, high = low + np.minimum(*ends), high + np.maximum(*ends)
        return low, high

    def less(self, a: Number, b: Number) -> Truth:
        difference = Affine.of(a) - b
        if not difference.terms:
            return difference.offset < 0
        least, most = self.hull(difference)
        if most < 0 or least >= 0:
            return most < 0
        low, high = self.interval(difference)
        open_lanes = np.flatnonzero((low < 0) & (high >= 0))
        if len(open_lanes):
            self._split_at_zero(difference.take(open_lanes))
        return high < 0

    def equal(self, a: Number, b: Number) -> Truth:
        difference = Affine.of(a) - b
        if not difference.terms:
            return difference.offset == 0
        if np.all(difference.offset % difference.step != 0):
            return False
        return self.less(difference, 1) & self.less(-1, difference)

    def divide(self, number: Number, divisor: int) -> tuple[Affine, Affine]:
        """The floor of the quotient, and the remainder, for a positive divisor."""
        number = Affine.of(number)
        if not number.terms:
            return Affine.of(number.offset // divisor), Affine.of(number.offset % divisor)
        # A small negative coefficient belongs to the remainder as it is.
        wholes = {m: c // divisor + ((c < 0) & (c % divisor != 0)) for m, c in number.terms.items()}
        quotient = Affine.summing(wholes.items())
        rest = number - quotient * divisor
        low, high = self.interval(rest)
        if nonzero(low // divisor != high // divisor):
            if max(map(abs, self.hull(rest))) >= 1 << 62:
                raise Undecided("a dividend is too wide")
            self._split_for_division(rest, divisor)
        quotient += low // divisor if isinstance(low, int) else (low // divisor).astype(np.int64)
        return quotient, number - quotient * divisor

    def wrap(self, number: Affine, bits: int, signed: bool) -> Affine:
        """The integer that a register of so many bits holds, given one that is congruent to it."""
        number = number.reduced(bits)
        start = -(1 << (bits - 1)) if signed else 0
        least, most = self.hull(number)
        if start <= least and most < start + (1 << bits):
            return number
        if bits > 62:
            if signed or most >= 1 << 63 or least < -(1 << 63) or nonzero(self.less(number, 0)):
                raise Undecided("a 64-bit integer may wrap")
            return number
        turns = (least - start) >> bits
        if (most - start) >> bits > turns + 2:
            if bits >= 32 and any(max(map(abs, extremes(c))) >> bits - 8 for c in number.terms.values()):
                raise Undecided("an integer wraps all the time, as a hash does")
            return self.divide(number - start, 1 << bits)[1] + start
        number -= turns << bits
        for _ in range(2):
            number -= (1 - self.less(number, start + (1 << bits)) * 1) << bits
        return number

    def pin(self, symbols: Iterable[Symbol]) -> NoReturn:
        """Split toward knowing the values of these symbols."""
        symbol = self._choose({(symbol,): 1 for symbol in symbols})
        self._split_range(symbol, [])

    def _choose(self, terms: Mapping[Monomial, Coefficient], at_once: bool = False) -> Symbol:
        """The symbol that moves a sum the most, if splitting can settle the sum. One cut may do so `at_once`."""
        spread: dict[Symbol, int] = {}
        for monomial, coefficient in terms.items():
            low, high = self._range(monomial)
            for symbol in monomial:
                if self.limits(symbol)[0] < self.limits(symbol)[1]:
                    spread[symbol] = spread.get(symbol, 0) + (high - low) * max(map(abs, extremes(coefficient)))
        data = {symbol.root for symbol in spread if symbol.kind is Kind.DATA}
        split_data = {symbol.root for symbol in self.cuts if symbol.kind is Kind.DATA}
        at_once = at_once and sum(symbol.root in data for symbol in self.cuts) < WIDE_CUTS
        if (
            not spread
            or any(symbol.kind in (Kind.POINTER, Kind.TRIP) for symbol in spread)
            or len(data) > 1
            or any(symbol.high - symbol.low > MAX_DATA_RANGE and not at_once for symbol in data)
            or (data and len(data | split_data) > MAX_SPLIT_DATA * self.splits_data)
        ):
            raise Undecided(f"an integer depends on {', '.join(sorted(map(repr, spread))[:4])}")
        return max(spread, key=spread.__getitem__)

    def _split_at_zero(self, number: Affine) -> NoReturn:
        """Cut off the ends of a symbol's range on which every lane's sign is settled."""
        symbol = self._choose(number.terms, _is_plain(number))
        slope = number.terms.get((symbol,))
        if not isinstance(slope, int) or sum(symbol in monomial for monomial in number.terms) > 1:
            self._split_range(symbol, [])
        least, most = self.hull(number - Affine.of(symbol) * slope)
        if slope > 0:
            self._split_range(symbol, [-(most // slope), -(least // slope)])
        self._split_range(symbol, [least // -slope + 1, most // -slope + 1])

    def _split_range(self, symbol: Symbol, starts: list[int]) -> NoReturn:
        low, high = self.limits(symbol)
        starts = sorted({start for start in starts if low < start <= high})
        if high - low < FEW_VALUES and (not starts or self.cuts.count(symbol) >= 2):
            starts = list(range(low + 1, high + 1))
        edges = [low, *(starts or [(low + high + 1) // 2]), high + 1]
        raise Split(symbol, [_within(symbol, first, after - 1) for first, after in itertools.pairwise(edges)])

    def _split_for_division(self, rest: Affine, divisor: int) -> NoReturn:
        symbol = self._choose(rest.terms, _is_plain(rest))
        slope = Affine({m: c for m, c in rest.terms.items() if symbol in m}).step
        period = divisor // math.gcd(slope, divisor)
        low, high = self.limits(symbol)
        if high - low >= 2 * period - 1:
            self.split_by(symbol, period)
        # Under two periods: cut where the first lane that crosses a multiple of the divisor does so.
        least, most = self.interval(rest)
        lanes = np.flatnonzero(least // divisor != most // divisor)
        boundary = (np.atleast_1d(least)[lanes] // divisor + 1) * divisor
        self._split_at_zero(rest.take(lanes) - boundary.astype(np.int64))

    def split_by(self, symbol: Symbol, period: int) -> NoReturn:
        """Write the symbol as period * q + r, apart from the partial periods at the ends of its range."""
        low, high = self.limits(symbol)
        first, last = -(-low // period), (high + 1) // period - 1
        if first >= last or period == 1:
            self.pin([symbol])
        quotient = Symbol(f"({symbol} // {period})", symbol.kind, first, last, digit=(symbol, period, 0))
        remainder = Symbol(f"({symbol} % {period})", symbol.kind, 0, period - 1, digit=(symbol, period, 1))
        whole = Part({symbol: poly([((quotient,), period), ((remainder,), 1)])})
        ends = [(low, first * period - 1), ((last + 1) * period, high)]
        raise Split(symbol, [whole, *(_within(symbol, *end) for end in ends if end[0] <= end[1])])


def _is_plain(number: Affine) -> bool:
    """Whether it is linear in one symbol, and the same in all lanes."""
    alike = all(len(set(extremes(c))) == 1 for c in (number.offset, *number.terms.values()))
    return alike and [len(monomial) for monomial in number.terms] == [1]


def _within(symbol: Symbol, low: int, high: int) -> Part:
    return Part({symbol: poly([((), low)])}) if low == high else Part(bounds={symbol: (low, high)})


def explore(
    case: Case, work: Callable[[Case], T], own: Callable[[Split], bool] = lambda split: True
) -> Iterator[tuple[Case, T]]:
    """Do the work on cases that partition this one. A split that is not its `own` is left to the caller."""
    pending = [case]
    for _ in range(MAX_CASES):
        case = pending.pop()
        try:
            result = work(case)
        except Split as split:
            if not own(split):
                raise
            pending += [case.refined(split, part) for part in reversed(split.parts)]
        else:
            yield case, result
        if not pending:
            return
    raise Stuck(f"the claim falls into more than {MAX_CASES} cases")
