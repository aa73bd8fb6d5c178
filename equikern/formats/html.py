"""A run as one page, with no script and nothing to fetch."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

import jinja2

from equikern import __version__
from equikern.alarm import Expired, alarm
from equikern.case import Case
from equikern.formats import figures, text
from equikern.formats.escape import printable
from equikern.ir.source import InputError, Stuck
from equikern.results import internal_error
from equikern.sources import excerpt
from equikern.store import Entry

MAX_PICTURED = 50  # failures; each takes a run of the interpreter

_ORDER = ("FAILED", "ERROR", "UNKNOWN", "PASS")


def render(entries: Sequence[Entry], seconds: float) -> str:
    """`seconds` limits the work on each map."""
    entries = sorted(entries, key=lambda entry: (_ORDER.index(entry.result.verdict), entry.result.contract))
    environment = jinja2.Environment(autoescape=True, finalize=printable, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8"))
    return template.render(
        version=__version__,
        summary=text.summary(Counter(text.label(e.result) for e in entries), sum(e.result.seconds for e in entries)),
        sections=[_section(entry, seconds if n < MAX_PICTURED else 0) for n, entry in enumerate(entries)],
    )


def _section(entry: Entry, seconds: float) -> dict[str, Any]:
    result = entry.result
    witness: Mapping[str, Any] = result.witness or {}
    events = witness.get("events", ())
    agents = list(dict.fromkeys(map(text.agent, events)))
    with contextlib.chdir(entry.folder):
        listings = _listings(result.places)
    return {
        "result": result,
        "gist": text.gist(result),
        "rows": [row for row in text.rows(result) if row[1] != text.gist(result) and not row[0].startswith("step")],
        "agents": agents,
        "steps": [(agents.index(text.agent(event)), event) for event in events],
        "listings": listings,
        **(_pictures(entry, seconds) if seconds and (result.correct_only_when or "output" in witness) else {}),
    }


def _pictures(entry: Entry, seconds: float) -> dict[str, Any]:
    pictures: dict[str, Any] = {}
    result = entry.result
    try:
        with alarm(seconds):
            if result.correct_only_when and result.witness:
                swept = {name: _values(values) for name, values in entry.evidence["swept"].items()}
                assume = entry.evidence["assume"]
                pictures["strips"] = [
                    *figures.size_strips(result.correct_only_when, swept, assume, result.witness.sizes)
                ]
            if "output" in (result.witness or {}):
                case = Case(entry, "typical")
                comparison = case.compare(use_gpu=False)
                pictures["maps"] = [figures.element_map(d) for d in comparison.differences if d.wrong.size]
                pictures["sizes"] = text.describe_sizes({"sizes": case.sizes})
                pictures["trouble"] = comparison.fault
    except (InputError, Stuck) as problem:
        pictures["trouble"] = str(problem)
    except Exception as error:
        pictures["trouble"] = str(internal_error(error))
    except Expired:
        pictures["trouble"] = f"the interpreter took more than {seconds:g} s"
    return pictures


def _values(swept: list[int] | dict[str, int]) -> Sequence[int]:
    return range(swept["min"], swept["max"] + 1) if isinstance(swept, dict) else swept


def _listings(places: Sequence[Mapping[str, Any]]) -> dict[str, list[tuple[int, str, bool]]]:
    """By file, the lines about these places, which are marked."""
    listings = {}
    for file in dict.fromkeys(place["file"] for place in places):
        marked = {place["line"] for place in places if place["file"] == file}
        if lines := sorted({numbered for line in marked for numbered in excerpt(file, line, 10)}):
            listings[file] = [(number, line, number in marked) for number, line in lines]
    return listings
