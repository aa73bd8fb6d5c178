"""Tables that live as long as one verification, so that memory stays flat over a batch."""

from __future__ import annotations

import functools
import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_resets: list[Callable[[], None]] = []
_lock = threading.RLock()
_depth = 0


def on_reset(reset: Callable[[], None]) -> None:
    _resets.append(reset)


def table() -> dict[Any, Any]:
    """A dictionary that is emptied after each verification."""
    entries: dict[Any, Any] = {}
    on_reset(entries.clear)
    return entries


def memoised(function: F) -> F:
    """`functools.cache`, emptied after each verification."""
    cached = functools.cache(function)
    on_reset(cached.cache_clear)
    return cast(F, cached)


@contextmanager
def verification() -> Iterator[None]:
    """The lifetime of terms. The cycle collector rests meanwhile: it would scan millions of them and free none."""
    global _depth
    with _lock:
        collecting = gc.isenabled()
        gc.disable()
        _depth += 1
        try:
            yield
        finally:
            _depth -= 1
            if not _depth:
                for reset in _resets:
                    reset()
            if collecting:
                gc.enable()
