"""The decorator that states what a wrapper computes. Production imports this, so it only takes a note."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Annotation(NamedTuple):
    function: Callable[..., Any]
    spec: Callable[..., Any] | str
    options: Mapping[str, Any]
    file: str
    line: int

    @property
    def name(self) -> str:
        owner = getattr(self.function, "__self__", None)  # of an autograd function's `apply`
        named = owner if isinstance(owner, type) else self.function
        return str(getattr(named, "__qualname__", type(named).__name__)).rpartition("<locals>.")[2]


ANNOTATIONS: list[Annotation] = []


def implements(
    spec: Callable[..., Any] | str,
    *,
    tensors: Mapping[str, str | Mapping[str, Any]],
    domain: Mapping[str, int | Sequence[int]] | None = None,
    assume: str | Sequence[str] = (),
    semantics: str = "real",
    atol: float | None = None,
    rtol: float | None = None,
    target: str = "sm_80",
) -> Callable[[Function], Function]:
    """Claim that a function computes `spec`, a PyTorch function of the same parameters or a key of the spec library.

    `tensors` describes parameters, as "bf16[T, H]" or with a contract's tensor keys. `domain` gives each size a value,
    a list of values, or `(min, max)`. The function is returned as it is.
    """
    caller = sys._getframe(1)
    file, line = caller.f_code.co_filename, caller.f_lineno
    options = {"tensors": tensors, "domain": domain or {}, "assume": assume, "target": target}
    options |= {"semantics": semantics, "atol": atol, "rtol": rtol}  # type: ignore[dict-item]

    def note(function: Function) -> Function:
        ANNOTATIONS.append(Annotation(function, spec, options, file, line))
        return function

    return note


def of(function: object) -> dict[str, Annotation]:
    """Those of a function, perhaps under other decorators."""
    own = [annotation for annotation in ANNOTATIONS if annotation.function == function]
    return named(own) if own or not hasattr(function, "__wrapped__") else of(function.__wrapped__)


def named(annotations: Sequence[Annotation]) -> dict[str, Annotation]:
    """By the names of their results. A function's second annotation is `name#2`."""
    found: dict[str, Annotation] = {}
    for annotation in sorted(annotations, key=lambda annotation: annotation.line):
        earlier = sum(other.name == annotation.name for other in found.values())
        found[annotation.name + f"#{earlier + 1}" * bool(earlier)] = annotation
    return found
