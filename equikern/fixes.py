"""The search for one small edit with which a failed claim is proved."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from attrs import evolve, frozen

from equikern import config
from equikern.case import variants_of
from equikern.claims import launches
from equikern.edits import Edit, edits
from equikern.frontends.ptx.compile import compile_cuda
from equikern.ir.contract import Contract
from equikern.ir.source import InputError, Stuck
from equikern.job import Job
from equikern.pool import Pool
from equikern.results import Result
from equikern.sources import lines_of, locate
from equikern.store import Entry

_CONDITIONAL = re.compile(r"^\s*#\s*(?:ifn?def\s+|(?:el)?if\s+!?defined\W*)(\w+)", re.MULTILINE)


@frozen
class _Subject:
    """A file to edit. `build` makes the text that stands in for the kernel from its new text."""

    file: str
    near: Sequence[int]
    build: Callable[[str], str] = lambda text: text


def search(entry: Entry, seconds: float) -> tuple[Edit | None, int]:
    """The fix, if there is one, and how many edits were tried. No file is changed."""
    with closing(Pool(min(os.cpu_count() or 1, 4))) as pool:
        return _Search(entry, pool, time.monotonic() + seconds).run()


class _Search:
    def __init__(self, entry: Entry, pool: Pool, deadline: float) -> None:
        self._entry, self._pool, self._deadline = entry, pool, deadline
        self._settings = evolve(config.load(entry.options)[0], cache=False)
        self._places = entry.result.places

    def run(self) -> tuple[Edit | None, int]:
        subject, result = self._subject(), self._entry.result
        lines = lines_of(subject.file)
        kinds = {"race"} if "race" in (result.fault or "") else {result.kind}
        candidates, tried = edits(subject.file, lines, kinds, subject.near), 0

        built: dict[int, str] = {}

        def texts() -> Iterator[tuple[int, str]]:
            for position, edit in enumerate(candidates):
                if time.monotonic() > self._deadline:
                    return
                with suppress(InputError):  # it does not compile
                    built[position] = subject.build(edit.applied(lines))
                    yield position, built[position]

        for position, answer in self._screen(texts()):
            tried += 1
            if answer.kind == "PROVED" and self._holds_at_every_size(built[position]):
                return candidates[position], tried
        if time.monotonic() > self._deadline:
            raise Stuck(f"time ran out after {tried} of {len(candidates)} small edits")
        return None, tried

    def _subject(self) -> _Subject:
        """The source where it can be built again, and else the file that was verified."""
        target, found = self._entry.target, variants_of(self._entry)
        if target.text is not None:
            raise Stuck("the kernel was given as text")
        if target.path.endswith(".py"):
            return _Subject(target.path, self._lines_in(target.path))
        contract = next(iter(found.values()))
        files = {launch.kernel.span.file for launch in launches(contract)}
        if len(files) != 1:
            raise Stuck("the launches come from several files")
        (file,) = files
        if Path(file).suffix in (".cu", ".hip"):
            return _Subject(file, self._lines_in(file))
        return self._cuda_source() or _Subject(file, self._compiled_lines(contract))

    def _cuda_source(self) -> _Subject | None:
        """PTX does not record its macros, so a build counts only if it fails as the PTX did."""
        result = self._entry.result
        source = next((place["file"] for place in self._places if place["file"].endswith(".cu")), None)
        if not source or not (text := "\n".join(lines_of(source))):
            return None
        for macros in [{}, *({name: 1} for name in dict.fromkeys(_CONDITIONAL.findall(text)))][:6]:
            subject = _Subject(source, self._lines_in(source), _compiler(source, macros))
            with suppress(InputError):
                answers = [answer for _, answer in self._screen(iter([(0, subject.build(text))]))]
                if [(answer.kind, answer.fault) for answer in answers] == [(result.kind, result.fault)]:
                    return subject
        return None

    def _lines_in(self, file: str) -> list[int]:
        return [place["line"] for place in self._places if os.path.abspath(place["file"]) == os.path.abspath(file)]

    def _compiled_lines(self, contract: Contract) -> list[int]:
        wanted = {(place["file"], place["line"]) for place in self._places}
        spans = {i.span for launch in launches(contract) for block in launch.kernel.blocks for i in block.instructions}
        return [span.line for span in spans if (locate(span).file, span.source.line) in wanted]

    def _screen(self, texts: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Result]]:
        """At the witness's sizes alone, where a verdict is quick."""
        sizes = self._entry.result.witness.sizes if self._entry.result.witness else None
        return self._results(self._pool, (self._job(text, position, sizes) for position, text in texts))

    def _holds_at_every_size(self, text: str) -> bool:
        with closing(Pool(1)) as pool:
            return [result.kind for _, result in self._results(pool, [self._job(text)])] == ["PROVED"]

    def _job(self, text: str, position: int = 0, sizes: Mapping[str, int] | None = None) -> Job:
        settings = evolve(self._settings, timeout=max(self._deadline - time.monotonic(), 0.1))
        return Job(evolve(self._entry.target, text=text), settings, position, sizes=sizes)

    def _results(self, pool: Pool, jobs: Iterable[Job]) -> Iterator[tuple[int, Result]]:
        for job, report in pool.run(jobs, lambda job, stage: None):
            if report.result and report.claim == self._entry.claim:
                yield job.position, report.result


def _compiler(source: str, macros: dict[str, int]) -> Callable[[str], str]:
    def build(text: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(source).name)
            copy.write_text(text, "utf-8")
            return compile_cuda(copy, macros, Path(source).parent)

    return build
