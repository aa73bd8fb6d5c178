"""Compiled kernels in styles that the corpus lacks, each against its spec and against a spec that is slightly off."""

import json
from pathlib import Path

import pytest

from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.verify import verify
from equikern.frontends.contracts import load

QKV = "q[6,32] k[20,32] v[20,32]"

# Grid, arguments (the last tensor is the output), spec, and an edit that makes the spec wrong.
KERNELS = {
    "gqa": (
        [8],
        "q[8,32] k[2,20,32] v[2,20,32] o[8,32] 20",
        "s = einsum('hd,htd->ht', q, repeat(k, 4, 0)) / sqrt(32);"
        "o = einsum('ht,htd->hd', softmax(s, -1), repeat(v, 4, 0))",
        ("sqrt(32)", "sqrt(33)"),
    ),
    "alibi": (
        [6],
        f"{QKV} slope[1] o[6,32]",
        "d = arange(20)[None, :] - arange(6)[:, None];"
        "o = softmax(where(d <= 0, q @ k.T / sqrt(32) + slope * d, -inf), -1) @ v",
        ("+ slope", "- slope"),
    ),
    "soft_cap": (
        [6],
        f"{QKV} o[6,32] 20",
        "o = softmax(50 * tanh(q @ k.T / sqrt(32) / 50), -1) @ v",
        ("50 *", "49 *"),
    ),
    "lazy_sink": (
        [6],
        f"{QKV} sink[6] o[6,32] 20",
        "o = softmax(concatenate([q @ k.T / 4, sink[:, None]], 1), -1)[:, :20] @ v",
        ("sink[:, None]", "-sink[:, None]"),
    ),
    "masked_softmax": (
        [3],
        "x[3,64] keep[3,64]u8 y[3,64]",
        "y = softmax(where(keep != 0, x, -inf), -1)",
        ("keep != 0", "keep > 1"),
    ),
    "group_norm": (
        [4, 2],
        "x[2,12,32] gamma[12] beta[12] y[2,12,32]",
        "g = reshape(x, (2, 4, 96)); n = (g - mean(g, axis=-1, keepdims=True))"
        " / sqrt(var(g, axis=-1, keepdims=True) + 1e-6);"
        "y = silu(reshape(n, (2, 12, 32)) * gamma[:, None] + beta[:, None])",
        ("1e-6", "1e-5"),
    ),
    "int4_gemv": (
        [4],
        "w[4,32]u32 scale[4,32]f16 x[256]f16 y[4]",
        "n = cast((w[:, :, None] >> 4 * arange(8)) & 15, 'f32');y = reshape((n - 8) * scale[:, :, None], (4, 256)) @ x",
        ("n - 8", "n - 7"),
    ),
    "int8_gemv": (
        [4],
        "w[4,100]i8 scale[4] x[100] y[4] 100",
        "y = (cast(w, 'f32') * scale[:, None]) @ x",
        ("cast(w, 'f32')", "abs(cast(w, 'f32'))"),
    ),
    "quantise": (
        [3],
        "x[3,32] y[3,32]",
        "s = maximum(max(abs(x), axis=-1, keepdims=True), 1e-6) / 127; y = floor(x / s + 0.5) * s",
        ("127", "128"),
    ),
    "conv": (
        [3],
        "x[2,8,8] w[3,2,3,3] mu[3] sigma2[3]+ y[3,8,8]",
        "p = pad(x, ((0, 0), (1, 1), (1, 1))); i = arange(8)[:, None] + arange(3);"
        "c = einsum('crasb,ocab->ors', p[:, i][:, :, :, i], w);"
        "y = clip((c - mu[:, None, None]) / sqrt(sigma2[:, None, None] + 1e-3), 0, 6)",
        ("ocab", "ocba"),
    ),
    "mish": ([1], "x[32] y[32]", "y = x * tanh(log1p(exp(x)))", ("log1p", "log")),
    "gelu_by_sigmoid": (
        [1],
        "x[32] y[32]",
        "y = 0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3)))",
        ("0.044715", "0.0447"),
    ),
    "logistic_loss": (
        [3],
        "x[3,32] t[3,32] y[3]",
        "y = -mean(t * log(sigmoid(x)) + (1 - t) * log(1 - sigmoid(x)), axis=-1)",
        ("-mean", "mean"),
    ),
    "huber": (
        [3],
        "x[3,32] t[3,32] y[3]",
        "d = x - t; y = sum(where(abs(d) < 1, d * d / 2, abs(d) - 0.5), axis=-1)",
        ("< 1", "< 2"),
    ),
    "cosine": (
        [3],
        "a[3,32] b[3,32] y[3]",
        "y = sum(a * b, axis=-1) / (sqrt(sum(a * a, axis=-1)) * sqrt(sum(b * b, axis=-1)))",
        ("b * b", "a * a"),
    ),
    "layer_norm_backward": (
        [3],
        "x[3,32] dy[3,32] dx[3,32]",
        "r = rsqrt(var(x, axis=-1, keepdims=True) + 1e-5); h = (x - mean(x, axis=-1, keepdims=True)) * r;"
        "dx = r * (dy - mean(dy, axis=-1, keepdims=True) - h * mean(dy * h, axis=-1, keepdims=True))",
        ("- h *", "+ h *"),
    ),
}


def contract(folder, entry, build, wrong=False):
    grid, arguments, spec, edit = KERNELS[entry]
    tensors = [word.replace("]", "[").split("[") for word in arguments.split() if "[" in word]
    lines = ["[tensors]"]
    for name, shape, kind in tensors:
        more = ', role = "out"' * (name == tensors[-1][0]) + ", range = [0, 100]" * (kind == "+")
        lines.append(f'{name} = {{ dtype = "{kind.strip("+") or "f32"}", shape = [{shape}]{more} }}')
    launch = {
        "file": str(Path(__file__).with_name("kernels") / f"{build}.ptx"),
        "entry": entry,
        "grid": grid,
        "block": [64 if entry == "conv" else 32],
        "args": [word.split("[")[0] for word in arguments.split()],
    }
    lines += ["[kernel]", *(f"{key} = {json.dumps(value)}" for key, value in launch.items()), "[spec]"]
    for step in (spec.replace(*edit) if wrong else spec).split(";"):
        name, value = step.split(" = ")
        lines.append(f"{name} = {json.dumps(value)}")
    path = folder / f"{entry}_{build}.toml"
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("build", ["plain", "fast_math"])
@pytest.mark.parametrize("entry", KERNELS)
@pytest.mark.parametrize("wrong", [False, True])
def test_kernel(tmp_path, entry, build, wrong):
    outcome = verify(load(contract(tmp_path, entry, build, wrong)), Options())
    assert outcome.kind is (Kind.COUNTEREXAMPLE if wrong else Kind.PROVED), outcome.detail
