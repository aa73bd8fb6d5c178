"""The commands, the spec library, rebuilt failures and the pytest plug-in."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from typer.testing import CliRunner

import equikern as ek
from equikern.cli import application
from equikern.frontends import specs

CORPUS = Path(__file__).parents[1] / "corpus/python"
PLAIN = """import equikern as ek

@ek.implements("relu", tensors={"x": "f32[4]"})
def right(x):
    return x.clamp(min=0)

@ek.implements("relu", tensors={"x": "f32[4]"})
def wrong(x):
    return x.abs()
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(*arguments):
    return CliRunner().invoke(application(arguments[:1]), arguments, catch_exceptions=False)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def paged_decode():
    text = (CORPUS / "paged_decode_floor_pages.py").read_text()
    Path("decode.py").write_text(text.replace("(1, 128)", "(16, 18)"))
    return ek.verify("decode.py")[0]


def test_verify_explain_repro_fix_verify():
    result = paged_decode()
    assert (result.kind, result.id, result.suspect.file) == ("COUNTEREXAMPLE", "F-0001", "decode.py")
    old, new = (line.lstrip()[1:].strip() for line in invoke("explain", "F-0001").stdout.splitlines()[-2:])
    assert (old, new) == ("n_pages = seq_len // PAGE", "n_pages = (seq_len + PAGE - 1) // PAGE")
    invoke("repro", "F-0001", "-o", "repro.py")
    assert "of 256 elements differ" in python("repro.py").stdout
    Path("decode.py").write_text(Path("decode.py").read_text().replace(old, new))
    assert ek.load_case("F-0001").compare().agrees
    assert ek.verify("decode.py")[0].kind == "PROVED"


def test_a_case_is_ready_for_triton_and_for_the_spec():
    case = ek.load_case(paged_decode().id)
    script = "import equikern as ek, decode\ncase = ek.load_case('F-0001')\n"
    script += "decode.paged_decode_kernel[case.grid](*(arguments := case.kernel_args))\n"
    script += "assert case.output('out') is arguments[4]\n"
    script += "print((case.output('out') - ek.spec_eval(decode.decode_reference, **case.spec_args)).abs().max().item())"
    done = python("-c", f"import os; os.environ['TRITON_INTERPRET'] = '1'\n{script}")
    assert float(done.stdout or "nan") > 1e-3, done.stderr
    assert list(case.spec_args) == ["q", "k_cache", "v_cache", "block_table", "seq_len"]
    assert (case.kernel_args[0].dtype, case.kernel_args[-2:]) == (torch.float16, (64, 16))


def test_a_second_run_compiles_nothing(monkeypatch):
    monkeypatch.setenv("EQUIKERN_HOME", "state")
    shutil.copy(CORPUS / "frame_energy_transposed_input.py", "energy.py")
    stamps = []
    for _ in range(2):
        assert ek.verify("energy.py", cache=False)[0].kind == "COUNTEREXAMPLE"
        stamps.append({file: file.stat().st_mtime_ns for file in Path("state/triton").rglob("*.ptx")})
    assert stamps[0] and stamps[0] == stamps[1]


def test_each_function_of_a_package_has_its_result():
    Path("ops").mkdir()
    Path("ops/__init__.py").write_text("ZERO = 0")
    Path("ops/plain.py").write_text("from . import ZERO\n" + PLAIN.replace("min=0", "min=ZERO"))
    assert [(r.kernel, r.kind) for r in ek.verify(".")] == [("right", "PROVED"), ("wrong", "COUNTEREXAMPLE")]


def test_a_file_that_does_not_import_is_an_error_at_its_line():
    Path("broken.py").write_text(PLAIN + "def (")
    (result,) = ek.verify("broken.py")
    assert (result.kind, result.suspect.line) == ("ERROR", 10)


def test_annotating_imports_nothing_heavy_and_verifying_says_what_to_install():
    Path("plain.py").write_text(PLAIN)
    script = "import sys, plain\nassert not {'torch', 'numpy', 'attr'} & set(sys.modules)\n"
    done = python("-c", script + "sys.modules['torch'] = None\nprint(plain.ek.verify('plain.py')[0].detail)")
    assert "pip install '.[torch]'" in done.stdout, done.stderr


def test_pytest_collects_annotated_functions():
    Path("plain.py").write_text(PLAIN)
    Path("test_plain.py").write_text("from plain import right")
    command = ["-m", "pytest", "-q", "-p", "no:equikern", "-p", "equikern.pytest_plugin"]
    assert "1 test collected" in python(*command, "--collect-only").stdout
    done = python(*command, "--equikern")
    assert "1 failed, 2 passed" in done.stdout and "COUNTEREXAMPLE" in done.stdout, done.stdout + done.stderr


