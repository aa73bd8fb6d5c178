"""Measurements on disk, one JSON object a line, written as they are made so that a benchmark can resume."""

from __future__ import annotations

import enum
import json
import os
from pathlib import Path

import cattrs
from attrs import frozen

from equikern.backends.query import SolverError

_HEADER = json.dumps({"journal": "equikern bench", "version": 1})


class Ending(enum.Enum):
    SAT = "sat"
    UNSAT = "unsat"
    UNKNOWN = "unknown"  # also a crash
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"  # the solver lacks the logic
    DISAGREEMENT = "disagreement"  # within a race


@frozen
class Trial:
    """All that a measurement depends on, but the machine."""

    query: str  # a digest of its text
    entrant: str
    configuration: str  # a digest of the entrant's solvers and their options
    timeout: float
    repeat: int


@frozen
class Run:
    trial: Trial
    ending: Ending
    seconds: float

    @property
    def solved(self) -> bool:
        return self.ending in (Ending.SAT, Ending.UNSAT)

    @property
    def par2(self) -> float:
        """Its time if it solved the query, else twice the time allowed."""
        return self.seconds if self.solved else 2 * self.trial.timeout


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.runs: dict[Trial, Run] = {}
        if not path.exists() or not (data := path.read_bytes()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_HEADER + "\n")
            return
        *lines, torn = data.split(b"\n")
        if lines[:1] != [_HEADER.encode()]:
            raise SolverError(f"{path}:1: this is not a version 1 journal; move it, or choose another folder")
        for number, line in enumerate(lines[1:], 2):
            try:
                run = cattrs.structure(json.loads(line), Run)
            except (ValueError, cattrs.BaseValidationError) as error:
                raise SolverError(f"{path}:{number}: this line of the journal is damaged") from error
            self.runs[run.trial] = run
        os.truncate(path, len(data) - len(torn))  # an interruption may have cut the last line short

    def add(self, run: Run) -> None:
        with self.path.open("a") as file:
            file.write(json.dumps(cattrs.unstructure(run)) + "\n")
        self.runs[run.trial] = run
