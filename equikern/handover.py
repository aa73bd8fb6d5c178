"""A failure's arrays as PyTorch's tensors, on the GPU if there is one, for code that was written in Python."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from equikern.execution import Arrays
from equikern.ir.contract import ByValue, Constant, Field, Pointer
from equikern.ir.tensor import evaluate


def as_tensor(array: NDArray[Any]) -> Any:
    """A copy of its whole allocation, viewed as it is."""
    allocation = array.base if isinstance(array.base, np.ndarray) else array
    data = torch.tensor(allocation.reshape(-1).view(np.uint8), device="cuda" if torch.cuda.is_available() else "cpu")
    strides = [stride // array.itemsize for stride in array.strides]
    return data.view(getattr(torch, array.dtype.name)).as_strided(array.shape, strides)


class Tensors:
    """Those of one launch."""

    def __init__(self, arrays: Arrays, sizes: Mapping[str, int]) -> None:
        self._arrays, self._sizes = arrays, sizes
        self._given: dict[str, Any] = {}

    def argument(self, field: Field | Constant) -> Any:
        match field:
            case Constant(value):
                return value
            case ByValue(name):
                return self._arrays[name].item()
            case Pointer(name, offset):
                if name not in self._given:
                    self._given[name] = as_tensor(self._arrays[name])
                tensor = self._given[name]
                if offset is None:
                    return tensor
                start, length = int(evaluate(offset, self._sizes)), tensor.untyped_storage().nbytes() // tensor.itemsize
                return tensor.as_strided([length - start], [1], start)
        number = evaluate(field.value, self._sizes)
        return float(number) if field.dtype.type.is_float else int(number)

    def written(self, name: str) -> Any:
        """The tensor, if something has changed it."""
        if name not in self._given:
            return None
        now, before = (
            x.reshape(-1).contiguous().view(torch.uint8) for x in (self._given[name], as_tensor(self._arrays[name]))
        )
        return None if torch.equal(now, before) else self._given[name]
