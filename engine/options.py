"""What a caller may choose about a verification."""

from __future__ import annotations

from attrs import frozen


@frozen
class Options:
    timeout: float = 60.0  # seconds for one contract
    measure: bool = False  # under tolerance: accept any finite error, and give the tightest figures
    only_sync: bool = False  # check safety alone: no output is compared, and functions that are only declared are opaque
    lemmas: tuple[str, ...] = ()  # paths of further packs
    without: tuple[str, ...] = ()  # names of packs to switch off
