"""Statements about real numbers, written as Python expressions. They are parsed and never run."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from equikern.ir.source import InputError, Span

MAX_LENGTH = 2000
MAX_POWER = 16
MAX_DEPTH = 64
TRANSCENDENTAL = ("exp", "log", "sqrt", "tanh", "erf", "sin", "cos")


class Expr(NamedTuple):
    """An operator over operands, or with none a "variable" or "number" that `leaf` gives."""

    operator: str
    operands: tuple[Expr, ...] = ()
    leaf: Any = None


# By operator, what it takes and gives: n for a number, t for a truth.
_SORTS = {
    **dict.fromkeys(("+", "-", "*", "/", "maximum", "minimum"), ("nn", "n")),
    **dict.fromkeys((*TRANSCENDENTAL, "abs", "negative"), ("n", "n")),
    **dict.fromkeys(("==", "<", "<="), ("nn", "t")),
    **dict.fromkeys(("and", "or"), ("tt", "t")),
    **dict.fromkeys(("variable", "number", "pi"), ("", "n")),
    "not": ("t", "t"),
    "where": ("tnn", "n"),
}
_OPERATORS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "and", ast.Or: "or"}
_OPERATORS |= {ast.USub: "negative", ast.Not: "not", ast.Eq: "==", ast.Lt: "<", ast.LtE: "<="}
_MIRRORED: dict[type, str] = {ast.Gt: "<", ast.GtE: "<="}
_DEFINED = {
    "exp2": "exp(a * log(2))",
    "log2": "log(a) / log(2)",
    "expm1": "exp(a) - 1",
    "log1p": "log(1 + a)",
    "rsqrt": "1 / sqrt(a)",
    "sigmoid": "1 / (1 + exp(-a))",
    "silu": "a / (1 + exp(-a))",
    "relu": "maximum(a, 0)",
}
FUNCTIONS = (*TRANSCENDENTAL, "abs", "maximum", "minimum", "where", *_DEFINED)


def parse(text: str, span: Span | None = None, truth: bool = True) -> Expr:
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it has more than {MAX_LENGTH} characters")
        source = " ".join(text.split())
        expr = _Reader(source).read(ast.parse(source, mode="eval").body)
        if _SORTS[expr.operator][1] != "nt"[truth]:
            raise ValueError("a comparison is wanted" if truth else "a number is wanted")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else str(error) or "it is nested too deeply"
        raise InputError(f"cannot read {text[:80]!r}: {reason}", span) from None
    return expr


class _Reader(NamedTuple):
    source: str

    def read(self, node: ast.expr) -> Expr:
        match node:
            case ast.Name("pi"):
                return Expr("pi")
            case ast.Name(name) if name not in (*FUNCTIONS, "inf"):
                return Expr("variable", leaf=name)
            case ast.Constant(value) if type(value) is int:
                return number(value)
            case ast.Constant(float(value)) if value == 0 or 1e-300 < value < 1e300:
                return number(Fraction(self._text(node).replace("_", "")) if value else 0)
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(power))) if 1 <= power <= MAX_POWER:
                return functools.reduce(functools.partial(make, "*"), [self.read(base)] * power)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return make(_OPERATORS[type(operator)], self.read(left), self.read(right))
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                return make(_OPERATORS[type(operator)], self.read(operand))
            case ast.BoolOp(operator, values):
                return functools.reduce(functools.partial(make, _OPERATORS[type(operator)]), map(self.read, values))
            case ast.Compare(first, operators, rest):
                sides = [self.read(side) for side in (first, *rest)]
                return functools.reduce(functools.partial(make, "and"), map(_compared, operators, sides, sides[1:]))
            case ast.Call(ast.Name(name), [argument], []) if name in _DEFINED:
                return substitute(parse(_DEFINED[name], truth=False), {"a": self.read(argument)})
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS and name not in _DEFINED:
                return make(name, *map(self.read, arguments))
        raise ValueError(f"{self._text(node)!r} is not in the language of lemmas")

    def _text(self, node: ast.expr) -> str:
        return ast.get_source_segment(self.source, node) or ""


def _compared(operator: ast.cmpop, left: Expr, right: Expr) -> Expr:
    if isinstance(operator, ast.NotEq):
        return make("not", make("==", left, right))
    if type(operator) in _MIRRORED:
        return make(_MIRRORED[type(operator)], right, left)
    if type(operator) not in _OPERATORS:
        raise ValueError("`is` and `in` are not in the language of lemmas")
    return make(_OPERATORS[type(operator)], left, right)


def number(value: int | Fraction) -> Expr:
    return Expr("number", leaf=Fraction(value))


def make(operator: str, *operands: Expr) -> Expr:
    wanted = _SORTS[operator][0]
    if "".join(_SORTS[operand.operator][1] for operand in operands) != wanted:
        sorts = ", ".join("a number" if sort == "n" else "a comparison" for sort in wanted)
        raise ValueError(f"{operator} takes {sorts}")
    expr = Expr(operator, operands)
    if sum(1 for _ in walk([expr])) > MAX_LENGTH:
        raise ValueError("it is too large once its powers are multiplied out")
    if _depth(expr) > MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    return expr


def _depth(expr: Expr) -> int:
    return 1 + max(map(_depth, expr.operands), default=0)


def walk(exprs: Sequence[Expr]) -> Iterator[Expr]:
    """Every node, from the left, parents first."""
    pending = list(reversed(exprs))
    while pending:
        yield (expr := pending.pop())
        pending += reversed(expr.operands)


def variables(exprs: Sequence[Expr]) -> list[str]:
    return list(dict.fromkeys(expr.leaf for expr in walk(exprs) if expr.operator == "variable"))


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    if expr.operator == "variable":
        return values.get(expr.leaf, expr)
    return expr._replace(operands=tuple(substitute(operand, values) for operand in expr.operands))


def fold(expr: Expr, meanings: Mapping[str, Callable[..., Any]]) -> Any:
    """An expression's value under a meaning for each operator. That of a leaf is given the leaf."""
    if expr.leaf is not None:
        return meanings[expr.operator](expr.leaf)
    return meanings[expr.operator](*(fold(operand, meanings) for operand in expr.operands))


class Claim(NamedTuple):
    """For all reals that meet every condition in `when`, the statement holds."""

    statement: Expr
    when: tuple[Expr, ...] = ()

    @property
    def variables(self) -> list[str]:
        return variables((self.statement, *self.when))

    @property
    def shape(self) -> Claim:
        """The same claim, with its variables numbered in order."""
        names = {name: Expr("variable", leaf=str(place)) for place, name in enumerate(self.variables)}
        return Claim(substitute(self.statement, names), tuple(substitute(part, names) for part in self.when))


def claim(statement: str, *when: str, span: Span | None = None) -> Claim:
    return Claim(parse(statement, span), tuple(parse(condition, span) for condition in when))
