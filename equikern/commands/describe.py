from __future__ import annotations

import json
from typing import Annotated

import typer

from equikern.formats.escape import printable
from equikern.results import Status


def command(
    contract: Annotated[str, typer.Argument(help="A contract. Its spec or reference, if it has one, is ignored.")],
    timeout: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="For each proof.")] = 60,
) -> None:
    """Say what a kernel computes, and prove it: a softmax, attention, a norm or a matrix product."""
    from equikern.description import describe
    from equikern.engine.options import Options
    from equikern.engine.outcome import Kind

    found, safety = describe(contract, Options(timeout=timeout))
    if safety and safety.kind is not Kind.PROVED:
        typer.echo(printable(f"{safety.kind.value}: {safety.detail}"))
        raise typer.Exit(Status.UNKNOWN if safety.kind is Kind.UNKNOWN else Status.FAILED)
    lines: list[str] = []
    spec: dict[str, str] = {}
    for name, description in found.items():
        if description is None:
            lines.append(f"UNKNOWN: {name} was not recognised as a softmax, attention, a norm or a matrix product.")
            continue
        guess, outcome = description
        if outcome.kind is Kind.PROVED:
            lines += f"PROVED: {name} is {guess.what}.", f"  {guess.layout}"
            lines += (f"  assumes: {assumption}" for assumption in outcome.assumptions)
            spec.update(guess.spec)
        else:
            lines.append(f"UNKNOWN: {name} resembles {guess.what}, but that is not proved. {outcome.detail}")
    if spec:
        lines += "", "[spec]", *(f"{key} = {json.dumps(text)}" for key, text in spec.items())
    typer.echo("\n".join(map(printable, lines or ["UNKNOWN: the contract has no output."])))
    if not found or not found.keys() <= spec.keys():
        raise typer.Exit(Status.UNKNOWN)
