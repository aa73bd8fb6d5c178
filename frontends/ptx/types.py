"""PTX's types, in terms of the IR's."""

from __future__ import annotations

from typing import NamedTuple

from equikern.ir.ops import Flag
from equikern.ir.types import BF16, BOOL, F8E4M3, F8E5M2, F16, F32, F64, TF32, Type, integer


class Kind(NamedTuple):
    """So many `fields`, packed in one register."""

    element: Type
    signed: bool = False
    fields: int = 1

    @property
    def register(self) -> Type:
        return self.element if self.fields == 1 else integer(self.element.bits * self.fields)

    @property
    def sign(self) -> Flag:
        return Flag.SIGNED if self.signed else Flag.NONE


_FLOATS = {"f16": F16, "bf16": BF16, "tf32": TF32, "f32": F32, "f64": F64, "e4m3": F8E4M3, "e5m2": F8E5M2}

KINDS = {
    "pred": Kind(BOOL),
    **{f"{letter}{bits}": Kind(integer(bits), letter == "s") for letter in "bus" for bits in (2, 4, 8, 16, 32, 64)},
    **{f"{letter}16x2": Kind(integer(16), letter == "s", 2) for letter in "us"},
    **{name: Kind(type) for name, type in _FLOATS.items()},
    **{f"{name}x2": Kind(_FLOATS[name], fields=2) for name in ("f16", "bf16", "f32", "e4m3", "e5m2")},
}
