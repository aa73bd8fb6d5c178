"""The proof over ranges of sizes, on kernels with no reduction of symbolic length."""

from pathlib import Path

import pytest
from attrs import evolve

from equikern.engine.options import Options
from equikern.engine.sizes.prove import first_gap
from equikern.frontends.contracts import load
from equikern.semantics.proof import Proof

CORPUS = Path(__file__).parents[1] / "corpus"


def gap(name, edit=None, **ranges):
    path = CORPUS / f"{name}.toml"
    text = None
    if edit:
        text = Path(load(path).steps[0].kernel.span.file).read_text()
        assert edit[0] in text
        text = text.replace(*edit, 1)
    contract = load(path, sizes={name: {"min": low, "max": high} for name, (low, high) in ranges.items()}, kernel=text)
    sizes = {name: range(allowed[0], allowed[-1] + 1) for name, allowed in contract.sizes.items()}
    return first_gap(evolve(contract, sizes=sizes), sizes, Options(), Proof())


@pytest.mark.parametrize(
    ("name", "ranges"),
    [
        ("basic/elu", {"n": (1, 10**8)}),
        ("basic/conv1d", {"n": (1, 10**5)}),
        ("basic/vec_add_two_launch_shapes", {"n": (1, 10**8)}),
        ("basic/reduce_warp_vs_tree", {"rows": (1, 10**5)}),
        ("ml/decode_split_kv", {"heads": (1, 1000)}),
        ("ml/embedding_gather", {"tokens": (1, 10**4)}),
        ("sizes/bias_relu4_assumed", {}),
        ("amdgpu/triton_softmax", {"rows": (1, 65536)}),
    ],
)
def test_is_proved_for_every_size(name, ranges):
    assert gap(name, **ranges) is None


@pytest.mark.parametrize(
    ("name", "ranges"),
    [
        ("basic/vec_add_off_by_one", {"n": (1, 10**6)}),
        ("basic/saxpy_unwritten_tail", {"n": (4, 10**6)}),
        ("basic/residual_overlapping_tiles", {"n": (1, 10**6)}),
        ("basic/elu_empty", {"n": (1, 10**6)}),
        ("sizes/bias_relu4_unassumed", {}),
        ("triton/add_floor_grid", {"n": (512, 10**6)}),
    ],
)
def test_a_wrong_kernel_leaves_a_gap(name, ranges):
    assert gap(name, **ranges) is not None


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("sizes/add_index_wraps", {"n": 2147483137}), ("sizes/silu_mul_int32_index", {"T": 61682, "width": 17408})],
)
def test_the_gap_starts_where_an_index_wraps(name, sizes):
    assert gap(name).candidates[0] == sizes


def test_a_range_that_ends_just_before_the_wrap_is_proved():
    assert gap("sizes/silu_mul_int32_index", T=(1, 61681)) is None


@pytest.mark.parametrize("step", ["129", "256"])
def test_a_loop_with_the_wrong_step_leaves_a_gap(step):
    assert gap("sizes/bias_relu4_assumed", edit=("%r11, %r11, %r3", f"%r11, %r11, {step}")) is not None
