"""Sharing a long list of independent proofs with a second core.

A forked process works from the end of the list, and this one from the start, until they meet. The other only ever
saves work: where it fails, or needs a solver or a further assumption, it stops, and this process gets there itself.
"""

from __future__ import annotations

import json
import os
import signal
import time
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

from equikern.backends import race
from equikern.semantics.proof import Proof

T = TypeVar("T")
WORTH_SHARING = 2.0  # seconds that the rest of the list is expected to take


def prove_all(items: Sequence[T], prove: Callable[[T], None], proof: Proof) -> Sequence[T]:
    """Prove each item, or raise what `prove` does for the first that fails. Returns those proved by the other core."""
    start, cores = time.monotonic(), len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    for done, item in enumerate(items, 1):
        prove(item)
        rest = items[done:]
        if cores > 1 and len(rest) > 1 and (time.monotonic() - start) / done * len(rest) > WORTH_SHARING:
            return _shared(rest, prove, proof)
    return ()


def _shared(items: Sequence[T], prove: Callable[[T], None], proof: Proof) -> Sequence[T]:
    assumed = len(proof.assumptions)
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.close(reading)
        _from_the_end(items, prove, proof, writing)
    os.close(writing)
    os.set_blocking(reading, False)
    received, done = b"", 0
    try:
        with open(reading, "rb", buffering=0) as pipe:
            while done + (received := received + (pipe.read() or b"")).count(b"\n") < len(items):
                prove(items[done])
                done += 1
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if len(proof.assumptions) > assumed:  # a literal now has a reading that the other process did not give it
        for item in items[done:]:
            prove(item)
        return ()
    for line in received.split(b"\n")[:-1]:
        for lemma in json.loads(line):
            proof.use(lemma)
    return items[done:]


def _from_the_end(items: Sequence[T], prove: Callable[[T], None], proof: Proof, writing: int) -> NoReturn:
    """Write a line, of the lemmas used, for each item that is proved."""
    try:
        assumed, proof.progress = len(proof.assumptions), lambda stage: None
        with race.using(recorder=lambda record: os._exit(0)), open(writing, "w") as pipe:
            for item in reversed(items):
                prove(item)
                if len(proof.assumptions) > assumed:
                    break
                print(json.dumps(proof.lemmas), file=pipe, flush=True)
    finally:
        os._exit(0)
