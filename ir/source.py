"""Places in users' files, and the two ways in which work on them stops early."""

from __future__ import annotations

from attrs import frozen


@frozen
class Span:
    """A line of a file. `origin` is the source line that a compiler made it from, if the file says."""

    file: str
    line: int
    column: int = 0
    origin: Span | None = None

    @property
    def source(self) -> Span:
        """The place to show a person."""
        return self.origin or self

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class _Located(Exception):
    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message, span)
        self.message = message
        self.span = span

    def __str__(self) -> str:
        return f"{self.span}: {self.message}" if self.span else self.message


class InputError(_Located):
    """The input cannot be read. The verdict is ERROR."""


class Stuck(_Located):
    """Something is not modelled, or a budget is spent. The verdict is UNKNOWN, stuck at this."""
