"""The facts that a contract's `requires` gives about particular elements of its inputs.

Every element of a requirement is true, so a poor choice of elements can only weaken a proof.
"""

from __future__ import annotations

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import define

from equikern.engine.contents import Initial
from equikern.engine.spec.reader import Reader
from equikern.ir.tensor import Element, Given, Tensor, evaluate, walk
from equikern.ir.types import BOOL
from equikern.semantics import lanes, values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case, Split, Undecided
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import Vector
from equikern.semantics.proof import Proof
from equikern.semantics.substitution import instantiate, leaves, substituted
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, Symbol
from equikern.semantics.terms import TRUE, Index, Input, Term, subterms
from equikern.semantics.values import Value

FEW_FACTS = 128  # that are given all together
MAX_FACTS = 1 << 16  # that are tried for one requirement and one kind of read


def requirements(
    requires: Sequence[Tensor],
    sizes: Mapping[str, int],
    buffers: Mapping[str, Buffer],
    bounds: Mapping[Symbol, tuple[int, int]],
    proof: Proof,
) -> Callable[[Iterable[Term]], list[Term]] | None:
    """`Domain.facts`: from input terms to the required conditions that are about them."""
    reader, semantics = Reader(sizes, buffers, Unpromoted(), proof), Symbolic(Case(bounds))
    each = [
        _Requirement(tensor, [int(evaluate(extent, sizes)) for extent in tensor.shape], reader, semantics)
        for tensor in requires
    ]

    def facts(inputs: Iterable[Term]) -> list[Term]:
        wanted = _offsets(inputs)
        found = (fact for requirement in each if all(requirement.shape) for fact in requirement.about(wanted))
        return [fact for fact in dict.fromkeys(found) if fact != TRUE and not fact.template.taint]

    return facts if requires else None


class Unpromoted(Initial):
    def promote(self, value: Value) -> None:
        """A fact is a term, so no element needs a symbol."""


def _offsets(terms: Iterable[Term]) -> dict[Input, Vector]:
    """The constant offsets at which each kind of input is read."""
    found = defaultdict(list)
    for term in terms:
        if isinstance(term.head, Input) and not term.operands:
            found[term.head].append(term.offset(term.head.axis))
    return {head: np.array(offsets, np.int64) for head, offsets in found.items()}


@define(slots=False)
class _Requirement:
    tensor: Tensor
    shape: Sequence[int]
    reader: Reader
    semantics: Symbolic

    def about(self, wanted: Mapping[Input, Vector]) -> Iterator[Term]:
        givens = {part.tensor for part in walk([Element(self.tensor, ())]) if isinstance(part, Element)}
        sources = [tensor for tensor in givens if isinstance(tensor, Given)]
        if sources and not {source.name for source in sources} & {head.tensor for head in wanted}:
            return
        # Conditions on offsets and lengths form chains, so that one about other elements may matter too.
        chained = math.prod(self.shape) <= FEW_FACTS and not any(source.dtype.type.is_float for source in sources)
        if chained or not sources or self._general is None:
            yield from self._everything
        if self._general is None:
            return
        general, extents = self._general
        for read, own in _offsets(subterms([general])).items():
            for head, offsets in wanted.items():
                if head.tensor == read.tensor:
                    gaps = np.unique(offsets[:, None] - own[: MAX_FACTS * 16 // len(offsets) + 1])
                    with contextlib.suppress(Split, Undecided):
                        yield from self._solved(general, extents, read, Affine.of_poly(head.base, gaps))

    @cached_property
    def _general(self) -> tuple[Term, dict[Symbol, int]] | None:
        """One term for every element, and the extents of its symbols. Axes that act as one are merged."""
        symbols = [Symbol(f"r{n}", Kind.AXIS, 0, extent - 1) for n, extent in enumerate(self.shape)]
        try:
            value = self.reader.read(self.semantics, self.tensor, list(map(self.semantics.case.value, symbols)), 1)
        except Split:
            return None
        (general,) = values.as_terms(value, BOOL).terms
        heads = leaves((general.template,))
        bases = [dict(head.base) for head in heads if isinstance(head, Input)]
        if any(isinstance(head, Index) for head in heads) or any(len(m) > 1 for base in bases for m in base):
            return general, dict(zip(symbols, self.shape, strict=True))
        extents: dict[Symbol, int] = {}
        for symbol, extent in reversed(list(zip(symbols, self.shape, strict=True))):
            inner = next(reversed(extents), None)
            if inner and all(base.get((symbol,), 0) == base.get((inner,), 0) * extents[inner] for base in bases):
                extents[inner] *= extent
                (general,) = substituted([general], {symbol: ()})
            elif extent > 1:
                extents[symbol] = extent
        return general, extents

    @cached_property
    def _everything(self) -> list[Term]:
        if (count := math.prod(self.shape)) > MAX_FACTS:
            return []
        index = [Affine.of(positions.ravel()) for positions in np.indices(self.shape)]
        value = self.reader.read(self.semantics, self.tensor, index, count)
        return values.as_terms(value, BOOL).at(np.arange(count))

    def _solved(self, general: Term, extents: Mapping[Symbol, int], read: Input, target: Affine) -> Iterator[Term]:
        """The elements at which the symbolic part of a read's offset is `target`, in any of its lanes."""
        case, size = self.semantics.case, target.size
        slopes = {symbol: slope for (symbol, *others), slope in read.base if not others}
        if len(slopes) < len(read.base):
            return
        # A reversed axis is solved from its far end.
        target -= sum(slope * (extents[symbol] - 1) for symbol, slope in slopes.items() if slope < 0)
        point, inside = {}, np.ones(size, bool)
        for symbol, slope in sorted(slopes.items(), key=lambda item: -abs(item[1])):
            steps, target = case.divide(target, abs(slope))
            low, high = case.interval(steps)
            inside &= (low >= 0) & (high < extents[symbol])
            point[symbol] = steps if slope > 0 else extents[symbol] - 1 - steps
        low, high = case.interval(target)
        inside &= (low == 0) & (high == 0)
        # An axis that this read does not have takes all of its values.
        others = [symbol for symbol in extents if symbol not in point]
        shape = [int(inside.sum()), *(extents[symbol] for symbol in others)]
        if not shape[0]:
            return
        chosen, *rest = np.unravel_index(np.arange(min(math.prod(shape), max(MAX_FACTS, shape[0]))), shape)
        point = {symbol: number.take(np.flatnonzero(inside)[chosen]) for symbol, number in point.items()}
        point |= {symbol: Affine.of(positions) for symbol, positions in zip(others, rest, strict=True)}
        yield from values.as_terms(instantiate(lanes.uniform(general), point, 1), BOOL).at(np.arange(len(chosen)))
