"""`describe` names what a kernel computes only once that is proved."""

import re
from pathlib import Path

import layouts
import pytest
from typer.testing import CliRunner

from equikern.cli import application
from equikern.description import describe
from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.verify import verify
from equikern.frontends.contracts import load

CORPUS = Path(__file__).parents[1] / "corpus"
ATTENTION = {"q": (12, 4, 4), "k": (2, 4, 12), "v": (12, 2, 4), "o": (12, 4, 4)}
INTERVAL = "attention over one interval of keys for each query"


def proved(path):
    found, _ = describe(str(path), Options())
    return {name: each.guess for name, each in found.items() if each and each.outcome.kind is Kind.PROVED}


def run(path):
    return CliRunner().invoke(application(["describe"]), ["describe", str(path)])


@pytest.mark.parametrize(
    ("name", "what", "part"),
    [
        ("ml/softmax_online_inf", "a softmax", "softmax(x, axis=-1)"),
        ("ml/log_softmax", "a log-softmax", "logsumexp"),
        ("ml/rmsnorm_unit_offset", "an RMS norm", "(1 + w)"),
        ("ml/rmsnorm_eps_outside", "an RMS norm", ") + eps)"),
        ("ml/layernorm_welford", "a layer norm", "1e-05"),
        ("ml/layernorm_unbiased_variance", "a layer norm with the unbiased variance", "gamma"),
        ("ml/gemm_wmma", "a matrix product", "A @ B * alpha + C * beta"),
        ("triton/linear_tf32", "a matrix product under a ReLU", "x @ w.T + bias"),
        ("ml/decode_split_kv", "attention", "einsum"),
        ("ml/attn_causal", "causal attention", "j <= i"),
        ("ml/attn_sliding_window", INTERVAL, "j >= i - 5"),
    ],
)
def test_each_family_is_recognised(name, what, part):
    (guess,) = proved(CORPUS / f"{name}.toml").values()
    assert guess.what == what
    assert part in " ".join(guess.spec.values())


@pytest.mark.parametrize("name", ["softmax_online_no_rescale", "attn_no_denominator_rescale", "attn_clamped"])
def test_a_near_miss_gets_no_name(name):
    assert not proved(CORPUS / "ml" / f"{name}.toml")


def test_the_layout_comes_from_the_stores(tmp_path):
    guess = proved(layouts.write(tmp_path, "chunked_attention", ATTENTION, [12, 4], 4, [12, 4, -1]))["o"]
    assert (guess.what, guess.layout) == (
        INTERVAL,
        "o[a, b, c] comes from q[a, b, y], k[b // 2, y, x], v[x, b // 2, c]",
    )
    guess = proved(layouts.write(tmp_path, "transposed_softmax", {"x": (5, 8), "y": (8, 5)}, [5], 8))["y"]
    assert guess.layout == "y[a, b] comes from x[b, :]"
    guess = proved(layouts.write(tmp_path, "transposed_softmax", {"x": (8,), "y": (8,)}, [1], 8))["y"]
    assert guess.what == "a softmax"
    guess = proved(layouts.write(tmp_path, "group_norm", {"x": (3, 6, 4), "w": (6,), "y": (3, 6, 4)}, [9], 8))["y"]
    assert (guess.what, guess.layout) == ("a layer norm", "each run of 8 elements of y comes from the same run of x")


@pytest.mark.parametrize("query", [1, 4, 7])
def test_one_odd_query_is_enough_to_withhold_the_name(tmp_path, query):
    assert not proved(layouts.write(tmp_path, "chunked_attention", ATTENTION, [12, 4], 4, [12, 4, query]))


def test_the_printed_spec_can_be_pasted(tmp_path):
    path = layouts.write(tmp_path, "chunked_attention", ATTENTION, [12, 4], 4, [12, 6, -1])
    result = run(path)
    assert result.exit_code == 0
    path.write_text(path.read_text() + result.output[result.output.index("[spec]") :])
    contract = load(path)
    assert contract.other
    assert verify(contract, Options()).kind is Kind.PROVED


@pytest.mark.parametrize(
    ("name", "status", "pattern"),
    [
        ("ml/gelu_erf", 3, "UNKNOWN: y was not recognised"),
        ("ml/attn_lane_partial_missing_barrier", 1, "UNSAFE: "),
        ("triton/layernorm", 3, "PROVED: y is a layer norm.*UNKNOWN: mu "),
    ],
)
def test_statuses(name, status, pattern):
    result = run(CORPUS / f"{name}.toml")
    assert result.exit_code == status
    assert re.search(pattern, result.output, re.DOTALL)
