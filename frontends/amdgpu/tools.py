"""Sources that LLVM's own tools turn into LLVM IR: MLIR, and HIP."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from equikern.frontends.amdgpu.kernel import lower_module
from equikern.frontends.amdgpu.parser import parse
from equikern.frontends.amdgpu.target import DEFAULT_CHIP
from equikern.frontends.text import read_text
from equikern.ir.program import Kernel, Module
from equikern.ir.source import InputError, Span

_SUFFIXES = ("-22", "", "-23", "-21", "-20", "-19")  # Debian puts the version after each name
_TIMEOUT = 120
_MLIR = "`apt install mlir-22-tools` or `conda install -c conda-forge mlir=22`"
_CLANG = "ROCm, `apt install clang-22` or `conda install -c conda-forge clang=22`"

_PIPELINE = (
    "builtin.module(gpu.module(expand-strided-metadata,lower-affine,convert-vector-to-scf,lower-affine,"
    "convert-scf-to-cf,convert-gpu-to-rocdl{{chipset={chip} use-bare-ptr-memref-call-conv=true}},"
    "convert-vector-to-llvm,convert-arith-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts))"
)
_LOCATED = ("--mlir-print-debuginfo", "--mlir-print-local-scope")
_GPU_MODULE = re.compile(r"^( *)gpu\.module .*\{\n((?:.*\n)*?)\1\}", re.MULTILINE)
_DIAGNOSTIC = re.compile(r"^(.*?):(\d+):(\d+): (?:fatal )?error: (.*)", re.MULTILINE)


def load_mlir(path: Path) -> Module:
    """The chip is that of the file's `#rocdl.target`, else gfx1100 if it uses `wmma`, else gfx942."""
    text, file = re.sub(r"//.*", "", read_text(path)), str(path)
    named = re.search(r'\bchip *= *"(gfx\d{1,2}[0-9a-f]{2})"', text)
    chip = named[1] if named else "gfx1100" if re.search(r"\b(amdgpu|rocdl)\.wmma", text) else DEFAULT_CHIP
    optimiser = _find("mlir-opt", _MLIR, file)
    translator = _find("mlir-translate", _MLIR, file)
    lowered = _run(file, optimiser, *_LOCATED, "--pass-pipeline=" + _PIPELINE.format(chip=chip), _operand(path))
    # mlir-translate does not descend into a `gpu.module`, so each is translated as a module of its own.
    kernels: list[Kernel] = []
    for _, body in _GPU_MODULE.findall(lowered):
        scoped = _run(file, optimiser, *_LOCATED, "--ensure-debug-info-scope-on-llvm-func", text=body)
        llvm = _run(file, translator, "--mlir-to-llvmir", text=scoped)
        kernels += lower_module(parse(llvm, f"{file} (as LLVM IR)"), file, generated=True, chip=chip).kernels
    if not kernels:
        raise InputError("there is no `gpu.module` with a kernel", Span(file, 0))
    return Module(file, tuple(kernels))


def load_hip(path: Path, defines: Mapping[str, object]) -> Module:
    """Compiles for gfx942. The device libraries stay unlinked, so that their functions keep their names."""
    file = str(path)
    read_text(path)  # reports a missing or unreadable file as for any other kind
    options = ["-x", "hip", f"--offload-arch={DEFAULT_CHIP}", "--cuda-device-only", "-nogpulib", "-std=c++17", "-O3"]
    options += ["-S", "-emit-llvm", "-gline-tables-only", "-fdebug-compilation-dir=.", "-o", "-"]
    options += [] if (_rocm() / "include/hip").is_dir() or Path("/usr/include/hip").is_dir() else ["-nogpuinc"]
    options += [f"-D{name}={int(value) if isinstance(value, bool) else value}" for name, value in defines.items()]
    llvm = _run(file, _find("clang", _CLANG, file), *options, _operand(path))
    return lower_module(parse(llvm, f"{file} (as LLVM IR)"), file, generated=True)


def find(tool: str) -> str | None:
    """One of LLVM's tools, on the path or in ROCm."""
    names = (tool + suffix for suffix in _SUFFIXES)
    return next(filter(None, map(shutil.which, (*names, str(_rocm() / "llvm/bin" / tool)))), None)


def _rocm() -> Path:
    return Path(os.environ.get("ROCM_PATH", "/opt/rocm"))


def _find(tool: str, how: str, file: str) -> str:
    if found := find(tool):
        return found
    raise InputError(f"reading this file needs `{tool}`, which is not on the path; it comes with {how}", Span(file, 0))


def _operand(path: Path) -> str:
    """A name that a tool cannot take for an option or a response file."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def _run(file: str, *command: str, text: str = "") -> str:
    tool = Path(command[0]).name
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{tool} did not finish: {error}", Span(file, 0)) from None
    if done.returncode == 0:
        return done.stdout
    if (found := _DIAGNOSTIC.search(done.stderr)) and found[1] != "<stdin>":
        raise InputError(f"{tool}: {found[4]}", Span(found[1], int(found[2]), int(found[3])))
    raise InputError(f"{tool}: {(done.stderr.strip() or 'failed').splitlines()[0]}", Span(file, 0))
