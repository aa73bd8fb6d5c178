"""Results for a person at a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import typer

from equikern.formats.escape import printable
from equikern.results import Result

Row = tuple[str, str]  # a label, and what stands beside it

_COLOURS = {"PASS": "green", "FAILED": "red", "UNKNOWN": "yellow", "ERROR": "magenta"}
_SHARE = "{queries:5} {kind} queries in {logic}, {seconds:.3f} s, answered by {solver}"


def block(result: Result) -> str:
    hint = [("more", f"equikern explain {result.id}")] if result.id else []
    return "\n".join([headline(result), *table([*rows(result), *hint])])


def headline(result: Result) -> str:
    kind = typer.style(f"{result.kind:<14}", fg=_COLOURS[result.verdict], bold=True)
    name = printable(result.contract + (f" ({result.kernel})" if result.kernel else ""))
    took = "cached" if result.notes.get("cached") else f"{result.seconds:.2f} s"
    return f"{kind} {name}  {typer.style(took, dim=True)}"


def table(entries: Iterable[Row]) -> Iterator[str]:
    """A label is not repeated."""
    previous = None
    for label, text in entries:
        yield f"  {typer.style(format(printable(label) * (label != previous), '<12'), dim=True)} {printable(text)}"
        previous = label


def rows(result: Result) -> Iterator[Row]:
    witness: Mapping[str, Any] = result.witness or {}
    if result.verdict != "PASS":
        yield result.id or "", gist(result)
    if sizes := describe_sizes(witness):
        yield "sizes", sizes
    if "output" in witness and ("kernel_bits" in witness or not result.detail.startswith(_element(witness))):
        yield "witness", describe_witness({**witness, "sizes": {}})
    yield from schedule(witness)
    yield from condition(result)
    if result.suspect and result.suspect.line and where(result.suspect) not in map(where, _steps(witness)):
        yield "suspect" if result.verdict == "FAILED" else "at", quote(result.suspect)
    if result.stuck_at:
        yield "stuck at", result.stuck_at
    if result.verdict == "PASS":
        yield from (("assuming", sentence) for sentence in result.assumptions)
        if result.lemmas:
            yield "lemmas", ", ".join(result.lemmas)
    yield from precision(result)
    yield from standing(result)
    if "stats" in result.notes:
        yield from (("solvers", line) for line in [*map(_SHARE.format_map, result.stats)] or ["no queries"])


def gist(result: Result) -> str:
    """The detail, without the steps that are shown apart."""
    cuts = [result.detail.partition(f": {agent(event)}")[0] for event in _steps(result.witness or {})]
    return min(cuts, key=len, default=result.detail)


def condition(result: Result) -> Iterator[Row]:
    if result.correct_only_when and result.verdict != "PASS":
        yield "correct", "never" if result.correct_only_when == "never" else f"only when {result.correct_only_when}"
        if (note := result.notes.get("condition")) and "swept" in (note["sufficient"], note["necessary"]):
            ranges = ", ".join(f"{name} from {low} to {high}" for name, (low, high) in note["ranges"].items())
            proved = note["sufficient"] == "proved" and result.correct_only_when != "never"
            rest = "proved there; that it fails elsewhere is only swept" if proved else "only swept"
            yield "", f"{rest}: {note['tried']} choices of {ranges}"


def precision(result: Result) -> Iterator[Row]:
    notes = result.notes
    for name, verb in ("error_bound", "proved at most"), ("error_found", "found"):
        if (figures := notes.get(name)) and figures["share"] != "inf":
            yield "error", f"{verb} {float(figures['absolute']):.3g}, {figures['share']:.3g} of the tolerance"
    if "bits_part" in notes and result.verdict != "PASS":
        yield "cause", notes["bits_part"]["why"]
    if "narrowest" in notes and result.verdict == "PASS":
        yield "computes in", f"{notes['narrowest']} or wider"


def standing(result: Result) -> Iterator[Row]:
    if waiver := result.notes.get("waiver"):
        yield "waived", f"by {waiver['owner']} until {waiver['expires']}: {waiver['reason']}"
    if violation := result.notes.get("violation"):
        yield "policy", violation


def describe_sizes(witness: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness.get("sizes", {}).items())


def describe_witness(witness: Mapping[str, Any]) -> str:
    sizes = describe_sizes(witness)
    if "output" not in witness:
        return sizes
    found, wanted = _values(witness)
    return f"{_element(witness)} is {found} and should be {wanted}" + (f", at {sizes}" if sizes else "")


def schedule(witness: Mapping[str, Any]) -> Iterator[Row]:
    for step, event in enumerate(_steps(witness), 1):
        yield f"step {step}", f"{agent(event)} {event['action']}"
        yield f"step {step}", f"  {quote(event)}"


def agent(event: Mapping[str, Any]) -> str:
    return f"thread {tuple(event['thread'])} of block {tuple(event['block'])}"


def where(place: Mapping[str, Any]) -> str:
    return f"{place['file']}:{place['line']}" if place["line"] else str(place["file"])


def quote(place: Mapping[str, Any]) -> str:
    return f"{where(place)}  {place.get('text') or ''}".rstrip()


def summary(tally: Counter[str], seconds: float) -> str:
    counts = ", ".join(f"{count} {label}" for label, count in sorted(tally.items(), key=lambda item: -item[1]))
    return f"{counts or 'nothing to verify'} in {seconds:.2f} s"


def label(result: Result) -> str:
    """Under which a result is counted."""
    if "waiver" in result.notes:
        return "waived"
    return {"PASS": "proved", "ERROR": "unreadable"}.get(result.verdict, result.verdict.lower())


def _steps(witness: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    """The detail and the suspect tell all of a lone event."""
    events: Sequence[Mapping[str, Any]] = witness.get("events", ())
    return events if len(events) > 1 else ()


def _element(witness: Mapping[str, Any]) -> str:
    return f"{witness['output']}[{', '.join(map(str, witness['index']))}]"


def _values(witness: Mapping[str, Any]) -> tuple[str, str]:
    """With as many digits as tell them apart."""
    values = witness["kernel_value"], witness["spec_value"]
    found, wanted = (f"{value:.7g}" if isinstance(value, float) else str(value) for value in values)
    if found == wanted:
        found, wanted = map(str, values)
    if "kernel_bits" in witness:
        return f"{found} ({witness['kernel_bits']})", f"{wanted} ({witness['spec_bits']})"
    return found, wanted
