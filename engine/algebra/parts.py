"""Ways to cut a long sum into parts, such that it is zero if each of them is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from equikern.semantics.real import forms, runs
from equikern.semantics.real.forms import Value, factors, kind_of, summands
from equikern.semantics.real.signs import reachable
from equikern.semantics.terms import Term


def first_elements(value: Value) -> list[Value]:
    """For runs that move in step, the sum of their first elements, which must be zero at every translation.

    Runs with different cofactors are summed apart. The list is empty if the value has another shape.
    """
    groups: dict[Term, list[Value]] = defaultdict(list)
    for scale, term in summands(value):
        found = [atom for atom, power in factors(term).items() if kind_of(atom.template) == forms.RUN and power == 1]
        if len(found) != 1:
            return []
        groups[forms.product(term, found[0], -1)].append((scale, found[0]))
    if not all(len(group) > 1 and _in_step([run for _, run in group]) for group in groups.values()):
        return []
    return [forms.summed(forms.combine((s, forms.operands(run)[0]) for s, run in group)) for group in groups.values()]


def _in_step(group: Sequence[Term]) -> bool:
    widest, places = runs.elements(max(group, key=lambda run: run.template.support))
    for element, shifts in map(runs.elements, group):
        support = element.support
        apart = shifts[0] - (places[0] & support)
        if support & ~widest.support or shifts != [(place & support) + apart for place in places]:
            return False
    return True


def independent(terms: Sequence[Value], spend: Callable[[int], None]) -> list[Value]:
    """The terms in groups that share no leaf, except for leaves that most terms have."""
    leaves = []
    for _, term in terms:
        below = reachable(term, guarded=True)
        spend(len(below) // 4)
        leaves.append({part for part in below if kind_of(part.template) in (None, forms.RUN)})
    counts = Counter(leaf for entry in leaves for leaf in entry)
    holders: dict[Term, list[int]] = defaultdict(list)
    for place, entry in enumerate(leaves):
        for leaf in entry:
            if 2 * counts[leaf] <= len(terms):
                holders[leaf].append(place)
    groups, unseen = [], set(range(len(terms)))
    while unseen:
        group = [unseen.pop()]
        for place in group:
            linked = unseen.intersection(other for leaf in leaves[place] for other in holders.pop(leaf, ()))
            unseen -= linked
            group += linked
        groups.append(forms.summed(forms.combine(terms[place] for place in group)))
    return groups
