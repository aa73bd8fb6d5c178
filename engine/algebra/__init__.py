"""The prover over the reals: normal forms, lemmas and cases. What it cannot prove is left to the solvers."""

from equikern.engine.algebra.prover import Prover

__all__ = ["Prover"]
