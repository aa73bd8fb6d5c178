"""Running users' Python in a fork, from which only plain data comes back. This is no sandbox against hostile code."""

from __future__ import annotations

import contextlib
import os
import resource
import select
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from typing import IO, Any, NoReturn

import psutil
from attrs import frozen

from equikern.frontends.pytorch import wire
from equikern.ir.source import InputError, Span, Stuck

RECURSION = 20_000  # a deep model is a deep expression


@frozen
class Limits:
    seconds: float = 60.0
    megabytes: int = 8192


def run(work: Callable[[], object], limits: Limits, span: Span) -> Any:
    """What `work` returns in a child, or the `InputError` or `Stuck` that it raises there."""
    with tempfile.TemporaryFile() as answer:
        ended, alive = os.pipe()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of PyTorch's idle threads
            pid = os.fork()
        if not pid:
            _serve(work, limits, answer, alive)
        os.close(alive)
        try:
            in_time = _wait(pid, ended, time.monotonic() + limits.seconds)
        finally:
            os.close(ended)
            status = _end(pid)
        answer.seek(0)
        text = answer.read()
    if not in_time:
        raise Stuck(f"time ran out after {limits.seconds:g} s in Python code", span)
    try:
        found = wire.loads(text)
    except (ValueError, LookupError, TypeError):
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise InputError(f"the Python code ended its process ({how})", span) from None
    if isinstance(found, InputError | Stuck):
        raise found
    return found


def _wait(pid: int, ended: int, deadline: float) -> bool:
    """Until the child has answered or died. A process that it started may keep the pipe open."""
    while not select.select([ended], [], [], 0.1)[0] and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
    return True


def _end(pid: int) -> int:
    child = psutil.Process(pid)
    for process in (*child.children(recursive=True), child):
        with contextlib.suppress(psutil.Error):
            process.kill()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _serve(work: Callable[[], object], limits: Limits, answer: IO[bytes], alive: int) -> NoReturn:
    leave, write = os._exit, os.write  # before anything can patch them
    try:
        _confine(limits)
        try:
            found = work()
        except (InputError, Stuck) as error:
            found = error
        except MemoryError:
            found = Stuck(f"the Python code needs more than {limits.megabytes} MB")
        except Exception as error:
            found = Stuck(f"internal error while tracing: {error!r}")
            if os.environ.get("EQUIKERN_DEBUG"):
                sys.__excepthook__(type(error), error, error.__traceback__)
        answer.write(wire.dumps(found).encode())
        answer.flush()
        write(alive, b".")
    finally:
        leave(0)


def _confine(limits: Limits) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(2 if os.environ.get("EQUIKERN_DEBUG") else 3):
        os.dup2(nowhere, stream)
    sys.stdin, sys.stdout, sys.stderr = (open(n, mode, 1, closefd=False) for n, mode in enumerate("rww"))  # noqa: SIM115
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(int(limits.seconds) + 5)  # should the parent be gone
    ceiling = psutil.Process().memory_info().vms + (limits.megabytes << 20)
    if resource.getrlimit(resource.RLIMIT_AS)[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (ceiling, ceiling))
    sys.setrecursionlimit(RECURSION)
