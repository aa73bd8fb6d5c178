"""Connectives that fold constants, so that a flag which cannot be raised leaves no trace in a query."""

from __future__ import annotations

from equikern.backends.formulas import Formula, manager


def truth(value: bool) -> Formula:
    return manager().Bool(value)


def not_(a: Formula) -> Formula:
    return truth(a.is_false()) if a.is_bool_constant() else manager().Not(a)


def and_(*parts: Formula) -> Formula:
    if any(part.is_false() for part in parts):
        return truth(False)
    return manager().And(dict.fromkeys(part for part in parts if not part.is_true()))


def or_(*parts: Formula) -> Formula:
    if any(part.is_true() for part in parts):
        return truth(True)
    return manager().Or(dict.fromkeys(part for part in parts if not part.is_false()))


def implies(a: Formula, b: Formula) -> Formula:
    return or_(not_(a), b)


def ite(condition: Formula, a: Formula, b: Formula) -> Formula:
    if condition.is_true() or a is b:
        return a
    return b if condition.is_false() else manager().Ite(condition, a, b)


def equal(a: Formula, b: Formula) -> Formula:
    return truth(a is b) if a is b or (a.is_constant() and b.is_constant()) else manager().EqualsOrIff(a, b)


def less(a: Formula, b: Formula) -> Formula:
    """Of integers or reals."""
    return truth(a.constant_value() < b.constant_value()) if a.is_constant() and b.is_constant() else manager().LT(a, b)
