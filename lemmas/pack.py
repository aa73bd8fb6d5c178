"""Pack files: lemmas and views, in TOML."""

from __future__ import annotations

import difflib
import hashlib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from equikern.ir.source import InputError, Span
from equikern.lemmas import syntax
from equikern.lemmas.syntax import Claim, Expr

VERSION = 1
MAX_BYTES = 1 << 20
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")

# By key, the type of its value and whether it must be there. A list holds strings, unless it is `_TABLES`.
_TABLES = ("lemma", "view")
_PACK = {"version": (int, True), "name": (str, True), "about": (str, False), "keys": (list, False)}
_PACK |= dict.fromkeys(_TABLES, (list, False))
_LEMMA = {"name": (str, True), "statement": (str, True), "about": (str, True), "axiom": (bool, False)}
_LEMMA |= {"when": (list, False), "hints": (list, False)}
_VIEW = {"name": (str, True), "about": (str, False), "state": (list, True), "sums": (dict, True)}
_VIEW |= {"recover": (dict, True)}
_RECOVER = {"when": (str, False), "state": (list, True)}
_TYPES = {int: "a whole number", str: "a string", bool: "true or false", list: "a list", dict: "a table"}


@frozen(eq=False)
class Lemma:
    """`name` is qualified by the pack's. `hints` are further terms for the axioms to be applied to."""

    name: str
    statement: str
    when: tuple[str, ...]
    about: str
    claim: Claim
    span: Span
    hints: tuple[Expr, ...] = ()
    axiom: bool = False


@frozen
class View:
    """Sums that a loop's state stands for, and the state from those sums `when` that can be had.

    `lemma` says that `recover` inverts `sums`.
    """

    state: tuple[str, ...]
    sums: Mapping[str, Expr]
    recover: tuple[Expr, ...]
    when: tuple[Expr, ...]
    lemma: Lemma


@frozen
class Pack:
    """`keys` are those of the specs that it serves. `digest` is of the file's bytes."""

    name: str
    about: str
    keys: tuple[str, ...]
    lemmas: tuple[Lemma, ...]
    views: tuple[View, ...]
    path: str
    digest: str

    @property
    def claims(self) -> tuple[Lemma, ...]:
        """All that must be checked."""
        return (*self.lemmas, *(view.lemma for view in self.views))


def read(path: Path) -> Pack:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError("a pack may have at most a megabyte", Span(str(path), 0))
        text = data.decode("utf-8-sig")
        document = tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"cannot read this pack: {reason}", Span(str(path), int(line[1]) if line else 0)) from None
    top = Span(str(path), 1)
    if document.get("version", VERSION) != VERSION:
        raise InputError(f"this pack has version {document['version']!r}, and only version {VERSION} can be read", top)
    _validate(document, _PACK, top)
    name = document["name"]
    lemmas = tuple(_lemma(name, table, span) for table, span in _tables(document, "lemma", text, top))
    views = tuple(_view(name, table, span) for table, span in _tables(document, "view", text, top))
    digest = hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
    pack = Pack(name, document.get("about", ""), tuple(document.get("keys", ())), lemmas, views, str(path), digest)
    seen = set()
    for lemma in pack.claims:
        if lemma.name in seen:
            raise InputError(f"{lemma.name} is stated twice", lemma.span)
        seen.add(lemma.name)
    return pack


def _tables(document: Mapping[str, Any], key: str, text: str, top: Span) -> list[tuple[dict[str, Any], Span]]:
    """Each with the line of its header, since TOML's reader keeps none."""
    lines = [number for number, line in enumerate(text.split("\n"), 1) if re.match(rf"\s*\[\[\s*{key}\s*\]\]", line)]
    tables = document.get(key, [])
    spans = [Span(top.file, line) for line in lines] if len(lines) == len(tables) else [top] * len(tables)
    return list(zip(tables, spans, strict=True))


def _validate(table: Mapping[str, Any], schema: Mapping[str, tuple[type, bool]], span: Span) -> None:
    for key, value in table.items():
        if key not in schema:
            nearest = difflib.get_close_matches(key, list(schema), 1, 0)[0]
            raise InputError(f"unknown key {key!r}; the nearest is {nearest!r}", span)
        if type(value) is not schema[key][0]:
            raise InputError(f"{key} must be {_TYPES[schema[key][0]]}", span)
        members = value if type(value) is list else table[key].values() if key == "sums" else ()
        if any(type(member) is not (dict if key in _TABLES else str) for member in members):
            raise InputError(f"{key} must hold {'tables' if key in _TABLES else 'strings'}", span)
    for key, (_, required) in schema.items():
        if required and key not in table:
            raise InputError(f"the key {key!r} is missing", span)
    if "name" in table and not NAME.fullmatch(table["name"]):
        raise InputError(f"a name has letters, digits, _ and -, unlike {table['name']!r}", span)


def _lemma(pack: str, table: Mapping[str, Any], span: Span) -> Lemma:
    _validate(table, _LEMMA, span)
    statement, when = table["statement"], tuple(table.get("when", ()))
    claim = syntax.claim(statement, *when, span=span)
    hints = tuple(syntax.parse(hint, span, truth=False) for hint in table.get("hints", ()))
    name = f"{pack}.{table['name']}"
    return Lemma(name, statement, when, table["about"], claim, span, hints, table.get("axiom", False))


def _view(pack: str, table: Mapping[str, Any], span: Span) -> View:
    _validate(table, _VIEW, span)
    _validate(table["recover"], _RECOVER, span)
    state, texts = tuple(table["state"]), table["recover"]["state"]
    conditions = (table["recover"]["when"],) if "when" in table["recover"] else ()
    sums = {name: syntax.parse(text, span, truth=False) for name, text in table["sums"].items()}
    recover = tuple(syntax.parse(text, span, truth=False) for text in texts)
    when = tuple(syntax.parse(text, span) for text in conditions)
    if not state or len(recover) != len(state) or len(set(state)) != len(state):
        raise InputError("recover must give one expression for each name of the state", span)
    for exprs, names, where in ((list(sums.values()), state, "sums"), ((*recover, *when), sums, "recover")):
        if strangers := set(syntax.variables(exprs)).difference(names):
            raise InputError(f"{where} may use {', '.join(names)}, but not {min(strangers)}", span)
    statement = " and ".join(f"{name} == ({text})" for name, text in zip(state, texts, strict=True))
    stated = (*conditions, *(f"{name} == ({text})" for name, text in table["sums"].items()))
    if not set(sums).isdisjoint(state) or not all(name.isidentifier() for name in (*state, *sums)):
        raise InputError("the state and the sums need names of their own, such as variables have", span)
    claim = syntax.claim(statement, *stated, span=span)
    lemma = Lemma(f"{pack}.{table['name']}", statement, stated, table.get("about", ""), claim, span)
    return View(state, sums, recover, when, lemma)
