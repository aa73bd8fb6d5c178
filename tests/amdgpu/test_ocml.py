from pathlib import Path

import pytest

from equikern.frontends.amdgpu import lower
from equikern.ir.ops import Op
from equikern.semantics.real.idioms import recognise

TEXT = (Path(__file__).parents[1] / "corpus/amd_chips/ocml.ll").read_text()
FUNCTIONS = {Op.TANH, Op.ERF, Op.RSQRT, Op.SIN, Op.COS}


def recognised(text):
    kernel = recognise(lower(text, "ocml.ll").kernels[0])
    operations = (it.operation for block in kernel.blocks for it in block.instructions)
    return {operation.op for operation in operations if operation.data == "library"} & FUNCTIONS


@pytest.mark.parametrize(
    ("constant", "changed", "lost"),
    [
        ("f0xBEAAAA99", "f0xBEAAAA9A", {Op.TANH}),
        ("f0x3E03C728", "f0x3E03C729", {Op.ERF}),
        ("4.096000e+03", "2.048000e+03", {Op.RSQRT}),
        ("f0xBF000004", "f0xBF000005", {Op.SIN, Op.COS}),
    ],
)
def test_a_sequence_with_one_constant_changed_is_not_the_function(constant, changed, lost):
    assert recognised(TEXT.replace(constant, changed)) == FUNCTIONS - lost
