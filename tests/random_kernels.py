"""Random PTX kernels that are safe by construction: arithmetic, branches, loops, shuffles and shared memory."""

import random

BLOCKS, THREADS, REGISTERS = 3, 64, 4
COUNT = BLOCKS * THREADS

CONTRACT = f"""
semantics = "bits"

[tensors]
x = {{ dtype = "f32", shape = [{COUNT}] }}
k = {{ dtype = "i32", shape = [{COUNT}] }}
y = {{ dtype = "f32", shape = [{COUNT}], role = "out" }}
z = {{ dtype = "i32", shape = [{COUNT}], role = "out" }}

[kernel]
file = "kernel.ptx"
grid = [{BLOCKS}]
block = [{THREADS}]
args = ["x", "k", "y", "z"]
"""

_FRAME = """
.version 8.0
.target sm_80
.address_size 64
.visible .entry random(.param .u64 px, .param .u64 pk, .param .u64 py, .param .u64 pz)
{{
.reg .f32 %f<8>;
.reg .b32 %r<8>, %n<4>, %t, %b, %i, %u, %v;
.reg .b64 %a, %o;
.reg .b16 %h, %g;
.reg .pred %p;
.shared .align 4 .b8 tile[256];
mov.u32 %t, %tid.x;
mov.u32 %b, %ctaid.x;
mad.lo.s32 %i, %b, 64, %t;
{}
ret;
}}
"""


def random_kernel(rng: random.Random) -> str:
    writer = _Writer(rng)
    lines = ["mov.u32 %r0, %t", "mov.u32 %r1, %i", *_at("pk", "%i"), "ld.global.u32 %r2, [%a]", "mov.u32 %r3, 7"]
    for register in range(REGISTERS):
        lines += [f"xor.b32 %u, %i, {register}", *_at("px", "%u"), f"ld.global.f32 %f{register}, [%a]"]
    lines += writer.statements(12, depth=0, together=True)
    for register in range(1, REGISTERS):
        lines += [f"add.rn.f32 %f0, %f0, %f{register}", f"add.s32 %r0, %r0, %r{register}"]
    lines += [*_at("py", "%i"), "st.global.f32 [%a], %f0", *_at("pz", "%i"), "st.global.u32 [%a], %r0"]
    return _FRAME.format("\n".join(line if line.endswith(":") else f"{line};" for line in lines))


def _at(tensor, index):
    return [f"ld.param.u64 %a, [{tensor}]", f"mul.wide.u32 %o, {index}, 4", "add.s64 %a, %a, %o"]


class _Writer:
    def __init__(self, rng):
        self.rng, self.labels = rng, 0

    def statements(self, count, depth, together):
        """Collectives come only where the threads are `together`."""
        kinds = [self.floats, self.floats, self.integers, self.integers, self.mixed, self.load]
        kinds += [self.shuffle, self.exchange] * together
        kinds += [lambda: self.branch(depth + 1), lambda: self.loop(depth + 1, together)] * (depth < 2)
        return [line for _ in range(count) for line in self.rng.choice(kinds)()]

    def fill(self, *templates):
        """One of the templates, with a random register for each F and R, and a small number for each N."""
        rng = self.rng
        parts = {"F": lambda: f"%f{rng.randrange(REGISTERS)}", "R": lambda: f"%r{rng.randrange(REGISTERS)}"}
        parts["N"] = lambda: str(rng.randint(1, 31))
        return "".join(parts.get(char, lambda char=char: char)() for char in rng.choice(templates)).split("; ")

    def floats(self):
        binary = (f"{name}.f32 F, F, F" for name in ("add.rn", "sub.rz", "mul.rn", "div.rn", "min", "max"))
        return self.fill(*binary, "fma.rn.f32 F, F, F, F", "neg.f32 F, F", "abs.f32 F, F", "mul.rn.f32 F, F, 0.75")

    def integers(self):
        names = "add.s32", "sub.s32", "mul.lo.s32", "mul.hi.u32", "and.b32", "or.b32", "xor.b32", "min.s32", "max.u32"
        small = "add.s32", "mul.lo.s32", "shl.b32", "shr.s32", "shr.u32", "rem.u32", "div.s32", "and.b32"
        return self.fill(
            *(f"{name} R, R, R" for name in names), *(f"{name} R, R, N" for name in small), "popc.b32 R, R"
        )

    def mixed(self):
        return self.condition() + self.fill(
            "selp.f32 F, F, F, %p",
            "selp.b32 R, R, N, %p",
            "@%p add.rn.f32 F, F, F",
            "cvt.rn.f32.s32 F, R",
            "cvt.rzi.s32.f32 R, F",
            "cvt.rn.f16.f32 %h, F; cvt.rn.f16.f32 %g, F; mov.b32 %u, {%h, %g}; mov.b32 {%g, %h}, %u; cvt.f32.f16 F, %h",
        )

    def condition(self):
        return self.fill(
            "setp.lt.f32 %p, F, F", "setp.geu.f32 %p, F, 0.0", "setp.lt.s32 %p, R, R", "setp.gt.u32 %p, %t, N",
            "setp.eq.u32 %p, %b, 1", "setp.lt.u32 %p, %i, 100", "and.b32 %u, R, 1; setp.eq.u32 %p, %u, 0",
        )  # fmt: skip

    def load(self):
        index = self.fill("xor.b32 %u, %i, N", "add.s32 %u, %t, N", "and.b32 %u, R, 127")
        return index + _at("px", "%u") + self.fill("ld.global.f32 F, [%a]")

    def shuffle(self):
        mode = self.rng.choice(["bfly", "down", "idx", "up"])
        return self.fill(*(f"shfl.sync.{mode}.b32 {x}, {x}, N, {0 if mode == 'up' else 31}, -1" for x in "FR"))

    def exchange(self):
        type, register = self.rng.choice([("f32", "F"), ("u32", "R")])
        slot = "mov.u32 %v, tile; mad.lo.s32 %v, %u, 4, %v"
        return self.fill(
            f"mov.u32 %u, %t; {slot}; st.shared.{type} [%v], {register}; bar.sync 0; mad.lo.s32 %u, %t, N, N; "
            f"and.b32 %u, %u, 63; {slot}; ld.shared.{type} {register}, [%v]; bar.sync 0"
        )

    def label(self):
        self.labels += 1
        return f"L{self.labels}"

    def branch(self, depth):
        other, end = self.label(), self.label()
        first, second = (self.statements(self.rng.randint(0, 3), depth, together=False) for _ in range(2))
        return [*self.condition(), f"@%p bra {other}", *first, f"bra {end}", f"{other}:", *second, f"{end}:"]

    def loop(self, depth, together):
        top, counter, even = self.label(), f"%n{depth}", self.rng.random() < 0.5
        start = f"mov.u32 {counter}, 0" if even else f"and.b32 {counter}, %t, 1"
        step = [f"add.s32 {counter}, {counter}, 1", f"setp.lt.u32 %p, {counter}, 2", f"@%p bra {top}"]
        return [start, f"{top}:", *self.statements(2, depth, together and even), *step]
