"""Terms as formulas for the solvers."""
