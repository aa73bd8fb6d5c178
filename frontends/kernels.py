"""Loading a kernel file through the frontend for its suffix, and finding a kernel in it by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from equikern.frontends.text import read_text, suggestion
from equikern.ir.program import Kernel, Module
from equikern.ir.source import InputError, Span

Defines = Mapping[str, object]


# Each frontend builds a parser when it is imported, so only the one that is needed is.
def _ptx(path: Path, defines: Defines) -> Module:
    from equikern.frontends.ptx import lower

    return lower(read_text(path), str(path))


def _cuda(path: Path, defines: Defines) -> Module:
    from equikern.frontends.ptx import lower
    from equikern.frontends.ptx.compile import compile_cuda

    return lower(compile_cuda(path, defines), str(path))


def _llvm(path: Path, defines: Defines) -> Module:
    from equikern.frontends.amdgpu import lower

    return lower(read_text(path), str(path))


def _mlir(path: Path, defines: Defines) -> Module:
    from equikern.frontends.amdgpu.tools import load_mlir

    return load_mlir(path)


def _hip(path: Path, defines: Defines) -> Module:
    from equikern.frontends.amdgpu.tools import load_hip

    return load_hip(path, defines)


LOADERS: dict[str, Callable[[Path, Defines], Module]] = {
    ".ptx": _ptx,
    ".ll": _llvm,
    ".mlir": _mlir,
    ".cu": _cuda,
    ".hip": _hip,
}
PREPROCESSED = (".cu", ".hip")


def load_module(path: Path, defines: Defines | None = None) -> Module:
    suffix = path.suffix.lower()
    if suffix not in LOADERS or suffix in PREPROCESSED:
        read_text(path)  # says so if the file is missing, or is a binary such as a cubin
    if suffix not in LOADERS:
        raise InputError(f"the name of a kernel file ends in one of {' '.join(LOADERS)}", Span(str(path), 0))
    return LOADERS[suffix](path, defines or {})


def plain_name(symbol: str) -> str:
    """`ns::name<1,2>` for a mangled C++ name. Template arguments show only if all are integers."""
    start = re.match(r"_Z(N?)", symbol)
    if not start:
        return symbol
    names: list[str] = []
    rest = symbol[start.end() :]
    while (length := re.match(r"L?(\d{1,4})", rest)) and (start[1] or not names):
        end = length.end() + int(length[1])
        names.append(rest[length.end() : end])
        rest = rest[end:]
    name = "::".join(name for name in names if not name.startswith(("_GLOBAL__N", "_INTERNAL_"))) or symbol
    if arguments := re.match(r"I((?:L[a-z]n?\d+E)+)E", rest):
        values = re.findall(r"L[a-z](n?\d+)E", arguments[1])
        return f"{name}<{','.join(values).replace('n', '-')}>"
    return name


def _spellings(symbol: str) -> set[str]:
    plain = plain_name(symbol)
    names = {plain, plain.partition("<")[0]}
    return names | {name.rpartition("::")[2] for name in names}


def find_kernel(module: Module, entry: str | None) -> Kernel:
    """The kernel with this mangled or plain name; with no name, the only one."""
    file = Path(module.file).name
    if not module.kernels:
        raise InputError(f"{file} holds no kernel")
    found = list(module.kernels)
    if entry is not None:
        wanted = re.sub(r"(?<=[<,])false\b", "0", re.sub(r"(?<=[<,])true\b", "1", entry.replace(" ", "")))
        found = [k for k in found if k.name == entry] or [k for k in found if wanted in _spellings(k.name)]
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join(kernel.name for kernel in found)
        raise InputError(f"{file} holds several kernels{f' called `{entry}`' if entry else ''}; name one of: {choices}")
    names = [plain_name(kernel.name) for kernel in module.kernels]
    raise InputError(f"{file} has no kernel `{entry}`{suggestion(entry or '', names, 0)}")
