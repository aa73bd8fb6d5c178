"""SARIF 2.1.0, for code scanning. A proof is no alert, so it is left out."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from equikern import __version__
from equikern.formats import text
from equikern.formats.escape import printable
from equikern.results import Result, Status

_RULES = {
    "COUNTEREXAMPLE": "The kernel computes something other than its spec.",
    "UNSAFE": "The kernel has a bad access, a race, a deadlock or an undefined value.",
    "OVERFLOW": "An overflow makes the kernel fail.",
    "IMPRECISE": "The kernel computes in a narrower format than its contract allows.",
    "VACUOUS": "The contract allows no input.",
    "UNANNOTATED": "No contract or annotation reaches the kernel.",
    "UNKNOWN": "The claim was neither proved nor refuted.",
    "ERROR": "The input could not be read.",
    "PROVED": "The claim holds, but not as the policy demands.",
}


def render(results: Sequence[Result]) -> str:
    rules = [{"id": kind, "shortDescription": {"text": meaning}} for kind, meaning in _RULES.items()]
    run = {
        "tool": {"driver": {"name": "equikern", "version": __version__, "rules": rules}},
        "results": [_alert(result) for result in results if result.verdict != "PASS" or result.status],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _alert(result: Result) -> dict[str, Any]:
    witness: Mapping[str, Any] = result.witness or {}
    parts = (result.detail, text.describe_witness(witness), result.notes.get("violation"))
    alert: dict[str, Any] = {
        "ruleId": result.kind,
        "level": "warning" if result.status in (Status.UNKNOWN, Status.PASS) else "error",
        "message": _message("; ".join(filter(None, parts))),
        "locations": [_location(result.suspect or {"file": result.contract, "line": 0})],
        "properties": {"contract": result.contract, "kernel": result.kernel, "finding": result.id},
    }
    if events := witness.get("events"):
        steps = [{"location": _location(e) | {"message": _message(f"{text.agent(e)} {e['action']}")}} for e in events]
        alert["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    if waiver := result.notes.get("waiver"):
        alert["suppressions"] = [{"kind": "external", "justification": waiver["reason"]}]
    return alert


def _message(sentence: str) -> dict[str, str]:
    """SARIF reads `[words](target)` as a link."""
    return {"text": printable(sentence).replace("](", "\\](")}


def _location(place: Mapping[str, Any]) -> dict[str, Any]:
    path = Path(os.path.abspath(place["file"]))
    inside = path.is_relative_to(Path.cwd())
    physical: dict[str, Any] = {
        "artifactLocation": {"uri": quote(os.fsencode(path.relative_to(Path.cwd()))) if inside else path.as_uri()},
        "region": {"startLine": max(place["line"], 1)},
    }
    return {"physicalLocation": physical}
