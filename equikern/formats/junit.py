"""JUnit XML: a test case for each result."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree import ElementTree

from equikern.formats import text
from equikern.formats.escape import printable
from equikern.results import Result, Status

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(results: Sequence[Result]) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="equikern", tests=str(len(results)))
    suite.extend(_case(result) for result in results)
    suite.set("time", f"{sum(result.seconds for result in results):.3f}")
    for attribute, tag in _COUNTS.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "us-ascii", xml_declaration=True)
    return document.decode()


def _case(result: Result) -> ElementTree.Element:
    names = {"classname": printable(result.contract), "name": printable(result.kernel or result.contract)}
    case = ElementTree.Element("testcase", names, time=f"{result.seconds:.3f}")
    message = printable(result.notes.get("violation") or result.detail)
    if result.status in (Status.FAILED, Status.BAD_INPUT):
        tag = "failure" if result.status is Status.FAILED else "error"
        body = ElementTree.SubElement(case, tag, type=result.kind, message=message)
    elif result.verdict != "PASS":
        body = ElementTree.SubElement(case, "skipped", message=f"{result.kind}: {message}")
    else:
        body = ElementTree.SubElement(case, "system-out")
    body.text = "\n".join(printable(f"{label}: {line}" if label else line) for label, line in text.rows(result))
    return case
