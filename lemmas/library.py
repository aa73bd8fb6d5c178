"""The packs in use: the built-in ones, those that the user names, and those of installed packages."""

from __future__ import annotations

import functools
import hashlib
import os
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from equikern.ir.source import InputError, Span
from equikern.lemmas import pack as packs
from equikern.lemmas import syntax
from equikern.lemmas.axioms import AXIOMS
from equikern.lemmas.pack import Lemma, Pack
from equikern.semantics.proof import Proof
from equikern.semantics.real.laws import Law

BUILT_IN = Path(__file__).with_name("packs")
CHECKED = Path(__file__).with_name("checked.toml")  # the built-in packs' digests, which a test proves again
ENTRY_POINTS = "equikern.lemmas"


class Library:
    """Every lemma in it has been proved, or is marked as an axiom and could not be refuted."""

    def __init__(self, named: Sequence[Pack], without: Sequence[str]) -> None:
        self._without = without
        self._named = self._admitted([*built_in(), *named], [])
        self._stating: dict[Law, Lemma | None] = {}
        if not set(without) <= {pack.name for pack in (*built_in(), *named)}:
            known = [pack.name for pack in (*built_in(), *named, *installed())]
            for name in sorted(set(without).difference(known)):
                raise InputError(f"there is no pack {name!r} to switch off; there are {', '.join(known)}")

    @functools.cached_property
    def packs(self) -> list[Pack]:
        """Installed packs are looked for only now, which most proofs never come to."""
        return self._admitted(installed(), self._named)

    def _admitted(self, candidates: Iterable[Pack], earlier: Sequence[Pack]) -> list[Pack]:
        admitted = {pack.name: pack for pack in earlier}
        for pack in candidates:
            if pack.name in self._without:
                continue
            if admitted.setdefault(pack.name, pack).digest != pack.digest:
                raise InputError(f"{admitted[pack.name].path} is also named {pack.name}", Span(pack.path, 1))
            for lemma in () if is_shipped(pack) else pack.claims:
                if reason := refusal(lemma):
                    raise InputError(reason, lemma.span)
        return list(admitted.values())

    def stating(self, law: Law) -> Lemma | None:
        """A lemma with the law's statement, up to the names of variables, and no further side condition."""
        if law not in self._stating:
            self._stating[law] = _stating(law, self._named) or _stating(law, self.packs)
        return self._stating[law]

    @functools.cached_property
    def extra(self) -> list[Lemma]:
        """The lemmas that apply by matching. What the built-in packs state, the normal form derives by itself."""
        return [lemma for pack in self.packs if not is_shipped(pack) for lemma in pack.lemmas]


def load(paths: Iterable[str] = (), without: Sequence[str] = ()) -> Library:
    """A path is a pack or a folder of packs. Raises `InputError` for the first lemma that is refused."""
    return Library([packs.read(file) for path in paths for file in files(Path(path))], without)


def empty() -> Library:
    return Library([], [pack.name for pack in (*built_in(), *installed())])


def record(lemma: Lemma, proof: Proof) -> None:
    proof.use(lemma.name)
    if lemma.axiom:
        conditions = f" where {' and '.join(lemma.when)}" * bool(lemma.when)
        proof.assume(f"the axiom {lemma.name} holds: {lemma.statement}{conditions}")


def files(path: Path) -> list[Path]:
    return sorted(path.glob("*.toml")) if path.is_dir() else [path]


@functools.cache
def built_in() -> tuple[Pack, ...]:
    return tuple(map(packs.read, files(BUILT_IN)))


def installed() -> Iterator[Pack]:
    """An entry point names the path of a pack, or of a folder of them."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS):
        try:
            path = Path(entry.load())
        except Exception as error:
            raise InputError(f"the lemma entry point {entry.name} gives no path: {error}") from None
        yield from map(packs.read, files(path))


def is_shipped(pack: Pack) -> bool:
    return _shipped().get(pack.name) == digest(pack.digest)


@functools.cache
def _shipped() -> dict[str, object]:
    return tomllib.loads(CHECKED.read_text("utf-8"))


def digest(content: object) -> str:
    """Of something that was proved, with all that its proof depends on."""
    return hashlib.sha256(repr((packs.VERSION, AXIOMS, content)).encode()).hexdigest()


def refusal(lemma: Lemma, cache: bool = True) -> str | None:
    """Why a lemma may not be used, if so. One that may is remembered in the folder of equikern's state."""
    home = Path(os.environ.get("EQUIKERN_HOME") or ".equikern")
    mark = home / "lemmas" / digest((lemma.claim.shape, lemma.axiom))
    if cache and os.path.exists(mark):
        return None
    from equikern.lemmas.proving import examine

    finding = examine(lemma)
    if finding.counterexample is not None:
        values = ", ".join(f"{name} = {value}" for name, value in finding.counterexample.items())
        return f"{lemma.name} is false" + f" at {values}" * bool(values)
    if not finding.proved and not lemma.axiom:
        return f"{lemma.name} could not be proved from the axioms: add hints, or mark it with axiom = true"
    with suppress(OSError):
        if cache:
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
    return None


def _stating(law: Law, among: Sequence[Pack]) -> Lemma | None:
    wanted = _shape(law)
    for lemma in (lemma for pack in among for lemma in pack.lemmas):
        shape = _shape_of(lemma)
        if shape.statement == wanted.statement and set(shape.when) <= set(wanted.when):
            return lemma
    return None


@functools.cache
def _shape(law: Law) -> syntax.Claim:
    return syntax.claim(*law.value).shape


@functools.lru_cache(1024)
def _shape_of(lemma: Lemma) -> syntax.Claim:
    return lemma.claim.shape
