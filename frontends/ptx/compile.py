"""From CUDA source to PTX: by nvcc if it is on the path, else by NVRTC."""

from __future__ import annotations

import importlib
import importlib.util
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from equikern.ir.source import InputError, Span

TIME_LIMIT = 300  # seconds

_DIAGNOSTIC = re.compile(r"^(.+?)(?:\((\d+)\)|:(\d+):\d+): (?:catastrophic |fatal )?error\b[^:]*: (.*)$", re.MULTILINE)
# What these words name exists only from sm_90 on. Other code is built for sm_80, which every later GPU runs.
_NEEDS_HOPPER = re.compile(r"wgmma|mbarrier|cp\.async\.bulk|stmatrix|cluster|griddepcontrol|elect\.sync|e[45]m[23]")


def compile_cuda(path: Path, defines: Mapping[str, object], include: Path | None = None) -> str:
    """The PTX, with line information. Headers are looked for beside the file, then in `include`."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", Span(str(path), 0)) from None
    target = "compute_90a" if _NEEDS_HOPPER.search(source.decode("latin-1")) else "compute_80"
    options = [f"-arch={target}", "-std=c++17", "-lineinfo", *_macros(defines, path)]
    if include:
        options.append(f"-I{include.absolute()}")
    if nvcc := shutil.which("nvcc"):
        return _with_nvcc(nvcc, path, options)
    return _with_nvrtc(source, path, options)


def _macros(defines: Mapping[str, object], path: Path) -> list[str]:
    """nvcc hands its options to a shell, so they are held to what a shell leaves alone."""
    options = []
    for name, value in defines.items():
        text = str(int(value) if isinstance(value, bool) else value)
        if not re.fullmatch(r"[A-Za-z_]\w*", name) or not re.fullmatch(r"[\w .:+*/%()<>=!&|^~?-]*", text):
            raise InputError(
                f"cannot define {name!r} as {text!r}: use a number, name or expression", Span(str(path), 0)
            )
        options.append(f"-D{name}={text}")
    return options


def _with_nvcc(nvcc: str, path: Path, options: list[str]) -> str:
    if re.search(r'[`$"\n]', " ".join((str(path.absolute()), *options))):
        raise InputError("nvcc cannot safely be given a path with a quote, `$` or a line break", Span(str(path), 0))
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "kernel.ptx")
        command = [nvcc, "-ptx", "-x", "cu", *options, "-o", str(output), str(path.absolute())]
        try:
            run = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise InputError(f"nvcc did not finish in {TIME_LIMIT} s", Span(str(path), 0)) from None
        except OSError as error:
            raise InputError(f"cannot run nvcc: {error.strerror}", Span(str(path), 0)) from None
        if run.returncode:
            raise _failure("nvcc", run.stderr + run.stdout, path)
        return output.read_text(encoding="utf-8", errors="replace")


def _with_nvrtc(source: bytes, path: Path, options: list[str]) -> str:
    options = [*options, "-default-device", *(f"-I{folder}" for folder in (path.parent, *_wheel_headers()))]
    try:
        nvrtc = importlib.import_module("cuda.bindings.nvrtc")
        _, program = nvrtc.nvrtcCreateProgram(source, bytes(path.absolute()), 0, [], [])
    except (ImportError, RuntimeError):
        message = "compiling CUDA needs nvcc on the path, or NVRTC: pip install 'equikern[nvrtc]'"
        raise InputError(message, Span(str(path), 0)) from None

    def fetch(what: str) -> str:
        text = bytearray(getattr(nvrtc, f"nvrtcGet{what}Size")(program)[1])
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.rstrip(b"\0").decode(errors="replace")

    try:
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [option.encode() for option in options])
        if status:
            raise _failure("NVRTC", fetch("ProgramLog"), path)
        return fetch("PTX")
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _wheel_headers() -> list[Path]:
    """Where NVIDIA's wheels put cuda_fp16.h and the like."""
    package = importlib.util.find_spec("nvidia")
    roots = package.submodule_search_locations or () if package else ()
    return [
        folder for root in roots for pattern in ("*/include", "*/include/cccl") for folder in Path(root).glob(pattern)
    ]


def _failure(compiler: str, log: str, path: Path) -> InputError:
    if first := _DIAGNOSTIC.search(log):
        return InputError(f"{compiler}: {first[4]}", Span(first[1], int(first[2] or first[3])))
    return InputError(f"{compiler} failed: {log.strip()[-400:]}", Span(str(path), 0))
