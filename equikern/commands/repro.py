from __future__ import annotations

import enum
import os
from pathlib import Path
from typing import Annotated

import typer

from equikern.formats import text
from equikern.formats.escape import printable
from equikern.ir.source import InputError

_SCRIPT = """\
{comment}
# Runs the kernel as it now stands, on the GPU if there is one and else on the interpreter.
# The exit status is 1 while it fails on this input.
import sys
from pathlib import Path

import equikern as ek

case = ek.load_case({finding!a}, witness={witness!a}, home=Path(__file__).resolve().parent / {home!a})
print(case)  # to launch it yourself: case.grid, case.kernel_args

comparison = case.compare()
print(comparison)
sys.exit(0 if comparison.agrees else 1)
"""


class Which(enum.StrEnum):
    MINIMAL = "minimal"
    TYPICAL = "typical"


def command(
    finding: Annotated[str, typer.Argument(help="Such as F-0001.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The script to write.")] = Path("repro.py"),
    witness: Annotated[Which, typer.Option(help="The smallest and simplest input, or a usual one.")] = Which.TYPICAL,
) -> None:
    """Write a script that runs a finding's kernel on its witness, and prints the difference from the spec."""
    from equikern.store import Store

    with Store() as store:
        entry = store.finding(finding)
    result = entry.result
    if result.kind in ("VACUOUS", "UNANNOTATED"):
        raise InputError(f"{result.id} is {result.kind}, so there is no input to run")
    about = [f"{result.id}: {result.kind}, found by equikern", "", f"{result.kernel} in {result.contract}"]
    about += [result.detail, text.quote(result.suspect) if result.suspect else "", ""]
    comment = "\n".join(f"# {printable(line)}".rstrip() for line in about)  # a coding mark counts in lines 1 and 2 only
    home = os.path.relpath(store.home, output.resolve().parent)
    output.write_text(_SCRIPT.format(comment=comment, finding=result.id, witness=witness.value, home=home), "utf-8")
    typer.echo(printable(f"wrote {output}"))
