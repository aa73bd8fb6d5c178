"""From what a user names to the claims in it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from equikern.ir.contract import Contract, Launch
from equikern.ir.source import InputError, Span
from equikern.ir.tensor import evaluate

if TYPE_CHECKING:
    from equikern.frontends.pytorch.loader import Loader
    from equikern.settings import Settings

_CONTRACT_TABLE = re.compile(r"^\s*(\[+\s*(kernel|tensors)\b|(kernel|tensors)\s*[.=])", re.MULTILINE)
_NOT_CONTRACTS = {"pyproject.toml", "equikern.toml"}


@frozen
class Candidate:
    """A kernel as text, to stand in for the file that a contract's `[kernel]` names. `name` labels its result."""

    contract: str | os.PathLike[str]
    text: str
    name: str | None = None


@frozen
class Target:
    """One input, named so that any process can load it. `reference` is the first file of a comparison."""

    path: str
    reference: str | None = None
    text: str | None = None
    name: str | None = None


@frozen
class Claim:
    """What one result answers. `variants` builds the contracts that must all hold, by label."""

    name: str | None  # None: that of its kernels
    variants: Callable[[], Mapping[str, Contract]]


def claims(target: Target, settings: Settings) -> list[Claim]:
    path, text, suffix = target.path, target.text, Path(target.path).suffix.lower()
    if target.reference is not None:
        return [Claim("ModelNew", functools.partial(_python(settings).comparison, target.reference, path, text))]
    if suffix == ".py":
        loader = _python(settings)
        return [Claim(name, functools.partial(loader.annotated, path, name, text)) for name in loader.names(path, text)]
    if suffix != ".toml":
        raise InputError("this is neither a contract (.toml), a Python file nor a folder", Span(target.path, 0))
    from equikern.frontends.contracts import load

    return [Claim(None, lambda: {"": load(path, semantics=settings.semantics, kernel=text)})]


def claims_of(function: Callable[..., object], settings: Settings) -> tuple[Target, list[Claim]]:
    """For an annotated function of this process."""
    from equikern.frontends.pytorch import annotation

    if not (own := annotation.of(function)):
        raise InputError(f"{function!r} is not annotated with `implements`")
    found = [Claim(name, functools.partial(_python(settings).function, each)) for name, each in own.items()]
    first = next(iter(own.values()))
    return Target(first.file, name=f"{first.file}::{first.name}"), found


def _python(settings: Settings) -> Loader:
    from equikern.backends.solvers import home
    from equikern.frontends.pytorch.child import Limits
    from equikern.frontends.pytorch.loader import Loader, require_torch

    require_torch()  # now, and not within the time of the first claim
    return Loader(os.path.join(home(), "triton"), Limits(settings.timeout, settings.memory), settings.semantics)


def at_sizes(variants: Mapping[str, Contract], sizes: Mapping[str, int]) -> dict[str, Contract]:
    """The variants that serve these sizes, narrowed to them."""
    serving = {
        label: evolve(contract, sizes={name: (sizes[name],) for name in contract.sizes})
        for label, contract in variants.items()
        if all(sizes.get(name, -1) in values for name, values in contract.sizes.items())
        and all(evaluate(condition, sizes) for condition in contract.assume)
    }
    if not serving:
        raise InputError("the contract no longer allows the witness's sizes")
    return serving


def launches(contract: Contract) -> list[Launch]:
    """The launches of the side under test."""
    return [step for step in contract.steps if isinstance(step, Launch)]


def targets(given: str | os.PathLike[str] | Candidate) -> Iterator[Target]:
    """A folder stands for every contract in it, and every Python file that mentions `implements`."""
    if isinstance(given, Candidate):
        yield Target(os.fspath(given.contract), text=given.text, name=given.name)
    elif not os.path.isdir(given):
        yield Target(os.fspath(given))
    else:
        yield from (Target(file) for file in files_under(os.fspath(given)) if _states_a_claim(file))


def files_under(folder: str) -> Iterator[str]:
    """In order, without hidden folders and virtual environments."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and not Path(parent, f, "pyvenv.cfg").exists())
        yield from (os.path.join(parent, file) for file in sorted(files))


def _states_a_claim(file: str) -> bool:
    from equikern.frontends.text import read_text

    if not file.lower().endswith((".toml", ".py")) or os.path.basename(file) in _NOT_CONTRACTS:
        return False
    try:
        text = read_text(Path(file))
    except InputError:
        return True  # so that its result says why it cannot be read
    return "implements" in text if file.endswith(".py") else bool(_CONTRACT_TABLE.search(text))
