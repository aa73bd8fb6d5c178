"""What the engine answers."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from typing import TYPE_CHECKING

from attrs import field, frozen

from equikern.ir.source import Span

if TYPE_CHECKING:
    from equikern.semantics.inputs import Inputs


class Kind(enum.Enum):
    PROVED = "PROVED"
    COUNTEREXAMPLE = "COUNTEREXAMPLE"
    UNSAFE = "UNSAFE"
    OVERFLOW = "OVERFLOW"
    IMPRECISE = "IMPRECISE"
    VACUOUS = "VACUOUS"
    UNKNOWN = "UNKNOWN"


@frozen
class Event:
    """One step on the way to a fault: this thread does that, there."""

    block: tuple[int, int, int]
    thread: tuple[int, int, int]
    action: str
    span: Span
    leads: bool = False  # it only sets the scene, and is no part of the fault


@frozen
class Mismatch:
    """The element at which a counterexample shows. Under bits, `bits` holds the two values' patterns."""

    output: str
    index: tuple[int, ...]
    kernel_value: float
    spec_value: float
    bits: tuple[int, int] | None = None


@frozen
class Witness:
    sizes: Mapping[str, int]
    inputs: Inputs | None = None
    mismatch: Mismatch | None = None
    events: tuple[Event, ...] = ()  # in order; a race has its two accesses


@frozen
class Outcome:
    """`fault` is a short, stable name for what went wrong, such as "race". `notes` holds further JSON fields."""

    kind: Kind
    detail: str
    fault: str | None = None
    witness: Witness | None = None  # the minimal one
    typical: Witness | None = None
    suspect: Span | None = None
    stuck_at: str | None = None
    correct_only_when: str | None = None
    assumptions: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    notes: Mapping[str, object] = field(factory=dict)

    @property
    def failed(self) -> bool:
        return self.kind not in (Kind.PROVED, Kind.UNKNOWN)


_WORST_FIRST = (
    Kind.VACUOUS,
    Kind.OVERFLOW,
    Kind.UNSAFE,
    Kind.COUNTEREXAMPLE,
    None,
    Kind.IMPRECISE,
    Kind.UNKNOWN,
    Kind.PROVED,
)


def severity(outcome: Outcome) -> int:
    """Where several outcomes apply, the one with the least of these is reported."""
    return _WORST_FIRST.index(None if outcome.fault == "float overflow" else outcome.kind)
