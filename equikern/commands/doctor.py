from __future__ import annotations

import platform
import shutil
import subprocess
import time

import typer

from equikern import __version__
from equikern.formats import text
from equikern.results import Status

_COMPILERS = {"nvcc": ".cu files, and fixes to CUDA source", "hipcc": ".hip files", "clang": ".hip files"}
_LIBRARIES = {"torch": "Python files", "triton": "Python files", "ray": "--ray"}


def command() -> None:
    """List the solvers, compilers and libraries found. Each solver is tried on a query."""
    from equikern import cache, config, gpu
    from equikern.backends import solvers

    versions = cache.versions(_LIBRARIES) | solvers.versions()
    faults = {name: _fault_of(name) for name in solvers.versions()}
    rows = [("equikern", f"{__version__} on Python {platform.python_version()}")]
    rows += [(name, f"{versions[name] or 'not found'}: {faults[name] or 'works'}") for name in faults]
    rows += [(name, _version_of(name) or f"not found; for {use}") for name, use in _COMPILERS.items()]
    rows += [(name, versions[name] or f"not found; for {use}") for name, use in _LIBRARIES.items()]
    rows += [("GPU", found.name if (found := gpu.find()) else "none; repro uses the interpreter")]
    rows += [("config", str(config.find()[0] or "none")), ("state", str(solvers.home().absolute()))]
    typer.echo("\n".join(text.table(rows)))
    config.load({})
    raise typer.Exit(Status.FAILED if any(faults.values()) else Status.PASS)


def _fault_of(solver: str) -> str | None:
    from equikern.backends import formulas, race

    bits = formulas.symbol("x", formulas.bv(8))
    with race.using([solver]):
        answer = race.check(formulas.manager().BVULT(bits, bits), time.monotonic() + 20, origin="doctor")
    return None if answer.unsat else answer.reason or "gave a wrong answer"


def _version_of(program: str) -> str | None:
    if not (path := shutil.which(program)):
        return None
    lines = subprocess.run([path, "--version"], capture_output=True, text=True, errors="replace").stdout.splitlines()
    return f"{path}: {next((line for line in lines if 'release' in line or 'version' in line), 'no version')}"
