import codecs
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import equikern as ek

FIELDS = {"contract", "kernel", "verdict", "kind", "detail", "id", "witness", "suspect", "correct_only_when"}
FIELDS |= {"stuck_at", "assumptions", "lemmas", "seconds"}


def test_json_has_every_field_and_nothing_else_is_printed(project):
    project.copy("vec_add", "saxpy_unwritten_tail")
    status, out, err = project.run("verify", "vec_add.toml", "saxpy_unwritten_tail.toml", "--format", "json", "-j2")
    document = json.loads(out)
    proved, failed = document["results"]
    assert (status, err, document["schema"]) == (1, "", 1)
    assert proved.keys() >= FIELDS
    assert (proved["contract"], proved["verdict"], proved["kind"]) == ("vec_add.toml", "PASS", "PROVED")
    assert (failed["verdict"], failed["kind"], failed["id"]) == ("FAILED", "COUNTEREXAMPLE", "F-0001")
    assert failed["witness"]["index"][0] >= 1000
    assert failed["witness"]["kernel_value"] == "nan"
    assert {"x", "y"} <= np.load(failed["witness"]["inputs"]).keys()


def test_an_unreadable_input_is_an_error_and_the_others_still_run(project):
    project.copy("vec_add")
    status, results = project.verify("absent.toml", "vec_add.ptx", "vec_add.toml")
    assert (status, [result["verdict"] for result in results]) == (2, ["ERROR", "ERROR", "PASS"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "."], "no contract"),
        (["verify", "x.toml", "--solvers", "z4"], "unknown solver 'z4'"),
        (["verify", "x.toml", "--timeout", "0"], "timeout must be"),
        (["explain", "F-0007"], "no finding F-0007"),
        (["report"], "no run"),
        (["verfy"], "No such command"),
    ],
)
def test_bad_usage_names_its_cause(project, arguments, cause):
    status, out, err = project.run(*arguments)
    assert (status, out) == (2, "")
    assert cause in err and "Traceback" not in err


def test_a_race_names_both_threads_and_quotes_both_lines(gemm):
    out = gemm.invoke("verify", "gemm/missing_barrier.toml").stdout
    steps = [line for line in out.splitlines() if line.lstrip().startswith("step")]
    assert len({step.split(" of block")[0].split("thread")[1] for step in steps}) == 2
    assert "gemm/missing_barrier.cu:15  for (int k = 0;" in out
    assert "s[y][x] = " in out


def test_a_folder_stands_for_its_contracts_alone(gemm):
    Path("gemm/ruff.toml").write_text("line-length = 100\n")
    Path("gemm/helper.py").write_text("raise SystemExit\n")
    assert [result.kind for result in ek.verify("gemm")] == ["UNSAFE", "PROVED", "COUNTEREXAMPLE"]


def test_results_have_the_json_fields_as_attributes(gemm):
    (result,) = ek.verify(Path("gemm/wrong_tile_count.toml"), timeout=30)
    assert all(getattr(result, name) == result.to_json()[name] for name in FIELDS)
    assert result.witness.output == result.witness["output"] == "C"
    with pytest.raises(ek.InputError, match="nearest is 'timeout'"):
        ek.verify("gemm", timeuot=1)


@pytest.mark.parametrize(
    "save",
    [lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-16")],
    ids=["windows", "utf-16"],
)
def test_files_as_people_save_them(gemm, save):
    (clean,) = ek.verify("gemm/wrong_tile_count.toml")
    gemm.edit("gemm/wrong_tile_count.toml", '"f32"', '"torch.float32"')
    gemm.edit("gemm/wrong_tile_count.toml", 'file = "', '# für später\nfile = "..\\\\größe 核\\\\')
    for file in Path("gemm").glob("wrong*"):
        file.write_bytes(save(file.read_text()))
    Path("gemm").rename("größe 核")
    (result,) = ek.verify("größe 核/wrong_tile_count.toml")
    assert (result.detail, result.witness, result.suspect.text) == (clean.detail, clean.witness, clean.suspect.text)


def test_run_computes_on_given_inputs(project):
    project.copy("sgemm_tiled")
    a, b = np.arange(20 * 37).reshape(20, 37) % 7, np.arange(37 * 24).reshape(37, 24) % 5
    np.savez("in.npz", A=a, B=b)
    assert project.invoke("run", "sgemm_tiled.toml", "--inputs", "in.npz", "-o", "out.npz").exit_code == 0
    assert np.array_equal(np.load("out.npz")["C"], a @ b)


def test_ir_prints_the_kernel(project):
    project.copy("vec_add")
    assert "vec_add" in project.invoke("ir", "vec_add.ptx").stdout


def test_doctor_tries_each_solver(project):
    done = project.invoke("doctor")
    assert (done.exit_code, done.stdout.count(": works")) == (0, 3)


def test_the_shell_can_complete_a_command():
    asking = {"_EQUIKERN_COMPLETE": "complete_bash", "COMP_WORDS": "equikern re", "COMP_CWORD": "1"}
    done = subprocess.run([sys.executable, "-m", "equikern"], env=os.environ | asking, capture_output=True, text=True)
    assert {"repro", "report", "retry"} <= set(done.stdout.split())


def test_a_small_proof_imports_nothing_heavy(project):
    project.copy("vec_add")
    code = "import sys, equikern.commands.verify, equikern as ek; ek.verify('vec_add.toml'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"rich", "jinja2", "ml_dtypes", "pydantic", "torch", "z3"} & set(loaded)
