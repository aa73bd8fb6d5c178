"""Flat grids over rows of awkward lengths take a few cases at any size."""

import layouts
import pytest

from equikern.engine.contents import Initial
from equikern.engine.flat import is_flat
from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.problem import Problem
from equikern.engine.steps import run_steps
from equikern.engine.team import Geometry
from equikern.engine.verify import verify
from equikern.frontends import ptx
from equikern.frontends.contracts import load
from equikern.semantics.memo import verification
from equikern.semantics.proof import Proof

KERNELS = [
    ("outer_int", 4095),
    ("outer_long", 1000),
    ("outer_int_1000", 1000),
    ("outer_unsigned_4095", 4095),
    ("outer_size_1000", 1000),
]


def outer(folder, entry, rows, columns, spec="r[:, None] * c", spare_rows=0, spare_blocks=0):
    shapes = {"r": [rows], "c": [columns], "y": [rows, columns]}
    blocks = -(-rows * columns // 256) + spare_blocks
    return load(layouts.write(folder, entry, shapes, [blocks], 256, [rows + spare_rows, columns], spec))


@pytest.mark.parametrize(("entry", "columns"), KERNELS)
@pytest.mark.parametrize("rows", [301, 30_001])
def test_few_patches_prove_it(tmp_path, entry, columns, rows):
    contract = outer(tmp_path, entry, rows, columns)
    with verification():
        problem = Problem(contract, {}, Options(), Proof(float("inf")))
        assert len(run_steps(problem, contract.steps, Initial()).patches) <= 4
    assert verify(contract, Options()).kind is Kind.PROVED


@pytest.mark.parametrize(
    ("change", "kind", "detail"),
    [
        ({"spec": "r[:, None] * c[::-1]"}, Kind.COUNTEREXAMPLE, "where the spec has"),
        ({"spare_blocks": -1}, Kind.COUNTEREXAMPLE, "y[300, 800] is never written"),
        ({"spare_rows": 1}, Kind.UNSAFE, "Thread (200, 0, 0) of block (1175, 0, 0)"),
    ],
)
def test_faults_name_real_threads(tmp_path, change, kind, detail):
    outcome = verify(outer(tmp_path, "outer_int", 301, 1000, **change), Options())
    assert outcome.kind is kind
    assert detail in outcome.detail


def test_a_kernel_that_looks_at_its_block_is_not_taken_for_flat(tmp_path):
    assert verify(outer(tmp_path, "outer_but_one", 60, 100), Options()).kind is Kind.COUNTEREXAMPLE


@pytest.mark.parametrize(
    ("body", "blocks", "flat"),
    [
        ("mad.lo.s32 i, b, 128, t;", 100, True),
        ("shl.b32 x, b, 7; or.b32 i, x, t;", 100, True),
        ("shl.b32 x, t, 2; mad.lo.s32 i, b, 512, x;", 100, True),
        ("mad.lo.s32 i, b, 128, t;", 1 << 24, False),
        ("shl.b32 x, t, 2; mad.lo.s32 i, b, 512, x;", 1 << 23, False),
        ("mad.lo.s32 i, b, 127, t;", 100, False),
        ("mad.lo.s32 i, b, 512, t;", 100, False),
        ("shl.b32 x, b, 7; sub.s32 i, x, t;", 100, False),
        ("mad.lo.s32 i, b, 128, t; xor.b32 i, i, t;", 100, False),
        ("mad.lo.s32 i, b, 128, t; mov.u32 x, %laneid; add.s32 i, i, x;", 100, False),
        ("mad.lo.s32 i, b, 128, t; bar.sync 0;", 100, False),
        ("add.s32 t, t, t; mad.lo.s32 i, b, 128, t;", 100, False),
    ],
)
def test_what_counts_as_flat(body, blocks, flat):
    head = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\n.reg .b32 b, t, i, x;\n"
    (kernel,) = ptx.lower(
        f"{head}mov.u32 b, %ctaid.x; mov.u32 t, %tid.x; {body} st.global.u32 [0], i; ret;\n}}", "k.ptx"
    ).kernels
    assert is_flat(kernel, Geometry((blocks, 1, 1), (128, 1, 1), 32, 0)) is flat
