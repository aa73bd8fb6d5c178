"""A real Ray cluster, on this machine's loopback."""

import os
import signal
from pathlib import Path

import psutil
import pytest

import equikern as ek
from equikern import cluster
from equikern.claims import Target
from equikern.job import Job
from equikern.settings import Settings


def test_a_job_runs_from_the_files_that_it_carries(gemm):
    job = cluster._portable(Job(Target(str(Path("gemm/missing_barrier.toml").absolute())), Settings()))
    files = cluster._luggage(job)
    assert {Path(file).name for file in files} == {f"missing_barrier.{suffix}" for suffix in ("toml", "ptx", "cu")}
    Path("gemm").rename("gone")
    (report,) = cluster._work(job, os.getcwd(), files)
    cluster._workshop(os.getcwd())[1].close()
    assert (report.result.kind, report.result.suspect.file) == ("UNSAFE", "gemm/missing_barrier.cu")
    assert report.result.suspect.text


@pytest.fixture
def address(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # loopback only, on Linux too
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    ray = pytest.importorskip("ray")
    # Even with usage statistics off, the API server asks cloud metadata addresses what machine this is.
    monkeypatch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
    context = ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    yield context.address_info["address"]
    ray.shutdown()


def test_a_batch_survives_the_loss_of_a_worker(project, address):
    project.copy("vec_add")
    right = Path("vec_add.ptx").read_text()
    texts = [right, right.replace("add.f32", "mul.f32")] * 15
    candidates = (ek.Candidate("vec_add.toml", text, str(n)) for n, text in enumerate(texts))
    results, killed = [], False
    for result in ek.stream(candidates, ray=address):
        results.append(result)
        workers = (p for p in psutil.Process().children(recursive=True) if p.name().startswith("ray::_work"))
        if not killed and (worker := next((p for p in workers if p.parent().name() == "raylet"), None)):
            worker.send_signal(signal.SIGKILL)
            killed = True
    assert killed
    assert [r.kind for r in sorted(results, key=lambda r: int(r.contract))] == ["PROVED", "COUNTEREXAMPLE"] * 15
