"""Contract files: what they load as, and what is said about those that are wrong."""

import codecs
import shutil
from fractions import Fraction

import pytest
import specs
from hypothesis import given, settings
from hypothesis import strategies as st

from equikern.frontends import kernels
from equikern.frontends.contracts import load
from equikern.frontends.contracts.draft import draft
from equikern.frontends.contracts.functions import FUNCTIONS, parse_dtype
from equikern.ir.contract import ByValue, Pointer, Role, Scalar, Semantics
from equikern.ir.ops import Op
from equikern.ir.source import InputError
from equikern.ir.tensor import evaluate, show

PTX = """.version 8.0
.target sm_80
.address_size 64
.extern .func (.param .b32 result) my_silu(.param .b32 value);
.global .align 4 .u32 LIMIT;
.visible .entry _Z5scalePKfPfif(.param .u64 x, .param .u64 y, .param .u32 n, .param .f32 a) .maxntid 256, 1, 1
{
    .reg .f32 %f<3>; .reg .u32 %r; .reg .u64 %p<2>;
    ld.param.u64 %p0, [x]; ld.param.u64 %p1, [y]; ld.param.f32 %f0, [a];
    ld.global.u32 %r, [LIMIT];
    ld.global.f32 %f1, [%p0];
    mul.f32 %f1, %f1, %f0;
    { .param .b32 in; .param .b32 out; st.param.f32 [in], %f1; call.uni (out), my_silu, (in); ld.param.f32 %f2, [out]; }
    st.global.f32 [%p1], %f2;
    ret;
}
.visible .entry packed(.param .align 8 .b8 arguments[32]) .reqntid 64, 1, 1 { ret; }
"""

CONTRACT = """\
assume = ["n % 2 == 0"]
[sizes]
n = { min = 2, max = 1000000 }
rows = 4
[tensors]  # [not] = "a table"
x = { dtype = "f32", shape = ["rows", "n"] }
y = { dtype = "f32", shape = ["rows", "n"], role = "out" }
a = { dtype = "f32", shape = [], range = [1e-6, inf] }
[kernel]
file = "sub/kernel.ptx"
entry = "scale"
grid = ["cdiv(n, 128)", "rows"]
block = [128]
args = [
    "x",
    "y",
    "n",
    "a",
]
[spec]
half = "x[:, :n // 2] + x[:, n // 2:]"
y = "a * concatenate([half, exp(half)], -1)"
"""
ARGUMENTS = CONTRACT[CONTRACT.index("args") : CONTRACT.index("[spec]")]


@pytest.fixture
def write(tmp_path):
    folder = tmp_path / "Größe 尺寸"
    (folder / "sub").mkdir(parents=True)
    (folder / "sub/kernel.ptx").write_text(PTX)
    (folder / "kernel.cubin").write_bytes(b"\x7fELF\2\1\1" + bytes(50))

    def write(*edits, encode=str.encode):
        text = CONTRACT
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        (folder / "contract.toml").write_bytes(encode(text))
        return folder / "contract.toml"

    return write


def test_loads(write):
    contract = load(write())
    (launch,), (spec,) = contract.steps, contract.other
    assert contract.sizes == {"n": range(2, 1000001), "rows": (4,)}
    assert [show(condition) for condition in contract.assume] == ["n % 2 == 0"]
    assert [evaluate(extent, {"n": 129}) for extent in launch.grid] == [2, 4, 1]
    assert [evaluate(end, {}) for end in contract.tensors["a"].range] == [Fraction(1, 10**6), float("inf")]
    x, y, n, a = (field for ((_, field),) in launch.arguments)
    assert (x, y, show(n.value), n.dtype.name, a) == (Pointer("x"), Pointer("y"), "n", "i32", ByValue("a"))
    assert spec.values["y"].shape == contract.tensors["y"].shape
    assert (contract.tensors["y"].span.line, launch.span.line, spec.span.line) == (7, 9, 20)


