"""The key under which a verdict may be reused."""

from __future__ import annotations

import functools
import hashlib
import importlib
import io
import pickle
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve

from equikern.backends import solvers
from equikern.ir.contract import Contract
from equikern.ir.program import Kernel
from equikern.lemmas import library
from equikern.settings import Settings

_LAYERS = ("", ".backends", ".checker", ".engine", ".frontends", ".ir", ".lemmas", ".semantics")
_LIBRARIES = ("gmpy2", "numpy", "pysmt", "python-flint")


def key(variants: Mapping[str, Contract], settings: Settings) -> str | None:
    """A digest of the contracts as lowered, so that it covers headers, imports and compilers without naming them."""
    chosen = (
        evolve(settings.options, lemmas=()),
        solvers.resolve(settings.solvers or solvers.DEFAULT),
        settings.cross_check,
    )
    packs = _digest(file for path in settings.lemmas for file in library.files(Path(path)))
    pickled = io.BytesIO()
    try:
        _Pickler(pickled).dump((dict(variants), repr(chosen), packs, _installation()))
    except RecursionError:
        return None
    return hashlib.sha256(pickled.getvalue()).hexdigest()


class _Pickler(pickle.Pickler):
    """A pickle shows which objects are shared. For strings and kernels that varies with what a process has seen."""

    def persistent_id(self, part: object) -> bytes | None:
        return repr(part).encode() if isinstance(part, str | Kernel) else None


def versions(libraries: Iterable[str]) -> dict[str, str | None]:
    from importlib import metadata

    return {name: next((found.version for found in metadata.distributions(name=name)), None) for name in libraries}


@functools.cache
def _installation() -> str:
    """Equikern's own code, grammars and lemma packs, the installed packs, and the versions of its libraries."""
    folders = (Path(importlib.import_module(f"equikern{layer}").__path__[0]) for layer in _LAYERS)
    files = {file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".lark", ".toml")}
    installed = [pack.digest for pack in library.installed()]
    return f"{_digest(sorted(files))} {installed} {versions(_LIBRARIES)} {solvers.versions()}"


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        if file.is_file():
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
