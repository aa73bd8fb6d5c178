"""Terms, and what each operation means."""
