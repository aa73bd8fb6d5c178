"""The frontend and the interpreter together, against what an sm_90 GPU computed for each form of an instruction.

The files in tests/data/ptx are a sample. EQUIKERN_RECORDINGS may name a folder of such files to use in its place.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from ptx_snippets import run

FOLDER = Path(os.environ.get("EQUIKERN_RECORDINGS", Path(__file__).parents[1] / "data" / "ptx"))
FILES = [np.load(path) for path in sorted(FOLDER.glob("*.npz"))]
FORMS = {str(text): (file, key) for file in FILES for text, key in file["index"]}

# The fields m0 to m3 are shared memory, in lane order, and the address `a` is an offset into it.
FILL = """.shared .align 16 .b8 tile[512]; mov.u32 %r0, tile; mad.lo.u32 %r1, lane, 16, %r0;
st.shared.v4.b32 [%r1], {m0, m1, m2, m3}; add.u32 a, a, %r0; bar.sync 0;"""
READ_BACK = "bar.sync 0; ld.shared.v4.b32 {d0, d1, d2, d3}, [%r1];"
# B is m0, unswizzled, with 128 bytes from one core matrix to the next.
DESCRIBE = """.shared .align 128 .b8 tile[512]; .reg .b64 desc; mov.u32 %r0, tile; mad.lo.u32 %r1, lane, 4, %r0;
st.shared.b32 [%r1], m0; fence.proxy.async; bar.sync 0;
bfe.u32 %r0, %r0, 4, 14; cvt.u64.u32 desc, %r0; or.b64 desc, desc, 0x800080000;
mov.b32 d0, c0; mov.b32 d1, c1; mov.b32 d2, c2; mov.b32 d3, c3; wgmma.fence.sync.aligned;"""
FINISH = "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"


def is_exact(text):
    return not any(word in text for word in (".approx", ".full"))


@pytest.mark.parametrize("text", [text for text in FORMS if is_exact(text)])
def test_a_form_computes_what_the_hardware_did(text):
    file, key = FORMS[text]
    operands, expected = file[key].ravel(), file[text].ravel()
    if text.startswith(("div.s", "div.u", "rem.")) and ".f" not in text:
        defined = operands["b"] != 0  # the ISA leaves the rest open
        operands, expected = operands[defined], expected[defined]
    body = (FILL if "matrix" in text else "") + text + (READ_BACK if "stmatrix" in text else "")
    body, threads = (DESCRIBE + text + FINISH, 128) if "wgmma" in text else (body, 32)
    inputs = {name: np.ascontiguousarray(operands[name]) for name in operands.dtype.names}
    results = run(body, inputs, {name: expected.dtype[name] for name in expected.dtype.names}, threads=threads)
    for name, result in results.items():
        wrong = np.flatnonzero(result != expected[name])
        assert not len(wrong), f"{name} is {result[wrong[0]]} on {operands[wrong[0]]}, not {expected[name][wrong[0]]}"