def test_spec_eval_stays_in_float64_and_leaves_its_arguments():
    x = torch.tensor([1.0, 3.0], dtype=torch.bfloat16)
    assert ek.spec_eval(lambda x: (x.float() / 3).to(torch.bfloat16), x=x).tolist() == [1 / 3, 1]
    assert ek.spec_eval(lambda x: x.div_(3) is None or None, x=x).tolist() == [1 / 3, 1] and x[0] == 1
    assert ek.spec_eval("x / n", x=np.float32([1, 3]), n=3).tolist() == [1 / 3, 1]


def rotated(x, cos, sin, pairs):
    turned = torch.complex(*pairs) * torch.complex(cos, sin)[:, None]
    return turned.real, turned.imag


def attention(q, k, v, sees=None, **options):
    return F.scaled_dot_product_attention(q, k, v, sees, **options)


ROW, HEADS = (3, 4), (2, 3, 4)
KEYS = {
    **{key: (getattr(F, key), ROW) for key in ("relu", "leaky_relu", "elu", "sigmoid", "tanh", "silu", "gelu")},
    "gelu_tanh": (lambda x: F.gelu(x, approximate="tanh"), ROW),
    "swiglu": (lambda gate, up: F.silu(gate) * up, ROW, ROW),
    "geglu": (lambda gate, up: F.gelu(gate) * up, ROW, ROW),
    "silu_and_mul": (lambda x: F.silu(x[:, :2]) * x[:, 2:], ROW),
    "softmax": (lambda x: x.softmax(-1), HEADS),
    "log_softmax": (lambda x: x.log_softmax(-1), HEADS),
    "logsumexp": (lambda x: x.logsumexp(-1), HEADS),
    "cross_entropy": (lambda x, t: F.cross_entropy(x, t, reduction="none"), ROW, None),
    "cross_entropy_mean": (F.cross_entropy, ROW, None),
    "rmsnorm": (lambda x, w: F.rms_norm(x, [4], w, 1e-6), ROW, [4]),
    "rmsnorm_gemma": (lambda x, w: F.rms_norm(x, [4], 1 + w, 1e-6), ROW, [4]),
    "rmsnorm_eps_outside": (lambda x, w: x / (x.norm(dim=-1, keepdim=True) / 2 + 1e-6) * w, ROW, [4]),
    "add_rmsnorm": (lambda x, r, w: (F.rms_norm(x + r, [4], w, 1e-6), x + r), ROW, ROW, [4]),
    "layernorm": (lambda x, w, b: F.layer_norm(x, [4], w, b), ROW, [4], [4]),
    "layernorm_no_bias": (lambda x, w: F.layer_norm(x, [4], w), ROW, [4]),
    "groupnorm": (lambda x, w, b: F.group_norm(x, 32, w, b), (2, 64, 2, 3), [64], [64]),
    "rope": (lambda x, c, s: torch.cat(rotated(x, c, s, x.chunk(2, -1)), -1), HEADS, (2, 2), (2, 2)),
    "rope_interleaved": (
        lambda x, c, s: torch.stack(rotated(x, c, s, (x[..., ::2], x[..., 1::2])), -1).flatten(-2),
        *(HEADS, (2, 2), (2, 2)),
    ),
    "attention": (attention, HEADS, HEADS, HEADS),
    "attention_causal": (lambda *x: attention(*x, is_causal=True), (2, 4), ROW, ROW),
    "attention_causal_end": (lambda *x: attention(*x, torch.ones(2, 3).tril(1) > 0), (2, 4), ROW, ROW),
    "attention_window": (lambda *x: attention(*x, is_causal=True), ROW, ROW, ROW),
    "attention_gqa": (lambda *x: attention(*x, enable_gqa=True), (4, 3, 4), HEADS, HEADS),
    "attention_softcap": (lambda q, k, v: (50 * (q @ k.T / 100).tanh()).softmax(-1) @ v, ROW, ROW, ROW),
}


@pytest.mark.parametrize("key", specs.load())
def test_a_key_means_what_pytorch_does(key):
    function, *shapes = KEYS[key]
    torch.manual_seed(0)
    given = [torch.randn(shape, dtype=torch.float64) if shape else torch.tensor([3, 0, 1]) for shape in shapes]
    torch.testing.assert_close(ek.spec_eval(key, **{f"a{n}": x for n, x in enumerate(given)}), function(*given))


def test_the_library_is_listed_shown_and_added_to(monkeypatch):
    Path("own.toml").write_text('[cube]\nabout = "Thrice."\ntensors = { x = "[N]" }\nsteps.out = "x * x * x"\n')
    monkeypatch.setenv("EQUIKERN_SPECS", "own.toml")
    assert {"cube", "softmax"} <= set(invoke("spec", "list").stdout.split())
    assert "out = x * x * x" in invoke("spec", "show", "cube").stdout
    Path("cube.py").write_text(PLAIN.replace("relu", "cube").replace("x.clamp(min=0)", "x**3"))
    results = json.loads(invoke("verify", "cube.py", "--format", "json").stdout)["results"]
    assert [result["kind"] for result in results] == ["PROVED", "COUNTEREXAMPLE"]
    with pytest.raises(ek.InputError, match="did you mean `softmax`"):
        specs.find("sofmax")
