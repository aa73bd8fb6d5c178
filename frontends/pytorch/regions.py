"""Parts of the domain: whether conditions on the sizes can hold, and their plainest description."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from equikern.ir.source import Stuck
from equikern.ir.tensor import Apply, Expr, Number, Size, dtype_of, evaluate, show, walk, whole
from equikern.ir.types import TRUTH

Sizes = Mapping[str, Sequence[int]]
Point = dict[str, int]
Cube = tuple[Expr, ...]  # conditions that all hold

QUERY_MS = 10_000


class Region(NamedTuple):
    sizes: Sizes
    conditions: Cube

    def joined(self, other: Region) -> Region | None:
        """Their union, if they differ only in one size's range and those ranges meet."""
        differing = [name for name, values in self.sizes.items() if values != other.sizes[name]]
        if len(differing) != 1 or set(self.conditions) != set(other.conditions):
            return None
        low, high = sorted((each.sizes[differing[0]] for each in (self, other)), key=lambda values: values[0])
        union = {**self.sizes, differing[0]: range(low[0], max(low[-1], high[-1]) + 1)}
        return Region(union, self.conditions) if high[0] <= low[-1] + 1 else None

    def describe(self, everything: Sizes) -> list[str]:
        narrowed = {name: values for name, values in self.sizes.items() if len(values) < len(everything[name])}
        ranges = [f"{v[0]} <= {name} <= {v[-1]}" if v[1:] else f"{name} = {v[0]}" for name, v in narrowed.items()]
        return [*ranges, *map(show, self.conditions)]


def negated(condition: Expr) -> Expr:
    match condition:
        case Apply("not", (inner,)):
            return inner
        case Apply("lt" | "le" as function, (left, right)):
            return Apply("le" if function == "lt" else "lt", (right, left), TRUTH)
    return Apply("not", (condition,), TRUTH)


def _folded(function: str, conditions: Iterable[Expr]) -> Expr:
    start: Expr = Number(int(function == "and"), TRUTH)
    return functools.reduce(lambda left, right: Apply(function, (left, right), TRUTH), conditions, start)


def outside(cubes: Iterable[Cube]) -> Expr:
    return negated(_folded("or", (_folded("and", cube) for cube in cubes)))


def _bounded_by(condition: Expr) -> str | None:
    """The one size in a condition, unless the condition comes round again along it."""
    parts = list(walk([condition]))
    names = {part.name for part in parts if isinstance(part, Size)}
    periodic = any(isinstance(part, Apply) and part.function == "mod" for part in parts)
    return names.pop() if len(names) == 1 and not periodic else None