def test_overrides(write):
    contract = load(write(), sizes={"n": [8, 4]}, semantics=Semantics.BITS, kernel=PTX.replace("256, 1", "128, 1"))
    assert (contract.sizes["n"], contract.semantics) == ((4, 8), Semantics.BITS)
    assert contract.steps[0].kernel.max_threads == 128


def test_structure_is_laid_out_as_in_c(write):
    fields = '{ i8 = 1 }, "x", "a", { struct = [{ i16 = "n" }, { f32 = "1 / sqrt(rows)" }] }'
    edits = ('"scale"', '"packed"'), ("[128]", "[64]"), (ARGUMENTS, f"args = [{{ struct = [{fields}] }}]\n")
    (argument,) = load(write(*edits)).steps[0].arguments
    assert [offset for offset, _ in argument] == [0, 8, 16, 20, 24]
    assert evaluate(argument[-1][1].value, {}) == Fraction(1, 2)


def test_null_aliases_and_numbers(write):
    (launch,) = load(write((ARGUMENTS, 'args = ["null", "y", 4294967295, "n"]\n'))).steps
    scalars = [(show(f.value), f.dtype.name) for ((_, f),) in launch.arguments if isinstance(f, Scalar)]
    assert scalars == [("0", "u64"), ("4294967295", "u32"), ("n", "f32")]


def test_externs_and_globals(write):
    keys = 'externs = { my_silu = "silu" }\nglobals = { LIMIT = "a" }\nblock'
    (launch,) = load(write(("block", keys))).steps
    ops = [instruction.operation.op for block in launch.kernel.blocks for instruction in block.instructions]
    assert [op for op in ops if op.is_float or op is Op.CALL] == [Op.FMUL, Op.FNEG, Op.EXP, Op.FADD, Op.FDIV]
    assert Op.NOTE in ops
    assert launch.globals == {"LIMIT": "a"}


def test_lists_of_launches_know_their_lines(write):
    launch = CONTRACT[CONTRACT.index("[kernel]") : CONTRACT.index("[spec]")].replace("[kernel]", "[[kernel]]")
    edits = ("[kernel]", "[[kernel]]"), ("[spec]", launch + "[spec]")
    assert [step.span.line for step in load(write(*edits)).steps] == [9, 20]
    with pytest.raises(InputError, match=r":28: kernel\[1\].args\[2\]"):
        load(write(edits[0], ("[spec]", launch.replace('"n",', '"x",') + "[spec]")))


