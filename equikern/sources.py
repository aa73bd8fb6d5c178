"""Finding the source text that a place refers to."""

from __future__ import annotations

import os
from pathlib import Path, PureWindowsPath

from equikern.frontends.text import read_text
from equikern.ir.source import InputError, Span


def whereabouts(mention: str, folder: Path) -> list[Path]:
    """Where to look for a file that one in `folder` names, perhaps by a path on another machine."""
    name = PureWindowsPath(mention).name
    return [folder / mention.replace("\\", "/"), folder / name, folder / "src" / name]


def locate(span: Span) -> Span:
    """The place to show a person."""
    source = span.source
    if span.origin:
        for path in whereabouts(source.file, Path(span.file).parent):
            if os.path.isfile(path):
                return Span(str(path), source.line)
    return Span(source.file, source.line)


def lines_of(file: str | os.PathLike[str]) -> list[str]:
    """None of them, if the file cannot be read."""
    try:
        return read_text(Path(file)).removesuffix("\n").split("\n") if os.path.isfile(file) else []
    except InputError:
        return []


def excerpt(file: str, line: int, around: int) -> list[tuple[int, str]]:
    """The numbered lines about this one."""
    first = max(line - around, 1)
    return [(n, text[:400]) for n, text in enumerate(lines_of(file)[first - 1 : line + around], first)] if line else []


def place(span: Span) -> dict[str, object]:
    """The JSON for a place, with its line's text where the file is found."""
    found = locate(span)
    text = next((text.strip() for _, text in excerpt(found.file, found.line, 0)), None)
    return {"file": found.file, "line": found.line, "text": text}
