"""Parts of the domain: whether conditions on the sizes can hold, and their plainest description."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from equikern.frontends.tensors import indices
from equikern.ir.source import Stuck
from equikern.ir.tensor import Apply, Expr, Number, Size, dtype_of, evaluate, show, walk, whole
from equikern.ir.types import TRUTH

Sizes = Mapping[str, Sequence[int]]
Point = dict[str, int]
Cube = tuple[Expr, ...]  # conditions that all hold

QUERY_MS = 10_000


def negated(condition: Expr) -> Expr:
    match condition:
        case Apply("not", (inner,)):
            return inner
        case Apply("lt" | "le" as function, (left, right)):
            return Apply("le" if function == "lt" else "lt", (right, left), TRUTH)
    return Apply("not", (condition,), TRUTH)


def _joined(function: str, conditions: Iterable[Expr]) -> Expr:
    start: Expr = Number(int(function == "and"), TRUTH)
    return functools.reduce(lambda left, right: Apply(function, (left, right), TRUTH), conditions, start)


def outside(cubes: Iterable[Cube]) -> Expr:
    return negated(_joined("or", (_joined("and", cube) for cube in cubes)))


def _names(conditions: Iterable[Expr]) -> set[str]:
    return {part.name for part in walk(conditions) if isinstance(part, Size)}


class Domain:
    """Each size runs through a `range`, or has one value."""

    def __init__(self, sizes: Sizes, assume: Sequence[Expr]) -> None:
        self.sizes, self.assume = sizes, tuple(assume)
        self._answers: dict[frozenset[Expr], Point | None] = {}
        self._points = [{name: values[end] for name, values in sizes.items()} for end in (-1, 0)]

    def point(self, *conditions: Expr) -> Point | None:
        """Sizes at which the conditions hold. None is a proof that there are none."""
        wanted = (*conditions, *self.assume)
        if (key := frozenset(wanted)) not in self._answers:
            found = next((p for p in self._points if all(evaluate(condition, p) for condition in wanted)), None)
            if found is None and any(len(values) > 1 for values in self.sizes.values()):
                found = _solve(self.sizes, wanted)
                self._points += [found] if found else []
            self._answers[key] = found
        return self._answers[key]

    def simplified(self, cubes: Sequence[Cube]) -> list[Cube]:
        """The same union, in fewer conditions."""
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

    def narrowed(self, cube: Cube) -> tuple[Sizes, Cube]:
        """Ranges in place of the conditions that only bound a size."""
        sizes, rest = dict(self.sizes), list(cube)
        for name in sorted(_names(cube)):
            own = [condition for condition in cube if _names([condition]) == {name} and not _is_periodic(condition)]
            line = Domain({name: sizes[name]}, own)
            sizes[name] = range(line._end(name, upward=False), line._end(name, upward=True) + 1)
            implied = [c for c in own if Domain({name: sizes[name]}, ()).point(negated(c)) is None]
            rest = [condition for condition in rest if condition not in implied]
        return sizes, tuple(rest)

    def _end(self, name: str, upward: bool) -> int:
        """The last value in that direction that meets the assumptions."""
        step, limit = (1, self.sizes[name][-1]) if upward else (-1, self.sizes[name][0])

        def reaching(value: int) -> Point | None:
            ends = whole(value), Size(name)
            return self.point(Apply("le", ends if upward else ends[::-1], TRUTH))

        guesses = [int(part.value) for part in walk(self.assume) if isinstance(part, Number)]
        self._points += [{name: g + d} for g in guesses for d in (-1, 0, 1) if g + d in self.sizes[name]]
        best = max((p[name] for p in self._points if all(evaluate(c, p) for c in self.assume)), default=None,
                   key=lambda value: value * step)  # fmt: skip
        best = (self.point() or {})[name] if best is None else best
        while best != limit and (further := reaching(best + step)):
            middle = further[name] + step * ((abs(limit - further[name]) + 1) // 2)
            best, limit = (found[name], limit) if (found := reaching(middle)) else (further[name], middle - step)
        return best


def _is_periodic(condition: Expr) -> bool:
    return any(isinstance(part, Apply) and part.function == "mod" for part in walk([condition]))


def describe(sizes: Sizes, whole_domain: Sizes, cube: Cube) -> list[str]:
    changed = {name: values for name, values in sizes.items() if list(values[:2]) != list(whole_domain[name][:2])
               or values[-1] != whole_domain[name][-1]}  # fmt: skip
    ranges = [f"{v[0]} <= {name} <= {v[-1]}" if v[1:] else f"{name} = {v[0]}" for name, v in changed.items()]
    return [*ranges, *map(show, cube)]


def _solve(sizes: Sizes, conditions: Sequence[Expr]) -> Point | None:
    """In bit-vectors that are too wide to wrap: products and remainders of bounded sizes are easy there."""
    import z3

    width = _width(sizes, conditions)
    solver, terms = z3.SolverFor("QF_BV"), dict[Expr, Any]()
    solver.set("timeout", QUERY_MS)
    for name, values in sizes.items():
        bits = max((len(values) - 1).bit_length(), 1)
        terms[Size(name)] = z3.ZeroExt(width - bits, z3.BitVec(name, bits)) + values[0]
        solver.add(terms[Size(name)] <= values[-1])
    rules: dict[str, Callable[..., Any]] = {
        **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "eq", "lt", "le", "xor")},
        **{"and": operator.and_, "or": operator.or_, "not": operator.invert, "shr": operator.rshift, "where": z3.If},
        "mod": lambda a, b: a & (b - 1) if _is_power_of_2(b) else a % b,
        "floordiv": lambda a, b: a >> b.as_long().bit_length() - 1 if _is_power_of_2(b) else (a - a % b) / b,
        "abs": lambda a: z3.If(a < 0, -a, a),
        "minimum": lambda a, b: z3.If(a < b, a, b),
        "maximum": lambda a, b: z3.If(a < b, b, a),
    }

    def term(expr: Expr) -> Any:
        if expr not in terms:
            if dtype_of(expr).type.is_float or not (isinstance(expr, Number) or getattr(expr, "function") in rules):  # noqa: B009
                raise Stuck(f"the domain cannot be split by a condition on `{show(expr)}`")
            if isinstance(expr, Apply):
                terms[expr] = rules[expr.function](*map(term, expr.operands))
            else:
                value = int(evaluate(expr, {}))
                terms[expr] = z3.BoolVal(bool(value)) if dtype_of(expr) == TRUTH else z3.BitVecVal(value, width)
        return terms[expr]

    solver.add(*map(term, conditions))
    if (answer := solver.check()) == z3.unknown:
        raise Stuck(f"whether any sizes meet `{show(conditions[0])}` was not decided")
    if answer == z3.unsat:
        return None
    return {name: solver.model().eval(terms[Size(name)], model_completion=True).as_signed_long() for name in sizes}


def _is_power_of_2(term: Any) -> bool:
    return hasattr(term, "as_long") and term.as_long().bit_count() == 1


def _width(sizes: Sizes, conditions: Sequence[Expr]) -> int:
    @functools.cache
    def reach(expr: Expr) -> int:
        """No value of it is greater in magnitude."""
        match expr:
            case Apply("mul", (left, right)):
                return max(reach(left), 1) * max(reach(right), 1)
            case Apply(_, operands):
                return (max if expr.dtype == TRUTH else sum)([0, *map(reach, operands)]) + (expr.dtype != TRUTH)
            case Size(name):
                return max(abs(sizes[name][0]), abs(sizes[name][-1]))
        return max(abs(int(end)) for end in indices.bounds(expr))

    return max(map(reach, [*conditions, *map(Size, sizes), whole(1)])).bit_length() + 2
