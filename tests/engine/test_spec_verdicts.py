"""Verdicts that turn on how a spec or a requirement is read."""

import pytest

from equikern.engine.options import Options
from equikern.engine.verify import verify
from equikern.frontends.contracts import load

# y[t] = x[o[0] + t]
PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry shifted(.param .u64 x, .param .u64 o, .param .u64 y)
{
    .reg .f32 %f; .reg .u32 %t, %i; .reg .u64 %x, %o, %y;
    ld.param.u64 %x, [x]; ld.param.u64 %o, [o]; ld.param.u64 %y, [y];
    mov.u32 %t, %tid.x;
    ld.global.u32 %i, [%o];
    add.u32 %i, %i, %t;
    mad.wide.u32 %x, %i, 4, %x;
    mad.wide.u32 %y, %t, 4, %y;
    ld.global.f32 %f, [%x];
    st.global.f32 [%y], %f;
    ret;
}
"""
CONTRACT = """
requires = [{requires}]
[tensors]
x = {{ dtype = "f32", shape = [16] }}
o = {{ dtype = "i32", shape = [3], range = [0, 8] }}
y = {{ dtype = "f32", shape = [8], role = "out" }}
[kernel]
file = "shifted.ptx"
grid = [1]
block = [8]
args = ["x", "o", "y"]
[spec]
y = "{spec}"
"""


@pytest.mark.parametrize(
    ("requires", "spec", "kind"),
    [
        ("", "x[o[0] + arange(8)]", "PROVED"),
        ("", "x[o[0] + arange(8) - 16]", "PROVED"),
        ("", "x[:12][o[0] + arange(8)]", "PROVED"),  # wherever it is defined
        ("", "x[o[1] + arange(8)]", "COUNTEREXAMPLE"),
        ("", "x[arange(8) + 16]", "VACUOUS"),
        ('"o[0] == 0"', "x[:8]", "PROVED"),
        ('"o[1] == 0"', "x[:8]", "COUNTEREXAMPLE"),
        ('"o[:-1] + 4 <= o[1:]"', "x[:8]", "PROVED"),
        ('"o[:-1] + 3 <= o[1:]"', "x[:8]", "COUNTEREXAMPLE"),
    ],
)
def test_verdict(tmp_path, requires, spec, kind):
    (tmp_path / "shifted.ptx").write_text(PTX)
    (tmp_path / "contract.toml").write_text(CONTRACT.format(requires=requires, spec=spec))
    assert verify(load(tmp_path / "contract.toml"), Options()).kind.value == kind
