"""The queries that verifying a contract puts to the solvers."""

from __future__ import annotations

from attrs import evolve

from equikern.backends import race
from equikern.backends.query import Record
from equikern.claims import Target
from equikern.ir.source import InputError
from equikern.job import Job, examine
from equikern.results import Result
from equikern.settings import Settings


def obligations(target: Target, settings: Settings) -> tuple[list[Result], list[Record]]:
    """Verify afresh, in this process and with the recorder on. Nothing is stored."""
    records: list[Record] = []
    with race.using(recorder=records.append):
        reports = examine(Job(target, evolve(settings, cache=False)), lambda stage: None)
        results = [report.result for report in reports if report.result]
    for result in results:
        if result.kind == "ERROR":
            raise InputError(result.detail)
    return results, [
        Record(evolve(record.query, origin=f"{target.path}: {record.query.origin}"), record.answer)
        for record in records
    ]
