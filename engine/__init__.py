"""The executor, the safety checks and the way to a verdict."""
