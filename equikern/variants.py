"""One outcome for a claim whose kernel is compiled in several variants."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from attrs import evolve

from equikern.engine.options import Options
from equikern.engine.outcome import Outcome, severity
from equikern.engine.verify import NO_SIZES, verify_each
from equikern.ir.contract import Contract


def verify_all(
    variants: Mapping[str, Contract], options: Options, progress: Callable[[str], None]
) -> tuple[str, Outcome]:
    """The label of the variant that decides, and the outcome of them all. One that no size reaches is left out."""
    outcomes = dict(zip(variants, verify_each(list(variants.values()), options, progress), strict=True))
    outcomes = {label: outcome for label, outcome in outcomes.items() if outcome is not NO_SIZES} or outcomes
    worst = min(outcomes, key=lambda label: (severity(outcomes[label]), "condition" not in outcomes[label].notes))
    if len(variants) == 1:
        return worst, outcomes[worst]
    every = outcomes.values()
    return worst, evolve(
        outcomes[worst],
        assumptions=tuple(dict.fromkeys(sentence for outcome in every for sentence in outcome.assumptions)),
        lemmas=tuple(dict.fromkeys(lemma for outcome in every for lemma in outcome.lemmas)),
        notes={**outcomes[worst].notes, "variants": {label: o.kind.value for label, o in outcomes.items()}},
    )
