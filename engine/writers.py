"""Reading what a launch left where data chose the places: each element is a choice among its possible writers."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from equikern.engine.grid import Patch, Reach, Trace, depends_on_data
from equikern.engine.problem import Problem
from equikern.engine.team import Triple
from equikern.ir.ops import Op
from equikern.ir.source import Stuck
from equikern.ir.types import BOOL, I64, integer
from equikern.semantics import lanes, rewrite, values
from equikern.semantics.affine import Affine
from equikern.semantics.cases import Case
from equikern.semantics.domain import Buffer
from equikern.semantics.lanes import Vector, route
from equikern.semantics.rewrite import plain
from equikern.semantics.substitution import instantiate, leaves, poly_of, within_data
from equikern.semantics.symbolic import Symbolic
from equikern.semantics.symbols import Kind, Poly, Symbol, poly, substitute, symbols_of
from equikern.semantics.values import KNOWN, Value

MAX_WRITERS = 1024  # that one element is a choice among


def is_scattered(patches: Sequence[Patch], tensor: str) -> bool:
    writes = ((trace, reach) for patch in patches for trace in patch.traces for reach in trace.writes(tensor))
    return any(trace.case.given or depends_on_data(reach) for trace, reach in writes)


class Writer(NamedTuple):
    """If the condition holds, these lanes' elements are those at `positions` of the reach, as this block wrote them."""

    block: _Block
    reach: Reach
    members: Vector
    positions: Vector
    condition: Value


class Writers:
    def __init__(self, problem: Problem, case: Case, patches: Sequence[Patch], buffer: Buffer) -> None:
        self._problem, self._patches, self._buffer = problem, patches, buffer
        self._semantics = Symbolic(evolve(case, splits_data=False))

    def read(self, offset: Affine, size: int, before: Value) -> Value:
        """No two writers meet, so their order does not matter."""
        value, bits = before, self._buffer.dtype.type.bits
        for writer in self.of(offset, size):
            assert writer.reach.value is not None
            new = writer.block.own(values.take(writer.reach.value, route(writer.positions)), bits)
            chosen = self._semantics.select(writer.condition, new, values.take(value, route(writer.members)), bits)
            value = values.merge(size, [(None, value), (writer.members, chosen)], bits)
        return value

    def of(self, offset: Affine, size: int) -> Iterator[Writer]:
        for count, writer in enumerate(self._all(offset + np.zeros(size, np.int64))):
            if count == MAX_WRITERS:
                raise Stuck(
                    f"which of more than {count} stores writes an element of {self._buffer.name} depends on data"
                )
            yield writer

    def _all(self, offset: Affine) -> Iterator[Writer]:
        for patch in self._patches:
            traces = [trace for trace in patch.traces if trace.writes(self._buffer.name)]
            ranges = [range(low, high + 1) for low, high in map(patch.case.limits, patch.symbols)]
            for index in itertools.product(*ranges) if traces else ():
                self._problem.proof.tick(f"finding what writes {self._buffer.name}")
                block = _Block(self._problem, self._semantics, patch, dict(zip(patch.symbols, index, strict=True)))
                for trace in traces:
                    if _may_hold(follows := block.follows(trace)):
                        for reach in trace.writes(self._buffer.name):
                            yield from self._within(block, reach, offset, follows)

    def _within(self, block: _Block, reach: Reach, offset: Affine, follows: Value) -> Iterator[Writer]:
        """Data moves a reach by multiples of some step, so an element can only be at the positions congruent to it."""
        apply, case = self._semantics.apply, self._semantics.case
        base = Affine.of_poly(substitute(reach.base, block.index))
        step, place = base.step or self._buffer.extent, block.number(reach.base)
        rest = case.divide(offset - base.offset, step)[1]
        if rest.terms:
            case.pin(rest.symbols)
        order = np.argsort(reach.offsets % step, kind="stable")
        first, after = (np.searchsorted(reach.offsets[order] % step, rest.offset, side) for side in ("left", "right"))
        for turn in range(int(np.max(after - first))):
            members = np.flatnonzero(first + turn < after)
            positions = order[first[members] + turn]
            wanted = values.of_number(offset.take(members) - reach.offsets[positions], 64)
            condition = apply(plain(Op.AND, BOOL), follows, apply(plain(Op.EQ, BOOL, I64), place, wanted))
            if _may_hold(condition):
                yield Writer(block, reach, members, positions, condition)


