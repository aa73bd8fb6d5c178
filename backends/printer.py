"""Formulas as SMT-LIB 2.6, in time and space linear in their graph."""

from __future__ import annotations

import io
import itertools
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import define, field

from equikern.backends import formulas as smt
from equikern.backends import logics
from equikern.backends.formulas import Formula, Sort
from equikern.backends.query import Constant, Query, Value

from pysmt.smtlib.printers import SmtDagPrinter  # isort: skip  (`formulas` must be the first to load pySMT)


def to_query(formula: Formula, origin: str = "", kind: str = "other") -> Query:
    """The question whether `formula` is satisfiable."""
    if not smt.sort_of(formula).is_bool_type():
        raise TypeError(f"a query must be Boolean, not {smt.sort_of(formula)}")
    script = _Script()
    _Printer(script, frozenset()).print(formula)
    logic = logics.infer(script.nodes)
    declarations = "".join(
        f"(declare-fun {script.spell(symbol)} {symbol.symbol_type().as_smtlib()})\n" for symbol in script.free.values()
    )
    text = f"(set-logic {logic})\n{declarations}(assert {script.body.getvalue()})\n"
    return Query(text, logic, origin, kind, _constants(script))


@define
class _Script:
    """What the printers of a formula and of its quantifiers' bodies share."""

    body: io.StringIO = field(factory=io.StringIO)
    nodes: list[Formula] = field(factory=list)
    free: dict[str, Formula] = field(factory=dict)
    spellings: dict[tuple[str, Sort], str] = field(factory=dict)
    lets: Iterator[int] = field(factory=itertools.count)

    def spell(self, symbol: Formula) -> str:
        """A simple symbol that recalls the name. Its number keeps it apart from all others, and from keywords."""
        key = (symbol.symbol_name(), symbol.symbol_type())
        if key not in self.spellings:
            stem = re.sub(r"\W+", "_", key[0].removeprefix(smt.FUNCTION), flags=re.ASCII)[:48]
            self.spellings[key] = f"{stem if stem[:1].isalpha() else 'v' + stem}!{len(self.spellings)}"
        return self.spellings[key]


def _constants(script: _Script) -> dict[str, Constant]:
    constants = {
        spelling: Constant(symbol.symbol_name(), _default(sort))
        for spelling, symbol in script.free.items()
        if not (sort := symbol.symbol_type()).is_function_type() and not sort.is_array_type()
    }
    if len({constant.name for constant in constants.values()}) < len(constants):
        raise TypeError("two constants of one query have the same name and different sorts")
    return constants


def _default(sort: Sort) -> Value:
    return False if sort.is_bool_type() else Fraction(0) if sort.is_real_type() else 0


class _Printer(SmtDagPrinter):  # type: ignore[misc]
    """One `let` for each node. Only the nesting of quantifiers recurses."""

    def __init__(self, script: _Script, bound: frozenset[str]) -> None:
        super().__init__(script.body)
        self.script = script
        self.bound = bound

    def print(self, formula: Formula) -> None:
        self.write(self.iter_walk(formula))
        self.write(")" * self.openings)
        self.script.nodes.extend(self.memoization)

    def _new_symbol(self) -> str:
        return f"?{next(self.script.lets)}"

    def walk_symbol(self, formula: Formula, **_: object) -> str:
        spelling = self.script.spell(formula)
        if spelling not in self.bound:
            self.script.free[spelling] = formula
        return spelling

    def walk_function(self, formula: Formula, args: Sequence[str], **_: object) -> str:
        function = formula.function_name()
        name = function.symbol_name()
        head = name.removeprefix(smt.OPERATOR) if name.startswith(smt.OPERATOR) else self.walk_symbol(function)
        return str(self.walk_nary(formula, args, head))

    def walk_real_constant(self, formula: Formula, **_: object) -> str:
        value = formula.constant_value()
        magnitude = f"{abs(value.numerator)}.0"
        if value.denominator != 1:
            magnitude = f"(/ {magnitude} {value.denominator}.0)"
        return f"(- {magnitude})" if value < 0 else magnitude

    def walk_div(self, formula: Formula, args: Sequence[str]) -> str:
        if not smt.sort_of(formula).is_real_type():
            raise TypeError("divide integers with formulas.div")
        return str(self.walk_nary(formula, args, "/"))

    def walk_pow(self, formula: Formula, args: Sequence[str]) -> str:
        raise TypeError("SMT-LIB has no power: write it as a product")

    def _walk_quantifier(self, operator: str, formula: Formula, args: None) -> str:
        name = self._new_symbol()
        variables = {self.script.spell(v): v.symbol_type().as_smtlib(False) for v in formula.quantifier_vars()}
        binders = " ".join(f"({variable} {sort})" for variable, sort in variables.items())
        self.openings += 1
        self.write(f"(let (({name} ({operator} ({binders}) ")
        _Printer(self.script, self.bound.union(variables)).print(formula.arg(0))
        self.write("))) ")
        return name
