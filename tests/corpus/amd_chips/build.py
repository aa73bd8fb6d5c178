"""Regenerates this folder from src/. Needs Triton 3.9, and no GPU.

Triton places each matrix by its own tables, so a proof of its product checks ours against them.
"""
import os
import pathlib
import sys

HERE = pathlib.Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "amdgpu"))
import aot  # noqa: E402

WAVES = {"gfx90a": 64, "gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1201": 32}
DOTS = [("gfx90a", "bf16", 16), ("gfx942", "i8", 32), ("gfx942", "fp64", 16), ("gfx950", "fp16", 32),
        ("gfx950", "i8", 32), ("gfx1100", "fp16", 16), ("gfx1100", "i8", 16), ("gfx1201", "bf16", 16)]
CONTRACT = """\
[tensors]
a = {{ dtype = "{given}", shape = [{n}, {n}] }}
b = {{ dtype = "{given}", shape = [{n}, {n}] }}
c = {{ dtype = "{result}", shape = [{n}, {n}], role = "out" }}

[kernel]
file = "{name}.ll"
grid = [1]
block = [{wave}]
shared_bytes = 8192
args = ["a", "b", "c"]

[spec]
c = "cast(a, '{result}') @ cast(b, '{result}')"
"""

if __name__ == "__main__":
    os.chdir(HERE)
    aot.TARGETS.update({chip: aot.GPUTarget("hip", chip, wave) for chip, wave in WAVES.items()})
    aot.build("ocml.ll", "src/ocml.py", "ocml_kernel", "gfx942", "*fp32 *fp32", {}, num_warps=1)
    for chip, given, n in DOTS:
        name, result = f"dot_{chip}_{given}", {"i8": "i32", "fp64": "fp64"}.get(given, "fp32")
        aot.build(f"{name}.ll", "src/dot.py", "dot_kernel", chip, f"*{given} *{given} *{result}", {"N": n}, num_warps=1)
        types = {"given": given.replace("fp", "f"), "result": result.replace("fp", "f")}
        pathlib.Path(f"{name}.toml").write_text(CONTRACT.format(name=name, n=n, wave=WAVES[chip], **types))
