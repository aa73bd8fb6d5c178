"""Workers, and what happens when one goes wrong. Forked workers inherit the faults that are patched in here."""

import itertools
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

import equikern as ek
from equikern import job, pool
from equikern.claims import Claim, Target, claims
from equikern.settings import Settings


def crash():
    os.kill(os.getpid(), signal.SIGKILL)


def hang():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])  # as in a long call into C
    time.sleep(60)


def swell():
    ballast = b"x" * (psutil.Process().memory_info().rss + (400 << 20))
    time.sleep(60)
    return ballast


def stumble():
    raise ZeroDivisionError("a bug")


@pytest.mark.parametrize(
    ("fault", "detail"),
    [(crash, "crashed"), (hang, "time ran out"), (swell, "memory cap"), (stumble, "internal error, ZeroDivisionError")],
)
def test_a_fault_costs_one_result(project, monkeypatch, fault, detail):
    project.copy("vec_add")
    (sound,) = claims(Target("vec_add.toml"), Settings())
    monkeypatch.setattr(
        job, "claims", lambda *_: [Claim("a", sound.variants), Claim("b", fault), Claim("c", sound.variants)]
    )
    limits = {"timeout": 3 if fault is hang else 60, "memory": (psutil.Process().memory_info().rss >> 20) + 300}
    results = list(ek.stream(["vec_add.toml"], **limits))
    assert [(r.kernel, r.kind) for r in results] == [("a", "PROVED"), ("b", "UNKNOWN"), ("c", "PROVED")]
    assert detail in results[1].detail
    assert results[1].stuck_at


@pytest.mark.parametrize("jobs", [None, 1])
def test_an_endless_kernel_ends_at_the_timeout(project, jobs):
    project.copy("vec_add")
    project.edit("vec_add.ptx", "ret;", "AGAIN: add.s32 %r1, %r1, 1; bra AGAIN;")
    (result,) = ek.verify("vec_add.toml", timeout=1, jobs=jobs)
    assert result.verdict != "PASS"
    assert result.seconds < 10


def test_candidates_stream_from_an_endless_source(project):
    project.copy("vec_add")
    ptx = Path("vec_add.ptx").read_text()
    texts = {"right": ptx, "wrong": ptx.replace("add.f32", "mul.f32"), "cut": ptx[: len(ptx) // 2]}
    candidates = (ek.Candidate("vec_add.toml", text, name) for name, text in itertools.cycle(texts.items()))
    before = set(psutil.Process().children())
    stream = ek.stream(candidates, jobs=2)
    seen = {(result.contract, result.kind) for result in itertools.islice(stream, 30)}
    stream.close()
    assert seen == {("right", "PROVED"), ("wrong", "COUNTEREXAMPLE"), ("cut", "ERROR")}
    assert set(psutil.Process().children()) <= before


def test_a_worker_is_reused_until_its_lifetime_ends(project, monkeypatch):
    def tell():
        raise ek.InputError(str(os.getpid()))

    monkeypatch.setattr(job, "claims", lambda *_: [Claim("k", tell)])
    monkeypatch.setattr(pool, "_LIFETIME", 3)
    reports = pool.run([job.Job(Target("any"), Settings())] * 7, 1, lambda job, stage: None)
    assert [len([*same]) for _, same in itertools.groupby(report.result.detail for _, report in reports)] == [3, 3, 1]


def test_what_a_worker_prints_stays_out_of_the_output(project, monkeypatch, capfd):
    def chatter():
        os.write(1, b"chatter")
        raise SystemExit(0)

    monkeypatch.setattr(job, "claims", lambda *_: [Claim("k", chatter)])
    assert [result.kind for result in ek.stream(["any"])] == ["UNKNOWN"]
    assert capfd.readouterr() == ("", "chatter")
