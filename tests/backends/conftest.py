import pytest

from equikern.backends.pool import POOL


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EQUIKERN_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture(autouse=True, scope="module")
def _no_workers_left():
    yield
    POOL.close()
