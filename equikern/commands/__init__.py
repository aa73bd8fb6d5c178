"""The commands, one module each. A module has `command`: a function for typer, or a `typer.Typer` of subcommands."""

COMMANDS = (
    "verify",
    "init",
    "advise",
    "explain",
    "repro",
    "report",
    "retry",
    "lemma",
    "ir",
    "run",
    "doctor",
    "export",
    "bench",
)
