from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from equikern.formats.escape import printable
from equikern.ir.source import InputError, Span

if TYPE_CHECKING:
    from equikern.engine.floats.advice import Advice


def command(
    contract: Annotated[str, typer.Argument(help="A contract with a spec or a reference.")],
    timeout: Annotated[float, typer.Option(min=0, help="Seconds for each semantics.")] = 60.0,
) -> None:
    """Try bits, real and tolerance, and print the strongest contract that holds."""
    from equikern.engine.floats.advice import advise
    from equikern.engine.options import Options
    from equikern.engine.outcome import Kind
    from equikern.frontends.contracts import load
    from equikern.ir.contract import Semantics
    from equikern.results import Status

    loaded = load(contract, semantics=Semantics.REAL)
    if not loaded.other:
        raise InputError("there is no [spec] or [reference] to compare the kernel with", Span(contract, 0))
    advice = advise(loaded, Options(timeout=timeout))
    for line in _lines(advice):
        typer.echo(printable(line))
    if not any(map(advice.holds, Semantics)):
        open_question = any(outcome.kind is Kind.UNKNOWN for outcome in advice.outcomes.values())
        raise typer.Exit(Status.UNKNOWN if open_question else Status.FAILED)


def _lines(advice: Advice) -> Iterator[str]:
    from equikern.ir.contract import Semantics

    notes: dict[str, Any] = {key: note for outcome in advice.outcomes.values() for key, note in outcome.notes.items()}
    for semantics, outcome in advice.outcomes.items():
        detail = "" if advice.holds(semantics) else outcome.detail
        if semantics is Semantics.TOLERANCE and advice.tolerance:
            bound, found = (float(notes[name]["absolute"]) for name in ("error_bound", "error_found"))
            detail = f"The error is at most {bound:.3g}, and the worst found is {found:.3g}."
        yield f"{semantics.value:<10} {outcome.kind.value:<15} {detail}".rstrip()
    yield ""
    if advice.holds(Semantics.BITS):
        yield from ("The kernel is bit-exact. Put this in the contract:", "", 'semantics = "bits"')
        return
    if parting := notes.get("bits_part"):
        place = f" at {parting['file']}:{parting['line']}" if parting["file"] else ""
        yield f"The bits part{place}. The cause is {parting['why']}."
    real = advice.holds(Semantics.REAL)
    if advice.tolerance:
        claim = "is equal over the reals, and" if real else "was not proved equal over the reals, but is"
        yield from (f"The kernel {claim} within this tolerance. Put this in the contract:", "")
        yield from ('semantics = "tolerance"', "", "[tolerance]")
        yield from (f"{name} = {value!r}" for name, value in advice.tolerance._asdict().items())
    elif real:
        yield "The kernel is equal over the reals. A tolerance may need a narrower `range` for its inputs."
        yield from ("Put this in the contract:", "", 'semantics = "real"')
    else:
        yield "No contract was proved."
