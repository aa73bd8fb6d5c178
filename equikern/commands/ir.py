from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[Path, typer.Argument(help="A .ptx, .ll, .mlir, .cu or .hip file.")],
    define: Annotated[
        list[str] | None, typer.Option("--define", "-D", metavar="NAME[=VALUE]", help="A macro for .cu and .hip.")
    ] = None,
) -> None:
    """Print a kernel file as equikern reads it."""
    from equikern.formats.escape import printable
    from equikern.frontends.kernels import load_module
    from equikern.ir.text import print_module

    defines = {name: value or "1" for name, _, value in (macro.partition("=") for macro in define or ())}
    typer.echo("\n".join(map(printable, print_module(load_module(file, defines)).rstrip("\n").split("\n"))))
