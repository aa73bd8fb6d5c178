"""Contracts whose sizes are ranges or lists: which sizes to try, how to cover the rest, and when a kernel is right."""
