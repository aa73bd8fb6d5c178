"""Pieces of a spec, each with its value at every probe, so that a wrong guess costs no proof."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from equikern.engine.describe.probes import Floats, Output, Source

LETTERS = "abcdefghijklmnopqrstuvw"  # of the output's axes; x, y and z are summed over


class Guess(NamedTuple):
    what: str
    layout: str
    spec: Mapping[str, str]  # the keys of a [spec] table, in order
    error: float


class Piece(NamedTuple):
    text: str
    values: Floats | float


def guess(output: Output, what: str, layout: str, steps: Mapping[str, str], result: Piece) -> Guess:
    with np.errstate(all="ignore"):
        scale = np.maximum(np.abs(output.values), np.abs(result.values))
        errors = np.abs(result.values - output.values) / np.where(scale, scale, 1)
    error = float(np.median(errors) + errors.mean()) if np.isfinite(errors).all() else math.inf
    return Guess(what, layout, {**steps, output.buffer.name: result.text}, max(error, 1e-12))


def fresh(output: Output, name: str) -> str:
    """A name for an intermediate that the contract does not use."""
    while name in output.taken:
        name += "_"
    return name


def sweeping(output: Output) -> list[Source]:
    return [source for source in output.sources if source.swept]


def grouped(source: Source) -> str:
    """The tensor, with each element repeated for the outputs that share it, and without its axes of one element."""
    text = source.name
    for axis, tie in enumerate(source.ties):
        if tie and tie.group > 1:
            text = f"repeat({text}, {tie.group}, axis={axis})"
    if 1 in source.buffer.shape:
        text += f"[{', '.join('0' if extent == 1 else ':' for extent in source.buffer.shape)}]"
    return text


def letters(source: Source, swept: str = "") -> str:
    """The subscripts of `grouped(source)`, given those of its swept axes."""
    spare = iter(swept)
    kept = (tie for tie, extent in zip(source.ties, source.buffer.shape, strict=True) if extent > 1)
    return "".join(LETTERS[tie.axis] if tie else next(spare) for tie in kept)


def own_letters(output: Output) -> str:
    return LETTERS[: len(output.buffer.shape)]


def broadcast(text: str, subscripts: str, wanted: str) -> str:
    """A tensor with some of the wanted axes, arranged to broadcast against one that has them all."""
    ordered = "".join(letter for letter in wanted if letter in subscripts)
    if ordered != subscripts:
        text = f"einsum('{subscripts}->{ordered}', {text})"
    if wanted.endswith(ordered):
        return text
    return f"{text}[{', '.join(':' if letter in ordered else 'None' for letter in wanted[wanted.index(ordered[0]) :])}]"


def contraction(left: tuple[str, str], right: tuple[str, str], result: str) -> str:
    """The product of two tensors, each with its subscripts: by `@` where that says it."""
    (a, ours), (b, theirs) = left, right
    flat = len(result) == len(ours) == len(theirs) == 2
    if flat and result[0] in ours and result[1] in theirs and set(ours) - {result[0]} == set(theirs) - {result[1]}:
        return f"{a}{'.T' * (ours[0] != result[0])} @ {b}{'.T' * (theirs[1] != result[1])}"
    return f"einsum('{ours},{theirs}->{result}', {a}, {b})"


def shown(source: Source, swept: str = "") -> str:
    """Such as K[a // 4, x, y]."""
    spare = iter(swept)
    parts = [
        "0"
        if extent == 1
        else next(spare, ":")
        if not tie
        else LETTERS[tie.axis] + f" // {tie.group}" * (tie.group > 1)
        for tie, extent in zip(source.ties, source.buffer.shape, strict=True)
    ]
    return f"{source.name}[{', '.join(parts)}]"


def layout(output: Output, *read: str) -> str:
    return f"{output.buffer.name}[{', '.join(own_letters(output))}] comes from {', '.join(read)}"


def pointwise(output: Output) -> list[Piece]:
    """The tensors of which each output reads one element; scalars are not among them."""
    return [_piece(output, s) for s in output.sources if not s.swept and s.buffer.count > 1]


def scalars(output: Output) -> list[Piece]:
    return [_piece(output, source) for source in output.sources if source.buffer.count == 1]


def _piece(output: Output, source: Source) -> Piece:
    values = np.array([probe.slab(source) for probe in output.probes]).ravel()
    return Piece(broadcast(grouped(source), letters(source), own_letters(output)), values)


def literals(output: Output, times: float = 1.0) -> list[Piece]:
    """The kernel's constants, as the shortest decimals that they could have been rounded from."""
    pieces = []
    for number in (literal * times for literal in output.literals):
        short = next(x for digits in range(17) if abs((x := float(f"{number:.{digits}e}")) / number - 1) < 2**-23)
        pieces.append(Piece(repr(short), short))
    return pieces


def factors(output: Output, usual: Sequence[Piece] = ()) -> Iterator[Piece]:
    """What may multiply a value, as the text that follows it. Kernels fold log2(e) into a factor under exp."""
    yield Piece("", 1.0)
    yield from usual
    for scalar in scalars(output):
        yield from (Piece(f" * {scalar.text}", scalar.values), Piece(f" / {scalar.text}", 1 / scalar.values))
    for literal in itertools.chain(literals(output), literals(output, math.log(2))):
        if literal.values != 1 and not any(np.allclose(literal.values, other.values) for other in usual):
            yield Piece(f" * {literal.text}", literal.values)


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())
