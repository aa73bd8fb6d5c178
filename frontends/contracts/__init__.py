"""Contract files and the spec language."""
