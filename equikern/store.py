"""What earlier runs found: one SQLite file, with the witnesses' inputs beside it.

Every change is one transaction and every file appears by a rename, so concurrent and killed runs do no harm.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from equikern.backends.solvers import home
from equikern.claims import Target
from equikern.ir.source import InputError
from equikern.results import Result

VERSION = 1

_TABLES = (
    "CREATE TABLE runs (id INTEGER PRIMARY KEY)",
    "CREATE TABLE findings (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, entry BLOB NOT NULL)",
    """CREATE TABLE results (
        target TEXT, claim INTEGER, key TEXT, kind TEXT NOT NULL, run INTEGER NOT NULL, entry BLOB NOT NULL,
        PRIMARY KEY (target, claim))""",
    "CREATE INDEX results_by_run ON results (run)",
)


@frozen
class Entry:
    """A result, with what it takes to ask the same question again."""

    result: Result
    target: Target
    claim: int
    options: Mapping[str, Any]  # those given, which can change a verdict
    folder: str  # from which the paths are meant
    evidence: Mapping[str, Any]


class Store:
    """The latest result of each claim, which is also the cache, and every finding there has been."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.home = Path(folder or home()).resolve()
        with self._errors():
            self.home.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.home / "equikern.db", 60, isolation_level=None, check_same_thread=False)
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute("PRAGMA journal_mode = TRUNCATE")
        with self._transaction() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                    db.execute(statement)
            elif version != VERSION:
                raise InputError(f"{self.home} has format {version}, and this equikern reads format {VERSION}")

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def begin_run(self) -> int:
        with self._transaction() as db:
            return int(db.execute("INSERT INTO runs DEFAULT VALUES").lastrowid or 0)

    def cached(self, target: Target) -> dict[str, Entry]:
        rows = self._rows("SELECT key, entry FROM results WHERE target = ? AND key NOT NULL", self._identity(target))
        return {key: self._load(data) for key, data in rows}

    def record(self, run: int, entry: Entry, key: str | None) -> Result:
        """The result, with its id and the path of its inputs if it is a failure."""
        entry = self._with_inputs(entry)
        with self._transaction() as db:
            if entry.result.verdict == "FAILED":
                fingerprint = self._fingerprint(entry)
                db.execute("INSERT OR IGNORE INTO findings (fingerprint, entry) VALUES (?, '')", (fingerprint,))
                (number,) = db.execute("SELECT id FROM findings WHERE fingerprint = ?", (fingerprint,)).fetchone()
                entry = evolve(entry, result=evolve(entry.result, id=f"F-{number:04}"))
                db.execute("UPDATE findings SET entry = ? WHERE id = ?", (self._dump(entry), number))
            row = (self._identity(entry.target), entry.claim, key, entry.result.kind, run, self._dump(entry))
            db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", row)
        return entry.result

    def finding(self, name: str) -> Entry:
        number = re.fullmatch(r"(?:F-?)?([0-9]{1,15})", name.strip(), re.IGNORECASE)
        for (data,) in self._rows("SELECT entry FROM findings WHERE id = ?", int(number[1]) if number else 0):
            return self._load(data)
        raise InputError(f"there is no finding {name} in {self.home}")

    def last_run(self) -> list[Entry]:
        rows = self._rows("SELECT entry FROM results WHERE run = (SELECT max(run) FROM results) ORDER BY rowid")
        return [self._load(data) for (data,) in rows]

    def unknowns(self) -> list[Entry]:
        rows = self._rows("SELECT entry FROM results WHERE kind = 'UNKNOWN' ORDER BY rowid")
        return [self._load(data) for (data,) in rows]

    def _dump(self, entry: Entry) -> bytes:
        """Compressed JSON. A candidate's text is most of it, and is not needed again once it is proved."""
        target = evolve(entry.target, text=None) if entry.result.kind == "PROVED" else entry.target
        parts = {"result": entry.result.to_json(), "target": asdict(target), "folder": self._from(entry.folder)}
        return zlib.compress(json.dumps(asdict(entry, recurse=False) | parts).encode())

    def _load(self, data: bytes) -> Entry:
        record = json.loads(zlib.decompress(data))
        record["result"], record["target"] = Result.from_json(record["result"]), Target(**record["target"])
        return Entry(**record | {"folder": os.path.normpath(self.home / record["folder"])})

    def _from(self, path: str) -> str:
        """Paths are kept relative to the store, so that a checkout can move with it."""
        return os.path.relpath(os.path.realpath(path), self.home)

    def _identity(self, target: Target) -> str:
        paths = [self._from(path) for path in (target.path, target.reference) if path]
        return _digest([paths, target.name, target.text])

    def _fingerprint(self, entry: Entry) -> str:
        """The same fault keeps its id when lines are added above it, or the witness changes."""
        result, suspect = entry.result, dict(entry.result.suspect or {})
        line = suspect.get("text") or suspect.get("line")
        return _digest([self._identity(entry.target), result.kernel, result.kind, result.fault, line])

    def _with_inputs(self, entry: Entry) -> Entry:
        """A counterexample's inputs are written out, under the digest of their recipe."""
        from equikern.semantics.inputs import Inputs

        witness = entry.result.witness
        recipe = entry.evidence.get("witnesses", {}).get("minimal", {}).get("inputs")
        if not witness or "output" not in witness or not recipe:
            return entry
        path = self.home / "witnesses" / f"{_digest(recipe)[:16]}.npz"
        if not path.exists():
            with self._errors():
                path.parent.mkdir(exist_ok=True)
                partial = path.with_suffix(f".{os.urandom(4).hex()}.part")
                Inputs.from_recipe(recipe).save(partial)
                partial.replace(path)
        return evolve(entry, result=evolve(entry.result, witness={**witness, "inputs": str(path)}))

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._errors():
            return self._db.execute(query, parameters).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot keep state in {self.home} ({error}); EQUIKERN_HOME moves it") from None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
