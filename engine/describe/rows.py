"""Functions of one row of one tensor: softmax and the norms."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from equikern.engine.describe import guesses
from equikern.engine.describe.guesses import LETTERS, Guess, Piece, guess
from equikern.engine.describe.probes import Floats, Output, Source


class _Rows(NamedTuple):
    """`tensor` has the rows along `axis`. `back` formats a result of its shape into the output's."""

    tensor: str
    axis: str
    back: str
    layout: str
    values: Floats  # by probe, its row
    own: Floats  # and the element that it stands for


def _rows(output: Output) -> _Rows | None:
    match guesses.sweeping(output):
        case [source] if source.buffer.count == output.buffer.count:
            read = [probe.read.get(source.name, np.zeros(0, np.int64)) for probe in output.probes]
            whole = np.prod([source.buffer.shape[axis] for axis in source.swept])
            along = _along_axes(output, source) if all(len(row) == whole for row in read) else None
            return along or _in_runs(output, source, len(read[0]))
    return None


def _along_axes(output: Output, source: Source) -> _Rows | None:
    shape, tied = output.buffer.shape, {tie.axis for tie in source.ties if tie}
    axes = [axis for axis, extent in enumerate(shape) if axis not in tied and extent > 1]
    if [shape[axis] for axis in axes] != [source.buffer.shape[axis] for axis in source.swept]:
        return None
    subscripts = guesses.letters(source, "".join(LETTERS[axis] for axis in axes))
    tensor = source.name
    if source.buffer.shape != shape or list(subscripts) != sorted(subscripts):
        tensor = guesses.broadcast(guesses.grouped(source), subscripts, guesses.own_letters(output))
    slabs = [probe.slab(source) for probe in output.probes]
    own = [slab[tuple(probe.index[axis] for axis in axes)] for slab, probe in zip(slabs, output.probes, strict=True)]
    from_end = tuple(axis - len(shape) for axis in axes)
    axis, layout = str(from_end if len(axes) > 1 else from_end[0]), guesses.layout(output, guesses.shown(source))
    return _Rows(tensor, axis, "{}", layout, np.array([slab.ravel() for slab in slabs]), np.array(own))


def _in_runs(output: Output, source: Source, length: int) -> _Rows | None:
    """Rows that the declared shape does not show, as in a flat tensor or a group norm."""
    buffer, rows, own = source.buffer, [], []
    if length < 2 or buffer.count % length:
        return None
    for probe in output.probes:
        row, column = divmod(int(np.ravel_multi_index(probe.index, output.buffer.shape)), length)
        rows.append(probe.elements(buffer, np.unravel_index(row * length + np.arange(length), buffer.shape)))
        own.append(rows[-1][column])
    layout = f"each run of {length} elements of {output.buffer.name} comes from the same run of {buffer.name}"
    back = f"reshape({{}}, [{', '.join(output.extents)}])"
    return _Rows(f"reshape({buffer.name}, (-1, {length}))", "-1", back, layout, np.array(rows), np.array(own))


def softmaxes(output: Output) -> Iterator[Guess]:
    if (rows := _rows(output)) is None:
        return
    for factor in guesses.factors(output):
        scores, own = (rows.values.T * factor.values).T, rows.own * factor.values
        logarithm, x = own - np.logaddexp.reduce(scores, axis=1), rows.tensor + factor.text
        for what, text, values in (
            ("a softmax", f"softmax({x}, axis={rows.axis})", np.exp(logarithm)),
            ("a log-softmax", f"{x} - logsumexp({x}, axis={rows.axis}, keepdims=True)", logarithm),
        ):
            yield guess(output, what, rows.layout, {}, Piece(rows.back.format(text), values))


def norms(output: Output) -> Iterator[Guess]:
    if (rows := _rows(output)) is None:
        return
    spread = guesses.fresh(output, "spread")
    for what, centred, measure in _moments(rows):
        for divisor in _divisors(output, Piece(spread, measure.values)):
            normal = Piece(rows.back.format(f"{centred.text} / {divisor.text}"), centred.values / divisor.values)
            for result in _weighted(normal, guesses.pointwise(output)):
                yield guess(output, what, rows.layout, {spread: measure.text}, result)


def _moments(rows: _Rows) -> Iterator[tuple[str, Piece, Piece]]:
    """Each norm, with what it divides and the square of what it divides by."""
    x, over, count = rows.tensor, f"axis={rows.axis}, keepdims=True", rows.values.shape[1]
    plain, squares, variance = Piece(x, rows.own), rows.values**2, rows.values.var(axis=1)
    centred = Piece(f"({x} - mean({x}, {over}))", rows.own - rows.values.mean(axis=1))
    yield "an RMS norm", plain, Piece(f"mean({x} * {x}, {over})", squares.mean(axis=1))
    yield "an L2 norm", plain, Piece(f"sum({x} * {x}, {over})", squares.sum(axis=1))
    yield "a layer norm", centred, Piece(f"var({x}, {over})", variance)
    unbiased = Piece(f"var({x}, {over}) * {count} / {count - 1}", variance * count / (count - 1))
    yield "a layer norm with the unbiased variance", centred, unbiased


def _divisors(output: Output, square: Piece) -> Iterator[Piece]:
    root = np.sqrt(square.values)
    for epsilon in (*guesses.scalars(output), *guesses.literals(output)):
        if np.all(np.greater(epsilon.values, 0)):
            yield Piece(f"sqrt({square.text} + {epsilon.text})", np.sqrt(square.values + epsilon.values))
            yield Piece(f"(sqrt({square.text}) + {epsilon.text})", root + epsilon.values)
    yield Piece(f"sqrt({square.text})", root)


def _weighted(x: Piece, tensors: list[Piece]) -> Iterator[Piece]:
    """With a weight, a bias, or both: whatever uses all the tensors."""
    for order in itertools.permutations(tensors) if len(tensors) <= 2 else ():
        match order:
            case ():
                yield x
            case (weight, *rest):
                text, bias = "".join(f" + {term.text}" for term in rest), sum(term.values for term in rest)
                yield Piece(f"{x.text} * {weight.text}{text}", x.values * weight.values + bias)
                yield Piece(f"{x.text} * (1 + {weight.text}){text}", x.values * (1 + weight.values) + bias)
                if not rest:
                    yield Piece(f"{x.text} + {weight.text}", x.values + weight.values)
