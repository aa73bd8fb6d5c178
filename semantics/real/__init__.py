"""Floats as real numbers."""
