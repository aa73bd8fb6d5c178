from __future__ import annotations

import difflib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from equikern.formats import text
from equikern.formats.escape import printable
from equikern.ir.source import InputError, Span
from equikern.results import Status

if TYPE_CHECKING:
    from equikern.lemmas.pack import Lemma, Pack

command = typer.Typer(help="List, search, check and start lemma packs.", no_args_is_help=True)

Further = Annotated[
    list[str] | None, typer.Option("--lemmas", metavar="PATH", help="A further lemma pack, or a folder of them.")
]


@command.command("list")
def list_(lemmas: Further = None) -> None:
    """List the packs in use."""
    rows = [(pack.name, f"{len(pack.claims):2} lemmas  {pack.about}") for pack in _packs(lemmas)]
    _print(text.table(rows))


@command.command()
def show(name: Annotated[str, typer.Argument(help="A pack, a lemma, or `axioms`.")], lemmas: Further = None) -> None:
    """Print a pack, one lemma, or the axioms that all are proved from."""
    from equikern.lemmas.axioms import AXIOMS

    packs = _packs(lemmas)
    if found := [lemma for pack in packs for lemma in pack.claims if name in (pack.name, lemma.name)]:
        _print(_described(found))
    elif name == "axioms":
        _print(text.table([(title, _stated(statement, when)) for title, (statement, *when) in AXIOMS.items()]))
    else:
        names = ["axioms", *(pack.name for pack in packs), *(lemma.name for pack in packs for lemma in pack.claims)]
        nearest = difflib.get_close_matches(name, names, 1, 0)[0]
        raise InputError(f"there is no pack or lemma {name!r}; the nearest is {nearest!r}")


@command.command()
def search(
    words: Annotated[list[str] | None, typer.Argument(help="Each must occur in the lemma or its pack's title.")] = None,
    key: Annotated[str | None, typer.Option(help="Only the packs that serve this spec, such as softmax.")] = None,
    lemmas: Further = None,
) -> None:
    """Find lemmas by their name, statement or sentence."""
    found = [
        lemma
        for pack in _packs(lemmas)
        if key is None or key in pack.keys or key == pack.name
        for lemma in pack.claims
        if all(
            word.lower() in f"{lemma.name} {lemma.statement} {lemma.about} {pack.about}".lower() for word in words or ()
        )
    ]
    _print(_described(found) if found else ["No lemma matches."])


@command.command()
def check(
    paths: Annotated[list[str] | None, typer.Argument(help="Packs, or folders of them (all that are in use).")] = None,
) -> None:
    """Prove every lemma afresh from the axioms.

    Exit status: 0 all may be used, 1 some are refused, 2 bad usage or input.
    """
    from equikern import config
    from equikern.lemmas import library, pack

    packs = [pack.read(file) for path in paths or config.load({})[0].lemmas for file in library.files(Path(path))]
    refused = False
    for one in packs if paths else (*library.built_in(), *library.installed(), *packs):
        for lemma in one.claims:
            reason = library.refusal(lemma, cache=False)
            refused |= reason is not None
            accepted = f"{lemma.name} is {'taken as an axiom' if lemma.axiom else 'proved'}"
            _print([f"{lemma.span}: {reason}" if reason else accepted])
    raise typer.Exit(Status.FAILED if refused else Status.PASS)


@command.command()
def new(
    path: Annotated[Path, typer.Argument(help="The file to write. The pack is named after it.")],
    statement: Annotated[str, typer.Option(help="That of its first lemma.")] = "sin(2 * a) == 2 * sin(a) * cos(a)",
) -> None:
    """Start a pack."""
    from equikern.lemmas import pack, syntax

    syntax.parse(statement)
    if not pack.NAME.fullmatch(path.stem):
        raise InputError(f"a pack's name has letters, digits, _ and -, unlike {path.stem!r}")
    lines = [
        f'version = {pack.VERSION}\nname = "{path.stem}"\nabout = "What these lemmas are for."\n',
        f'[[lemma]]\nname = "first"\nstatement = {json.dumps(" ".join(statement.split()), ensure_ascii=False)}',
        'when = []  # side conditions, such as "a > 0"\nabout = "What it says, in a sentence."\n',
    ]
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write("\n".join(lines))
    except OSError as error:
        raise InputError(f"cannot write this pack: {error.strerror}", Span(str(path), 0)) from None
    _print([f"Wrote {path}. Prove it with `equikern lemma check {path}`, and use it with `--lemmas {path}`."])


def _packs(further: list[str] | None) -> list[Pack]:
    from equikern import config
    from equikern.lemmas import library

    settings, _ = config.load({})
    return library.load([*settings.lemmas, *(further or ())], settings.without).packs


def _described(lemmas: Iterable[Lemma]) -> Iterator[str]:
    for lemma in lemmas:
        yield f"{lemma.name}{' (axiom)' * lemma.axiom}: {lemma.about}"
        yield f"    {_stated(lemma.statement, lemma.when)}"


def _stated(statement: str, when: Iterable[str]) -> str:
    return f"{statement}  if {conditions}" if (conditions := " and ".join(when)) else statement


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(printable(line))
