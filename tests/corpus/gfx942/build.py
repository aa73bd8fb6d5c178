"""Compiles every kernel of ../triton for gfx942, and ports its contracts. Needs Triton 3.9, and no GPU."""
import contextlib
import io
import os
import pathlib
import re
import runpy
import sys

HERE = pathlib.Path(__file__).resolve().parent
TRITON = HERE.parent / "triton"
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "amdgpu"))
import aot  # noqa: E402

compile_kernel = aot.build
launches = {}


def build(output, source, entry, target, *rest, **options):
    """Stands in for aot.build while ../triton/build.py runs."""
    if "fast_logf" in (TRITON / source).read_text():  # Triton has this function for NVIDIA only
        return
    os.chdir(HERE)
    ported = output.replace(".ptx", ".ll")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        compile_kernel(ported, f"../triton/{source}", entry, "gfx942", *rest, **options)
    launches[output] = ported, *re.findall(r"=(\d+)", printed.getvalue())


def port(contract):
    text = contract.read_text()
    original = re.search(r'file = "(.*)"', text)[1]
    if original not in launches:
        return
    file, threads, shared = launches[original]
    text = re.sub(r"shared_bytes = .*\n", "", text.replace(original, file))
    text = re.sub(r"block = .*", f"block = [{threads}]\nshared_bytes = {shared}", text)
    (HERE / contract.name).write_text(text)


if __name__ == "__main__":
    aot.build = build
    runpy.run_path(str(TRITON / "build.py"), run_name="__main__")
    for contract in TRITON.glob("*.toml"):
        port(contract)
