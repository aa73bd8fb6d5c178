"""Reading the library's files, and applying a spec to tensors."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from equikern.frontends import tensors
from equikern.frontends.contracts.document import Entry, read_document
from equikern.frontends.contracts.language import parse
from equikern.frontends.tensors import Operand
from equikern.frontends.text import suggestion
from equikern.ir.source import InputError
from equikern.ir.tensor import Expr, Tensor

VERSION = 1
VARIABLE = "EQUIKERN_SPECS"  # further files or folders, separated as in PATH
_KEYS = ("about", "tensors", "numbers", "steps", "returns")


@frozen
class Spec:
    """`tensors` describes each operand. `numbers` has the defaults of the others, as expressions or numbers."""

    key: str
    about: str
    tensors: Mapping[str, str]
    numbers: Mapping[str, Entry]
    steps: Mapping[str, Entry]
    returns: tuple[str, ...]
    entry: Entry

    def applied(self, given: Mapping[str, Operand]) -> list[Tensor]:
        """Operands go by name where they have ours. The other tensors are taken in order."""
        names = {name: given[name] for name in (*self.tensors, *self.numbers) if name in given}
        spare = [name for name, value in given.items() if name not in names and not isinstance(value, Expr)]
        missing = [name for name in self.tensors if name not in names]
        if len(spare) != len(missing):
            count = len(self.tensors) - len(missing) + len(spare)
            raise InputError(
                f"the spec `{self.key}` takes the tensors {', '.join(self.tensors)}, but there are {count}"
            )
        names |= {ours: given[theirs] for ours, theirs in zip(missing, spare, strict=True)}
        defaults = {name: entry for name, entry in self.numbers.items() if name not in names}
        for name, entry in (*defaults.items(), *self.steps.items()):
            try:
                names[name] = parse(str(entry.value), names)
            except InputError as error:
                raise InputError(f"the spec `{self.key}`, in `{name} = {entry.value}`: {error.message}") from None
        return [tensors.tensor(names[name]) for name in self.returns]


def _spec(key: str, entry: Entry) -> Spec:
    keys = entry.table(_KEYS, required=("about", "tensors", "steps"))
    if not (steps := keys["steps"].table()):
        raise keys["steps"].error("there are none")
    returned = entry.get("returns", list(steps)[-1]).one_or_more()
    returns = tuple(item.choice({name: name for name in steps}) for item in returned)
    shapes = {name: shape.text() for name, shape in keys["tensors"].table().items()}
    return Spec(key, keys["about"].text(), shapes, entry.get("numbers", {}).table(), steps, returns, entry)


def load() -> dict[str, Spec]:
    """A user's key may not replace another: a claim means the same on every machine that can read it."""
    library: dict[str, Spec] = {}
    for place in (Path(__file__).parent, *map(Path, filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)))):
        for file in sorted(place.glob("*.toml")) if place.is_dir() else [place]:
            root = read_document(file)
            if (version := root.get("version", VERSION)).integer() != VERSION:
                raise version.error(f"this equikern reads specs of version {VERSION}, not {version.value}")
            for key, entry in root.table().items():
                if key in library:
                    raise entry.error(f"this key is defined at {library[key].entry.span} too")
                if key != "version":
                    library[key] = _spec(key, entry)
    return dict(sorted(library.items()))


def find(key: str) -> Spec:
    library = load()
    if key not in library:
        raise InputError(f"the spec library has no key `{key}`{suggestion(key, library)}")
    return library[key]
