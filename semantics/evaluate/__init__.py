"""The values of terms at points: one traversal, under a choice of arithmetic."""

from equikern.semantics.evaluate.arithmetic import Arithmetic, Bits, Doubles
from equikern.semantics.evaluate.plan import Plan, evaluate
from equikern.semantics.evaluate.point import Point

__all__ = ["Arithmetic", "Bits", "Doubles", "Plan", "Point", "evaluate"]
