"""Choices on data between two partial results, as where an online softmax rescales the one with the lesser maximum."""

from __future__ import annotations

from equikern.engine.sizes.folds.gather import Gatherer
from equikern.engine.sizes.folds.points import Mask, Piecewise, together
from equikern.engine.sizes.folds.survey import ORDERS, survey
from equikern.ir.ops import Op
from equikern.semantics.memo import table
from equikern.semantics.real import forms
from equikern.semantics.real.constants import ln2
from equikern.semantics.real.extended import Real
from equikern.semantics.real.forms import ONE, Value, factors, multiply, negated
from equikern.semantics.real.laws import Law
from equikern.semantics.real.reading import FORK_DEPTH
from equikern.semantics.real.signs import reachable
from equikern.semantics.rewrite import op_of, plain
from equikern.semantics.terms import Input, Template, Term, generic, node, rank, templates_below

_changed: dict[Template, Term] = table()


def compared(select: Term) -> tuple[Term, ...]:
    """The lesser and the greater of two floats where a choice by their order takes its first arm, or nothing."""
    if op_of(select) is Op.SELECT and op_of(test := select.operands[0]) in ORDERS:
        return test.operands
    return ()


def hoisted(root: Term) -> Term:
    """With `hi.d + lo.d * exp(lo.m - hi.m)`, where one comparison chose hi and lo, as one choice between two sums."""

    def new(term: Term) -> Term:
        return _changed[term.template].moved(generic(term.template), term) if term.template in _changed else term

    def is_open(template: Template) -> bool:
        return template not in _changed and survey(template).orders and not isinstance(template.head, Input)

    for template in filter(is_open, templates_below([root.template], is_open)):
        term = node(template.head, [new(part) for part in generic(template).operands])
        if op_of(term) in (Op.FADD, Op.FMA):
            choices = {select.operands for select in _selects(term, FORK_DEPTH)}
            if tests := [test for test, a, b in choices if (test, b, a) in choices]:
                test = max(tests, key=rank)
                arms = [_given(term, test, arm, FORK_DEPTH) for arm in (1, 2)]
                term = node(plain(Op.SELECT, term.type), (test, *arms))
        _changed[template] = term
    return new(root)


def _selects(term: Term, depth: int) -> set[Term]:
    if op_of(term) is Op.SELECT:
        return {term} if compared(term) else set()
    return set().union(*(_selects(part, depth - 1) for part in term.operands if depth and op_of(term)))


def _given(term: Term, test: Term, arm: int, depth: int) -> Term:
    if op_of(term) is Op.SELECT:
        return term.operands[arm] if term.operands[0] == test else term
    if not depth or not op_of(term):
        return term
    return node(term.head, [_given(part, test, arm, depth - 1) for part in term.operands])


def chosen(gather: Gatherer, low: Value, high: Value, a: Value, b: Value, mask: Mask) -> Piecewise | None:
    """`low < high ? a : b`, if that is the greater of the two, or the lesser, or one sum under the greater as shift."""
    values = gather.values
    if (a, b) == (high, low):
        return gather.maximum([(mask, a), (mask, b)], mask)
    if (a, b) == (low, high):
        greatest = gather.maximum([(mask, negated(a)), (mask, negated(b))], mask)
        return [(where, real and values.nodes.do.negate(real)) for where, real in greatest]
    shifted = [value for value in (a, b) if forms.EXP in (forms.kind_of(t.template) for t in reachable(value[1], True))]
    if not shifted or not values.algebra.laws(Law.CHOSEN_SHIFT) or not values.algebra.laws(Law.RUNNING_MAXIMUM):
        return None

    def under(value: Value, shift: Value, unit: Value) -> Value:
        return values.identified(values.normal(multiply(value, values.algebra.exp(multiply(shift, unit)))), mask)

    for unit in dict.fromkeys([ONE, ln2(), *(negated(m) for m in (*multiples(high, a), *multiples(low, b)))]):
        sums = under(a, high, unit), under(b, low, unit)
        left, right = (gather.sum([(mask, total)], mask) for total in sums)
        if not all(x and y and values.same(x.value, y.value, cell) for cell, (x, y) in together(mask, (left, right))):
            continue
        return [
            (where & cell, Real(under(total.value, negated(shift.value), unit)) if total and shift else None)
            for where, shift in gather.maximum([(mask, low), (mask, high)], mask)
            for cell, total in left
            if where & cell
        ]
    return None


def multiples(atom: Value, value: Value) -> list[Value]:
    """Those of an atom that a value has in its exponents, as of a running maximum in units of log 2."""
    found = []
    for term in reachable(value[1], guarded=True):
        for factor, power in factors(term).items() if forms.kind_of(term.template) == forms.PRODUCT else ():
            if forms.kind_of(factor.template) == forms.EXP:
                scale, exponent = forms.arguments(factor)[0]
                if factors(exponent).get(atom[1]) == 1:
                    found.append((forms.quotient(scale * power, atom[0]), forms.product(exponent, atom[1], -1)))
    return found
