"""Run every entrant on every query."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from equikern.backends import race, scripts
from equikern.backends.bench.journal import Ending, Journal, Run, Trial
from equikern.backends.query import Answer, Disagreement, Query, Record, SolverError, Status
from equikern.backends.solvers import Solver

RACE = "race"
VIRTUAL_BEST = "virtual best"
_LOADING = 10.0  # seconds that a solver may take to load


@frozen
class Measurement:
    query: Query
    runs: Mapping[str, Run]  # by entrant, the median of its repeats; the race and the virtual best come last
    disagreement: Disagreement | None = None


@frozen
class Bench:
    solvers: tuple[Solver, ...]
    timeout: float
    repeats: int
    folder: Path  # for the journal and any disagreements

    def measure(
        self, records: Iterable[Record], progress: Callable[[int, int], object] = lambda done, total: None
    ) -> list[Measurement]:
        """Each distinct query once. What the journal already holds is not run again."""
        if any(solver.name in (RACE, VIRTUAL_BEST) for solver in self.solvers):
            raise SolverError(f"a solver cannot be named {RACE!r} or {VIRTUAL_BEST!r} in a benchmark")
        journal = Journal(self.folder / "journal.jsonl")
        distinct = scripts.distinct(records)
        measurements = []
        for done, record in enumerate(distinct):
            progress(done, len(distinct))
            measurements.append(self._measure(record, journal))
        progress(len(distinct), len(distinct))
        return measurements

    def _measure(self, record: Record, journal: Journal) -> Measurement:
        entrants = {solver.name: (solver,) for solver in self.solvers}
        repeats = {
            name: [self._run(record.query, name, solvers, repeat, journal) for repeat in range(self.repeats)]
            for name, solvers in {**entrants, RACE: self.solvers}.items()
        }
        medians = {name: sorted(runs, key=lambda run: run.par2)[len(runs) // 2] for name, runs in repeats.items()}
        medians[VIRTUAL_BEST] = min((medians[name] for name in entrants), key=_merit)
        return Measurement(record.query, medians, self._dispute(record, [r for runs in repeats.values() for r in runs]))

    def _run(self, query: Query, entrant: str, solvers: Sequence[Solver], repeat: int, journal: Journal) -> Run:
        configuration = hashlib.sha256(repr(solvers).encode()).hexdigest()[:16]
        trial = Trial(scripts.digest(query), entrant, configuration, self.timeout, repeat)
        if trial not in journal.runs:
            journal.add(Run(trial, *self._time(query, solvers)))
        return journal.runs[trial]

    def _time(self, query: Query, solvers: Sequence[Solver]) -> tuple[Ending, float]:
        if not any(solver.has(query.logic) for solver in solvers):
            return Ending.UNSUPPORTED, 0.0
        with race.using(solvers, cross_check=False, disagreements=self.folder):
            race.wait_until_loaded(query.logic, time.monotonic() + _LOADING)  # or a kill would count against the next
            began = time.monotonic()
            try:
                answer = race.solve(query, began + self.timeout)
            except Disagreement:
                return Ending.DISAGREEMENT, time.monotonic() - began
        return Ending.TIMEOUT if answer.timed_out else Ending(answer.status.value), answer.seconds

    def _dispute(self, record: Record, runs: Sequence[Run]) -> Disagreement | None:
        """The status that a query came with counts as one more opinion."""
        opinions = [Answer(Status(run.ending.value), solver=run.trial.entrant) for run in runs if run.solved]
        if record.answer.decided:
            opinions.append(Answer(record.answer.status, solver="its recorded status"))
        if any(run.ending is Ending.DISAGREEMENT for run in runs):
            opinions += [Answer(status, solver="a solver in the race") for status in (Status.SAT, Status.UNSAT)]
        if len({opinion.status for opinion in opinions}) < 2:
            return None
        return scripts.disagreement(record.query, opinions, self.folder)


def _merit(run: Run) -> tuple[float, bool, bool]:
    """If none solved the query, a solver that might have with more time stands for them all."""
    return run.par2, run.ending is not Ending.TIMEOUT, run.ending is Ending.UNSUPPORTED
