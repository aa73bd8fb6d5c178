import json
import subprocess
import sys

import pytest

SCRIPT = (
    "(set-logic QF_BV)\n(set-info :status unsat)\n(declare-const x (_ BitVec 8))\n(assert (bvult x x))\n(check-sat)\n"
)


@pytest.fixture
def equikern(tmp_path):
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries/q.smt2").write_text(SCRIPT)

    def run(*args):
        command = [sys.executable, "-m", "equikern", *map(str, args)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


def test_bench_on_a_folder_of_scripts(equikern, home):
    done = equikern("bench", "queries", "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    (query,) = json.loads(done.stdout)["queries"]
    assert list(query["runs"]) == ["bitwuzla", "z3", "cvc5", "cvc5-int", "race", "virtual best"]
    assert {run["ending"] for run in query["runs"].values()} == {"unsat"}
    assert equikern("bench", "queries", "--format", "json").stdout == done.stdout  # from the journal


def test_a_disagreement_fails_the_bench(equikern, home):
    (home / "solvers.toml").write_text('[liar]\ncommand = ["echo", "sat"]\n')
    done = equikern("bench", "queries/q.smt2", "--solvers", "bitwuzla,liar", "-o", "out")
    assert done.returncode == 1
    assert "PAR-2" in done.stdout
    (saved,) = (home / "out").glob("*.smt2")
    assert "liar says sat" in done.stderr and saved.name in done.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["bench", "queries", "--solvers", "z4"], "unknown solver 'z4'"),
        (["bench", "queries", "--timeout", "nan"], "positive"),
        (["bench", "absent.smt2"], "absent.smt2"),
        (["export", "queries", "-o", "out"], "no contract"),
    ],
)
def test_bad_usage(equikern, args, message):
    done = equikern(*args)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr
