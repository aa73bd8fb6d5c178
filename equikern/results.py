"""The answer for one claim, as users see it."""

from __future__ import annotations

import enum
import os
import traceback
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import asdict, field, fields_dict, frozen

from equikern.ir.source import Span, Stuck

SCHEMA = 1

_VERDICTS = {"PROVED": "PASS", "UNKNOWN": "UNKNOWN", "ERROR": "ERROR"}


class Status(enum.IntEnum):
    PASS = 0
    FAILED = 1
    BAD_INPUT = 2
    UNKNOWN = 3


class Fields(dict[str, Any]):
    """A JSON object whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def _fields(value: Mapping[str, Any] | None) -> Fields | None:
    return None if value is None else Fields(value)


@frozen
class Result:
    """The fields of the JSON output. `notes` holds those that only some results have."""

    contract: str
    kernel: str | None
    kind: str
    detail: str
    id: str | None = None
    fault: str | None = None
    witness: Fields | None = field(default=None, converter=_fields)
    suspect: Fields | None = field(default=None, converter=_fields)
    correct_only_when: str | None = None
    stuck_at: str | None = None
    assumptions: list[str] = field(factory=list)
    lemmas: list[str] = field(factory=list)
    seconds: float = 0.0
    notes: dict[str, Any] = field(factory=dict)

    @property
    def verdict(self) -> str:
        return _VERDICTS.get(self.kind, "FAILED")

    @property
    def status(self) -> Status:
        """The exit status of a run with this result alone."""
        if "violation" in self.notes:
            return Status.FAILED
        if "waiver" in self.notes:
            return Status.PASS
        return Status.BAD_INPUT if self.kind == "ERROR" else Status[self.verdict]

    @property
    def places(self) -> list[Mapping[str, Any]]:
        """Those of the witness's events, and the suspect."""
        return [*(self.witness.events if self.witness else ()), *([self.suspect] if self.suspect else ())]

    def __getattr__(self, name: str) -> Any:
        if name != "notes" and name in self.notes:
            return self.notes[name]
        raise AttributeError(name)

    def to_json(self) -> dict[str, Any]:
        own = {"contract": self.contract, "kernel": self.kernel, "verdict": self.verdict} | asdict(self, recurse=False)
        del own["notes"]
        return own | {name: value for name, value in self.notes.items() if name not in own}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Result:
        own = {name: value for name, value in record.items() if name in fields_dict(cls)}
        return cls(**own, notes={name: value for name, value in record.items() if name not in {*own, "verdict"}})


def overall(statuses: Iterable[Status]) -> Status:
    seen = set(statuses)
    return next((status for status in (Status.BAD_INPUT, Status.FAILED, Status.UNKNOWN) if status in seen), Status.PASS)


def internal_error(error: BaseException) -> Stuck:
    """A fault of equikern's own proves nothing either way."""
    if os.environ.get("EQUIKERN_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, MemoryError):
        return Stuck("memory ran out")
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = Span(os.path.basename(last.filename), last.lineno or 0)
    return Stuck(f"internal error, {type(error).__name__}: {error}", place)
