"""What an unproved goal came down to, as a lemma that would close it."""

from __future__ import annotations

import string

from equikern.engine.algebra.attempt import Attempt
from equikern.semantics.real import forms
from equikern.semantics.real.algebra import negation
from equikern.semantics.real.constants import itself
from equikern.semantics.real.forms import ZERO, Value, arguments, kind_of, negated, summands
from equikern.semantics.real.literals import slack
from equikern.semantics.real.normal import content_of
from equikern.semantics.real.ranges import Opaque
from equikern.semantics.real.show import show
from equikern.semantics.real.signs import reachable
from equikern.semantics.terms import Term

MAX_TERMS = 12  # a longer sum inside a function is shown as one variable
MAX_NODES = 200
_LETTERS = string.ascii_lowercase


def describe(attempt: Attempt) -> str:
    left = attempt.identities.left
    if attempt.unproved == ZERO:
        text = "a value may be NaN or infinite, or is not a function of the inputs over the reals"
    elif attempt.unproved is not None:
        text = f"a value may be NaN or infinite unless {_condition(attempt, attempt.unproved)}"
    elif left is not None:
        text = f'statement = "{identity(left)}"'
    else:
        text = "the two sides could not be compared"
    doubtful = [f"{float(itself(literal)[0]):.9g}" for literal in attempt.literals.chosen if slack(literal)]
    return text + f" (rounded literals: {', '.join(doubtful[:6])})" * bool(doubtful)


def identity(value: Value) -> str:
    """`value == 0` without the factors that all its terms share, and with its newest term alone on the left."""
    parts = summands((1, content_of(value)[1])) if kind_of(value[1].template) == forms.SUM else [(1, value[1])]
    if len(parts) > MAX_TERMS:
        return f"{_text(forms.summed(forms.combine(parts[-MAX_TERMS:])))[0]} + ... == 0"
    scale, lead = max(parts, key=lambda part: (len(reachable(part[1], guarded=True)), part[1].template.serial))
    rest = forms.summed(forms.combine(negated(part) for part in parts if part[1] != lead))
    return " == ".join(_text((1, lead), forms.scaled(rest, forms.quotient(1, scale))))


def _condition(attempt: Attempt, condition: Value) -> str:
    opposite = negation(condition)
    for test, signs in ((condition, {forms.GREATER: ">"}), (opposite, {forms.GREATER: "<=", forms.EQUAL: "!="})):
        for kind, sign in signs.items():
            if test[0] == 1 and kind_of(test[1].template) == kind:
                return f" {sign} ".join(_text(*map(attempt.identities.compact, arguments(test[1]))))
    return "its masks leave something finite"


def _text(*values: Value) -> list[str]:
    """With a variable for each input, run and long sum."""
    names: dict[Term, str] = {}
    roots = {term for _, term in values}

    def name(term: Term) -> str | None:
        kind = kind_of(term.template)
        opaque = kind in (None, forms.RUN) or isinstance(kind, Opaque)
        large = len(term.template.children) > MAX_TERMS or len(reachable(term, guarded=True)) > MAX_NODES
        if not opaque and (not large or term in roots):
            return None
        place = len(names)
        return names.setdefault(term, _LETTERS[place % 26] + str(place // 26 or ""))

    return [show(value, name) for value in values]
