"""IEEE-754 arithmetic, bit for bit."""