class _Block:
    """One block of a patch. The digits that its cases write data in become quotients and remainders again."""

    def __init__(self, problem: Problem, semantics: Symbolic, patch: Patch, symbols: Mapping[Symbol, int]) -> None:
        self._problem, self._semantics, self._patch, self._symbols = problem, semantics, patch, symbols
        self.index = {symbol: poly([((), value)]) for symbol, value in symbols.items()}

    @property
    def coordinates(self) -> Triple:
        return self._patch.team.block_at(0, self._symbols.__getitem__)

    def own(self, value: Value, bits: int) -> Value:
        heads = leaves(tuple(term.template for term in values.as_terms(value, integer(bits)).terms))
        if _has_digits({symbol for head in heads for symbol in symbols_of(poly_of(head))}):
            raise Stuck("a value that is stored where data says depends on a remainder of data")
        return instantiate(value, self._symbols, bits)

    def follows(self, trace: Trace) -> Value:
        """Whether the block's data puts it in this trace."""
        case = trace.case
        tests = [self.own(lanes.uniform(rewrite.both(*case.given)), 1) if case.given else 1]
        mentioned = {*case.bounds, *case.values, *(s for value in case.values.values() for s in symbols_of(value))}
        for symbol in sorted(symbol for symbol in mentioned if symbol.kind is Kind.DATA):
            (low, high), number = case.limits(symbol), self._value(symbol)
            tests += [self._test(Op.LT, low - 1 & I64.mask, number), self._test(Op.LT, number, high + 1 & I64.mask)]
            if symbol in case.values:
                tests.append(self._test(Op.EQ, number, self.number(case.values[symbol])))
        return functools.reduce(functools.partial(self._semantics.apply, plain(Op.AND, BOOL)), tests)

    def number(self, polynomial: Poly) -> Value:
        total: Value = 0
        for monomial, coefficient in polynomial:
            factors = [coefficient & I64.mask, *map(self._value, monomial)]
            total = self._do(Op.ADD, total, functools.reduce(functools.partial(self._do, Op.MUL), factors))
        return total

    def _value(self, symbol: Symbol) -> Value:
        if symbol in self._symbols:
            return self._symbols[symbol]
        if max(-symbol.low, symbol.high) >= 1 << 62 or symbol.kind is not Kind.DATA:
            raise Stuck(f"a store's place depends on {symbol}, which may be too large")
        if symbol.digit:
            parent, period, part = symbol.digit
            turns = -(min(parent.low, 0) // period)  # which make it positive, so that the division rounds down
            digit = self._do((Op.DIV, Op.REM)[part], self._do(Op.ADD, self._value(parent), turns * period), period)
            return digit if part else self._do(Op.SUB, digit, turns)
        buffer, initial, index = (
            self._problem.buffers[symbol.name],
            self._problem.initial,
            self.number(symbol.index or ()),
        )
        if (offset := values.as_number(index, 64)) is None:
            held = initial.read_at(self._semantics, buffer, values.as_terms(index, I64))
        else:
            held = initial.read(self._semantics, buffer, offset, 1)
        type = buffer.dtype.type
        return (
            held if type.bits == 64 else self._semantics.apply(plain(Op.EXTEND, I64, type, buffer.dtype.signed), held)
        )

    def _do(self, op: Op, a: Value, b: Value) -> Value:
        return self._semantics.apply(plain(op, I64), a, b)

    def _test(self, op: Op, a: Value, b: Value) -> Value:
        return self._semantics.apply(plain(op, BOOL, I64, signed=op is Op.LT), a, b)


def _has_digits(symbols: set[Symbol]) -> bool:
    return any(symbol.digit and symbol.kind is Kind.DATA for symbol in symbols | within_data(symbols))


def _may_hold(condition: Value) -> bool:
    return not isinstance(condition, KNOWN) or bool(np.any(condition))
