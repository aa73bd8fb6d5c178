"""Expressions as text, in the syntax of lemmas."""

from __future__ import annotations

from collections.abc import Callable

from equikern.semantics.real import forms
from equikern.semantics.real.forms import UNIT, Rational, Value, arguments, factors, kind_of, scaled, summands
from equikern.semantics.real.ranges import Opaque
from equikern.semantics.terms import Term

_INFIX = {forms.GREATER: ">", forms.EQUAL: "=="}


def show(value: Value, name: Callable[[Term], str | None] = lambda term: None) -> str:
    """`name` may give a variable for any atom, and must for those that the syntax lacks."""

    def total(value: Value) -> str:
        parts = [value] if name_of_sum(value[1]) else summands(value)
        return " + ".join(map(monomial, parts)).replace("+ -", "- ") or "0"

    def name_of_sum(term: Term) -> str | None:
        return name(term) if kind_of(term.template) == forms.SUM else None

    def monomial(value: Value) -> str:
        scale, term = value
        above, below = _digits(abs(scale))
        powers = {term: 1} if term != UNIT and name(term) else factors(term)
        for base, power in powers.items():
            if kind_of(base.template) == forms.EXP and not name(base):
                above.append(f"exp({total(scaled(arguments(base)[0], power))})")
            else:
                (above if power > 0 else below).append(atom(base) + f" ** {abs(power)}" * (abs(power) != 1))
        return "-" * bool(scale < 0) + " / ".join([" * ".join(above) or "1", *below])

    def atom(term: Term) -> str:
        kind = kind_of(term.template)
        if (variable := name(term)) or kind == forms.PI:
            return variable or "pi"
        if kind == forms.SUM:
            return f"({total((1, term))})"
        parts = list(map(total, arguments(term)))
        if kind in _INFIX:
            return f"where({parts[0]} {_INFIX[kind]} {parts[1]}, 1, 0)"
        if kind in (forms.SELECT, forms.GUARDED):
            return f"where({parts[0]} > 0, {parts[1]}, {parts[2]})"
        if kind == forms.MAX:
            return "".join(f"maximum({part}, " for part in parts[:-1]) + parts[-1] + ")" * (len(parts) - 1)
        if kind == forms.NOT:
            return f"(1 - ({parts[0]}))"
        return f"{kind.name if isinstance(kind, Opaque) else forms.EXP if kind == forms.BARE_EXP else kind}({parts[0]})"

    return total(value)


def _digits(size: Rational) -> tuple[list[str], list[str]]:
    """A positive fraction as factors above and below the line: one decimal, if that is exact and shorter."""
    above, below = int(size.numerator), int(size.denominator)
    for places in range(1, 13) if below > 64 else ():
        if 10**places % below == 0 and below % 5 == 0:
            whole, rest = divmod(above * 10**places // below, 10**places)
            return [f"{whole}.{rest:0{places}}"], []
    return [str(above)] * (above != 1), [str(below)] * (below != 1)
