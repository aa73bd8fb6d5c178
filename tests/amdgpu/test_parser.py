import math
import random
import re
import struct
from pathlib import Path

import pytest

from equikern.frontends.amdgpu import lower
from equikern.frontends.amdgpu.layout import Layouts, literal_bits
from equikern.frontends.amdgpu.parser import parse_type
from equikern.ir.ops import Flag, Op
from equikern.ir.source import InputError
from equikern.ir.types import BF16, F16, F32, F64, I32

CORPUS = Path(__file__).parents[1] / "corpus"


def kernel(body, parameters="ptr addrspace(1) %p, i32 %n", rest=""):
    text = f"define amdgpu_kernel void @k({parameters}) #0 {{\n{body}\nret void\n}}\n{rest}"
    return lower(text, "k.ll").kernels[0]


def from_corpus(name):
    return lower((CORPUS / name).read_text(), name).kernels[0]


def instructions(kernel, op):
    return [it for block in kernel.blocks for it in block.instructions if it.operation.op is op]


@pytest.mark.parametrize(
    ("type", "text", "bits"),
    [
        (F32, "1.000000e+00", 0x3F800000),
        (F32, "0x3FF7154760000000", 0x3FB8AA3B),
        (F32, "f0x3FB8AA3B", 0x3FB8AA3B),
        (F32, "0xFFF0000000000000", 0xFF800000),
        (F32, "0x7FF8000020000000", 0x7FC00001),
        (F32, "-inf", 0xFF800000),
        (F32, "+qnan", 0x7FC00000),
        (F32, "-snan(0x1)", 0xFF800001),
        (F32, "-0.000000e+00", 0x80000000),
        (F16, "0xH3C00", 0x3C00),
        (F16, "1.0e+10", 0x7C00),
        (BF16, "0xR3F80", 0x3F80),
        (BF16, "1.00977e-01", 0x3DCF),
        (BF16, "+nan(0x3F)", 0x7FFF),
        (F64, "0x400921FB54442D18", int.from_bytes(struct.pack("<d", math.pi), "little")),
        (I32, "u0xFF", 255),
    ],
)
def test_literals(type, text, bits):
    assert literal_bits(type, text) == bits


@pytest.mark.parametrize(
    ("text", "size", "align"),
    [
        ("{ i8, i32, half }", 12, 4),
        ("<{ i8, i32, half }>", 7, 1),
        ("<3 x float>", 16, 16),
        ("[3 x { ptr addrspace(3), ptr }]", 48, 8),
        ("float addrspace(3)*", 4, 4),
        ("i1", 1, 1),
    ],
)
def test_sizes(text, size, align):
    assert Layouts({}).measure(parse_type(text)) == (size, align)


def test_targets():
    triton, hip = from_corpus("amdgpu/triton_softmax_wave32.ll"), from_corpus("amdgpu/hip_dpp_gemv.ll")
    assert (triton.device, triton.wave, triton.max_threads, triton.lockstep) == ("gfx1100", 32, 128, True)
    assert (hip.device, hip.wave) == ("gfx942", 64)
    assert [parameter.optional for parameter in triton.parameters] == [False] * 4 + [True] * 2
    assert not any(parameter.optional for parameter in hip.parameters)
    assert "names no chip" in instructions(kernel(""), Op.NOTE)[0].operation.data


def test_inlined_code_is_placed_in_the_users_file():
    permutes = instructions(from_corpus("amdgpu/hip_dpp_gemv.ll"), Op.PERMUTE)
    assert [str(it.span.origin) for it in permutes[:2]] == ["src/hip_dpp_gemv.hip:5", "src/hip_dpp_gemv.hip:6"]
    assert permutes[0].span.file == "amdgpu/hip_dpp_gemv.ll"


def test_tritons_back_end_may_fuse_without_a_flag():
    assert all(Flag.FUSABLE in it.operation.flags for it in instructions(from_corpus("amdgpu/triton_add.ll"), Op.FADD))
    plain = kernel("%x = load float, ptr addrspace(1) %p\n%y = fadd float %x, %x\nstore float %y, ptr addrspace(1) %p")
    assert instructions(plain, Op.FADD)[0].operation.flags == Flag.NONE


