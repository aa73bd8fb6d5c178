"""A status line on a terminal's standard error."""

from __future__ import annotations

import shutil
import sys
import time

from equikern.formats.escape import printable


class StatusLine:
    def __init__(self, total: int) -> None:
        self.done = 0
        self._total = total
        self._start = time.monotonic()
        self._shown = False

    def show(self, name: str, doing: str) -> None:
        if not sys.stderr.isatty():
            return
        elapsed = time.monotonic() - self._start
        clock = _duration(elapsed)
        if 0 < self.done < self._total:
            clock += f", about {_duration(elapsed * (self._total - self.done) / self.done)} left"
        line = printable(f"[{self.done}/{self._total}, {clock}] {name}: {doing}")
        print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
        self._shown = True

    def clear(self) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self._shown = False


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
