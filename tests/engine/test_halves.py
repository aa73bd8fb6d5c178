import os
import time

import pytest

from equikern.engine import halves
from equikern.semantics.proof import Proof

ITEMS = range(20)


@pytest.fixture(autouse=True)
def _always_share(monkeypatch):
    monkeypatch.setattr(halves, "WORTH_SHARING", 0)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


def run(step):
    """The items proved here, those proved by the other process, and the log."""
    proof, here, parent = Proof(), [], os.getpid()

    def prove(item):
        time.sleep(0.03 * (os.getpid() == parent))
        step(item, proof)
        here.append(item)

    return here, list(halves.prove_all(ITEMS, prove, proof)), proof


def test_every_item_is_proved_once_and_every_lemma_is_logged():
    here, there, proof = run(lambda item, proof: proof.use(f"lemma {item}"))
    assert there and here + there == list(ITEMS)
    assert len(proof.lemmas) == len(ITEMS)


@pytest.mark.parametrize("wrong", [1, 10, 19])
def test_a_failure_is_raised_here_wherever_it_lies(wrong):
    def step(item, proof):
        if item == wrong:
            raise ValueError(item)

    with pytest.raises(ValueError, match=str(wrong)):
        run(step)


@pytest.mark.parametrize("needy", [1, 19])
def test_a_further_assumption_keeps_all_the_work_here(needy):
    here, there, proof = run(lambda item, proof: item == needy and proof.assume("a reading"))
    assert (here, there, proof.assumptions) == (list(ITEMS), [], ["a reading"])
