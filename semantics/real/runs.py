"""Gathering the terms of a sum into runs: one element at many shifts, held as a single atom.

A dot product is then one atom however it was associated, and its square is one term, not a million.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from equikern.semantics.memo import memoised
from equikern.semantics.real import forms
from equikern.semantics.real.forms import Flat, Rational, Value, factors, kind_of, monomial, weights_of
from equikern.semantics.terms import Template, Term, generic

Polynomial = dict[Term, Rational]
Piece = tuple[Term, int, Sequence[int]]  # a run, perhaps with cofactors; the shift of its first element; its offsets
MAX_NESTED = 1 << 16  # elements that many runs may have together, if they are to be joined as one
MAX_LISTED = 1 << 20  # the same for runs without cofactors, unless they make up a progression
MAX_MARKED = 1 << 30  # and if they do


def flat_of(values: Iterable[Value]) -> Flat:
    flat: Flat = {}
    for scale, term in values:
        _add(flat, scale, term)
    return flat


def terms_of(flat: Flat) -> Polynomial:
    return {
        Term(template, shift): scale for template, shifts in flat.items() for shift, scale in shifts.items() if scale
    }


def count(term: Term) -> int:
    return len(weights_of(term.template)) if kind_of(term.template) == forms.RUN else 1


def elements(term: Term) -> tuple[Template, list[int]]:
    """Those of a run; any other term is its own one element."""
    if kind_of(term.template) != forms.RUN:
        return term.template, [term.shift]
    ((template, first),) = forms.operands(term)
    return template, [first + shift for shift in weights_of(term.template)]


def union(a: Term, b: Term) -> Term | None:
    """The run that is a + b, if they have like elements and share none."""
    (template, left), (other, right) = elements(a), elements(b)
    return run_of(template, sorted(left + right)) if template is other and set(left).isdisjoint(right) else None


def ratio(a: Term, b: Term) -> Rational | None:
    """The number that one sum is times another, when their runs are written out."""
    written: list[dict[tuple[Template, int], Rational]] = [defaultdict(int), defaultdict(int)]
    for scales, term in zip(written, (a, b), strict=True):
        for scale, part in forms.arguments(term):
            template, shifts = elements(part)
            for shift in shifts:
                scales[template, shift] += scale
    left, right = written
    if left.keys() != right.keys() or not all(right.values()):
        return None
    ratios = {forms.quotient(*pair) for pair in {(left[key], right[key]) for key in right}}
    return ratios.pop() if len(ratios) == 1 else None


def run_of(template: Template, shifts: Sequence[int]) -> Term:
    """The sum of a monomial at sorted, distinct shifts. Factors that are the same in every element stay outside."""
    first = Term(template, shifts[0])
    if len(shifts) == 1:
        return first
    inside, outside = factors(first), {}
    for atom in list(inside):
        support = atom.template.support
        probes = shifts[:2] if isinstance(shifts, range) else shifts
        if shifts[0] & support == shifts[-1] & support and len({shift & support for shift in probes}) == 1:
            outside[atom] = inside.pop(atom)
    return forms.product(monomial(outside), forms.run(monomial(inside), _from_zero(shifts)))


def _from_zero(shifts: Sequence[int]) -> Sequence[int]:
    first, step = shifts[0], shifts[1] - shifts[0]
    even = range(first, first + step * len(shifts), step)
    if shifts == even or (shifts[-1] == even[-1] and shifts == list(even)):
        return range(0, step * len(shifts), step)
    return tuple([shift - first for shift in shifts])


def gather(flat: Flat) -> Polynomial:
    """Terms with one template and one scale become a run, and join any run that has such elements."""
    loose: dict[tuple[Template, Rational], list[int]] = defaultdict(list)
    joined: dict[tuple[Template, Rational], list[Piece]] = defaultdict(list)
    for template, scales in _share_factors(_share_runs(_unnested(flat))).items():
        spread = _spread(template)
        many = spread and len(scales) > 64 and len(scales) * len(spread[2]) > MAX_NESTED
        if spread is None or (many and kind_of(template) != forms.RUN):
            for shift, scale in scales.items():
                loose[template, scale].append(shift)
        else:
            element, offset, shifts = spread
            for shift, scale in scales.items():
                joined[element, scale].append((Term(template, shift), shift + offset, shifts))
    return forms.combine(
        (scale * times, term)
        for template, scale in loose | joined
        if scale
        for times, term in _join(template, loose.get((template, scale), []), joined.get((template, scale), []))
    )


def _join(element: Template, singles: list[int], pieces: list[Piece]) -> list[Value]:
    if not pieces:
        return [(1, run_of(element, sorted(singles)))]
    if len(pieces) == 1 and not singles:
        return [(1, pieces[0][0])]
    size = len(singles) + sum(len(shifts) for _, _, shifts in pieces)
    if size > MAX_NESTED and kind_of(pieces[0][0].template) == forms.RUN:
        if progression := _progression([*((shift, range(1)) for shift in singles), *(p[1:] for p in pieces)], size):
            return [(1, run_of(element, progression))]
        if size > MAX_LISTED:
            flat = flat_of((1, term) for term in chain((Term(element, s) for s in singles), (p[0] for p in pieces)))
            return [
                (times, run_of(template, sorted(shift for shift in shifts if shifts[shift] == times)))
                for template, shifts in flat.items()
                for times in set(shifts.values())
            ]
    members = sorted(chain(singles, *([first + shift for shift in shifts] for _, first, shifts in pieces)))
    return [(times, run_of(element, group)) for times, group in _by_multiplicity(members)]


def _progression(pieces: Sequence[tuple[int, Sequence[int]]], size: int) -> range | None:
    """Shifts that are evenly spaced and each met once, found without listing them. A piece is a start and offsets."""
    start, last = min(first for first, _ in pieces), max(first + shifts[-1] for first, shifts in pieces)
    step, uneven = divmod(last - start, size - 1)
    if uneven or not step or size > MAX_MARKED:
        return None
    met = np.zeros(size, bool)
    places: dict[int, slice | list[int]] = {}
    for first, shifts in pieces:
        if id(shifts) not in places:
            if isinstance(shifts, range) and len(shifts) > 1 and not shifts.step % step:
                places[id(shifts)] = slice(0, shifts[-1] // step + 1, shifts.step // step)
            elif any(shift % step for shift in shifts):
                return None
            else:
                places[id(shifts)] = [shift // step for shift in shifts]
        if (first - start) % step:
            return None
        met[(first - start) // step :][places[id(shifts)]] = True
    return range(start, last + 1, step) if met.all() else None


def _unnested(flat: Flat) -> Flat:
    """A run of runs was too long to list. With further terms it may become a progression."""
    for template in [t for t in flat if kind_of(t) == forms.RUN and kind_of(t.children[0]) == forms.RUN]:
        for shift, scale in flat.pop(template).items():
            inner, shifts = elements(Term(template, shift))
            for place in shifts:
                _add(flat, scale, Term(inner, place))
    return flat


def _by_multiplicity(shifts: list[int]) -> Iterable[tuple[int, list[int]]]:
    if len(set(shifts)) == len(shifts):
        return [(1, shifts)]
    groups = defaultdict(list)
    for shift, times in Counter(shifts).items():
        groups[times].append(shift)
    return groups.items()


@memoised
def _spread(template: Template) -> tuple[Template, int, Sequence[int]] | None:
    """A run times factors that read other tensors, as a run of products: their template, first offset and shifts."""
    if kind_of(template) not in (forms.RUN, forms.PRODUCT):
        return None
    term = generic(template)
    powers = factors(term)
    runs = [atom for atom in powers if kind_of(atom.template) == forms.RUN]
    if len(runs) != 1 or powers.pop(runs[0]) != 1:
        return None
    if any(atom.template.support & runs[0].template.support for atom in powers):
        return None
    element = forms.product(monomial(powers), forms.operands(runs[0])[0])
    return element.template, element.shift - term.shift, weights_of(runs[0].template)


def _share_runs(flat: Flat) -> Flat:
    """Sum the cofactors of a run that is the same at every shift of a product, which would else be written out."""
    for template in [template for template, scales in flat.items() if len(scales) > 1 and _may_share(template)]:
        supports = [child.support for child in template.children if kind_of(child) == forms.RUN]
        if any(len({shift & support for shift in flat[template]}) == 1 for support in supports):
            by_scale = defaultdict(list)
            for shift, scale in flat.pop(template).items():
                by_scale[scale].append(shift)
            for scale, shifts in by_scale.items():
                _add(flat, scale, run_of(template, sorted(shifts)))
    return flat


def _add(flat: Flat, scale: Rational, term: Term) -> None:
    into = flat.setdefault(term.template, {})
    into[term.shift] = into.get(term.shift, 0) + scale


def _share_factors(flat: Flat) -> Flat:
    """Sum the cofactors of a shared factor apart. In `x[i] * mean(x)` each i has its own template, so no run forms."""
    products = [
        (scale, Term(template, shift))
        for template, scales in flat.items()
        if len(scales) == 1 and _may_share(template)
        for shift, scale in scales.items()
        if scale
    ]
    if len(products) < 2:
        return flat
    powers = [factors(term) for _, term in products]
    counts = Counter(factor for entry in powers for factor in entry.items())
    groups = defaultdict(list)
    for value, entry in zip(products, powers, strict=True):
        most = max(counts[factor] for factor in entry.items() if factor[0].template.support)
        groups[frozenset(factor for factor in entry.items() if counts[factor] >= most)].append(value)
    for key, members in groups.items():
        if len(members) > 1:
            shared = monomial(dict(key))
            for scale, term in members:
                _add(flat, -scale, term)
            for term, scale in gather(flat_of((s, forms.product(t, shared, -1)) for s, t in members)).items():
                _add(flat, scale, forms.product(shared, term))
    return flat


@memoised
def _may_share(template: Template) -> bool:
    if kind_of(template) != forms.PRODUCT:
        return False
    return forms.RUN in map(kind_of, template.children) or reads_a_tensor_twice(template)


def reads_a_tensor_twice(template: Template) -> bool:
    """Whether it is a product with two factors that read one tensor."""
    return kind_of(template) == forms.PRODUCT and sum(child.support for child in template.children) != template.support
