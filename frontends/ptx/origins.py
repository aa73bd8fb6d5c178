"""Which line of the user's source an instruction came from, going by `.loc` and `.file`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping

from equikern.frontends.ptx.syntax import Location, Position
from equikern.ir.source import Span

# The headers of the CUDA toolkit and Triton's own library. A fault in one of these is shown where the user calls it.
_LIBRARY = re.compile(
    r"(^|/)(triton/language/|include/(crt|cub|cccl|cuda|thrust|cooperative_groups)/|targets/[^/]+/include/)"
    r"|(^|/)(sm_\d+_\w+|cuda_\w+|device_\w*functions|math_functions|vector_\w+|cooperative_groups|mma)\.h(pp)?$"
)


class Origins:
    def __init__(self, files: Mapping[int, str]) -> None:
        self.current: Span | None = None
        self._files = {n: path for n, path in files.items() if not _LIBRARY.search(path.replace("\\", "/"))}
        self._latest: dict[Position, Span | None] = {}
        self._caller: Span | None = None

    def move(self, location: Location) -> None:
        """To the innermost line, along the chain of inlined calls, that is the user's own."""
        position, inlined_at = location
        span = self._own(position)
        if span is None and inlined_at:
            span = self._own(inlined_at) or self._latest.get(inlined_at)
        self._latest[position] = span
        self.current = span or self._caller or self.current

    @contextlib.contextmanager
    def calling(self) -> Iterator[None]:
        outer, self._caller = self._caller, self.current
        yield
        self.current, self._caller = self._caller, outer

    def _own(self, position: Position) -> Span | None:
        if position.line and position.file in self._files:
            return Span(self._files[position.file], position.line, position.column)
        return None
