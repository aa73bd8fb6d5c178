"""NVIDIA's PTX, into the IR."""

from __future__ import annotations

from equikern.frontends.ptx.lowering import lower_unit
from equikern.frontends.ptx.parser import parse
from equikern.ir.program import Module
from equikern.ir.validate import validate


def lower(text: str, file: str) -> Module:
    return validate(lower_unit(parse(text, file), file, text))
