"""Kernels whose faults a shortcut in the engine could hide."""

import time
from pathlib import Path

import pytest

from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.sizes.prove import first_gap
from equikern.engine.verify import verify
from equikern.frontends.contracts import load
from equikern.semantics.proof import Proof

KERNELS = Path(__file__).parent / "kernels" / "soundness.ptx"


def contract(folder, entry, tensors, grid, block, numbers=(), most=None):
    """`tensors` gives each one's fields. The claim is safety, for `n` up to `most`."""
    lines = ["[sizes]", f"n = {{ min = 1, max = {most} }}"] if most else []
    lines += ["[tensors]", *(f"{name} = {{ {fields} }}" for name, fields in tensors.items())]
    lines += ["[kernel]", f"file = '{KERNELS}'", f"entry = '{entry}'", f"grid = {[grid]}", f"block = {[block]}"]
    path = folder / "contract.toml"
    path.write_text("\n".join([*lines, f"args = {[*tensors, *numbers]}"]))
    return load(path)


def floats(extent, role="in"):
    return f"dtype = 'f32', shape = {[extent]}, role = '{role}'"


def gap(claim):
    return first_gap(claim, claim.sizes, Options(), Proof(time.monotonic() + 60))


@pytest.mark.parametrize(("extent", "safe"), [("16 * n", True), (16 * 70_000, False)])
def test_lanes_that_point_into_two_tensors_are_each_held_to_their_bounds(tmp_path, extent, safe):
    tensors = {"a": floats("16 * n"), "b": floats(extent), "y": floats("32 * n", "out")}
    assert (gap(contract(tmp_path, "two_sources", tensors, "n", 32, most=100_000)) is None) is safe


def test_a_general_trip_does_not_skip_a_module_variable(tmp_path):
    tensors = {"x": floats(1000), "y": floats(1, "out")}
    assert gap(contract(tmp_path, "counts_in_a_variable", tensors, 1, 1, ["n"], most=100_000)) is not None


@pytest.mark.parametrize(("last", "kind"), [(699, Kind.PROVED), (999, Kind.UNSAFE)])
def test_a_store_that_several_cases_share_is_compared_in_all_of_them(tmp_path, last, kind):
    tensors = {"d": f"dtype = 'i32', shape = [1], range = [0, {last}]", "x": floats(102), "y": floats(1000, "inout")}
    assert verify(contract(tmp_path, "same_place_both_ways", tensors, 2, 1), Options()).kind is kind


@pytest.mark.parametrize(("reach", "safe"), [(0, True), (32, False)])
def test_blocks_are_cut_by_what_holds_in_all_lanes(tmp_path, reach, safe):
    tensors = {"x": floats(32), "y": floats("32 * n", "out")}
    assert (gap(contract(tmp_path, "blocks_under_a_mask", tensors, "n", 32, ["n", reach], most=32)) is None) is safe
