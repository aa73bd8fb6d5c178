"""Traces as JSON: a list of nodes, each of which refers to earlier ones. Reading one builds only our own records."""

from __future__ import annotations

import enum
import json
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import attrs

from equikern.frontends.pytorch import sides
from equikern.ir import contract, source, tensor
from equikern.ir.types import DTYPES, TRUTH, DType

_BUILDERS: dict[str, Callable[..., Any]] = {
    **{
        name: kind
        for module in (contract, sides, source, tensor)
        for name, kind in vars(module).items()
        if isinstance(kind, type) and (attrs.has(kind) or issubclass(kind, enum.Enum | Exception))
    },
    "DType": {**DTYPES, TRUTH.name: TRUTH}.__getitem__,
    "Fraction": Fraction,
    "range": range,
    "tuple": lambda *items: items,
    "dict": lambda *pairs: dict(pairs),
}


def _parts(value: Any) -> tuple[str, tuple[Any, ...]]:
    match value:
        case tuple() | list():
            return "tuple", tuple(value)
        case Mapping():
            return "dict", tuple(value.items())
        case DType():
            return "DType", (value.name,)
        case Fraction():
            return "Fraction", value.as_integer_ratio()
        case range():
            return "range", (value.start, value.stop)
        case enum.Enum():
            return type(value).__name__, (value.value,)
        case source.Stuck() | source.InputError():
            return "Stuck" if isinstance(value, source.Stuck) else "InputError", value.args
    return type(value).__name__, attrs.astuple(value, recurse=False)


def dumps(root: object) -> str:
    """Equal structures give equal text."""
    nodes: list[Any] = []
    places: dict[object, int] = {}
    visited: dict[int, tuple[int, object]] = {}  # with the object, so that its id is not reused

    def place(value: Any) -> int:
        if id(value) not in visited:
            if value is None or type(value) in (bool, int, float, str):
                node = [value]
            else:
                kind, parts = _parts(value)
                node = [kind, [place(part) for part in parts]]
            key = id(value) if isinstance(value, tensor.Axis | tensor.Computed) else repr(node)
            if places.setdefault(key, len(nodes)) == len(nodes):
                nodes.append(node)
            visited[id(value)] = places[key], value
        return visited[id(value)][0]

    place(root)
    return json.dumps(nodes)


def loads(text: str | bytes) -> Any:
    values: list[Any] = []
    for head, *parts in json.loads(text):
        values.append(_BUILDERS[head](*(values[place] for place in parts[0])) if parts else head)
    return values[-1]
