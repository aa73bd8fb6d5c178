"""Cells against an array of bytes."""

import random

import numpy as np
import pytest

from equikern.engine.cells import Cells

BYTES, LANES = 4096, 4


def numbers(memory, offsets, size):
    return [int.from_bytes(memory[offset : offset + size], "little") for offset in offsets]


@pytest.mark.parametrize("seed", range(60))
def test_loads_give_what_was_stored(seed):
    """A few accesses recur in a loop, with now and then one left out, so that loads are both recalled and not."""
    draw = random.Random(seed)
    unit, window = draw.choice([1, 4, 8]), draw.choice([128, 256, BYTES])
    initial = draw.randbytes(BYTES)
    memory, written = bytearray(initial), set()
    cells = Cells(unit, lambda offsets: np.array(numbers(initial, offsets.tolist(), unit), np.uint64))
    loop = []
    for _ in range(8):
        size, count = draw.choice([1, 2, 4, 8]), draw.choice([1, 2, 4])
        loop.append((draw.random() < 0.5, size, count, draw.sample(range(0, window, size * count), LANES)))
    for stores, size, count, offsets in (access for access in loop * 8 if draw.random() < 0.9):
        starts = [[offset + k * size for offset in offsets] for k in range(count)]
        if stores:
            fresh = draw.randbytes(BYTES)
            elements = [np.array(numbers(fresh, row, size), np.uint64) for row in starts]
            cells.store(np.array(offsets), elements, size, "a store")
            for byte in (offset + k for offset in offsets for k in range(size * count)):
                memory[byte] = fresh[byte]
                written.add(byte // unit * unit)
        else:
            loaded = [np.broadcast_to(value, LANES).tolist() for value in cells.load(np.array(offsets), size, count)]
            assert loaded == [numbers(memory, row, size) for row in starts]
    assert cells.written().tolist() == sorted(written)
