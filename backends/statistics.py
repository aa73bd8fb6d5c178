"""Where the solvers' time went, and who won."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from attrs import frozen

from equikern.backends.query import Record


@frozen
class Share:
    kind: str
    logic: str
    solver: str | None  # None where none answered
    queries: int
    seconds: float


def by_winner(records: Iterable[Record]) -> list[Share]:
    """The costliest first."""
    times: dict[tuple[str, str, str | None], list[float]] = defaultdict(list)
    for record in records:
        times[record.query.kind, record.query.logic, record.answer.solver].append(record.answer.seconds)
    shares = [Share(*key, len(seconds), sum(seconds)) for key, seconds in times.items()]
    return sorted(shares, key=lambda share: -share.seconds)
