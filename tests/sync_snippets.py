"""Verifies a few lines of PTX that synchronise.

Thread `t` of block `b` has `first` (t is 0), `low` (t is in warp 0) and `leader` (b is 0). `x`, `y`, `z` and `flag`
point to tensors; `xt` and `yt` to element b * threads + t; `s` to shared words, and `st` to word t. `bar` and `bar2`
are room for mbarriers.
"""

import re
import tempfile
from pathlib import Path

from equikern.engine.options import Options
from equikern.engine.verify import verify
from equikern.frontends.contracts import load

PROLOGUE = """
.reg .pred first, low, leader, p, q; .reg .b32 t, b, i, s, st, bar, bar2, v, w, r<9>;
.reg .b64 x, y, z, flag, xt, yt, d, e;
.shared .align 1024 .b8 words[4096]; .shared .align 8 .b8 bars[16];
mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; mov.u32 i, %ntid.x; mad.lo.u32 i, b, i, t;
setp.eq.u32 first, t, 0; setp.lt.u32 low, t, 32; setp.eq.u32 leader, b, 0;
ld.param.u64 x, [px]; ld.param.u64 y, [py]; ld.param.u64 z, [pz]; ld.param.u64 flag, [pflag];
mad.wide.u32 xt, i, 4, x; mad.wide.u32 yt, i, 4, y;
mov.u32 s, words; mad.lo.u32 st, t, 4, s; mov.u32 bar, bars; add.u32 bar2, bar, 8;
"""
PARAMETERS = ".param .u64 px, .param .u64 py, .param .u64 pz, .param .u64 pflag"


def wait(barrier="bar", parity=0, modifiers=""):
    test = f"mbarrier.try_wait.parity{modifiers}.shared.b64 done, [{barrier}], {parity};"
    return f"{{ .reg .pred done; again: {test} @!done bra again; }}"


def spin(poll, until="eq.u32 done, v, 1"):
    return f"{{ .reg .pred done; again: {poll} setp.{until}; @!done bra again; }}"


def only(condition, *lines):
    return f"{{ @!{condition} bra past;\n{' '.join(lines)}\npast: }}".replace("@!!", "@")


def module(body, parameters="", before=""):
    code = re.sub(r";\s*", ";\n", PROLOGUE + body)
    head = f".version 8.5\n.target sm_90a\n.address_size 64\n{before}\n"
    return f"{head}.visible .entry k({PARAMETERS}{parameters}) {{{code}\nret;\n}}\n"


def launch(threads=64, blocks=1, keys="", args="", file="k.ptx"):
    return f'file = "{file}"\ngrid = [{blocks}]\nblock = [{threads}]\nargs = ["x", "y", "z", "flag"{args}]\n{keys}\n'


def contract(files, text, count, spec=None, dtype="f32", outputs=None, x=None):
    """Without a spec, `y` is scratch."""
    x = x or f'{{ dtype = "{dtype}", shape = [{count}] }}'
    tensors = (
        f"x = {x}\n"
        f'y = {{ dtype = "{dtype}", shape = {outputs or [count]}, role = "{"out" if spec else "scratch"}" }}\n'
        f'z = {{ dtype = "{dtype}", shape = [{count}], role = "scratch", init = 0 }}\n'
        'flag = { dtype = "u32", shape = [4], role = "scratch", init = 0 }\n'
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, code in files.items():
            Path(folder, name).write_text(code)
        Path(folder, "k.toml").write_text(f"[tensors]\n{tensors}{text}" + (f'[spec]\ny = "{spec}"' if spec else ""))
        return load(Path(folder, "k.toml"))


def outcome(body, spec=None, threads=64, blocks=1, keys="", args="", parameters="", before="", sync=False, **tensors):
    text = "[kernel]\n" + launch(threads, blocks, keys, args)
    claim = contract({"k.ptx": module(body, parameters, before)}, text, threads * blocks, spec, **tensors)
    return verify(claim, Options(timeout=30, only_sync=sync))


def name_of(result):
    """The fault, or else the kind of verdict."""
    return result.fault or result.kind.value


def verdict(*arguments, **keywords):
    return name_of(outcome(*arguments, **keywords))


def changed(text, old, new=""):
    assert old in text
    return text.replace(old, new, 1)