def test_a_flag_that_known_bits_prove_costs_nothing():
    store = "\nstore i32 %v, ptr addrspace(1) %p"
    start = "%t = call i32 @llvm.amdgcn.workitem.id.x()\n"
    assert not instructions(kernel(start + "%h = shl i32 %n, 10\n%v = or disjoint i32 %h, %t" + store), Op.SELECT)
    assert instructions(kernel(start + "%h = shl i32 %n, 9\n%v = or disjoint i32 %h, %t" + store), Op.SELECT)
    for count, flags in ((21, Flag.NONE), (22, Flag.NSW), (23, Flag.NSW | Flag.NUW)):
        (shift,) = instructions(kernel(f"{start}%v = shl nuw nsw i32 %t, {count}{store}"), Op.SHL)
        assert shift.operation.flags == flags


@pytest.mark.parametrize(
    ("before", "after", "assumption"),
    [
        ("release", "acquire", None),
        ("release, !mmra !0", "acquire, !mmra !0", "one address space"),
        ("acquire", "acquire", "no release fence"),
    ],
)
def test_a_barrier_that_its_fences_do_not_back_is_an_assumption(before, after, assumption):
    fence = 'fence syncscope("workgroup") '
    body = f"{fence}{before}\ncall void @llvm.amdgcn.s.barrier()\n{fence}{after}"
    found = kernel(body, rest='!0 = !{!"amdgpu-synchronize-as", !"local"}\nattributes #0 = { "target-cpu"="gfx942" }')
    assert [assumption in note.operation.data for note in instructions(found, Op.NOTE)] == [True] * bool(assumption)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("%v = call i64 @llvm.amdgcn.s.memtime()", "llvm.amdgcn.s.memtime"),
        ("%v = call float @__ocml_j0_f32(float 1.0)", "__ocml_j0_f32"),
        ("%v = call float @llvm.amdgcn.rcp.legacy(float 1.0)", "rcp.legacy"),
        ("%v = frem float 1.0, 2.0", "frem"),
        ("%v = mul i128 1, 2", "more than 64 bits"),
        ('%v = call i32 asm "v_mov_b32 $0, 1", "=v"()', "v_mov_b32"),
        ("%v = call i32 @llvm.amdgcn.mov.dpp.i32(i32 0, i32 256, i32 15, i32 15, i1 true)", "0x100"),
        ("call void @llvm.amdgcn.s.barrier.wait(i16 -1)", "stand apart"),
        ("call void @k(ptr addrspace(1) %p, i32 %n)", "recursion"),
    ],
)
def test_what_is_not_modelled_is_named(body, named):
    (refusal,) = instructions(kernel(body), Op.UNSUPPORTED)
    assert named in refusal.operation.data
    assert refusal.span.line == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%v = add i32 %n 1", "unexpected `1`"),
        ("%v = add i32 %m, 1", "%m is not defined"),
        ("%v = add i64 %n, 1", "not of the type"),
        ("br label %nowhere", "no block %nowhere"),
        ("%v = call i32 @llvm.amdgcn.readlane.i32(i32 %n)", "malformed `llvm.amdgcn.readlane.i32`"),
        ("%v = bitcast i32 %n to i64", "differ in size"),
    ],
)
def test_errors_have_a_line(body, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        kernel(body)
    assert str(caught.value.span) == "k.ll:2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no function"),
        ('target triple = "nvptx64-nvidia-cuda"', "not for an AMD GPU"),
        ("%t = type { %t }\ndefine amdgpu_kernel void @k(%t %x) {\nret void\n}", "nests too deeply"),
    ],
)
def test_modules_that_cannot_be_read(text, message):
    with pytest.raises(InputError, match=message):
        lower(text, "k.ll")


def damaged(text, chance):
    words = re.findall(r"[%@!]?[\w.]+|\s+|.", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words))
        alike = [word for word in words if word[:1] == words[at][:1] or (word + words[at]).isdigit()]
        other = chance.choice(["-1", "0", "99999999999999999999", "void", "poison", "\0", '"', "<0 x i8>", "i0", ""])
        words[at] = chance.choice([chance.choice(alike)] * 4 + [chance.choice(words), other])
    return "".join(words)


@pytest.mark.parametrize("name", ["triton_add", "triton_softmax_wave32", "hip_mfma_tile", "hip_bpermute_dot"])
def test_damaged_files_are_read_or_refused(name):
    text = re.sub(r'"amdgpu-no[^"]*"|^(;|declare|!\d\d).*', "", (CORPUS / f"amdgpu/{name}.ll").read_text(), flags=re.M)
    chance, refused = random.Random(name), 0
    for _ in range(40):
        try:
            lower(damaged(text, chance), "k.ll")
        except InputError as error:
            assert error.span.file == "k.ll"
            refused += 1
    assert 0 < refused < 40
