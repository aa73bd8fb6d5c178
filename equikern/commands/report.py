from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from equikern.formats.escape import printable
from equikern.ir.source import InputError


def command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path("report.html"),
    timeout: Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="For each map of wrong elements.")] = 10,
) -> None:
    """Write the last run as one self-contained page."""
    from attrs import evolve

    from equikern import config
    from equikern.formats import html
    from equikern.store import Store

    with Store() as store:
        entries = store.last_run()
    if not entries:
        raise InputError(f"{store.home} holds no run; `equikern verify` makes one")
    _, policy = config.load({})
    judged = [evolve(e, result=policy.judge(e.result, str(Path(e.folder, e.target.path)))) for e in entries]
    output.write_text(html.render(judged, timeout), "utf-8")
    typer.echo(printable(f"wrote {output}"))
