"""The options and the output that every command which verifies has in common."""

from __future__ import annotations

import enum
import functools
import importlib
import inspect
import itertools
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import typer
from attrs import field, frozen

from equikern.claims import Target
from equikern.engine.options import Level
from equikern.formats import text
from equikern.formats.progress import StatusLine
from equikern.ir.contract import Semantics
from equikern.ir.source import InputError
from equikern.results import SCHEMA, Result, Status, overall


class Format(enum.StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    JUNIT = "junit"
    SARIF = "sarif"


@frozen
class Selection:
    """What to verify. Under `paths`, the policy looks for kernels that no target reaches."""

    targets: Sequence[Target]
    paths: Sequence[str] = ()
    earlier: Mapping[Target, Mapping[str, Any]] = field(factory=dict)  # options that stand unless given anew


def _option(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


def _common(
    format: Annotated[Format, _option("How to print results. text and jsonl stream.")] = Format.TEXT,
    semantics: Annotated[Semantics | None, _option("In place of each contract's own.")] = None,
    timeout: Annotated[float | None, _option("For each contract (60).", metavar="SECONDS")] = None,
    jobs: Annotated[int | None, _option("Worker processes (1).", "--jobs", "-j", metavar="N")] = None,
    memory: Annotated[int | None, _option("For each worker and its solvers (8192).", metavar="MB")] = None,
    ray: Annotated[str | None, _option("Run the workers on this Ray cluster.", metavar="ADDRESS")] = None,
    cache: Annotated[bool | None, _option("Reuse a result if nothing has changed.", "--cache/--no-cache")] = None,
    solvers: Annotated[str | None, _option("Which to race (all).", metavar="z3,cvc5,bitwuzla")] = None,
    cross_check: Annotated[bool | None, _option("Wait for two solvers to agree.", "--cross-check")] = None,
    lemmas: Annotated[list[str] | None, _option("A further lemma pack, or a folder of them.", metavar="PATH")] = None,
    only: Annotated[str | None, _option("Check synchronisation and safety, and no output.", metavar="sync")] = None,
    without: Annotated[list[str] | None, _option("A lemma pack to switch off.", metavar="NAME")] = None,
    level: Annotated[Level | None, _option("How much is done before the solvers are asked (full).")] = None,
    certificate: Annotated[str | None, _option("Save a certificate of each proof here.", metavar="DIR")] = None,
    stats: Annotated[bool | None, _option("Report the solvers' queries and time.", "--stats")] = None,
) -> None:
    """Only its signature is used."""


def verifying(select: Callable[..., Selection]) -> Callable[..., None]:
    """Make a command of a function that says what to verify, by adding the common options to its own."""
    own, common = (inspect.signature(function, eval_str=True).parameters for function in (select, _common))

    @functools.wraps(select)
    def command(format: Format, **given: Any) -> None:
        selection = select(**{name: given.pop(name) for name in own})
        raise typer.Exit(_print(_results(selection, given), format))

    parameters = [*own.values(), *common.values()]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _results(selection: Selection, options: dict[str, Any]) -> Iterator[tuple[int, Result]]:
    from equikern.batch import Run
    from equikern.store import Store

    line, last = StatusLine(len(selection.targets)), len(selection.targets)
    with Store() as store:
        run = Run(store, options, isolated=True)
        verified = run.verify(
            selection.targets, lambda job, stage: line.show(job.target.path, stage.doing), selection.earlier
        )
        try:
            for numbered in itertools.chain(verified, ((last, result) for result in run.unannotated(selection.paths))):
                line.clear()
                line.done = min(line.done + 1, last)
                yield numbered
        finally:
            line.clear()
    if selection.paths and not selection.targets and not run.policy.require_annotation:
        raise InputError(f"there is no contract or annotated Python file in {', '.join(selection.paths)}")


def _print(numbered: Iterable[tuple[int, Result]], format: Format) -> Status:
    if format in (Format.TEXT, Format.JSONL):
        return _stream((result for _, result in numbered), format)
    results = [result for _, result in sorted(numbered, key=lambda pair: pair[0])]
    if format is Format.JSON:
        typer.echo(json.dumps({"schema": SCHEMA, "results": [result.to_json() for result in results]}, indent=2))
    else:
        typer.echo(importlib.import_module(f"equikern.formats.{format}").render(results))
    return overall(result.status for result in results)


def _stream(results: Iterable[Result], format: Format) -> Status:
    start, tally, statuses = time.monotonic(), Counter[str](), set[Status]()
    for result in results:
        typer.echo(text.block(result) if format is Format.TEXT else json.dumps({"schema": SCHEMA} | result.to_json()))
        tally[text.label(result)] += 1
        statuses.add(result.status)
    if format is Format.TEXT and tally.total() != 1:
        typer.echo(f"\n{text.summary(tally, time.monotonic() - start)}")
    return overall(statuses)
