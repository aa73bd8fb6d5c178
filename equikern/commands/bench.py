from __future__ import annotations

import enum
import importlib.util
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from equikern.backends.query import Answer, Record, SolverError
from equikern.claims import files_under, targets
from equikern.engine.options import Level
from equikern.formats.escape import printable
from equikern.ir.source import InputError
from equikern.results import Status

if TYPE_CHECKING:
    from equikern.backends.bench.measure import Bench, Measurement


class Format(enum.StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def command(
    paths: Annotated[list[str], typer.Argument(help="Contracts, .smt2 files, or folders of them.")],
    solvers: Annotated[str | None, typer.Option(metavar="NAMES", help="With commas (the built-in ones).")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For one solver on one query.")] = 10.0,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="The median run counts.")] = 3,
    level: Annotated[Level, typer.Option(help="How much is done with a contract before the solvers.")] = Level.FULL,
    format: Annotated[Format, typer.Option(help="How to print the scores.")] = Format.TABLE,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="For the journal, plots and disagreements (.equikern/bench)."
        ),
    ] = None,
    plots: Annotated[bool, typer.Option("--plots", help="Draw cactus.svg and scatter.svg.")] = False,
) -> None:
    """Time each solver alone, and then their race, on the same queries. Run it again to resume.

    Exit status: 0 no disagreement, 1 solvers disagree, 2 bad usage or input.
    """
    from equikern.backends.bench import summary
    from equikern.backends.bench.measure import Bench
    from equikern.backends.solvers import DEFAULT, home, resolve

    if not 0 < timeout < math.inf:
        raise InputError(f"timeout must be a positive number, not {timeout}")
    if plots and not importlib.util.find_spec("matplotlib"):
        raise InputError("--plots needs matplotlib: install equikern[plot]")
    try:
        chosen = DEFAULT if solvers is None else resolve(solvers.replace(",", " ").split())
        bench = Bench(chosen, timeout, repeats, output or home() / "bench")
        measurements = _measure(bench, paths, level)
    except SolverError as error:
        raise InputError(str(error)) from None
    render = {Format.TABLE: summary.as_table, Format.CSV: summary.as_csv, Format.JSON: summary.as_json}[format]
    typer.echo(render(measurements), nl=False)
    if plots:
        from equikern.backends.bench.plots import draw

        for path in draw(measurements, bench.folder):
            typer.echo(printable(f"wrote {path}"), err=True)
    disagreements = [one.disagreement for one in measurements if one.disagreement]
    for disagreement in disagreements:
        typer.echo(printable(str(disagreement)), err=True)
    if disagreements:
        raise typer.Exit(Status.FAILED)


def _measure(bench: Bench, paths: Sequence[str], level: Level) -> list[Measurement]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    # No thread redraws the bar, so that none competes with the solvers that are being timed.
    with Progress(console=console, auto_refresh=False, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("collecting queries", total=None)
        records = [record for path in paths for record in _records(path, level)]
        if not records:
            raise InputError(f"no query for a solver comes from {', '.join(paths)}")
        bar.update(task, description="solving")
        return bench.measure(records, lambda done, total: bar.update(task, completed=done, total=total, refresh=True))


def _records(path: str, level: Level) -> Iterator[Record]:
    from equikern.backends import scripts

    for file in files_under(path) if os.path.isdir(path) else [path]:
        if file.endswith(".smt2"):
            query, status = scripts.load(Path(file))
            yield Record(query, Answer(status))
    for target in targets(path):
        if not target.path.endswith(".smt2"):
            from equikern import config
            from equikern.obligations import obligations

            results, records = obligations(target, config.load({"level": level})[0])
            for detail in (result.detail for result in results if result.kind == "UNKNOWN"):
                typer.echo(printable(f"{target.path}: UNKNOWN, so queries may be missing: {detail}"), err=True)
            yield from records
