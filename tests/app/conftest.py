import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from equikern.cli import application

TESTS = Path(__file__).parents[1]


class Project:
    """A user's folder, which is the working directory."""

    def __init__(self, root):
        self.root = root

    def copy(self, *cases):
        """Cases of the corpus's `basic`, each with the PTX and the source that it names."""
        for case in cases:
            pending = [f"{case}.toml"]
            while pending:
                copy = Path(shutil.copy(TESTS / "corpus/basic" / pending.pop(), self.root))
                pending += [word for word in copy.read_text().split('"') if word.endswith((".ptx", ".cu"))]

    def edit(self, name, old, new):
        text = Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new))

    def invoke(self, *arguments):
        """In this process, whose imports are warm."""
        return CliRunner().invoke(application(arguments[:1]), arguments, catch_exceptions=False)

    def verify(self, *arguments, command="verify"):
        done = self.invoke(command, *arguments, "--format", "json")
        return done.exit_code, json.loads(done.stdout)["results"]

    def start(self, *arguments):
        command = [sys.executable, "-m", "equikern", *arguments]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run(self, *arguments):
        """As a process of its own: the status, the output and the error output."""
        with self.start(*arguments) as process:
            out, err = process.communicate(timeout=120)
        return process.returncode, out, err


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EQUIKERN_HOME")
    return Project(tmp_path)


@pytest.fixture
def gemm(project):
    shutil.copytree(TESTS.parent / "examples/gemm", "gemm")
    return project
