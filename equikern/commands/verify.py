from __future__ import annotations

from typing import Annotated

import typer

from equikern.claims import targets
from equikern.commands.batch import Selection, verifying


@verifying
def command(
    paths: Annotated[list[str], typer.Argument(help="Contracts, annotated Python files, or folders of them.")],
) -> Selection:
    """Prove each claim, or find an input that breaks it.

    Exit status: 0 all pass, 1 something failed, 2 bad usage or input, 3 nothing failed but something is unknown.
    """
    return Selection([target for path in paths for target in targets(path)], paths)
