"""Warm worker processes. One that crashes, hangs or outgrows its memory costs one result."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection, wait

from attrs import evolve

from equikern.ir.source import Stuck
from equikern.job import GRACE, Job, Report, Stage, examine, out_of_time, unknown
from equikern.results import Result

Watch = Callable[[Job, Stage], None]

_POLL = 0.25  # seconds between looks at the workers' clocks and memory
_LIFETIME = 2000  # jobs, after which a worker makes way for a fresh one, with whatever it has leaked


def run(jobs: Iterable[Job], size: int, watch: Watch) -> Iterator[tuple[Job, Report]]:
    """Reports as they come. A job is taken only when a worker is free for it."""
    with contextlib.closing(Pool(size)) as pool:
        yield from pool.run(jobs, watch)


class Pool:
    def __init__(self, size: int) -> None:
        self._workers = [_Worker() for _ in range(size)]

    def run(self, jobs: Iterable[Job], watch: Watch) -> Iterator[tuple[Job, Report]]:
        waiting, polled = iter(jobs), time.monotonic()
        finished: list[tuple[Job, Report]] = []
        while True:
            for worker in self._workers:
                if not worker.job and (job := next(waiting, None)):
                    worker.begin(job)
            yield from finished  # only now, so that the workers are busy while the caller is
            busy = {worker.connection: worker for worker in self._workers if worker.job}
            if not busy:
                return
            ready = wait(busy, _POLL)
            finished = [pair for connection, worker in busy.items() if connection in ready for pair in worker.receive()]
            if time.monotonic() >= polled + _POLL:
                polled = time.monotonic()
                finished += [pair for worker in busy.values() for pair in worker.supervise(watch)]

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    """A seat in the pool. Its process is forked when there is work, and so starts with everything imported."""

    connection: Connection

    def __init__(self) -> None:
        self.job: Job | None = None
        self._process: multiprocessing.process.BaseProcess | None = None
        self._stage = Stage()
        self._since = 0.0
        self._served = 0

    def begin(self, job: Job) -> None:
        if self._process and (self._served >= _LIFETIME or not self._process.is_alive()):
            self.stop()
        if not self._process:
            self.connection, theirs = multiprocessing.Pipe()
            self._process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs,))
            self._process.start()
            self._served = 0
            theirs.close()
        self.job, self._stage, self._since = job, Stage(), time.monotonic()
        self._served += 1
        with contextlib.suppress(OSError):  # `receive` finds out
            self.connection.send(job)

    def receive(self) -> Iterator[tuple[Job, Report]]:
        while (job := self.job) and self.connection.poll():
            try:
                message = self.connection.recv()
            except (EOFError, OSError):
                yield self._abandon(job, unknown(job, self._stage, Stuck("the worker crashed")))
                return
            if isinstance(message, Stage):
                self._since = self._since if message.claim == self._stage.claim else time.monotonic()
                self._stage = message
            elif isinstance(message, Report):
                yield job, message
            else:
                self.job = None

    def supervise(self, watch: Watch) -> Iterator[tuple[Job, Report]]:
        yield from self.receive()
        if not (job := self.job) or not self._process:
            return
        watch(job, self._stage)
        if time.monotonic() - self._since > job.settings.timeout + 3 * GRACE:
            yield self._abandon(job, out_of_time(job, self._stage))
        elif _megabytes(self._process.pid) > job.settings.memory:
            stuck = Stuck(f"the worker passed its memory cap of {job.settings.memory} MB")
            yield self._abandon(job, unknown(job, self._stage, stuck))

    def stop(self) -> None:
        if self._process:
            if self.job:
                _kill_family(self._process.pid)
            self._process.kill()  # its idle solvers leave when their input ends
            self._process.join()
            self._process.close()
            self.connection.close()
        self._process = self.job = None

    def _abandon(self, job: Job, result: Result) -> tuple[Job, Report]:
        """Give up the claim in hand, and go on with the target's next one."""
        stage, seconds = self._stage, time.monotonic() - self._since
        self.stop()
        if 0 < stage.claim + 1 < stage.claims:
            self.begin(evolve(job, first=stage.claim + 1))
        return job, Report(result, max(stage.claim, 0), seconds=seconds)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    os.dup2(2, 1)  # what users' code prints must not land in the JSON
    threading.Thread(target=_follow_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):
        while True:
            for report in examine(connection.recv(), connection.send):
                connection.send(report)
            connection.send(None)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_family(os.getpid())


def _kill_family(pid: int | None) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        head = psutil.Process(pid)
        for process in (*head.children(recursive=True), head):
            with contextlib.suppress(psutil.Error):
                process.kill()


def _megabytes(pid: int | None) -> int:
    import psutil

    try:
        head = psutil.Process(pid)
        return sum(process.memory_info().rss for process in (head, *head.children(recursive=True))) >> 20
    except psutil.Error:
        return 0
