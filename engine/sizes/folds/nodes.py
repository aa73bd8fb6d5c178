"""The reading of single nodes, where sizes are in the digits of a case and some subterms have been read already."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from equikern.engine.sizes.cases import SizedCase
from equikern.engine.sizes.folds.survey import survey
from equikern.ir.ops import Op, Operation
from equikern.ir.types import I64
from equikern.semantics.affine import Affine
from equikern.semantics.real import forms
from equikern.semantics.real.extended import Real
from equikern.semantics.real.forms import Value
from equikern.semantics.real.reading import Reader
from equikern.semantics.rewrite import op_of
from equikern.semantics.symbols import Poly, Symbol
from equikern.semantics.terms import Index, Template, Term, generic, node, templates_below


class NodeReader(Reader):
    def __init__(self, reader: Reader, case: SizedCase) -> None:
        super().__init__(reader.do, reader.literals, reader.domain, reader.implies, reader.spend)
        self.case = case

    def _index(self, head: Index) -> Value:
        return super()._index(evolve(head, poly=self.case.expanded(Affine.of_poly(head.poly)).at(0)))

    def number(self, polynomial: Poly) -> Value:
        return self._index(Index(I64, polynomial))

    def symbol(self, symbol: Symbol) -> Term:
        return node(Index(I64, (((symbol,), 1),)))

    def is_plain(self, template: Template) -> bool:
        return survey(template).is_plain(self.domain.buffers)

    def whole(self, term: Term) -> Real | None:
        """A subterm as the prover reads it, if it is plain and has no side condition."""
        if not self.is_plain(term.template):
            return None
        real = self.read(term)
        return None if term.template in self._owed else _plain(real)

    def step(self, term: Term, operands: Sequence[Real]) -> Real | None:
        """A node that `is_real`, from its operands, if their ranges meet its side conditions."""
        self.do.owed = []
        if op_of(term) is Op.SELECT:
            real = self.do.select(operands[0].value, operands[1], operands[2])
        elif op_of(term) in (Op.POPCOUNT, Op.EQ) and not self.is_plain(term.template):
            assert isinstance(term.head, Operation)  # as a ballot its votes would be read afresh, without their totals
            real = Real(self.wholes.operate(term.head, [x.value for x in operands], term.operands[0].type.bits))
        else:
            real = self._compute(term, list(operands))
        return None if self.do.owed else _plain(real)

    def product(self, a: Real, b: Real) -> Real | None:
        self.do.owed = []
        real = self.do.multiply(a, b)
        return None if self.do.owed else real

    def with_ranges(self, expression: Term) -> Term:
        """An expression whose reads have been moved, once their ranges are known."""
        for template in templates_below([expression.template], forms.kind_of):  # type: ignore[arg-type]
            if not forms.kind_of(template):
                self.read(generic(template))
        return expression

    def standing_for(self, value: Value) -> Term:
        """A term that is read as the value."""
        term = forms.apply("read", value)[1]
        self._values[term.template] = forms.relative(value, term.shift)
        return term


def is_real(term: Term) -> bool:
    """Whether a node's value follows from those of its operands, and not from their bits."""
    head, template = term.head, term.template
    if not isinstance(head, Operation) or head.op is Op.CALL:
        return False
    if head.op is Op.SELECT or head.op.is_float:
        return True
    floats = [part.type.is_float for part in (template, *template.children)]
    return all(floats) if head.op is Op.COPY else bool(template.children) and not any(floats)


def _plain(real: Real) -> Real | None:
    """None for a value that is infinite on some inputs only."""
    return None if real.sign and real.finite != forms.ZERO else real
