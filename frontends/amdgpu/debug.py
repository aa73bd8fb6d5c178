"""Source lines, from debug metadata."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

from equikern.frontends.amdgpu.syntax import unquote
from equikern.ir.source import Span

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')
_ATTACHMENT = re.compile(r"!dbg (!\d+)")


class Origins:
    """Reads only the nodes that it is asked about."""

    def __init__(self, metadata: Mapping[str, str]) -> None:
        self._metadata = metadata
        self._nodes: dict[str, dict[str, str]] = {}
        self._spans: dict[str, Span | None] = {}

    def of(self, tail: str) -> Span | None:
        """Of inlined code, the innermost line that is in the file of its outermost caller, not in a library."""
        if not (attached := _ATTACHMENT.search(tail)):
            return None
        if attached[1] not in self._spans:
            frames = [self._place(node) for node in self._chain(attached[1], "inlinedAt")]
            own = (frame for frame in frames if frame.file == frames[-1].file and frame.file and frame.line)
            self._spans[attached[1]] = next(own, None)
        return self._spans[attached[1]]

    def _node(self, name: str) -> dict[str, str]:
        if name not in self._nodes:
            self._nodes[name] = dict(_FIELD.findall(self._metadata.get(name, "")))
        return self._nodes[name]

    def _chain(self, name: str, link: str) -> list[dict[str, str]]:
        seen: dict[str, dict[str, str]] = {}
        while name and name not in seen:
            seen[name] = self._node(name)
            name = seen[name].get(link, "")
        return list(seen.values())

    def _place(self, node: dict[str, str]) -> Span:
        scopes = (node, *self._chain(node.get("scope", ""), "scope"))
        file = self._node(next((scope["file"] for scope in scopes if "file" in scope), ""))
        directory, name = (unquote(file.get(key, "")).decode(errors="replace") for key in ("directory", "filename"))
        line, column = (
            int(n) if re.fullmatch(r"\d{1,10}", n := node.get(key, "")) else 0 for key in ("line", "column")
        )
        return Span(name and posixpath.normpath(posixpath.join(directory, name)), line, column)
