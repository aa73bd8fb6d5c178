"""Verification from Python."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from equikern.batch import Run
from equikern.claims import Candidate, targets
from equikern.results import Result
from equikern.store import Store

Input = str | os.PathLike[str] | Candidate


def verify(what: Input | Callable[..., object], **options: Any) -> list[Result]:
    """Verify a contract, a Python file, a folder or an annotated function. The options are those of `equikern verify`.

    The work is done in this process, unless `jobs` asks for workers.
    """
    with Store() as store:
        run = Run(store, options)
        if callable(what):
            return run.verify_function(what)
        results = [result for _, result in sorted(run.verify(targets(what)), key=lambda pair: pair[0])]
        return results if isinstance(what, Candidate) else [*results, *run.unannotated([os.fspath(what)])]


def stream(inputs: Iterable[Input], **options: Any) -> Iterator[Result]:
    """Verify paths and candidates on worker processes, and yield each result as it finishes.

    `inputs` is read only as workers come free, so it may be endless.
    """
    with Store() as store:
        run = Run(store, options, isolated=True)
        for _, result in run.verify(target for given in inputs for target in targets(given)):
            yield result
