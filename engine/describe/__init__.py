"""Guessing what a kernel computes. A guess is a spec, and means nothing until the kernel is verified against it."""

from __future__ import annotations

from attrs import evolve

from equikern.engine.describe.attention import attentions
from equikern.engine.describe.guesses import Guess
from equikern.engine.describe.probes import probed
from equikern.engine.describe.products import products
from equikern.engine.describe.rows import norms, softmaxes
from equikern.engine.options import Options
from equikern.ir.contract import Contract

__all__ = ["Guess", "guesses"]

CLOSE = 1e-3  # the error on the probes above which a guess is not worth a proof
MAX_GUESSES = 3


def guesses(contract: Contract, options: Options) -> dict[str, list[Guess]]:
    """For each output, the guesses that fit its probed elements, the closest first. None, if the kernel is unsafe."""
    found: dict[str, list[Guess]] = {}
    for probes in probed(contract, options):
        used = {name for others in found.values() for guess in others for name in guess.spec}
        output = evolve(probes, taken={*probes.taken, *used})
        fits = [guess for family in (softmaxes, norms, products, attentions) for guess in family(output)]
        close = sorted((guess for guess in fits if guess.error < CLOSE), key=lambda guess: guess.error)
        found[output.buffer.name] = close[:MAX_GUESSES]
    return found
