from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from equikern.claims import targets
from equikern.engine.options import Level
from equikern.formats.escape import printable
from equikern.ir.contract import Semantics
from equikern.ir.source import InputError


def command(
    paths: Annotated[list[str], typer.Argument(help="Contracts, annotated Python files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where the files go.")],
    semantics: Annotated[Semantics | None, typer.Option(help="In place of each contract's own.")] = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="For each contract (60).")] = None,
    level: Annotated[Level | None, typer.Option(help="How much is done before the solvers are asked (full).")] = None,
) -> None:
    """Write each query that a verification puts to the solvers as an SMT-LIB 2.6 file."""
    found = list(dict.fromkeys(target for path in paths for target in targets(path)))
    if not found:
        raise InputError(f"there is no contract or annotated Python file in {', '.join(paths)}")

    from equikern import config
    from equikern.backends import scripts
    from equikern.obligations import obligations

    options = {"semantics": semantics, "timeout": timeout, "level": level}
    settings, _ = config.load({name: value for name, value in options.items() if value is not None})
    stems = [Path(target.path).stem for target in found]
    for number, (target, stem) in enumerate(zip(found, stems, strict=True), 1):
        results, records = obligations(target, settings)
        files = scripts.export(records, output, stem if stems.count(stem) == 1 else f"{stem}.{number}")
        kinds = ", ".join(dict.fromkeys(f"UNKNOWN ({r.detail})" if r.kind == "UNKNOWN" else r.kind for r in results))
        count = "1 obligation" if len(files) == 1 else f"{len(files)} obligations"
        typer.echo(printable(f"{target.path}: {kinds}; {count} written to {output}"))
