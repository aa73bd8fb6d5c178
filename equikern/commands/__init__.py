"""The commands, one module each. A module has `command`: a function for typer, or a `typer.Typer` of subcommands."""

COMMANDS = (
    "verify",
    "compare",
    "init",
    "describe",
    "advise",
    "explain",
    "repro",
    "report",
    "retry",
    "spec",
    "lemma",
    "ir",
    "run",
    "doctor",
    "check",
    "export",
    "bench",
)
