"""Proofs for a range of sizes at once: the executor with sizes as symbols, and loops run for a general trip."""
