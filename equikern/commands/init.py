from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer


def command(
    kernel: Annotated[Path, typer.Argument(help="A .ptx, .ll, .mlir, .cu or .hip file.")],
    entry: Annotated[str | None, typer.Option(help="The kernel's name, if the file has several.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where to write: beside the kernel by default, - to print.")
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option("--define", "-D", metavar="NAME[=VALUE]", help="A macro for .cu and .hip.")
    ] = None,
) -> None:
    """Write a contract to start from, read off a kernel's signature."""
    from equikern.formats.escape import printable
    from equikern.frontends.contracts.draft import draft
    from equikern.frontends.kernels import load_module
    from equikern.ir.source import InputError, Span

    defines = {name: value or "1" for name, _, value in (macro.partition("=") for macro in define or ())}
    module = load_module(kernel, defines)
    target = output or kernel.with_suffix(".toml")
    text = draft(module, entry, Path(os.path.relpath(kernel.resolve(), target.parent.resolve())).as_posix(), defines)
    if target == Path("-"):
        typer.echo("\n".join(map(printable, text.splitlines())))
        return
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Span(str(target), 0)) from None
    typer.echo(printable(f"Wrote {target}. Fill it in, then run: equikern verify {target}"))
