"""Terms as numbered lines of text, in which a goal reads the same from one run to the next."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Sequence

from equikern.checker.certificate import Step
from equikern.ir.ops import Flag, Layout, Operation
from equikern.semantics.domain import Buffer, Domain
from equikern.semantics.symbols import Poly, Symbol
from equikern.semantics.terms import (
    Constant,
    Dot,
    Fold,
    Head,
    Ideal,
    Index,
    Input,
    Recurrence,
    Template,
    Term,
    axes,
    generic,
)

Goal = tuple[Term, Term, Term]  # kernel, other, given


class Lines:
    """Each line once. One that is not among those it started with gets a number that they do not use."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = list(lines)
        self._numbers = {line: number for number, line in enumerate(self.lines)}

    def number(self, line: str) -> int:
        if line not in self._numbers:
            self._numbers[line] = len(self.lines)
            self.lines.append(line)
        return self._numbers[line]


class Table:
    """It writes the terms of one run of the executor."""

    def __init__(self, heads: Lines, nodes: Lines) -> None:
        self._heads, self._nodes = heads, nodes
        self._numbers: dict[Template, int] = {}
        self._names: dict[Symbol, str] = {}
        self._namesakes = Counter[str]()
        self._head_number = functools.cache(lambda head: self._heads.number(self._head(head)))

    def step(self, relation: str, goals: Sequence[Goal], domain: Domain) -> Step:
        for goal in goals:
            self._enter([term.template for term in goal])
        written = [" ".join(map(self._reference, goal)) for goal in goals]
        bounds = [f"{low} <= {self._symbol(symbol)} <= {high}" for symbol, (low, high) in domain.bounds.items()]
        return Step(relation, [*map(_tensor, domain.buffers.values()), *bounds], written)

    def _enter(self, pending: list[Template]) -> None:
        while pending:
            template = pending[-1]
            if missing := [child for child in template.children if child not in self._numbers]:
                pending += missing
            elif pending.pop() not in self._numbers:
                words = str(self._head_number(template.head)), *map(self._reference, generic(template).operands)
                self._numbers[template] = self._nodes.number(" ".join(words))

    def _reference(self, term: Term) -> str:
        shifts = (f"@{axis}{offset:+}" for axis in axes(term.template.support) if (offset := term.offset(axis)))
        return f"{self._numbers[term.template]}{''.join(shifts)}"

    def _head(self, head: Head) -> str:
        match head:
            case Operation():
                return _operation(head)
            case Constant():
                details = f"{head.bits:#x}"
            case Ideal():
                details = str(head.value)
            case Index():
                details = self._poly(head.poly)
            case Input():
                details = f"{head.tensor}@{head.axis}[{self._poly(head.base)}]{' garbage' * head.garbage}"
            case Dot():
                details = _operation(head.operation)
            case Fold():
                details = f"{self._symbol(head.index)} {_operation(head.operation)}"
            case Recurrence():
                details = self._symbol(head.index)
            case _:
                details = ""
        return f"{type(head).__name__} {head.type} {details}".rstrip()

    def _poly(self, poly: Poly) -> str:
        terms = ("*".join([str(coefficient), *map(self._symbol, monomial)]) for monomial, coefficient in poly)
        return " + ".join(terms) or "0"

    def _symbol(self, symbol: Symbol) -> str:
        if symbol not in self._names:
            index = "" if symbol.index is None else f"[{self._poly(symbol.index)}]"
            name = f"{symbol.name}{index}{{{symbol.low}..{symbol.high}}}"
            self._names[symbol] = f"{name}#{self._namesakes[name]}"
            self._namesakes[name] += 1
        return self._names[symbol]


def _operation(operation: Operation) -> str:
    data = operation.data.unit if isinstance(operation.data, Layout) else operation.data
    flags = [flag.name for flag in Flag if flag in operation.flags]
    words = operation.op.name, operation.type, operation.source, operation.rounding.value, *flags, data
    return " ".join(str(word) for word in words if word is not None)


def _tensor(buffer: Buffer) -> str:
    ends = f" from {buffer.range[0]} to {buffer.range[1]}" if buffer.range else ""
    return f"{buffer.name}@{buffer.axis}: {buffer.role.value} {buffer.dtype}{list(buffer.shape)}{ends}"
