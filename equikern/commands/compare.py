from __future__ import annotations

from typing import Annotated

import typer

from equikern.claims import Target
from equikern.commands.batch import Selection, verifying


@verifying
def command(
    reference: Annotated[str, typer.Argument(help="A file with Model, get_inputs and get_init_inputs.")],
    candidate: Annotated[str, typer.Argument(help="A file with ModelNew.")],
) -> Selection:
    """Prove that ModelNew computes what Model does, for all inputs and parameters of the same shapes."""
    return Selection([Target(candidate, reference=reference)])