class Domain:
    """Each size runs through a `range`, or has one value."""

    def __init__(self, sizes: Sizes, assume: Sequence[Expr]) -> None:
        self.sizes, self.assume = sizes, tuple(assume)
        self._answers: dict[frozenset[Expr], Point | None] = {}
        self._points = [{name: values[end] for name, values in sizes.items()} for end in (-1, 0)]
        self._holds = functools.cache(lambda condition, n: evaluate(condition, self._points[n]))
        self._encoding = functools.cache(functools.partial(_Encoding, sizes))

    def point(self, *conditions: Expr) -> Point | None:
        """Sizes at which the conditions hold. None is a proof that there are none."""
        wanted = (*self.assume, *conditions)
        if (key := frozenset(wanted)) not in self._answers:
            found = next((p for n, p in enumerate(self._points) if all(self._holds(c, n) for c in wanted)), None)
            if found is None and any(len(values) > 1 for values in self.sizes.values()):
                reach = max(_reach(part, tuple(self.sizes.items())) for part in (*wanted, *map(Size, self.sizes)))
                found = self._encoding((reach.bit_length() + 17) // 16 * 16).solve(wanted)
                self._points += [found] if found else []
            self._answers[key] = found
        return self._answers[key]

    def regions(self, cubes: Sequence[Cube]) -> list[Region]:
        """The same union, in few regions with few conditions."""
        result: list[Region] = []
        for region in sorted(map(self._narrowed, self._widened(cubes)), key=lambda r: [v[0] for v in r.sizes.values()]):
            for n, earlier in enumerate(result):
                if union := earlier.joined(region):
                    result[n] = union
                    break
            else:
                result.append(region)
        return result

    def _widened(self, cubes: Sequence[Cube]) -> list[Cube]:
        """Each loses the conditions without which it still lies within the union."""
        beyond, result = outside(cubes), list[Cube]()
        for cube in cubes:
            if result and self.point(*cube, outside(result)) is None:
                continue
            for condition in cube:
                rest = tuple(other for other in cube if other is not condition)
                if self.point(*rest, beyond) is None:
                    cube = rest
            result = [other for other in result if self.point(*other, outside([cube])) is not None] + [cube]
        return result

    def _narrowed(self, cube: Cube) -> Region:
        """With ranges in place of the conditions that only bound a size."""
        sizes, rest = dict(self.sizes), list(cube)
        for name in sizes:
            if own := [condition for condition in cube if _bounded_by(condition) == name]:
                line = Domain({name: sizes[name]}, own)
                sizes[name] = range(line._end(name, -1), line._end(name, 1) + 1)
                within = Domain({name: sizes[name]}, ())
                rest = [c for c in rest if c not in own or within.point(negated(c)) is not None]
        return Region(sizes, tuple(rest))

    def _end(self, name: str, step: int) -> int:
        """The last value in that direction that meets the assumptions. It is mostly beside one of their numbers."""
        values = self.sizes[name]
        numbers = (int(part.value) for part in walk(self.assume) if isinstance(part, Number))
        guesses = {values[0], values[-1], *(n + d for n in numbers for d in (-1, 0, 1) if n + d in values)}
        met = [guess for guess in guesses if all(evaluate(condition, {name: guess}) for condition in self.assume)]
        best = max(met, key=lambda value: value * step) if met else (self.point() or {})[name]
        limit = values[-1 if step > 0 else 0]
        probe = best + step
        while best != limit:
            found = self.point(Apply("le", (whole(probe), Size(name))[::step], TRUTH))
            best, limit = (found[name], limit) if found else (best, probe - step)
            probe = best + step * ((abs(limit - best) + 1) // 2)
        return best


@functools.cache
def _reach(expr: Expr, sizes: tuple[tuple[str, Sequence[int]], ...]) -> int:
    """No integer in it is greater in magnitude."""
    if isinstance(expr, Size):
        values = dict(sizes)[expr.name]
        return max(abs(values[0]), abs(values[-1]), 1)
    if dtype_of(expr).type.is_float or not isinstance(expr, Apply | Number):
        raise Stuck(f"the domain cannot be split by a condition on `{show(expr)}`")
    if isinstance(expr, Number):
        return max(abs(int(expr.value)), 1)
    reaches = [_reach(operand, sizes) for operand in expr.operands]
    return (
        max(reaches) if expr.dtype == TRUTH else reaches[0] * reaches[1] if expr.function == "mul" else 2 * sum(reaches)
    )


class _Encoding:
    """In bit-vectors that are too wide to wrap: products and remainders of bounded sizes are easy there."""

    def __init__(self, sizes: Sizes, width: int) -> None:
        import z3

        self._z3, self._sizes, self._width = z3, sizes, width
        self._terms: dict[Expr, Any] = {}
        self._ranges = []
        for name, values in sizes.items():
            bits = max((len(values) - 1).bit_length(), 1)
            above = z3.ZeroExt(width - bits, z3.BitVec(name, bits))
            self._terms[Size(name)] = above + values[0]
            self._ranges.append(above < len(values))
        self._rules: dict[str, Callable[..., Any]] = {
            **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "eq", "lt", "le", "xor")},
            **{"and": operator.and_, "or": operator.or_, "not": operator.invert, "where": z3.If},
            "mod": lambda a, b: a & (b - 1) if _is_power_of_2(b) else a % b,
            "floordiv": lambda a, b: a >> b.as_long().bit_length() - 1 if _is_power_of_2(b) else (a - a % b) / b,
            "abs": lambda a: z3.If(a < 0, -a, a),
            "minimum": lambda a, b: z3.If(a < b, a, b),
            "maximum": lambda a, b: z3.If(a < b, b, a),
        }

    def _term(self, expr: Expr) -> Any:
        if expr not in self._terms:
            if isinstance(expr, Number):
                is_truth, value = expr.dtype == TRUTH, int(expr.value)
                self._terms[expr] = self._z3.BoolVal(value) if is_truth else self._z3.BitVecVal(value, self._width)
            elif isinstance(expr, Apply) and expr.function in self._rules:
                self._terms[expr] = self._rules[expr.function](*map(self._term, expr.operands))
            else:
                raise Stuck(f"the domain cannot be split by a condition on `{show(expr)}`")
        return self._terms[expr]

    def solve(self, conditions: Sequence[Expr]) -> Point | None:
        solver = self._z3.SolverFor("QF_BV")
        solver.set("timeout", QUERY_MS)
        solver.add(*self._ranges, *map(self._term, conditions))
        if (answer := solver.check()) == self._z3.unknown:
            raise Stuck(f"whether any sizes meet `{show(conditions[-1])}` was not decided")
        if answer == self._z3.unsat:
            return None
        model = solver.model()
        return {name: model.eval(self._term(Size(name)), True).as_signed_long() for name in self._sizes}


def _is_power_of_2(term: Any) -> bool:
    return hasattr(term, "as_long") and term.as_signed_long() > 0 and term.as_long().bit_count() == 1
