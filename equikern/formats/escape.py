"""Users' text stays text."""

from __future__ import annotations


def printable(text: object) -> str:
    """Control codes, line breaks and direction marks are spelled out, so that no terminal or parser acts on them."""
    line = str(text).replace("\t", "    ")
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)
