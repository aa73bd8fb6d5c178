"""The kernels that a file defines, found without compiling or running it."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from equikern.sources import lines_of

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_ATTRIBUTE = r"(?:__\w+__\s*\((?:[^()]|\([^()]*\))*\)\s*)*"
_C_KERNEL = re.compile(rf"__global__\s+{_ATTRIBUTE}(?:\w+\s+)*?{_ATTRIBUTE}(?!__\w+__)(\w+)\s*\([^;{{]*\{{")
_DEFINITIONS = {
    ".cu": _C_KERNEL,
    ".cuh": _C_KERNEL,
    ".hip": _C_KERNEL,
    ".ptx": re.compile(r"\.entry\s+([\w$]+)"),
    ".ll": re.compile(r'^define\b.*\bamdgpu_kernel\b.*?@"?([\w.$]+)', re.MULTILINE),
    ".mlir": re.compile(r"gpu\.func\s+@([\w.$]+)[^{]*\bkernel\b"),
}


def kernels_in(file: str) -> list[tuple[str, int]]:
    """Each with its line."""
    suffix = Path(file).suffix
    if suffix == ".py":
        return _triton_kernels("\n".join(lines_of(file)))
    if suffix not in _DEFINITIONS:
        return []
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(lines_of(file)))
    return [(found[1], text.count("\n", 0, found.start(1)) + 1) for found in _DEFINITIONS[suffix].finditer(text)]


def same_kernel(defined: str, compiled: str) -> bool:
    return compiled == defined or (compiled.startswith("_Z") and f"{len(defined)}{defined}" in compiled)


def _triton_kernels(text: str) -> list[tuple[str, int]]:
    """A `jit` function that another one uses is a helper, and no kernel."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return []
    jitted = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and _is_jitted(node)]
    helpers = {node.id for function in jitted for node in ast.walk(function) if isinstance(node, ast.Name)}
    return [(function.name, function.lineno) for function in jitted if function.name not in helpers]


def _is_jitted(function: ast.FunctionDef) -> bool:
    return any(re.match(r"(triton\.)?jit\b", ast.unparse(decorator)) for decorator in function.decorator_list)
