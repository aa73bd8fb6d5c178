"""From a failure that has been replayed to its likely cause: an integer that wraps, or a bound that falls short."""
