"""A run: targets go to workers, and what comes back is recorded and held to the policy."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from attrs import evolve

from equikern import config, pool
from equikern.claims import Target, claims_of
from equikern.job import Job, Report, examine
from equikern.results import Result
from equikern.store import Entry, Store


class Run:
    """An option that is None is not given. `isolated` asks for a worker even where `jobs` is not set."""

    def __init__(self, store: Store, options: Mapping[str, Any], isolated: bool = False) -> None:
        self._given = {name: value for name, value in options.items() if value is not None}
        self._settings, self.policy = config.load(self._given)
        self._jobs = self._settings.jobs or int(isolated)
        self._store, self._id = store, store.begin_run()
        self._earlier: Mapping[Target, Mapping[str, Any]] = {}
        self._reached: set[tuple[str, str]] = set()

    def verify(
        self,
        targets: Iterable[Target],
        watch: pool.Watch = lambda job, stage: None,
        earlier: Mapping[Target, Mapping[str, Any]] | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """Results as they finish, each with the position of its target. `earlier` has options from another run.

        A result is stored before it is yielded, so an interrupted run resumes from the cache.
        """
        self._earlier = earlier or {}
        jobs = (self._job(target, position) for position, target in enumerate(targets))
        if self._settings.ray:
            from equikern import cluster

            reports = cluster.run(jobs, self._settings.ray, self._settings.jobs, watch)
        elif self._jobs:
            reports = pool.run(jobs, self._jobs, watch)
        else:
            reports = ((job, report) for job in jobs for report in examine(job))
        for job, report in reports:
            yield job.position, self._accept(job, report)

    def verify_function(self, function: Callable[..., object]) -> list[Result]:
        """It is an object of this process, so no worker can take it."""
        target, claims = claims_of(function, self._settings)
        job = self._job(target, 0)
        return [self._accept(job, report) for report in examine(job, found=claims)]

    def unannotated(self, paths: Iterable[str]) -> Iterator[Result]:
        """Kernels under these paths that the policy wants verified, and that nothing in this run has reached."""
        for result in self.policy.unannotated(paths, self._reached):
            target = Target(result.contract, name=f"kernel {result.kernel}")
            yield self._accept(Job(target, self._settings), Report(result))

    def _options(self, target: Target) -> dict[str, Any]:
        return {**self._earlier.get(target, {}), **self._given}

    def _job(self, target: Target, position: int) -> Job:
        settings = config.load(self._options(target))[0] if target in self._earlier else self._settings
        reuse = settings.cache and not settings.stats and not settings.certificate
        return Job(target, settings, position, frozenset(self._store.cached(target) if reuse else ()))

    def _accept(self, job: Job, report: Report) -> Result:
        result, evidence = report.result, report.evidence
        if result is None:
            known = self._store.cached(job.target).get(report.key or "")
            if known is None:  # a concurrent run has replaced it
                return self._accept(job, next(examine(evolve(job, known=frozenset(), first=report.claim))))
            notes = {name: value for name, value in known.result.notes.items() if name not in ("stats", "certificate")}
            result, evidence = evolve(known.result, notes=notes | {"cached": True}), known.evidence
        if self.policy.require_annotation:
            self._reached |= report.reached
        result = evolve(result, seconds=round(report.seconds, 4))
        options = job.settings.recorded(self._options(job.target))
        entry = Entry(result, job.target, report.claim, options, os.getcwd(), evidence)
        return self.policy.judge(self._store.record(self._id, entry, report.key), job.target.path)
