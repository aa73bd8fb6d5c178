"""Wraps a few lines of PTX in a kernel, to lower them or to run them on the interpreter."""

import tempfile
from pathlib import Path

import numpy as np

from equikern.engine.interpret import interpret
from equikern.frontends.contracts import load
from equikern.frontends.ptx import lower

HEADER = ".version 8.5\n.target sm_90\n.address_size 64\n"
REGISTERS = ".reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<16>; .reg .b64 %d<8>;"


def module_text(body, before="", parameters=""):
    """With nothing `before`, the body starts on line 5."""
    return f"{HEADER}{before}.visible .entry k({parameters}) {{ {REGISTERS}\n{body}\nret;\n}}\n"


def instructions(kernel):
    return [instruction for block in kernel.blocks for instruction in block.instructions]


def lowered(body, before="", parameters=""):
    return instructions(lower(module_text(body, before, parameters), "k.ptx").kernels[0])


def contract_for(text, tensors, args, threads, entry="k", blocks=1):
    """`tensors` gives the dtype, length and role of each."""
    declared = [
        f'{name} = {{ dtype = "{t}", shape = [{n}], role = "{role}" }}' for name, (t, n, role) in tensors.items()
    ]
    launch = f'file = "k.ptx"\nentry = "{entry}"\ngrid = [{blocks}]\nblock = [{threads}]\nargs = {args}'
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(text)
        Path(folder, "k.toml").write_text("\n".join(["[tensors]", *declared, "[kernel]", launch]))
        return load(Path(folder, "k.toml"))


def run(body, inputs, outputs, before="", threads=32):
    """Thread i has element i of each input in a register of that name. `outputs` gives dtypes by register."""
    count = len(next(iter(inputs.values())))
    padded = -(-count // threads) * threads
    inputs = {name: np.resize(array, padded) for name, array in inputs.items()}
    dtypes = {name: np.dtype(t) for name, t in ({name: a.dtype for name, a in inputs.items()} | outputs).items()}
    declared = [f".reg .{'pred' if t.kind == 'b' else f'b{8 * t.itemsize}'} {name};" for name, t in dtypes.items()]
    start = ".reg .b32 lane, thread; mov.u32 lane, %tid.x; mov.u32 thread, %ctaid.x;"
    start += f" mad.lo.u32 thread, thread, {threads}, lane;"
    lines = [*declared, start, *(_load(n, dtypes[n]) for n in inputs), body, *(_store(n, dtypes[n]) for n in outputs)]
    text = module_text("\n".join(lines), before, ", ".join(f".param .u64 at_{name}" for name in dtypes))
    tensors = {f"t_{n}": (f"u{8 * t.itemsize}", padded, "in" if n in inputs else "out") for n, t in dtypes.items()}
    arrays = {f"t_{name}": array.view(f"u{array.itemsize}") for name, array in inputs.items()}
    results = interpret(contract_for(text, tensors, list(tensors), threads, blocks=padded // threads), 0, arrays)
    return {name: results[f"t_{name}"].view(dtypes[name])[:count] for name in outputs}


def _place(name, dtype):
    return f"ld.param.u64 %d0, [at_{name}]; mad.wide.u32 %d0, thread, {dtype.itemsize}, %d0;"


def _load(name, dtype):
    if dtype.kind == "b":
        return f"{_place(name, dtype)} ld.global.u8 %h0, [%d0]; setp.ne.b16 {name}, %h0, 0;"
    return f"{_place(name, dtype)} ld.global.b{8 * dtype.itemsize} {name}, [%d0];"


def _store(name, dtype):
    if dtype.kind == "b":
        return f"{_place(name, dtype)} selp.b16 %h0, 1, 0, {name}; st.global.u8 [%d0], %h0;"
    return f"{_place(name, dtype)} st.global.b{8 * dtype.itemsize} [%d0], {name};"
