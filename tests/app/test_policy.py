import shutil
from pathlib import Path

import pytest

import equikern as ek
from equikern import config
from equikern.inventory import kernels_in
from equikern.policy import Policy
from equikern.results import Result, Status

WAIVER = '[[waiver]]\npath = "{}"\nowner = "ada"\nreason = "being rewritten"\nexpires = {}\n'


def test_the_command_line_overrides_the_nearest_file(project, monkeypatch):
    Path("pyproject.toml").write_text('[tool.equikern]\ntimeout = 7\njobs = 3\nlemmas = ["packs"]\n')
    Path("below").mkdir()
    monkeypatch.chdir("below")
    settings, _ = config.load({"jobs": 2})
    assert (settings.timeout, settings.jobs, settings.lemmas) == (7, 2, (str(project.root / "packs"),))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("timout = 3", "nearest is 'timeout'"),
        ("timeout = -3", "positive"),
        ("[policy]\nrequire_annotation = 'src'", "list of strings"),
        ("[[waiver]]\npath = 'a'\nreason = 'b'", "needs owner and expires"),
        (WAIVER.format("a", "'soon'"), "a date such as"),
        ("[policy", "line 1|end of document"),
    ],
)
def test_a_bad_configuration_names_the_file_and_the_cause(project, text, cause):
    Path("equikern.toml").write_text(text)
    with pytest.raises(ek.InputError, match=f"equikern.toml: .*({cause})"):
        config.load({})


def test_the_example_configuration_loads(project):
    shutil.copy(Path(__file__).parents[2] / "examples/ci/equikern.toml", ".")
    assert config.load({})[1].waivers[0].kind == "UNSAFE"


@pytest.mark.parametrize(
    ("waiver", "status", "note"),
    [
        (WAIVER.format("vec_*", "2999-01-01"), 0, {"waiver"}),
        (WAIVER.format("vec_*", "2001-01-01"), 1, {"violation"}),
        (WAIVER.format("other.toml", "2999-01-01"), 1, set()),
        (WAIVER.format("vec_*", "2999-01-01") + 'kind = "COUNTEREXAMPLE"', 1, set()),
    ],
)
def test_a_waiver_covers_its_own_failure_until_it_expires(project, waiver, status, note):
    project.copy("vec_add_off_by_one")
    Path("equikern.toml").write_text(waiver)
    found, (result,) = project.verify(".")
    assert (found, result["verdict"], result.keys() & {"waiver", "violation"}) == (status, "FAILED", note)


def test_a_policy_can_forbid_unknowns_and_axioms():
    unknown = Result("a.toml", "k", "UNKNOWN", "")
    plain = Result("a.toml", "k", "PROVED", "", assumptions=["x is finite"])
    resting = Result("a.toml", "k", "PROVED", "", assumptions=["the axiom mine.law, which is not proved"])
    for policy, statuses in (
        (Policy(Path()), [Status.UNKNOWN, Status.PASS, Status.PASS]),
        (Policy(Path(), forbid_unknown=True, forbid_axioms=True), [Status.FAILED, Status.PASS, Status.FAILED]),
    ):
        assert [policy.judge(result, "a.toml").status for result in (unknown, plain, resting)] == statuses


def test_a_kernel_that_nothing_reaches_is_unannotated(gemm):
    for file in Path("gemm").glob("[wm]*"):
        file.unlink()
    Path("equikern.toml").write_text('[policy]\nrequire_annotation = ["gemm"]\n')
    Path("elsewhere.cu").write_text("__global__ void free_to_go() {}\n")
    assert gemm.verify(".")[0] == 0
    with Path("gemm/tiled.cu").open("a") as source:
        source.write("__global__ void stray(float* x) {}\n")
    status, (proved, stray) = gemm.verify(".")
    assert (status, proved["cached"]) == (1, True)
    assert (stray["kind"], stray["kernel"], stray["suspect"]["line"]) == ("UNANNOTATED", "stray", 20)
    assert "stray" in gemm.invoke("explain", stray["id"]).stdout


@pytest.mark.parametrize(
    ("name", "text", "kernels"),
    [
        ("a.cu", "// __global__ void no() {}\n__global__ void declared();\n", []),
        ("a.cu", "template <int N>\n__global__ void __launch_bounds__(N, f(2))\nk(int* x) {}", [("k", 3)]),
        ("a.cu", "__global__ __launch_bounds__(64) static void k(\n  int* x)\n{}", [("k", 1)]),
        ("a.py", "@triton.jit\ndef part(): ...\n@triton.autotune(c)\n@triton.jit\ndef k(): part()", [("k", 5)]),
        ("a.ll", "define void @f() {\n}\ndefine protected amdgpu_kernel void @k(ptr %x) {", [("k", 3)]),
    ],
)
def test_kernels_are_found_in_source(project, name, text, kernels):
    Path(name).write_text(text)
    assert kernels_in(name) == kernels
