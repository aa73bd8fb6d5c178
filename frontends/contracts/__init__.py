"""Contract files: TOML, with size and spec expressions in its strings."""

from equikern.frontends.contracts.loader import load

__all__ = ["load"]
