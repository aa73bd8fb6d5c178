"""Whole contracts: the figures that come with a verdict, and the advice."""

import tomllib
from pathlib import Path

import pytest
from attrs import evolve
from typer.testing import CliRunner

from equikern.cli import application
from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.verify import verify
from equikern.frontends.contracts import load
from equikern.ir.contract import Semantics
from equikern.ir.types import DTYPES

ROOT = Path(__file__).parents[2]


def outcome(name, **changes):
    return verify(evolve(load(ROOT / "tests" / "corpus" / f"{name}.toml"), **changes), Options())


def advise(path):
    return CliRunner().invoke(application(["advise"]), ["advise", str(ROOT / path)], catch_exceptions=False)


def test_a_proof_gives_its_bound_and_the_worst_error_found():
    notes = outcome("tolerance/tree_sum_f32").notes
    assert 0 < notes["error_found"]["absolute"] <= notes["error_bound"]["absolute"] <= 8 * 256 * 2**-24 * 1.001


def test_between_the_two_figures_the_verdict_is_unknown():
    bound = outcome("floats/atomic_sum").notes["error_bound"]["absolute"]
    between = outcome("floats/atomic_sum", atol=0.95 * bound)
    assert between.kind is Kind.UNKNOWN
    assert between.notes["error_found"]["share"] < 1 < between.notes["error_bound"]["share"]


def test_tensor_cores_are_known_on_one_device_only():
    assert any("sm_90" in sentence for sentence in outcome("bits/mma_same_k_order").assumptions)
    assert outcome("bits/mma_same_k_order", device="sm_80").kind is Kind.PROVED
    assert outcome("bits/mma_split_k", device="sm_80").kind is Kind.UNKNOWN
    assert "matrix unit" in outcome("floats/flash2_mma", device="sm_80").detail


def test_an_overflow_names_its_intermediate():
    found = outcome("tolerance/sum_squares_f16")
    assert "the f16 fma at sum_squares.cu:9 becomes infinite" in found.detail


@pytest.mark.parametrize(
    ("name", "narrowest"),
    [
        ("floats/wide_sum", "f32"),
        ("bits/f16_through_bf16_real", "bf16"),
        ("triton/linear_tf32", "tf32"),
        ("triton/rmsnorm", "f32"),
    ],
)
def test_storage_is_not_counted_among_the_formats(name, narrowest):
    assert outcome(name).notes["narrowest"] == narrowest
    assert (outcome(name, narrowest=DTYPES["f32"]).kind is Kind.PROVED) == (narrowest == "f32")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sum_butterfly_vs_serial", "reassociation"),
        ("fma_vs_mul_add", "fusing"),
        ("f16_through_bf16", "a narrower format"),
        ("mul_ftz_vs_mul", "flushing"),
        ("add_rz_vs_rn", "another rounding"),
    ],
)
def test_a_difference_of_bits_has_a_cause(name, cause):
    assert outcome(f"bits/{name}").notes["bits_part"]["why"].startswith(cause)


def test_the_advised_lines_make_a_contract_that_holds():
    path = "examples/precision/row_sum.toml"
    done = advise(path)
    lines = tomllib.loads(done.stdout.partition("contract:\n")[2])
    assert done.exit_code == 0 and "reassociation" in done.stdout
    advised = evolve(load(ROOT / path), semantics=Semantics(lines["semantics"]), **lines["tolerance"])
    assert verify(advised, Options()).kind is Kind.PROVED


def test_a_bit_exact_kernel_is_advised_bits():
    assert advise("tests/corpus/bits/half2_vs_half.toml").stdout.endswith('semantics = "bits"\n')


def test_an_unsafe_kernel_gets_no_advice():
    done = advise("examples/gemm/missing_barrier.toml")
    assert done.exit_code == 1 and "UNSAFE" in done.stdout and "semantics =" not in done.stdout
