"""Running a PyTorch function with every float in float64, whatever it casts to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map


def _widened(value: Any) -> Any:
    if isinstance(value, torch.dtype):
        return torch.float64 if value.is_floating_point else value
    return value.double() if isinstance(value, torch.Tensor) and value.is_floating_point() else value


class _InFloat64(TorchDispatchMode):  # type: ignore[misc]
    def __torch_dispatch__(self, func: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
        return tree_map(_widened, func(*tree_map(_widened, args), **tree_map(_widened, kwargs or {})))


def _copied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return torch.tensor(value if value.dtype.kind in "iub" else value.astype(np.float64))
    return _widened(value.detach().clone()) if isinstance(value, torch.Tensor) else value


def call_in_float64(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    copies = {name: _copied(value) for name, value in arguments.items()}
    versions = {name: copy._version for name, copy in copies.items() if isinstance(copy, torch.Tensor)}
    default = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with _InFloat64():
            result = function(**copies)
    finally:
        torch.set_default_dtype(default)
    if result is not None:
        return result
    changed = [copies[name] for name, version in versions.items() if copies[name]._version != version]
    return changed[0] if len(changed) == 1 else tuple(changed)
