"""The calls that `repro` makes of a GPU's driver, held against a stand-in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc, for cuda.h")
def test_a_repro_script_launches_through_the_driver(project):
    source = Path(__file__).with_name("fake_driver.cpp")
    subprocess.run(
        ["nvcc", "-shared", "-cudart", "none", "-Xcompiler", "-fPIC", source, "-o", "libcuda.so.1"], check=True
    )
    project.copy("vec_add")
    project.edit("vec_add.ptx", "add.f32", "sub.f32")
    project.verify(".")
    project.invoke("repro", "F-0001")
    project.edit("vec_add.toml", "args =", "shared_bytes = 64\ncluster = [2]\ncooperative = true\nargs =")

    def repro():
        environment = os.environ | {"LD_LIBRARY_PATH": str(project.root)}
        return subprocess.run([sys.executable, "repro.py"], env=environment, capture_output=True, text=True)

    assert "ran on a fake GPU\nc: 1000 of 1000 elements differ" in repro().stdout
    project.edit("vec_add.toml", '"a + b"', '"a - b"')
    assert repro().returncode == 0
    project.edit("vec_add.ptx", "sub.f32", "mul.f32")
    assert "stopped: cuModuleLoadData gave FAKE_ERROR" in repro().stdout
