"""What a kernel computes: a spec that is guessed, and then verified like any other."""

from __future__ import annotations

from typing import NamedTuple

from equikern.engine.describe import Guess, guesses
from equikern.engine.options import Options
from equikern.engine.outcome import Kind, Outcome
from equikern.engine.verify import verify
from equikern.frontends.contracts import load
from equikern.ir.contract import Role, Semantics


class Description(NamedTuple):
    guess: Guess
    outcome: Outcome


def describe(path: str, options: Options) -> tuple[dict[str, Description | None], Outcome | None]:
    """For each output, a proved guess or else the closest; and, if none is proved, whether the kernel is safe."""
    contract = load(path, semantics=Semantics.REAL, spec={})
    fitting = guesses(contract, options)
    found: dict[str, Description | None] = {}
    for name in (name for name, tensor in contract.tensors.items() if tensor.role in (Role.OUT, Role.INOUT)):
        found[name] = None
        for guess in fitting.get(name, ()):
            outcome = verify(load(path, semantics=Semantics.REAL, spec=guess.spec), options)
            if found[name] is None or outcome.kind is Kind.PROVED:
                found[name] = Description(guess, outcome)
            if outcome.kind is not Kind.COUNTEREXAMPLE:
                break
    proved = any(each and each.outcome.kind is Kind.PROVED for each in found.values())
    return found, None if proved else verify(contract, options)
