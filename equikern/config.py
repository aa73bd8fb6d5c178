"""`equikern.toml`, or `[tool.equikern]` in `pyproject.toml`: the nearest one from the working directory up."""

from __future__ import annotations

import datetime
import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import fields_dict

from equikern.frontends.text import read_text
from equikern.ir.source import InputError, Span
from equikern.policy import Policy, Waiver
from equikern.settings import Settings

_TOP: dict[str, Any] = {
    "timeout": int | float,
    "solvers": [str],
    "cross_check": bool,
    "lemmas": [str],
    "without": [str],
    "only": str,
    "cache": bool,
    "jobs": int,
    "memory": int,
    "policy": dict,
    "waiver": [dict],
}
_POLICY = {"require_annotation": [str], "forbid_unknown": bool, "forbid_axioms": bool}
_WAIVER = {"path": str, "owner": str, "reason": str, "expires": datetime.date, "kernel": str, "kind": str}


def load(given: Mapping[str, Any]) -> tuple[Settings, Policy]:
    """What is `given` overrides the file."""
    _check_names(given, fields_dict(Settings), "option")
    file, table = find()
    folder = file.parent if file else Path.cwd()
    try:
        _check(table, _TOP, "key")
        policy = _check(table.pop("policy", {}), _POLICY, "key of [policy]")
        waivers = tuple(_waiver(entry) for entry in table.pop("waiver", ()))
        table["lemmas"] = [folder / path for path in table.get("lemmas", ())]
        Settings(**table)
    except InputError as error:
        raise InputError(error.message, Span(str(file), 0)) from None
    return Settings(**{**table, **given}), Policy(folder, waivers=waivers, **policy)


def find() -> tuple[Path | None, dict[str, Any]]:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (file := folder / "equikern.toml").is_file():
            return file, _parse(file)
        if (file := folder / "pyproject.toml").is_file() and "tool.equikern" in read_text(file):
            return file, _parse(file).get("tool", {}).get("equikern", {})
    return None, {}


def _parse(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(error), Span(str(file), 0)) from None


def _waiver(entry: dict[str, Any]) -> Waiver:
    if isinstance(entry.get("expires"), str | datetime.datetime):
        try:
            entry["expires"] = datetime.datetime.fromisoformat(str(entry["expires"])).date()
        except ValueError:
            raise InputError(f"expires is a date such as 2030-01-31, not {entry['expires']!r}") from None
    _check(entry, _WAIVER, "key of [[waiver]]")
    if missing := [name for name in ("path", "owner", "reason", "expires") if not entry.get(name)]:
        raise InputError(f"a waiver needs {' and '.join(missing)}")
    return Waiver(**entry)


def _check(table: dict[str, Any], types: Mapping[str, Any], what: str) -> dict[str, Any]:
    _check_names(table, types, what)
    for name, value in table.items():
        if isinstance(wanted := types[name], list):
            if not isinstance(value, list) or not all(isinstance(item, wanted[0]) for item in value):
                raise InputError(f"{name} must be a list of {'strings' if wanted[0] is str else 'tables'}")
        elif not isinstance(value, wanted):
            raise InputError(f"{name} cannot be {value!r}")
    return table


def _check_names(table: Mapping[str, Any], known: Mapping[str, Any], what: str) -> None:
    for name in table:
        if name not in known:
            (nearest,) = difflib.get_close_matches(name, known, 1, 0)
            raise InputError(f"unknown {what} {name!r}; the nearest is {nearest!r}")
