"""Lemma packs."""
