"""pySMT formulas, with the integer operators that stock pySMT lacks.

A missing operator is a reserved function symbol, which the printer spells as the operator itself. To pySMT it is an
unknown function. Never call pySMT's `simplify`: it gets integer division wrong.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    if module in sys.modules:
        yield
        return
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]


with _hidden("z3"):  # pySMT would load all of Z3 into this process for one class that we never use
    from pysmt import environment, operators
    from pysmt import typing as sorts
    from pysmt.fnode import FNode, FNodeContent
    from pysmt.formula import FormulaManager

Formula: TypeAlias = Any  # pySMT has no annotations
Sort: TypeAlias = Any

BOOL: Sort = sorts.BOOL
INT: Sort = sorts.INT
REAL: Sort = sorts.REAL

# Every function symbol carries one of these, so that no name of a user's can pass for an operator.
OPERATOR = "operator "
FUNCTION = "function "


class _Node(FNode):  # type: ignore[misc]
    __slots__ = ()

    def bv_width(self) -> int:
        """From the type checker's table, where pySMT recurses down a chain of if-then-else."""
        return int(sort_of(self).width if self.is_ite() else super().bv_width())


class _Manager(FormulaManager):  # type: ignore[misc]
    def create_node(self, node_type: int, args: tuple[Formula, ...], payload: object = None) -> Formula:
        content = FNodeContent(node_type, args, payload)
        node = self.formulae.get(content)
        if node is None:
            node = _Node(content, self._next_free_id)
            self._next_free_id += 1
            self._do_type_check(node)
            self.formulae[content] = node
        return node

    def get_or_create_symbol(self, name: str, typename: Sort) -> Formula:
        """A symbol is its name and its sort, so operators overload and queries need not agree on names."""
        self.symbols[name] = self.create_node(operators.SYMBOL, (), (name, typename))
        return self.symbols[name]


class _Environment(environment.Environment):  # type: ignore[misc]
    FormulaManagerClass = _Manager


def manager() -> Any:
    """The `FormulaManager` that builds every formula."""
    if not isinstance(environment.get_env(), _Environment):
        environment.push_env(_Environment())
    return environment.get_env().formula_manager


def reset() -> None:
    """Forget every formula. pySMT keeps them all, and would otherwise grow without bound."""
    if isinstance(environment.get_env(), _Environment):
        environment.pop_env()


def bv(width: int) -> Sort:
    return manager().env.type_manager.BVType(width)


def sort_of(formula: Formula) -> Sort:
    return manager().env.stc.get_type(formula)


def symbol(name: str, sort: Sort) -> Formula:
    return manager().Symbol(name, sort)


def fresh(stem: str, sort: Sort) -> Formula:
    return manager().FreshSymbol(sort, stem.replace("%", "%%") + "#%d")


def _call(name: str, result: Sort, args: tuple[Formula, ...]) -> Formula:
    signature = manager().env.type_manager.FunctionType(result, [sort_of(arg) for arg in args])
    return manager().Function(symbol(name, signature), args)


def apply(name: str, result: Sort, *args: Formula) -> Formula:
    """An uninterpreted function of `args`; of none, a constant."""
    return _call(FUNCTION + name, result, args) if args else symbol(name, result)


def operator(spelling: str, result: Sort, *args: Formula) -> Formula:
    """An operator of SMT-LIB. The spelling reaches the solver as it is, so it must never hold a user's text."""
    return _call(OPERATOR + spelling, result, args)


def equal(a: Formula, b: Formula) -> Formula:
    return manager().EqualsOrIff(a, b)


def div(a: Formula, b: Formula) -> Formula:
    """Euclidean division: the remainder is never negative. Unspecified where `b` is 0."""
    return operator("div", INT, a, b)


def mod(a: Formula, b: Formula) -> Formula:
    return operator("mod", INT, a, b)


def floor(real: Formula) -> Formula:
    return operator("to_int", INT, real)


def int_to_bv(a: Formula, width: int) -> Formula:
    """The low `width` bits of `a`, in two's complement."""
    return operator(f"(_ int2bv {width:d})", bv(width), a)


def bv_to_int(a: Formula, signed: bool = False) -> Formula:
    m = manager()
    natural = m.BVToNatural(a)
    if not signed:
        return natural
    width = a.bv_width()
    return m.Ite(m.BVSLT(a, m.BV(0, width)), m.Minus(natural, m.Int(1 << width)), natural)
