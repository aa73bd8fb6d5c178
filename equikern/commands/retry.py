from __future__ import annotations

import os

from attrs import evolve

from equikern.commands.batch import Selection, verifying


@verifying
def command() -> Selection:
    """Verify again each UNKNOWN whose kernel, contract, lemmas, options or equikern has changed since."""
    from equikern.store import Store

    earlier = {}
    with Store() as store:
        for entry in store.unknowns():
            path, reference = entry.target.path, entry.target.reference
            here = evolve(entry.target, path=_from_here(entry.folder, path))
            earlier[evolve(here, reference=reference and _from_here(entry.folder, reference))] = entry.options
    return Selection(list(earlier), earlier=earlier)


def _from_here(folder: str, path: str) -> str:
    return path if os.path.isabs(path) or folder == os.getcwd() else os.path.relpath(os.path.join(folder, path))
