"""Annotated functions as tests: those that a test module holds, and with --equikern those of every Python file."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

_ANNOTATION = "equikern.frontends.pytorch.annotation"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--equikern", action="store_true", help="verify annotated functions outside test modules too")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "equikern: the proof of an annotated function")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not parent.config.getoption("equikern") or file_path.suffix != ".py" or parent.session.isinitpath(file_path):
        return None
    is_test = any(file_path.match(pattern) for pattern in parent.config.getini("python_files"))
    if is_test or b"implements" not in file_path.read_bytes():
        return None
    return _Annotated.from_parent(parent, path=file_path)


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[pytest.Item] | None:
    return _proofs(collector, name, obj) or None


def _proofs(collector: pytest.Collector, name: str, member: object) -> list[pytest.Item]:
    if _ANNOTATION not in sys.modules or not callable(member) or not sys.modules[_ANNOTATION].of(member):
        return []
    return [Proof.from_parent(collector, name=name, function=member)]


class _Annotated(pytest.Module):
    def collect(self) -> Iterator[pytest.Item]:
        for name, member in list(vars(self.obj).items()):
            if getattr(member, "__module__", None) == self.obj.__name__:
                yield from _proofs(self, name, member)


class Proof(pytest.Item):
    """It passes and fails as `equikern verify` would, under the same policy. UNKNOWN is a skip."""

    def __init__(self, *, function: Callable[..., object], **given: Any) -> None:
        super().__init__(**given)
        self._function = function
        self.add_marker("equikern")

    def runtest(self) -> None:
        from equikern.api import verify
        from equikern.formats import text
        from equikern.results import Status, overall

        results = verify(self._function)
        report, status = "\n".join(map(text.block, results)), overall(result.status for result in results)
        if status is Status.UNKNOWN:
            pytest.skip(report)
        if status is not Status.PASS:
            pytest.fail(report, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
