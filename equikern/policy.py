"""What a team asks beyond the verdicts, and what it lets pass for now."""

from __future__ import annotations

import datetime
import fnmatch
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from attrs import evolve, frozen

from equikern.claims import files_under
from equikern.ir.source import Span
from equikern.results import Result
from equikern.sources import place


@frozen
class Waiver:
    path: str
    owner: str
    reason: str
    expires: datetime.date  # its last day
    kernel: str | None = None
    kind: str | None = None

    def covers(self, result: Result) -> bool:
        return self.kernel in (None, result.kernel) and self.kind in (None, result.kind)


@frozen
class Policy:
    root: Path  # from which the patterns are meant
    require_annotation: Sequence[str] = ()
    forbid_unknown: bool = False
    forbid_axioms: bool = False
    waivers: tuple[Waiver, ...] = ()

    def judge(self, result: Result, path: str) -> Result:
        """The verdict stands. A `violation` makes it fail the run, and a `waiver` lets it pass."""
        violation = self._violation(result)
        waivers = [waiver for waiver in self.waivers if self._matches(path, waiver.path) and waiver.covers(result)]
        if waiver := max(waivers, key=lambda waiver: waiver.expires, default=None):
            if waiver.expires < datetime.date.today():
                violation = f"{waiver.owner}'s waiver expired on {waiver.expires}"
            elif violation or result.verdict in ("FAILED", "UNKNOWN"):
                terms = {"owner": waiver.owner, "reason": waiver.reason, "expires": str(waiver.expires)}
                return evolve(result, notes=result.notes | {"waiver": terms})
        return evolve(result, notes=result.notes | {"violation": violation}) if violation else result

    def unannotated(self, paths: Iterable[str], reached: Collection[tuple[str, str]]) -> Iterator[Result]:
        if not self.require_annotation:
            return
        from equikern.inventory import kernels_in, same_kernel

        reached = {(name, os.path.realpath(file)) for name, file in reached}
        for file in dict.fromkeys(f for path in paths for f in (files_under(path) if os.path.isdir(path) else [path])):
            if any(self._matches(file, pattern) for pattern in self.require_annotation):
                names = [name for name, source in reached if source == os.path.realpath(file)]
                for kernel, line in kernels_in(file):
                    if not any(same_kernel(kernel, name) for name in names):
                        detail = f"no contract or annotation reaches {kernel}, and the policy requires one"
                        yield Result(file, kernel, "UNANNOTATED", detail, suspect=place(Span(file, line)))

    def _violation(self, result: Result) -> str | None:
        if self.forbid_unknown and result.kind == "UNKNOWN":
            return "the policy forbids UNKNOWN"
        axioms = [sentence for sentence in result.assumptions if sentence.startswith("the axiom ")]
        if self.forbid_axioms and result.kind == "PROVED" and axioms:
            return f"the policy forbids axioms: {axioms[0]}"
        return None

    def _matches(self, path: str, pattern: str) -> bool:
        """A pattern names files, or the folders that hold them."""
        relative = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(self.root)))
        pattern = os.path.normpath(pattern.replace("\\", "/"))
        patterns = {pattern, pattern.replace("**/", "")}
        return any(fnmatch.fnmatchcase(str(part), one) for part in (relative, *relative.parents) for one in patterns)
