"""Integer unknowns, and polynomials over them: block indices, sizes, addresses, elements of index tensors."""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Iterable, Mapping

from equikern.semantics.memo import memoised

_serials = itertools.count()


class Kind(enum.Enum):
    POINTER = "pointer"  # a tensor's address, in units of its alignment
    SIZE = "size"
    BLOCK = "block"
    TRIP = "trip"  # of a loop
    AXIS = "axis"  # an index into a tensor expression
    DATA = "data"  # an element of an integer tensor


class Symbol:
    """An integer from `low` to `high`, inclusive. A `Case` may narrow that."""

    __slots__ = ("ceiling", "digit", "high", "index", "kind", "low", "name", "serial")

    def __init__(
        self,
        name: str,
        kind: Kind,
        low: int,
        high: int,
        index: Poly | None = None,
        digit: tuple[Symbol, int, int] | None = None,
    ) -> None:
        self.name, self.kind, self.low, self.high = name, kind, low, high
        self.index = index  # of a DATA symbol, in the tensor `name`
        self.digit = digit  # (s, d, i), if this symbol was made to stand for divmod(s, d)[i]
        self.ceiling: Poly | None = None  # it is also less than this, which is over the sizes
        self.serial = next(_serials)

    @property
    def root(self) -> Symbol:
        return self.digit[0].root if self.digit else self

    def __lt__(self, other: Symbol) -> bool:
        return self.serial < other.serial

    def __repr__(self) -> str:
        return self.name if self.index is None else f"{self.name}[{show(self.index)}]"


Monomial = tuple[Symbol, ...]  # sorted; empty for the constant term
Poly = tuple[tuple[Monomial, int], ...]  # sorted, with no zero coefficient


@memoised
def element(tensor: str, index: Poly, low: int, high: int) -> Symbol:
    """The symbol for an element of an integer tensor. Two of them may name one element, for some values."""
    return Symbol(tensor, Kind.DATA, low, high, index)


def poly(terms: Iterable[tuple[Monomial, int]]) -> Poly:
    total: dict[Monomial, int] = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, 0) + coefficient
    return tuple(sorted(term for term in total.items() if term[1]))


def symbols_of(polynomial: Poly) -> set[Symbol]:
    return {symbol for monomial, _ in polynomial for symbol in monomial}


def value_of(polynomial: Poly, point: Mapping[Symbol, int]) -> int:
    return sum(coefficient * math.prod(point[symbol] for symbol in monomial) for monomial, coefficient in polynomial)


def substitute(polynomial: Poly, values: Mapping[Symbol, Poly]) -> Poly:
    """Replace symbols, all at once, also in the indices of DATA symbols."""
    terms = []
    for monomial, coefficient in polynomial:
        for choice in itertools.product(*(_replacement(symbol, values) for symbol in monomial)):
            factors = sorted(symbol for part, _ in choice for symbol in part)
            terms.append((tuple(factors), coefficient * math.prod(scale for _, scale in choice)))
    return poly(terms)


def _replacement(symbol: Symbol, values: Mapping[Symbol, Poly]) -> Poly:
    if symbol not in values and symbol.index:
        symbol = element(symbol.name, substitute(symbol.index, values), symbol.low, symbol.high)
    return values.get(symbol, (((symbol,), 1),))


def show(polynomial: Poly) -> str:
    parts = [
        "*".join([str(coefficient)] * (coefficient != 1 or not monomial) + [repr(symbol) for symbol in monomial])
        for monomial, coefficient in (*polynomial[1:], *polynomial[:1])
    ]
    return " + ".join(parts).replace("+ -", "- ") or "0"
