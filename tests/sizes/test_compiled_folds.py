"""Compiled kernels whose reductions have a symbolic length."""

import time
from pathlib import Path

import pytest
from attrs import evolve

from equikern.engine.options import Options
from equikern.engine.sizes.prove import first_gap
from equikern.frontends.contracts import load
from equikern.semantics.proof import Proof

TESTS = Path(__file__).parents[1]
FLASH = "corpus/lengths/flash_any_length"


def gap(name, ranges, edit=None, **options):
    path, text = TESTS / f"{name}.toml", None
    if edit:
        text = Path(load(path).steps[0].kernel.span.file).read_text()
        assert edit[0] in text
        text = text.replace(*edit)
    contract = load(path, sizes={name: {"min": low, "max": high} for name, (low, high) in ranges.items()}, kernel=text)
    sizes = {name: range(allowed[0], allowed[-1] + 1) for name, allowed in contract.sizes.items()}
    return first_gap(evolve(contract, sizes=sizes), sizes, Options(**options), Proof(time.monotonic() + 300))


@pytest.mark.parametrize(
    ("name", "ranges"),
    [
        ("corpus/triton/softmax", {"cols": (1, 128)}),
        ("corpus/triton/layernorm", {"cols": (1, 65536)}),
        ("corpus/ml/layernorm_moments", {"cols": (1, 65536)}),
        ("corpus/ml/softmax_online_branch", {"cols": (1, 65536)}),
        ("corpus/basic/sgemm_tiled", {"K": (1, 4096)}),
        ("corpus/ml/layernorm_welford", {"cols": (32, 36)}),
        (FLASH, {"seq": (33, 64)}),
    ],
)
def test_is_proved_for_every_size(name, ranges):
    assert gap(name, ranges) is None


@pytest.mark.parametrize(
    ("name", "ranges"),
    [
        ("corpus/triton/softmax_other_zero", {"cols": (2, 128)}),
        ("corpus/ml/layernorm_unbiased_variance", {"cols": (4096, 65536)}),
        ("corpus/ml/softmax_online_no_rescale", {"cols": (1024, 65536)}),
        ("corpus/triton/flash", {"seq": (1, 32)}),  # its masks are those of multiples of 16
    ],
)
def test_a_wrong_reduction_is_not_proved(name, ranges):
    assert "may be wrong" in (reason := str(gap(name, ranges).reason)) or "not shown to match" in reason


def test_a_copy_that_is_not_masked_is_out_of_bounds():
    assert "out of bounds" in str(gap(FLASH, {"seq": (1, 32)}, edit=(", 16, 0, %p", ", 16, 16, %p")).reason)


def test_welford_is_not_proved_without_its_pack():
    assert "has a view" in str(gap("corpus/ml/layernorm_welford", {"cols": (481, 65536)}, without=("moments",)).reason)
