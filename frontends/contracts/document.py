"""A TOML file whose values know their lines, and check their own types."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from attrs import frozen

from equikern.frontends.text import read_text, suggestion
from equikern.ir.source import InputError, Span

MAX_BYTES = 1 << 20

T = TypeVar("T")
Key = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[\n\[\]{},=]|[^\s\[\]{},=#"'.]+''',
    re.DOTALL,
)
_FILE = re.compile(r"""(\bfile\s*=\s*)("[^"\n]*"|'[^'\n]*')""")


@frozen
class Entry:
    """A value of the file, at `key`."""

    value: object
    key: Key
    file: str
    lines: Mapping[Key, int]

    @property
    def span(self) -> Span:
        known = (self.key[:length] for length in range(len(self.key), 0, -1))
        return Span(self.file, next((self.lines[key] for key in known if key in self.lines), 1))

    @property
    def name(self) -> str:
        return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.key)[1:]

    def error(self, message: str) -> InputError:
        return InputError(f"{self.name}: {message}" if self.key else message, self.span)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Errors that name no line are put here."""
        try:
            yield
        except InputError as error:
            if error.span and error.span.line:
                raise
            raise self.error(str(error)) from None
        except RecursionError:
            raise self.error("it is nested too deeply") from None

    def of_type(self, kind: type[T], what: str) -> T:
        if not isinstance(self.value, kind) or (isinstance(self.value, bool) and kind is not bool):
            found = {dict: "a table", list: "a list", bool: str(self.value).lower()}.get(type(self.value))
            raise self.error(f"expected {what}, found {found or repr(self.value)}")
        return self.value

    def text(self) -> str:
        return self.of_type(str, "a string")

    def flag(self) -> bool:
        return self.of_type(bool, "true or false")

    def integer(self) -> int:
        return self.of_type(int, "an integer")

    def choice(self, options: Mapping[str, T]) -> T:
        if (word := self.text().strip().lower()) not in options:
            raise self.error(f"`{self.value}` is not one of {', '.join(options)}{suggestion(word, options)}")
        return options[word]

    def _child(self, part: str | int, value: object) -> Entry:
        return Entry(value, (*self.key, part), self.file, self.lines)

    def items(self) -> list[Entry]:
        return [self._child(n, value) for n, value in enumerate(self.of_type(list, "a list"))]

    def one_or_more(self) -> list[Entry]:
        return self.items() if isinstance(self.value, list) else [self]

    def table(self, known: Collection[str] | None = None, required: Collection[str] = ()) -> dict[str, Entry]:
        entries = {name: self._child(name, value) for name, value in self.of_type(dict, "a table").items()}
        for name, entry in entries.items():
            if known is not None and name not in known:
                place = f" in {self.name}" if self.key else ""
                raise InputError(f"unknown key `{name}`{place}{suggestion(name, known, 0)}", entry.span)
        for name in required:
            if name not in entries:
                raise self.error(f"the key `{name}` is missing")
        return entries

    def get(self, name: str, default: object) -> Entry:
        return self._child(name, self.of_type(dict, "a table").get(name, default))


def read_document(path: Path) -> Entry:
    text = _FILE.sub(_with_slashes, read_text(path, MAX_BYTES))
    try:
        return Entry(tomllib.loads(text), (), str(path), _key_lines(text))
    except ValueError as error:
        raise _syntax_error(str(error), str(path), text.rstrip().split("\n")) from None
    except RecursionError:
        raise InputError("its tables or lists are nested too deeply", Span(str(path), 0)) from None


def _syntax_error(message: str, file: str, lines: list[str]) -> InputError:
    cause, _, place = message.partition(" (at ")
    named = re.match(r"line (\d+)", place)
    number = min(int(named[1]), len(lines)) if named else len(lines)
    # `repr` shows the no-break spaces that come with pasted text.
    where = f"in {lines[number - 1].strip()[:100]!r}" if named else "at the end of the file"
    return InputError(f"not valid TOML: {cause[:1].lower()}{cause[1:]}, {where}", Span(file, number))


def _with_slashes(match: re.Match[str]) -> str:
    """A Windows path, as pasted: TOML would take the backslash in "build\\new.ptx" for a line break."""
    separators = r"\\+" if match[2].startswith("'") else r"\\\\|\\(?!u[0-9a-fA-F]{4})"
    return match[1] + re.sub(separators, "/", match[2])


def _key_lines(text: str) -> dict[Key, int]:
    """The line of each table, key and list item of valid TOML, which `tomllib` does not keep."""
    lines: dict[Key, int] = {}
    counts: dict[Key, int] = {}  # of the tables in each [[list]] so far
    table: Key = ()
    key: Key = ()  # as far as it is read; within a value, that value's
    opened: list[tuple[str, Key]] = []
    line, in_value, brackets = 1, False, 0
    for token in _TOKEN.findall(text):
        if token == "\n" and not opened:
            if brackets == 2:
                counts[key] = counts.get(key, 0) + 1
                key = (*key, counts[key] - 1)
                lines[key] = line
            table = key if brackets else table
            key, in_value, brackets = table, False, 0
        elif token == "\n" or token.startswith("#"):
            pass
        elif token == "=":
            in_value = True
        elif token in "]}" and opened:
            key, in_value = opened.pop()[1], True
        elif token == ",":
            bracket, outer = opened[-1]
            key, in_value = ((*outer, int(key[-1]) + 1), True) if bracket == "[" else (outer, False)
        elif in_value:
            lines.setdefault(key, line)
            if token in "[{":
                opened.append((token, key))
                key, in_value = ((*key, 0), True) if token == "[" else (key, False)
        elif token == "[":
            key, brackets = (), brackets + 1
        elif token != "]":
            key = (*key, *([counts[key] - 1] if brackets and key in counts else []), token.strip("\"'"))
            lines.setdefault(key, line)
        line += token.count("\n")
    return lines
