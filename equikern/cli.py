"""The `equikern` program."""

from __future__ import annotations

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from equikern import __version__
from equikern.commands import COMMANDS
from equikern.formats.escape import printable
from equikern.ir.source import InputError, Stuck
from equikern.results import Status, internal_error


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"equikern {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Prove that a GPU kernel computes what its contract says, or show an input on which it does not."""


def application(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(callback=_root, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    for name in names:
        command = importlib.import_module(f"equikern.commands.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads slow start-up, and --jobs fills the cores
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    invoked = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        application(invoked or COMMANDS)(prog_name="equikern")
    except (InputError, OSError) as error:
        _leave(f"error: {error}", Status.BAD_INPUT)
    except Stuck as stuck:
        _leave(f"stuck: {stuck}", Status.UNKNOWN)
    except Exception as error:
        _leave(str(internal_error(error)), Status.UNKNOWN)
    finally:
        gc.freeze()  # or leaving would begin with a full collection


def _leave(message: str, status: Status) -> None:
    typer.echo(printable(message), err=True)
    sys.exit(status)
