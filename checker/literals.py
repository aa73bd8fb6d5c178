"""What literals are read as: in a certificate, `"f32 0x3e000000": ["RCP", ["SQRT", "64"]]`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from equikern.checker.certificate import Refused
from equikern.ir.ops import Op, Operation
from equikern.ir.types import F64, TYPES
from equikern.semantics.ieee import formats
from equikern.semantics.terms import Constant, Ideal, Term, node

_FUNCTIONS: dict[Op, Callable[..., Any]] = {  # on flint's balls
    Op.FADD: lambda a, b: a + b,
    Op.FMUL: lambda a, b: a * b,
    Op.RCP: lambda a: 1 / a,
    Op.SQRT: lambda a: a.sqrt(),
    Op.EXP: lambda a: a.exp(),
    Op.LOG: lambda a: a.log(),
}


def written(readings: Mapping[Constant, Term]) -> dict[str, Any]:
    return {f"{literal.type} {literal.bits:#x}": _tree(term) for literal, term in readings.items()}


def _tree(term: Term) -> Any:
    if isinstance(term.head, Ideal):
        return str(term.head.value)
    assert isinstance(term.head, Operation)
    parts = [_tree(operand) for operand in term.operands]
    return parts[1] if term.head.op is Op.FMUL and parts[0] == "1" else [term.head.op.name, *parts]


def confirmed(readings: Mapping[str, Any]) -> dict[Constant, Term]:
    """Raises `Refused` unless each is certainly within one ulp of its literal, or half of one in a narrow format."""
    from flint import ctx

    found = {}
    for name, tree in readings.items():
        try:
            type, bits = name.split()
            literal, term = Constant(TYPES[type], int(bits, 16)), _term(tree)
            with ctx.workprec(256):
                near = _is_near(literal, term)
        except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
            raise Refused(f"the reading of the literal {name} is malformed") from None
        if not near:
            raise Refused(f"the literal {name} is too far from what it is read as")
        found[literal] = term
    return found


def _term(tree: Any) -> Term:
    if isinstance(tree, list):
        return node(Operation(Op[tree[0]], F64), [_term(part) for part in tree[1:]])
    if not re.fullmatch(r"pi|-?\d+(/\d+)?", tree):
        raise ValueError(tree)
    return node(Ideal(F64, tree if tree == "pi" else Fraction(tree)))


def _is_near(literal: Constant, term: Term) -> bool:
    type = literal.type
    if not type.is_float or not 0 < literal.bits <= type.mask >> 1:
        return False
    value, above, below = (formats.exact(type, literal.bits + step) for step in (0, 1, -1))
    ulp = Fraction(above - value if isinstance(above, Fraction) else value - below)
    return bool(abs(_ball(term) - _rational(Fraction(value))) <= _rational(ulp / (1 if type.bits >= 32 else 2)))


def _ball(term: Term) -> Any:
    from flint import arb

    if isinstance(head := term.head, Operation):
        return _FUNCTIONS[head.op](*map(_ball, term.operands))
    assert isinstance(head, Ideal)
    return arb.pi() if isinstance(head.value, str) else _rational(head.value)


def _rational(value: Fraction) -> Any:
    from flint import arb

    return arb(value.numerator) / value.denominator
