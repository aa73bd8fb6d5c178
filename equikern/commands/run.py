from __future__ import annotations

import zipfile
from pathlib import Path
from typing import Annotated, Any

import typer

from equikern.formats.escape import printable
from equikern.ir.source import InputError, Span


def command(
    contract: Annotated[str, typer.Argument(help="A contract.")],
    seed: Annotated[int, typer.Option(help="Draws the inputs that --inputs leaves out.")] = 0,
    inputs: Annotated[Path | None, typer.Option(metavar="FILE.npz", help="Inputs by name.")] = None,
    size: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A value for a size that has several.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.npz", help="Save the outputs.")] = None,
) -> None:
    """Run a contract's kernel on the CPU, and print its outputs."""
    import numpy as np
    from attrs import evolve

    from equikern.engine.interpret import interpret
    from equikern.frontends.contracts import load

    loaded = load(contract)
    sizes = dict(loaded.sizes)
    for name, _, value in (given.partition("=") for given in size or ()):
        if name not in sizes or not value.isdecimal() or int(value) not in sizes[name]:
            raise InputError(f"the contract does not allow the size {name}={value}")
        sizes[name] = (int(value),)
    arrays = interpret(evolve(loaded, sizes=sizes), seed, _read(inputs) if inputs else {})
    for name, array in arrays.items():
        typer.echo(f"{printable(name)} = {np.array2string(array, threshold=64, prefix=f'{name} = ')}")
    if output:
        with zipfile.ZipFile(output, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)


def _read(file: Path) -> dict[str, Any]:
    import numpy as np

    try:
        with np.load(file) as archive:
            return dict(archive)
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError("this is not an .npz of numeric arrays", Span(str(file), 0)) from None
