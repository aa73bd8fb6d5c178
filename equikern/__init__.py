"""A formal verifier for GPU kernels.

Production code and solver workers import this package, so each name is loaded when it is first used.
"""

import importlib

__version__ = "0.1.0"

_MODULES = {
    "Candidate": "claims",
    "InputError": "ir.source",
    "Result": "results",
    "implements": "frontends.pytorch.annotation",
    "load_case": "case",
    "spec_eval": "evaluation",
    "stream": "api",
    "verify": "api",
}
__all__ = ["Candidate", "InputError", "Result", "implements", "load_case", "spec_eval", "stream", "verify"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from equikern.api import stream, verify
    from equikern.case import load_case
    from equikern.claims import Candidate
    from equikern.evaluation import spec_eval
    from equikern.frontends.pytorch.annotation import implements
    from equikern.ir.source import InputError
    from equikern.results import Result


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
