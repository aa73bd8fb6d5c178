"""Conditions on floats, put to the solvers in IEEE arithmetic."""

from __future__ import annotations

from equikern.engine.floats.sweep import ask
from equikern.semantics.domain import Domain
from equikern.semantics.evaluate import Point
from equikern.semantics.ieee.canonical import Canonical, variants
from equikern.semantics.proof import Proof
from equikern.semantics.terms import FALSE, TRUE, Term

_ANY_DEVICE = "any"  # so that nothing is assumed of its matrix unit


def candidate(condition: Term, domain: Domain, proof: Proof, seconds: float) -> Point | None:
    """A point at which the condition may hold. None is a proof that it never does, however products are fused."""
    ways = variants(Canonical(_ANY_DEVICE)(condition))
    return next(filter(None, (ask(way, FALSE, TRUE, domain, proof, _ANY_DEVICE, seconds) for way in ways)), None)
