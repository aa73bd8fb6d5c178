"""Synchronisation: one model of ordering, the primitives that build on it, and the search through schedules."""
