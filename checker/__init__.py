"""Rechecks certificates."""
