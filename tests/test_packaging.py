"""A wheel, and an install from git, each run the demo outside the checkout."""

import json
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=True, timeout=300, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit of its own, so that a build leaves nothing in the checkout."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", "--", ":!tests", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(route, repository, tmp_path):
    source = f"git+{repository.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    # The dependencies are borrowed. A path in a .pth file does not bring along the editable install that lies there.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        "--no-compile",
        source,
    )
    shutil.copytree(ROOT / "examples/gemm", tmp_path / "gemm")

    engine = run(python, "-c", "import equikern.engine as engine; print(engine.__file__)", cwd=tmp_path).stdout
    command = [tmp_path / "env/bin/equikern", "verify", "gemm", "--format", "json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert engine.startswith(str(packages))
    kinds = {Path(result["contract"]).stem: result["kind"] for result in json.loads(done.stdout)["results"]}
    assert kinds == {"tiled": "PROVED", "wrong_tile_count": "COUNTEREXAMPLE", "missing_barrier": "UNSAFE"}
    assert done.returncode == 1
    assert run(tmp_path / "env/bin/equikern", "report", cwd=tmp_path).returncode == 0
