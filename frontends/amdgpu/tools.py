"""Finding and running LLVM's tools."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from equikern.ir.source import InputError, Span

_SUFFIXES = ("-22", "", "-23", "-21", "-20", "-19")  # Debian puts the version after each name
_TIMEOUT = 120
_DIAGNOSTIC = re.compile(r"^(.*?):(\d+):(?:(\d+):)? (?:fatal )?error: (.*)", re.MULTILINE)
_MLIR = "`apt install mlir-22-tools` or `conda install -c conda-forge mlir=22`"
_PACKAGES = {
    "mlir-opt": _MLIR,
    "mlir-translate": _MLIR,
    "clang": "ROCm, `apt install clang-22` or `conda install -c conda-forge clang=22`",
}


def rocm() -> Path:
    return Path(os.environ.get("ROCM_PATH", "/opt/rocm"))


def find(tool: str) -> str | None:
    """On the path, or in ROCm."""
    names = (*(tool + suffix for suffix in _SUFFIXES), str(rocm() / "llvm/bin" / tool))
    return next(filter(None, map(shutil.which, names)), None)


def operand(path: Path) -> str:
    """A name that a tool cannot take for an option or a response file."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def run(file: str, tool: str, *arguments: str, text: str = "") -> str:
    """What a tool prints, given `text` to read. `file` is the user's, which takes the blame for a failure."""
    span = Span(file, 0)
    if not (program := find(tool)):
        raise InputError(f"this needs `{tool}`, which is not on the path; it comes with {_PACKAGES[tool]}", span)
    try:
        done = subprocess.run(
            (program, *arguments), input=text, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{tool} did not finish: {error}", span) from None
    if done.returncode == 0:
        return done.stdout
    if not (found := _DIAGNOSTIC.search(done.stderr)):
        raise InputError(f"{tool}: {(done.stderr.strip() or 'failed').splitlines()[0]}", span)
    if not found[1].startswith("<"):
        span = Span(found[1], int(found[2]), int(found[3] or 0))
    raise InputError(f"{tool}: {found[4].strip()}", span)
