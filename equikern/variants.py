"""One outcome for a claim whose kernel is compiled in several variants."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping

from attrs import evolve

from equikern.engine.options import Options
from equikern.engine.outcome import Kind, Outcome
from equikern.engine.verify import verify
from equikern.ir.contract import Contract

_WORST_FIRST = (
    Kind.VACUOUS,
    Kind.OVERFLOW,
    Kind.UNSAFE,
    Kind.COUNTEREXAMPLE,
    Kind.IMPRECISE,
    Kind.UNKNOWN,
    Kind.PROVED,
)


def verify_all(
    variants: Mapping[str, Contract], options: Options, progress: Callable[[str], None]
) -> tuple[str, Outcome]:
    """The label of the variant that decides, and the outcome of them all."""
    deadline = time.monotonic() + options.timeout
    outcomes = {
        label: verify(contract, evolve(options, timeout=deadline - time.monotonic()), progress)
        for label, contract in variants.items()
    }
    worst = min(outcomes, key=lambda label: _WORST_FIRST.index(outcomes[label].kind))
    if len(outcomes) == 1:
        return worst, outcomes[worst]
    every = outcomes.values()
    return worst, evolve(
        outcomes[worst],
        assumptions=tuple(dict.fromkeys(sentence for outcome in every for sentence in outcome.assumptions)),
        lemmas=tuple(dict.fromkeys(lemma for outcome in every for lemma in outcome.lemmas)),
        notes={**outcomes[worst].notes, "variants": {label: o.kind.value for label, o in outcomes.items()}},
    )