ERRORS = [
    ("assume", "asume", 1, "unknown key `asume`; did you mean `assume`?"),
    ("assume", "version = 2\nassume", 1, "version 1, not 2"),
    ("assume", 'semantics = "bit"\nassume', 1, "did you mean `bits`?"),
    ("assume", 'semantics = "tolerance"\nassume', 1, "needs a [tolerance] table"),
    ("assume", 'device = "h100"\nassume', 1, "not a device"),
    ("assume", 'requires = ["x + 1"]\nassume', 1, "expected a condition"),
    ("n % 2 == 0", "x > 0", 1, "`x` is not defined"),
    ("n % 2 == 0", "n > 0", 21, "do not broadcast: n // 2 is not n - n // 2 at n = 3"),
    ("min = 2,", "min = 2000000,", 3, "is empty"),
    ("rows = 4", "rows = 4.5", 4, "not an integer"),
    ("rows = 4", 'rows = "9 ** 9 ** 9"', 4, "too large"),
    ("rows = 4", 'rows = "1 << 9999999999"', 4, "too large"),
    ("rows = 4", 'rows = "4 // 0"', 4, "divides by zero"),
    ("rows = 4", "rows = ", 4, "not valid TOML"),
    ("rows = 4", "rows = 4\nx = 1", 7, "already the name of a size"),
    ('"f32"', '"f23"', 6, "not one of the types"),
    ('"n"] }', '"n"], stride = [1, 4] }', 6, "did you mean `strides`?"),
    ('"n"] }', '"n"], strides = [1] }', 6, "1 strides for 2 axes"),
    ('"n"] }', '"n"], align = 12 }', 6, "power of two"),
    ('"n"] }', '"n"], sorted = true }', 6, "integer tensors only"),
    ('"f32", shape = ["rows", "n"] }', '"u8", shape = ["rows", "n"], range = [0, 256] }', 6, "not a value of u8"),
    ('role = "out"', 'role = "output"', 7, "did you mean `out`?"),
    ('role = "out"', 'role = "out", range = [0, 1]', 7, "describes an input"),
    (', role = "out"', "", 22, "`y` is an input"),
    ("[1e-6, inf]", "[2, 1]", 8, "no value lies"),
    ("block = [128]\n", "", 9, "`block` is missing"),
    ("sub/kernel.ptx", "missing.ptx", 10, "No such file"),
    ("sub/kernel.ptx", "kernel.cubin", 10, "machine code"),
    ('"scale"', '"scael"', 11, "did you mean `scale`?"),
    ('entry = "scale"\n', "", 9, "several kernels"),
    ('"scale"', '"packed"', 13, "compiled for blocks of [64, 1, 1], not [128, 1, 1]"),
    ("cdiv(n, 128)", "n / 128", 12, "`//` divides integers"),
    ("[128]", "[32, 16]", 13, "at most 256 threads"),
    ("[128]", "[1, 1, 1, 1]", 13, "one to three dimensions"),
    ("[128]", "[128]\ncluster = [1, 3]", 14, "clusters of 3"),
    ("[128]", '[128]\nglobals = { LIMT = "a" }', 14, "did you mean `LIMIT`?"),
    ("[128]", '[128]\nexterns = { my_silu = "maximum" }', 14, "maximum takes 2"),
    ('    "a",\n', "", 14, "takes 4 arguments"),
    ('    "x",', '    "xx",', 15, "did you mean `x`?"),
    ('    "n",', '    "x",', 17, "takes i32, but this is a pointer to `x`"),
    ('    "n",', '    "a",', 17, "takes i32, but this is `a`, of type f32"),
    ('    "n",', "    1.5,", 17, "takes i32"),
    ('    "a",', "    { f64 = 1 },", 18, "takes f32"),
    ('y = "a', 'Y = "a', 20, "the output `y` has no spec"),
    ("half =", 'semantics = "bits"\nhalf =', 21, "belongs at the top"),
    ("x[:, :n // 2]", "y[:, :n // 2]", 21, "holds nothing at launch"),
    ("x[:, :n // 2]", "x[4]", 21, "outside an axis of 4"),
    ("x[:, :n // 2]", "x[0, 0, 0]", 21, "too many indices"),
    ("x[:, :n // 2]", "x[x > 0]", 21, "must be an integer"),
    ("exp(half)", "exq(half)", 22, "did you mean `exp`?"),
    ("exp(half)", "exp(half, 2)", 22, "too many positional"),
    ("exp(half)", "exp(half", 22, "cannot read"),
    ("exp(half)", "half @ half", 22, "cannot be multiplied"),
    ("exp(half)", "half & 1", 22, "needs integers"),
    ("exp(half)", "half and half", 22, "use `&`"),
    ("exp(half)", "sum(half, 2)", 22, "no axis 2"),
    ("exp(half)", "half, half", 22, "does not fit [4, n]"),
    ("exp(half)", "__import__('os').getcwd()", 22, "no function `__import__`"),
    ("exp(half)", "(lambda: half)()", 22, "not part of the spec language"),
    ("exp(half)", "half.__class__", 22, "no `.__class__`"),
    ("exp(half)", "-" * 5000 + "half", 22, "nested"),
    ("exp(half)", "half+" * 5000 + "half", 22, "longer than"),
    ("[spec]", "[reference]\n[spec]", 20, "not both"),
]


