"""Queries as `.smt2` files."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from equikern.backends.query import Answer, Disagreement, Query, Record, SolverError, Status
from equikern.backends.responses import TOKEN

_FORMAT = "equikern obligation, format 1"
_STATEMENTS = re.compile(r"set-logic|assert|(declare|define)-[a-z-]+")
_IGNORED = re.compile(r"set-info|set-option|get-[a-z-]+|echo|exit")


def digest(query: Query) -> str:
    return hashlib.sha256(query.text.encode()).hexdigest()[:16]


def render(query: Query, status: Status, *remarks: str) -> str:
    """A whole script, with the query's provenance in `:source`."""
    lines = [_FORMAT, f"Origin: {query.origin}", f"Kind: {query.kind}", *remarks]
    source = "".join(re.sub(r"[^ -~]|[|\\]", "?", line) + "\n" for line in lines)  # nothing may end the quoted symbol
    logic, _, rest = query.text.partition("\n")
    return (
        f"(set-info :smt-lib-version 2.6)\n{logic}\n(set-info :source |\n{source}|)\n"
        f"(set-info :status {status.value})\n{rest}(check-sat)\n(exit)\n"
    )


def distinct(records: Iterable[Record]) -> list[Record]:
    """One record for each query's text, in order. One with an answer is preferred."""
    found: dict[str, Record] = {}
    for record in records:
        if record.query.text not in found or not found[record.query.text].answer.decided:
            found[record.query.text] = record
    return list(found.values())


def export(records: Iterable[Record], folder: Path, stem: str) -> list[Path]:
    """Write each distinct query once, as `stem-0001-kind.smt2` and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, record in enumerate(distinct(records), 1):
        paths.append(folder / re.sub(r"[^\w.-]", "_", f"{stem}-{number:04}-{record.query.kind}.smt2"))
        paths[-1].write_text(render(record.query, record.answer.status), "utf-8")
    return paths


def disagreement(query: Query, answers: Sequence[Answer], folder: Path) -> Disagreement:
    """Save a query on which `answers` differ."""
    said = ", ".join(dict.fromkeys(f"{answer.solver} says {answer.status.value}" for answer in answers))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"disagreement-{digest(query)}.smt2"
    path.write_text(render(query, Status.UNKNOWN, f"Disagreement: {said}"), "utf-8")
    return Disagreement(f"solvers disagree on {query.origin or 'a query'}: {said}", path)


def load(path: Path) -> tuple[Query, Status]:
    """Any script with one `check-sat`, and the status that it declares."""
    try:
        text = path.read_text("utf-8")
    except (OSError, UnicodeError) as error:
        raise SolverError(f"{path}: {error}") from error
    return parse(text, path)


def parse(text: str, path: Path) -> tuple[Query, Status]:
    """Only declarations and assertions are kept, so no other command reaches a solver."""
    logic, status, statements, checked = "ALL", Status.UNKNOWN, [], False
    for line, words, command in _commands(text, path):
        match words:
            case ["set-logic", name]:
                logic = name
            case ["set-info", ":status", "sat" | "unsat" as declared]:
                status = Status(declared)
            case ["check-sat"] if not checked:
                checked = True
            case [head, *_] if _STATEMENTS.fullmatch(head) and not checked:
                statements.append(command + "\n")
            case [head, *_] if _IGNORED.fullmatch(head):
                pass
            case _:
                raise SolverError(f"{path}:{line}: cannot run ({' '.join(words[:1])}) here: a script must be one query")
    if not checked:
        raise SolverError(f"{path}: the script has no (check-sat)")
    kind = re.search(r"^Kind: (.+)$", text, re.MULTILINE) if _FORMAT in text else None
    return Query(f"(set-logic {logic})\n{''.join(statements)}", logic, str(path), kind[1] if kind else "other"), status


def _commands(text: str, path: Path) -> Iterator[tuple[int, list[str], str]]:
    """Each command's line, its words outside inner parentheses, and its text."""
    depth, start, line = 0, 0, 1
    words: list[str] = []
    for token in TOKEN.finditer(text):
        if token[0].startswith(";"):
            continue
        if depth == 0:
            line, start, words = line + text.count("\n", start, token.start()), token.start(), []
            if token[0] != "(":
                raise SolverError(f"{path}:{line}: expected a command, not {token[0][:40]!r}")
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
            if depth == 0:
                yield line, words, text[start : token.end()]
        elif depth == 1:
            words.append(token[0])
    if depth:
        raise SolverError(f"{path}:{line}: this command is never closed")
