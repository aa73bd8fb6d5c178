"""A spec's value on given tensors, in float64."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from equikern.frontends import specs, tensors
from equikern.frontends.contracts.language import parse
from equikern.ir.tensor import Given, whole
from equikern.ir.types import DTYPES, TRUTH
from equikern.semantics import numeric


def spec_eval(spec: Callable[..., Any] | str, /, **arguments: Any) -> Any:
    """Evaluate a PyTorch function, a key of the spec library, or a spec expression, with every float as a float64.

    Arguments are tensors, arrays or numbers, and are left as they are. The result is PyTorch's if the spec or an
    argument is, and otherwise NumPy's. For a function that returns nothing it is the arguments that it changed.
    """
    if callable(spec):
        from equikern.frontends.pytorch.loader import require_torch

        require_torch()
        from equikern.frontends.pytorch.doubles import call_in_float64

        return call_in_float64(spec, arguments)
    torch = sys.modules.get("torch")
    theirs = {name: value for name, value in arguments.items() if torch and isinstance(value, torch.Tensor)}
    plain = {name: (x.double() if x.is_floating_point() else x).detach().cpu().numpy() for name, x in theirs.items()}
    results = _evaluated(spec, arguments | plain)
    if torch and theirs:
        results = [torch.tensor(result, device=next(iter(theirs.values())).device) for result in results]
    return results[0] if len(results) == 1 else tuple(results)


def _evaluated(spec: str, arguments: Mapping[str, Any]) -> list[Any]:
    names: dict[str, tensors.Operand] = {}
    arrays = {}
    for name, value in arguments.items():
        if type(value) in (bool, int, float):
            names[name] = tensors.scalar(value)
        else:
            array = np.asarray(value)
            arrays[name] = array.astype(np.int64 if array.dtype.kind in "iub" else np.float64)
            given = Given(name, tuple(map(whole, array.shape)), DTYPES["i64" if array.dtype.kind in "iub" else "f64"])
            names[name] = tensors.cast(given, TRUTH) if array.dtype.kind == "b" else given
    with tensors.scope({}):
        is_key = spec.isidentifier() and spec not in names
        values = specs.find(spec).applied(names) if is_key else [tensors.tensor(parse(spec, names))]
    return [numeric.evaluate(value, {}, arrays) for value in values]
