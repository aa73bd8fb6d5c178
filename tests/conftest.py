import pytest


@pytest.fixture(autouse=True)
def _own_state(tmp_path_factory, monkeypatch):
    """No test reads the findings or the cache of another."""
    monkeypatch.setenv("EQUIKERN_HOME", str(tmp_path_factory.mktemp("home")))
