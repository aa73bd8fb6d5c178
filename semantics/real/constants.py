"""What a literal may stand for: a constant of the other side or a plain fraction, perhaps times log2(e) or ln(2)."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import gmpy2

from equikern.ir.ops import Op
from equikern.ir.types import F64
from equikern.semantics.ieee import formats
from equikern.semantics.real import forms
from equikern.semantics.real.forms import ONE, Value, arguments, factors, is_number, kind_of, multiply
from equikern.semantics.real.literals import reach, slack
from equikern.semantics.rewrite import plain
from equikern.semantics.terms import Constant, Ideal, Term, node

LARGEST_TERM = (1 << 12) - 1  # of a fraction that a literal may stand for
PLAIN = 1 << 12  # a fraction whose terms multiply to more is a worse guess than the literal itself
MAX_CONSTANTS = 64
MAX_MULTIPLIED = 12
_DIGITS = gmpy2.context(precision=256)
_FUNCTIONS: dict[object, tuple[Op, Any]] = {
    forms.SQRT: (Op.SQRT, _DIGITS.sqrt),
    forms.LOG: (Op.LOG, _DIGITS.log),
    forms.EXP: (Op.EXP, _DIGITS.exp),
}


def ln2() -> Value:
    return forms.apply(forms.LOG, forms.number(2))


class Literals:
    """One reading for each literal without its sign: that in `chosen`, else the likeliest."""

    def __init__(self, chosen: Mapping[Constant, Value]) -> None:
        self.chosen = dict(chosen)
        self.options: dict[Constant, list[Value]] = {}  # of the literals that were not chosen in advance
        self.on_other_side = False
        self._constants: dict[Value, Any] = {}  # of the other side, with their sizes
        self._taken = {(literal.type, value) for literal, value in chosen.items()}

    def offer(self, value: Value) -> None:
        """A term that reads no tensor has been met."""
        if self.on_other_side and len(self._constants) < MAX_CONSTANTS and (size := approximate(value)):
            self._constants[value if size > 0 else forms.negated(value)] = _DIGITS.abs(size)

    def read(self, literal: Constant) -> Value:
        if literal not in self.chosen:
            options = [value for value in self._options(literal) if (literal.type, value) not in self._taken]
            self.options[literal] = options
            self.chosen[literal] = options[0]
            self._taken.add((literal.type, self.chosen[literal]))
        return self.chosen[literal]

    def _options(self, literal: Constant) -> list[Value]:
        own = itself(literal)
        if not own[0]:
            return [own]
        borrowed = [value for value, size in self._borrowed() if _may_stand_for(literal, value, size)]
        if not slack(literal):
            return [own, *borrowed[:1]]
        fractions = sorted(_fractions(literal), key=lambda entry: entry[0])
        likely = [own] * (own in self._constants) + borrowed + [value for cost, value in fractions if cost <= PLAIN]
        return list(dict.fromkeys([*likely, own, *(value for _, value in fractions)]))

    def _borrowed(self) -> Iterator[tuple[Value, Any]]:
        """The other side's constants and divisors, and then what they give when it is multiplied out."""
        single = list(self._constants.items())
        single += [(forms.power(value, -1), _DIGITS.div(1, size)) for value, size in single]
        pairs = itertools.combinations(single, 2) if len(self._constants) <= MAX_MULTIPLIED else ()
        units = _units()
        for value, size in itertools.chain(single, ((multiply(a, b), _DIGITS.mul(x, y)) for (a, x), (b, y) in pairs)):
            for unit, scale in units:
                yield multiply(value, unit), _DIGITS.mul(size, scale)


def itself(literal: Constant) -> Value:
    return forms.number(_exact(literal))


@functools.lru_cache(1024)
def _exact(literal: Constant) -> Fraction:
    return Fraction(formats.exact(literal.type, literal.bits))


def _units() -> list[tuple[Value, Any]]:
    return [(unit, approximate(unit)) for unit in (ONE, forms.power(ln2(), -1), ln2())]


def _fractions(literal: Constant) -> Iterator[tuple[int, Value]]:
    """Each with a cost, which is lower for a likelier one."""
    for place, (unit, scale) in enumerate(_units()):
        rest = _exact(literal) / Fraction(*map(int, scale.as_integer_ratio()))
        guesses = {rest.limit_denominator(bound) for bound in (16, 256, LARGEST_TERM)}
        guesses = {guess for guess in guesses if 0 < guess.numerator <= LARGEST_TERM}
        for guess in guesses | ({Fraction(1, round(1 / rest))} if rest < 1 else set()):
            value = forms.scaled(unit, forms.number(guess)[0])
            if _may_stand_for(literal, value, approximate(value)):
                cost = guess.numerator * guess.denominator
                yield (min(cost, PLAIN) if guess.numerator == 1 and not place else cost), value


def _may_stand_for(literal: Constant, value: Value, size: Any) -> bool:
    """Whether the literal is that constant, rounded, and its format cannot hold the constant itself."""
    own = _exact(literal)
    if not math.isclose(float(size), own, rel_tol=0.25):
        return False
    ideal = Fraction(*map(int, (value[0] if is_number(value) else size).as_integer_ratio()))
    if abs(ideal - own) > reach(literal):
        return False
    nearest = formats.nearest(literal.type, ideal)
    return formats.exact(literal.type, nearest) != ideal and (nearest == literal.bits or literal.type.bits >= 32)


def approximate(value: Value, depth: int = 8) -> Any:
    """A constant to 256 bits. None if it is no constant, or an unusual one."""
    scale, term = value
    kind, result = kind_of(term.template), None
    if kind == forms.PI:
        result = _DIGITS.const_pi()
    elif depth and kind in (forms.PRODUCT, forms.SUM, *_FUNCTIONS):
        weighted = [(1, atom) for atom in factors(term)] if kind == forms.PRODUCT else arguments(term)
        parts = [approximate(part, depth - 1) for part in weighted]
        if None in parts:
            return None
        if kind == forms.PRODUCT:
            result = functools.reduce(_DIGITS.mul, map(_DIGITS.pow, parts, factors(term).values()), gmpy2.mpfr(1))
        else:
            result = _DIGITS.fsum(parts) if kind == forms.SUM else _FUNCTIONS[kind][1](parts[0])
    return _DIGITS.mul(result, scale) if result is not None and gmpy2.is_finite(result) else None


def as_term(value: Value) -> Term:
    """A constant that `approximate` accepts, as a term over ideal numbers."""
    scale, term = value
    kind = kind_of(term.template)
    parts = [node(Ideal(F64, Fraction(int(scale.numerator), int(scale.denominator))))]
    if kind == forms.PRODUCT:
        for atom, power in factors(term).items():
            if kind_of(atom.template) == forms.EXP:
                parts.append(_operate(Op.EXP, as_term(forms.scaled(arguments(atom)[0], power))))
            else:
                base = as_term((1, atom))
                parts += [base if power > 0 else _operate(Op.RCP, base)] * abs(power)
    elif kind == forms.SUM:
        parts.append(functools.reduce(functools.partial(_operate, Op.FADD), map(as_term, arguments(term))))
    else:
        parts.append(
            node(Ideal(F64, "pi")) if kind == forms.PI else _operate(_FUNCTIONS[kind][0], as_term(arguments(term)[0]))
        )
    return functools.reduce(functools.partial(_operate, Op.FMUL), parts)


def _operate(op: Op, *operands: Term) -> Term:
    return node(plain(op, F64), operands)
