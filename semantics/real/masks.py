"""Sums whose terms each have a mask as a factor. Such a sum is zero unless one of the masks holds."""

from __future__ import annotations

from collections.abc import Callable

from equikern.semantics.real import forms
from equikern.semantics.real.forms import ZERO, Value, arguments, factors, kind_of
from equikern.semantics.terms import Template, Term

Key = Callable[[Term], object]  # equal keys mean equal conditions


class Masks:
    def __init__(self, key: Key = lambda term: term) -> None:
        self.key = key
        self._answers: dict[Template, bool] = {}

    def needs(self, value: Value, condition: Value) -> bool:
        """Whether a value is zero wherever the condition, a disjunction of masks, does not hold."""
        if condition[0] != 1:
            return False
        pair = forms.apply(forms.EQUAL, (1, value[1]), condition)[1].template
        if pair not in self._answers:
            masks = {
                frozenset(map(self.key, factors(term))) for scale, term in forms.maximands(condition[1]) if scale == 1
            }
            by_factor: dict[object, list[frozenset[object]]] = {}
            for mask in masks:
                by_factor.setdefault(next(iter(mask), None), []).append(mask)
            self._answers[pair] = self._all_masked(value[1], by_factor, 4)
        return self._answers[pair]

    def _all_masked(self, term: Term, masks: dict[object, list[frozenset[object]]], depth: int) -> bool:
        flat = forms.flatten([(1, term)], lambda template: True)
        return all(self._is_masked(Term(t, shift), masks, depth) for t, shifts in flat.items() for shift in shifts)

    def _is_masked(self, term: Term, masks: dict[object, list[frozenset[object]]], depth: int) -> bool:
        atoms = [atom for atom, power in factors(term).items() if power > 0 and kind_of(atom.template) != forms.EXP]
        keys = set(map(self.key, atoms))
        if any(mask <= keys for key in keys for mask in masks.get(key, ())):
            return True
        inner = [atom for atom in atoms if kind_of(atom.template) == forms.SUM]
        inner += [
            arguments(atom)[0][1]
            for atom in atoms
            if kind_of(atom.template) == forms.GREATER and arguments(atom)[1] == ZERO
        ]
        return depth > 0 and any(self._all_masked(part, masks, depth - 1) for part in inner)
