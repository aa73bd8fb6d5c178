from __future__ import annotations

from typing import Annotated

import typer

from equikern.formats.escape import printable

command = typer.Typer(help="The library of specs that `implements` takes by key.", no_args_is_help=True)


@command.command("list")
def list_keys() -> None:
    """Each key, with its convention."""
    from equikern.frontends import specs

    library = specs.load()
    width = max(map(len, library))
    for key, spec in library.items():
        typer.echo(printable(f"{key:{width}}  {spec.about}"))


@command.command()
def show(key: Annotated[str, typer.Argument(help="Such as softmax.")]) -> None:
    """A spec's parameters and formula."""
    from equikern.frontends import specs

    spec = specs.find(key)
    parameters = [f"{name}: {shape}" for name, shape in spec.tensors.items()]
    parameters += [f"{name} = {default.value}" for name, default in spec.numbers.items()]
    steps = [f"    {name} = {step.value}" for name, step in spec.steps.items()]
    for line in (
        f"{key}({', '.join(parameters)})",
        f"    # {spec.about}",
        *steps,
        f"    return {', '.join(spec.returns)}",
    ):
        typer.echo(printable(line))
