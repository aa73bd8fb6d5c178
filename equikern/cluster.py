"""The same batch on a Ray cluster. A job takes its files along, so the nodes need only equikern itself."""

from __future__ import annotations

import atexit
import contextlib
import functools
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import evolve

from equikern.ir.source import InputError, Stuck
from equikern.job import Job, Report, Stage, unknown
from equikern.lemmas import library
from equikern.pool import Pool, Watch
from equikern.results import Result
from equikern.sources import lines_of, whereabouts

_MENTION = re.compile(
    r"""["']([^"'\n]{1,400}\.(?:ptx|ll|mlir|cuh?|hip|h|hpp|inc|py))["']|^\s*(?:from|import) ([\w.]+)""", re.MULTILINE
)


def run(jobs: Iterable[Job], address: str, size: int | None, watch: Watch) -> Iterator[tuple[Job, Report]]:
    """At most `size` jobs are out at once; by default, two for each core of the cluster."""
    with _connected(address) as ray:
        task = ray.remote(_work).options(max_retries=2)  # for a lost node; `Pool` contains a kernel's own harm
        size = size or 2 * max(int(ray.cluster_resources().get("CPU", 1)), 1)
        waiting, out = iter(jobs), dict[Any, Job]()
        while True:
            while len(out) < size and (job := next(waiting, None)):
                out[task.remote(_portable(job), os.getcwd(), _luggage(job))] = job
            if not out:
                return
            watch(next(iter(out.values())), Stage("on the cluster"))
            for ticket in ray.wait(list(out), timeout=1)[0]:
                job = out.pop(ticket)
                try:
                    reports = ray.get(ticket)
                except ray.exceptions.RayError as error:
                    reports = [Report(unknown(job, Stage(), Stuck(f"Ray lost the job: {type(error).__name__}")))]
                yield from ((job, report) for report in reports)


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs equikern's `ray` extra") from None
    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError) as error:
        raise InputError(f"there is no Ray cluster at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _portable(job: Job) -> Job:
    """With relative paths, which mean the same in a copy of the folders."""
    target = job.target
    reference = target.reference and os.path.relpath(target.reference)
    moved = evolve(target, path=os.path.relpath(target.path), reference=reference, name=target.name or target.path)
    return evolve(job, target=moved)


def _luggage(job: Job) -> dict[str, bytes]:
    """The target and the lemma packs, with every file that they name, include or import, and that lies nearby."""
    pending = [Path(path) for path in (job.target.path, job.target.reference) if path]
    pending += [file for path in job.settings.lemmas for file in library.files(Path(path))]
    files: dict[str, bytes] = {}
    while pending:
        file = pending.pop()
        if os.path.isfile(file) and os.path.abspath(file) not in files:
            files[os.path.abspath(file)] = file.read_bytes()
            for name, module in _MENTION.findall("\n".join(lines_of(file))):
                package = module.replace(".", "/")
                for mention in [name] if name else [f"{package}.py", f"{package}/__init__.py"]:
                    pending += whereabouts(mention, file.parent)
    return files


@functools.cache
def _workshop(folder: str) -> tuple[str, Pool]:
    """One for each Ray worker and caller's folder: a root for copies of files, and a warm process."""
    root = tempfile.mkdtemp(prefix="equikern-")
    pool = Pool(1)
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    atexit.register(pool.close)
    os.makedirs(root + folder, exist_ok=True)
    return root, pool


def _work(job: Job, folder: str, files: Mapping[str, bytes]) -> list[Report]:
    root, pool = _workshop(folder)
    copies = {Path(root + path): data for path, data in files.items()}
    for copy, data in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(data)
    job = evolve(job, settings=evolve(job.settings, lemmas=[root + path for path in job.settings.lemmas]))
    try:
        with contextlib.chdir(root + folder):
            return [_at_home(report, root) for _, report in pool.run([job], lambda job, stage: None)]
    finally:
        for copy in copies:
            copy.unlink()


def _at_home(report: Report, root: str) -> Report:
    """With the caller's paths in place of the copies'."""
    parts = [report.result and report.result.to_json(), report.evidence, sorted(report.reached)]
    result, evidence, reached = json.loads(json.dumps(parts).replace(root, ""))
    pairs = frozenset((name, file) for name, file in reached)
    return evolve(report, result=result and Result.from_json(result), evidence=evidence, reached=pairs)
