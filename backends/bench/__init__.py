"""The laboratory: each solver alone and then the race, on the same queries."""