@pytest.mark.parametrize(("old", "new", "line", "cause"), ERRORS, ids=[error[3] for error in ERRORS])
def test_error_names_line_and_cause(write, old, new, line, cause):
    with pytest.raises(InputError) as raised:
        load(path := write((old, new)))
    assert cause in raised.value.message
    assert (raised.value.span.file, raised.value.span.line) == (str(path), line)


def test_bits_refuses_a_sum_of_floats(write):
    edit = "exp(half)", "half - sum(half)"
    assert load(write(edit)).other
    with pytest.raises(InputError, match="order"):
        load(write(edit), semantics=Semantics.BITS)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("a table", "Größe").encode("cp1252"),
        lambda text: text.replace("sub/", "sub\\").encode(),
        lambda text: text.replace("sub/", ".\\\\sub\\\\").encode(),
        lambda text: text.replace('"f32"', '"torch.float32"').replace("exp(", "np.exp(").encode(),
    ],
)
def test_text_as_people_save_it(write, encode):
    clean, saved = load(write()), load(write(encode=encode))
    assert (saved.tensors, saved.steps) == (clean.tensors, clean.steps)
    assert show(saved.other[0].values["y"].body) == show(clean.other[0].values["y"].body)


def test_spellings_of_types():
    spellings = {"F32": "f32", "torch.float16": "f16", "tl.bfloat16": "bf16", "uint8_t": "u8", "double": "f64"}
    spellings |= {"torch.float8_e4m3fn": "f8e4m3", "np.int64": "i64", "fp8e5m2": "f8e5m2", "s32": "i32"}
    assert {text: parse_dtype(text).name for text in spellings} == spellings


def test_plain_names():
    assert kernels.plain_name("_ZN2ns5inner4gemmILi64ELb1ELin2EEEvPf") == "ns::inner::gemm<64,1,-2>"
    assert kernels.plain_name("_ZN12_GLOBAL__N_14scanEPi") == "scan"
    assert kernels.plain_name("_Z3add4Args") == "add"
    assert kernels.plain_name("add_kernel") == "add_kernel"


def test_draft_loads_with_the_kernels_types_and_roles(write):
    path = write()
    path.write_text(draft(kernels.load_module(path.parent / "sub/kernel.ptx"), "scale", "sub/kernel.ptx", {}))
    contract = load(path)
    found = {name: (tensor.dtype.name, len(tensor.shape), tensor.role) for name, tensor in contract.tensors.items()}
    assert found == {"x": ("f32", 1, Role.IN), "y": ("f32", 1, Role.OUT), "a": ("f32", 0, Role.IN)}
    assert list(contract.sizes) == ["n"]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_text_in_place_of_a_cuda_file_finds_its_headers(tmp_path):
    (tmp_path / "name.h").write_text("#define NAME fill\n")
    text = '#include "name.h"\n__global__ void NAME(int* x) { *x = 1; }\n'
    assert kernels.find_kernel(kernels.load_module(tmp_path / "kernel.cu", text=text), "fill").name == "_Z4fillPi"


ATOMS = [*specs.TENSORS, "n", "0", "1", "-1", "2.5", "inf", "None", "True", "'f16'", "'ij,j'", "[]", "(n, -1)", "2**70"]
FORMS = ["-{}", "~{}", "({}).T", "({})[{}]", "({})[{}:{}]", "({})[::{}, ...]", "[{}, {}]", "({} if {} else {})"]
FORMS += [f"({{}} {sign} {{}})" for sign in "+ * / // % ** @ << & < == and".split()]  # noqa: SIM905
FORMS += [f"{name}({', '.join(['{}'] * count)})" for name in FUNCTIONS for count in (1, 2, 3)]
nonsense = st.recursive(
    st.sampled_from(ATOMS),
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts, parts),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(nonsense)
def test_any_expression_is_built_or_refused(text):
    try:
        assert specs.built([text], ranged=True).dtype
    except InputError as error:
        assert error.message
