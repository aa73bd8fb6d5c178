"""Matrix products, with a scale, added terms and a ReLU."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from equikern.engine.describe import guesses
from equikern.engine.describe.guesses import Guess, Piece, guess
from equikern.engine.describe.probes import Output

MAX_ADDED = 2


def products(output: Output) -> Iterator[Guess]:
    sources, added = guesses.sweeping(output), guesses.pointwise(output)
    if len(sources) != 2 or len(added) > MAX_ADDED or len(sources[0].swept) > 3:
        return
    summed = "xyz"[: len(sources[0].swept)]
    slabs = [[probe.slab(source) for source in sources] for probe in output.probes]
    if slabs[0][0].shape != slabs[0][1].shape:
        return
    a, b = sorted(sources, key=lambda source: sorted(guesses.letters(source, summed)))
    left, right = ((guesses.grouped(source), guesses.letters(source, summed)) for source in (a, b))
    own = guesses.own_letters(output)
    kept = "".join(letter for letter in own if letter in left[1] + right[1])
    text = guesses.broadcast(guesses.contraction(left, right, kept), kept, own)
    values = np.array([(x * y).sum() for x, y in slabs])
    layout = guesses.layout(output, guesses.shown(a, summed), guesses.shown(b, summed))
    terms = [Piece(text, values), *added]
    for factors in itertools.product(guesses.factors(output), repeat=len(terms)):
        pairs = list(zip(terms, factors, strict=True))
        total = Piece(" + ".join(t.text + f.text for t, f in pairs), sum(t.values * f.values for t, f in pairs))
        rectified = Piece(f"relu({total.text})", np.maximum(total.values, 0))
        yield guess(output, "a matrix product", layout, {}, total)
        yield guess(output, "a matrix product under a ReLU", layout, {}, rectified)
