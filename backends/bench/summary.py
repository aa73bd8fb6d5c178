"""Measurements as scores: over all queries, by logic and by kind of obligation."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import asdict, astuple, fields, frozen

from equikern.backends.bench.journal import Ending
from equikern.backends.bench.measure import RACE, VIRTUAL_BEST, Measurement

HARD = 0.1  # seconds; a query is hard if even the virtual best needs longer


@frozen
class Score:
    by: str  # "all", "logic" or "kind"
    group: str
    entrant: str
    queries: int
    solved: int
    unknown: int
    timeouts: int
    unsupported: int
    par2: float  # seconds, summed over the queries
    overhead: float | None  # of the race: its PAR-2 over the virtual best's, on the queries that some solver solved
    overhead_hard: float | None  # the same on the hard ones


def scores(measurements: Sequence[Measurement]) -> list[Score]:
    return [
        _score(by, group, entrant, members)
        for by, group, members in _groups(measurements)
        for entrant in members[0].runs
    ]


def _groups(measurements: Sequence[Measurement]) -> Iterator[tuple[str, str, Sequence[Measurement]]]:
    if measurements:
        yield "all", "all", measurements
    for by in ("logic", "kind"):
        for group in sorted({getattr(one.query, by) for one in measurements}):
            yield by, group, [one for one in measurements if getattr(one.query, by) == group]


def _score(by: str, group: str, entrant: str, members: Sequence[Measurement]) -> Score:
    endings = Counter(one.runs[entrant].ending for one in members)
    return Score(
        by,
        group,
        entrant,
        queries=len(members),
        solved=endings[Ending.SAT] + endings[Ending.UNSAT],
        unknown=endings[Ending.UNKNOWN] + endings[Ending.DISAGREEMENT],
        timeouts=endings[Ending.TIMEOUT],
        unsupported=endings[Ending.UNSUPPORTED],
        par2=sum(one.runs[entrant].par2 for one in members),
        overhead=_overhead(members, 0.0) if entrant == RACE else None,
        overhead_hard=_overhead(members, HARD) if entrant == RACE else None,
    )


def _overhead(members: Sequence[Measurement], above: float) -> float | None:
    counted = [one.runs for one in members if (best := one.runs[VIRTUAL_BEST]).solved and best.seconds > above]
    if not counted:
        return None
    return sum(runs[RACE].par2 for runs in counted) / sum(runs[VIRTUAL_BEST].par2 for runs in counted)


def as_csv(measurements: Sequence[Measurement]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.name for column in fields(Score))
    writer.writerows(astuple(score) for score in scores(measurements))
    return text.getvalue()


def as_json(measurements: Sequence[Measurement]) -> str:
    queries = [
        {
            "origin": one.query.origin,
            "logic": one.query.logic,
            "kind": one.query.kind,
            "runs": {name: {"ending": run.ending.value, "seconds": run.seconds} for name, run in one.runs.items()},
            "disagreement": str(one.disagreement.path) if one.disagreement else None,
        }
        for one in measurements
    ]
    report = {"schema": 1, "scores": [asdict(score) for score in scores(measurements)], "queries": queries}
    return json.dumps(report, indent=2) + "\n"


def as_table(measurements: Sequence[Measurement]) -> str:
    """Markdown, padded so that it also reads well on a terminal."""
    head = ["group", "entrant", "solved", "unknown", "time-outs", "unsupported", "PAR-2 (s)", "overhead", "on hard"]
    rows = [head, *map(_cells, scores(measurements))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    aligns = "<<" + ">" * (len(head) - 2)
    return "".join(
        "".join(f"| {cell:{align}{width}} " for cell, align, width in zip(row, aligns, widths, strict=True)) + "|\n"
        for row in rows
    )


def _cells(score: Score) -> list[str]:
    return [
        score.group if score.by == "all" else f"{score.by} {score.group}",
        score.entrant,
        f"{score.solved}/{score.queries}",
        *map(str, (score.unknown, score.timeouts, score.unsupported)),
        f"{score.par2:.3f}",
        *("" if ratio is None else f"{ratio:.2f}x" for ratio in (score.overhead, score.overhead_hard)),
    ]
