"""Every way through a function whose course depends on the sizes, or on a choice such as the autotuner's.

A run has one point of the domain, which answers its questions. Where another point of its path would answer
otherwise, that point is kept for a later run, which starts with the guards and choices so far.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

from attrs import define, field

from equikern.frontends.pytorch.regions import Cube, Domain, Point, negated
from equikern.frontends.tensors import indices
from equikern.ir.source import Stuck
from equikern.ir.tensor import Apply, Exact, Expr, Number, evaluate, show, whole
from equikern.ir.types import TRUTH

T = TypeVar("T")

MAX_PATHS = 512


class Abandoned(BaseException):
    """The choices of this run are never made."""


@define
class Path:
    domain: Domain
    point: Point
    choices: tuple[int, ...] = ()  # the first ones; each later choice takes option 0
    pending: list[Path] = field(factory=list)
    guards: Cube = ()
    labels: tuple[str, ...] = ()  # of the choices made
    _known: dict[Expr, bool] = field(factory=dict)

    def holds(self, condition: Expr) -> bool:
        if condition not in self._known:
            answer = self._known[condition] = bool(evaluate(condition, self.point))
            taken = condition if answer else negated(condition)
            if not _is_plain(taken) and (other := self.domain.point(*self.guards, negated(taken))) is not None:
                self._postpone(other, self._made, negated(taken))
                self.guards += (taken,)
        return self._known[condition]

    def choose(self, options: list[str]) -> int:
        if len(self.choices) == len(self.labels):
            for other in reversed(range(1, len(options))):
                self._postpone(self.point, (*self.choices, other))
            self.choices += (0,)
        self.labels += (options[self.choices[len(self.labels)]],)
        return self._made[-1]

    @property
    def _made(self) -> tuple[int, ...]:
        return self.choices[: len(self.labels)]

    def _postpone(self, point: Point, choices: tuple[int, ...], *further: Expr) -> None:
        self.pending.append(Path(self.domain, point, choices, self.pending, (*self.guards, *further)))


_running = [Path(Domain({}, ()), {})]


def _is_plain(condition: Expr) -> bool:
    """Whether bounds alone show that it holds throughout."""
    match condition:
        case Apply("le", (left, right)):
            return indices.at_most(left, right)
        case Apply("lt", (left, right)):
            return indices.at_most(indices.add(left, indices.ONE), right)
        case Apply("eq", (left, right)):
            return indices.sub(left, right) == indices.ZERO
        case Apply("not", (Apply("eq", ends),)):
            return _is_plain(Apply("lt", ends, TRUTH)) or _is_plain(Apply("lt", ends[::-1], TRUTH))
    return isinstance(condition, Number)


def current() -> Path:
    return _running[-1]


def holds(condition: Expr) -> bool:
    return current().holds(condition)


def same(left: Expr, right: Expr) -> bool:
    return left == right or holds(Apply("eq", (left, right), TRUTH))


def example(expr: Expr) -> Exact:
    """Its value at this run's point. Nothing that is recorded may depend on that."""
    return evaluate(expr, current().point)


def pinned(expr: Expr) -> int:
    """Its value, which then holds for the rest of the run."""
    same(expr, whole(value := int(example(expr))))
    return value


def explore(domain: Domain, start: Point, run: Callable[[], T]) -> Iterator[tuple[Path, T]]:
    pending: list[Path] = []
    pending.append(Path(domain, start, pending=pending))
    for _ in range(MAX_PATHS):
        _running.append(path := pending.pop())
        try:
            yield path, run()
        except Abandoned:
            pass
        finally:
            _running.pop()
        if not pending:
            return
    cause = f"`{show(path.guards[-1])}`" if path.guards else path.labels[-1]
    raise Stuck(f"the wrapper goes more than {MAX_PATHS} ways within the domain, such as by {cause}")
