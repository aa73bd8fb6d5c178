"""Rewriting terms of any depth, once for each template."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from typing import Generic, TypeVar

from equikern.ir.ops import Operation
from equikern.semantics.ieee.accuracy import exactly
from equikern.semantics.rewrite import build
from equikern.semantics.terms import Head, Input, Template, Term, node

Mode = TypeVar("Mode")
Visit = Generator[tuple[Term, Mode], Term, Term]  # yields an operand and its mode, and is sent what that became


class Rewriter(Generic[Mode]):
    """What `visit` makes of a term is kept for the whole template, so it must not depend on where the term lies."""

    def __init__(self, visit: Callable[[Term, Mode], Visit[Mode]]) -> None:
        self._visit = visit
        self._done: dict[tuple[Template, Mode], tuple[Term, Term]] = {}

    def __call__(self, term: Term, mode: Mode) -> Term:
        pending: list[tuple[Term, Mode, Visit[Mode]]] = []
        while True:
            known = self._done.get((term.template, mode))
            answer = known[1].moved(known[0], term) if known else None
            if not known:
                pending.append((term, mode, self._visit(term, mode)))
            while pending:
                origin, way, steps = pending[-1]
                try:
                    term, mode = next(steps) if answer is None else steps.send(answer)
                    break
                except StopIteration as stop:
                    answer = stop.value
                    answer.template.span = answer.template.span or origin.template.span
                    self._done[origin.template, way] = origin, answer
                    pending.pop()
            else:
                assert answer is not None
                return answer


def each(terms: tuple[Term, ...] | list[Term], mode: Mode) -> Generator[tuple[Term, Mode], Term, list[Term]]:
    """For a `visit`: what each of these terms becomes."""
    results = []
    for term in terms:
        results.append((yield term, mode))  # a comprehension cannot yield
    return results


def rebuilt(term: Term, operands: list[Term], head: Head | None = None) -> Term:
    """A term with other operands, and perhaps another head."""
    head = head or term.head
    if isinstance(head, Operation) and operands:
        return build(head, *operands)
    return node(head, operands, term.offset(head.axis) if isinstance(head, Input) else 0)


def fringe(term: Term, inside: Callable[[Term], bool], distinct: bool = False) -> Iterator[Term]:
    """The operands of a tree of like operations, of which `term` is the root."""
    pending, seen = list(term.operands), set()
    while pending:
        if (operand := pending.pop()) in seen:
            continue
        if distinct:
            seen.add(operand)
        if inside(operand):
            pending += operand.operands
        else:
            yield operand


def exact_term(term: Term) -> Term:
    """The term with no float operation rounding."""

    def visit(x: Term, mode: None) -> Visit[None]:
        head, operands = x.head, (yield from each(x.operands, mode))
        if isinstance(head, Operation) and head.op.is_float:
            return node(exactly(head), operands)
        return rebuilt(x, operands) if operands else x

    return Rewriter(visit)(term, None)
