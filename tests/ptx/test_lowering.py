import numpy as np
import pytest
from ptx_snippets import contract_for, lowered, module_text, run

from equikern.engine.interpret import interpret
from equikern.ir.ops import Flag, Op, Order, Scope, Space

LANES = np.arange(32, dtype=np.uint32)


def result(body, before=""):
    """What the body leaves in `y`, given the lane's number in `x`."""
    return run(body, {"x": LANES}, {"y": np.uint32}, before)["y"]


def only(op, body, before=""):
    (found,) = (instruction for instruction in lowered(body, before) if instruction.operation.op is op)
    return found


@pytest.mark.parametrize(
    "text",
    [
        "frobnicate.b32 %r0;",
        "add.rn.odd.f32 %r0, %r1, %r2;",
        "add.rn.rz.f32 %r0, %r1, %r2;",
        "add.rn.f32.f16 %r0, %h1, %r2;",
        "fma.rn.oob.f16 %h0, %h1, %h2, %h3;",
        "ld.mmio.relaxed.sys.global.b32 %r0, [%d0];",
        "shfl.up.b32 %r0, %r1, 1, 0;",
        "tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%d0, {%r4}];",
        "mma.sync.aligned.m8n8k4.row.col.f16.f16.f16.f16 {%r0, %r1, %r2, %r3}, {%r4, %r5}, {%r6, %r7}, {%r0};",
    ],
)
def test_what_is_not_modelled_is_refused_by_name(text):
    refusal = only(Op.UNSUPPORTED, f"@%p0 {text}")
    assert (refusal.operation.data, refusal.predicate.name, refusal.span.line) == (text.split()[0], "%p0", 5)


def test_an_operand_that_is_not_modelled_is_named():
    assert only(Op.UNSUPPORTED, "mov.u32 %r0, %smid;").operation.data == "mov.u32 of %smid"


def test_only_an_unrounded_product_or_sum_may_be_fused():
    flags = [only(Op.FMUL, f"mul{r}.f32 %r0, %r1, %r2; st.b32 [%d0], %r0;").operation.flags for r in ("", ".rn")]
    assert flags == [Flag.FUSABLE, Flag.NONE]


@pytest.mark.parametrize(
    ("text", "op", "order", "scope"),
    [
        ("ld.volatile.global.b32 %r0, [%d0];", Op.LOAD, Order.WEAK, Scope.DEVICE),
        ("ld.acquire.cta.shared.b32 %r0, [%r1];", Op.LOAD, Order.ACQUIRE, Scope.BLOCK),
        ("st.release.sys.b32 [%d0], 1;", Op.STORE, Order.RELEASE, Scope.DEVICE),
        ("atom.global.add.u32 %r0, [%d0], 1;", Op.ATOMIC, Order.RELAXED, Scope.DEVICE),
        ("red.release.cluster.global.or.b32 [%d0], 1;", Op.ATOMIC, Order.RELEASE, Scope.CLUSTER),
        ("membar.cta;", Op.FENCE, Order.SEQ_CST, Scope.BLOCK),
        ("fence.gpu;", Op.FENCE, Order.ACQ_REL, Scope.DEVICE),
    ],
)
def test_orders_and_scopes(text, op, order, scope):
    operation = only(op, text).operation
    assert (operation.order, operation.scope) == (order, scope)


def test_a_vector_access_is_one_instruction_with_its_offset():
    load, _ = lowered("ld.shared.v4.f32 {%r0, %r1, %r2, %r3}, [%r4+-16];")
    assert (load.operation.space, load.operation.align, load.operands[1].bits) == (Space.SHARED, 16, 2**32 - 16)


def test_fragments_go_from_ldmatrix_to_mma_without_being_packed():
    body = """ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1, %r2, %r3}, [%r15];
    mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%r4,%r5,%r6,%r7}, {%r0,%r1,%r2,%r3},
        {%r0,%r1}, {%r4,%r5,%r6,%r7};"""
    assert [i.operation.op for i in lowered(body)] == [Op.LOAD_TILE, Op.MATMUL, Op.EXIT]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mov.b32 y, x; { .reg .b32 y; mov.b32 y, 7; } { L: bra M; M: } { bra L; add.u32 y, y, 1; L: }", LANES),
        (".reg .v2 .b32 v; mov.v2.b32 v, {x, 3}; mov.v2.b32 {v.x, v.y}, {v.y, v.x}; sub.u32 y, v.y, v.x;", LANES - 3),
        (
            "setp.lt.u32 %p0, x, 9; setp.ne.u32 %p1, x, x; @%p0 setp.ne.u32 %p0|%p1, x, x; selp.u32 y, 1, 0, %p1;",
            LANES < 9,
        ),
        (
            "mov.b32 y, x; setp.lt.u32 %p0, x, 9; @!%p0 mad.lo.u32 y, y, y, y;",
            np.where(LANES < 9, LANES, LANES * (LANES + 1)),
        ),
        ("mov.b32 y, x; shfl.sync.down.b32 y|%p0, y, 30, 31, -1; @%p0 add.u32 y, y, 100;", [130, 131, *LANES[2:]]),
        (
            "prmt.b32 %r0, x, 0, 0x1032; mov.b32 {_, %h0}, %r0; add.u32 %r0, x, x;"
            "mov.b32 {%h1, _}, %r0; mov.b32 y, {%h0, %h1};",
            LANES * 0x20001,
        ),
        (".local .b8 b[4]; sub.u32 %r0, 0, x; st.local.u8 [b+1], %r0; ld.local.s8 y, [b+1];", -LANES),
        (
            ".shared .b32 s[32]; cvta.shared.u64 %d1, s; mad.wide.u32 %d1, x, 4, %d1;"
            "st.b32 [%d1], x; bar.sync 0; ld.b32 y, [s+8];",
            2,
        ),
        ("mov.u32 y, %lanemask_lt;", (1 << LANES) - 1),
        ("mov.u32 y, %lanemask_ge;", ~((1 << LANES) - 1)),
        ("setp.lt.u32 %p0, x, 5; bar.red.popc.u32 y, 0, !%p0;", 27),
        (
            "setp.lt.u32 %p0, x, 5; bar.red.and.pred %p1, 0, %p0;"
            "bar.red.or.pred %p2, 0, %p0; selp.u32 y, 2, 0, %p1; @%p2 add.u32 y, y, 1;",
            1,
        ),
        ("mov.u32 y, 0; setp.gt.u32 %p0, x, 3; @%p0 elect.sync y|%p1, 0xfffffff0;", 4 * (LANES > 3)),
        (
            "rem.u32 %r0, x, 3; mov.u32 y, 0; T: .branchtargets C, B, A; brx.idx %r0, T;"
            "A: add.u32 y, y, 1; B: add.u32 y, y, 1; C:",
            LANES % 3,
        ),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_what_a_snippet_computes(body, expected):
    assert (result(body) == expected).all()


def test_calls_are_inlined_with_their_own_registers_and_labels():
    before = """.func (.reg .b32 r) halve(.reg .b32 a) { .reg .pred p; mov.b32 r, a; setp.lt.u32 p,
        a, 4; @p ret; shr.u32 r, a, 1; }
    .func (.param .align 4 .b8 out[8]) pair(.param .align 4 .b8 in[4]) {
      .reg .b32 a, b; ld.param.u32 a, [in]; call (b), halve, (a); call (b), halve, (b);
      st.param.v2.b32 [out], {a, b}; ret;
    }
    """
    body = """{ .param .align 4 .b8 p[4]; .param .align 4 .b8 q[8];
    st.param.b16 [p], x; st.param.b16 [p+2], 0; call.uni (q), pair, (p); ld.param.u8 y, [q+4]; }"""
    once = np.where(LANES < 4, LANES, LANES // 2)
    assert (result(body, before) == np.where(once < 4, once, once // 2)).all()


def test_a_parameter_whose_address_is_taken_is_one_variable():
    before = """.func (.param .b32 out) f(.param .b32 in) {
      .reg .b64 a; .reg .b32 v; mov.b64 a, in; st.local.u8 [a+1], 1; ld.param.b32 v, [in]; st.param.b32 [out], v;
    }"""
    assert (result("call (y), f, (x);", before) == LANES + 256).all()


def test_a_structure_is_read_through_its_address():
    body = "mov.b64 %d0, s; ld.param.u64 %d1, [%d0]; ld.param.u32 %r0, [%d0+12]; st.global.u32 [%d1], %r0;"
    text = module_text(body, parameters=".param .align 8 .b8 s[16]")
    contract = contract_for(text, {"y": ("u32", 1, "out")}, '[{ struct = ["y", { i32 = 5 }, { i32 = 6 }] }]', 1)
    assert interpret(contract, 0, {})["y"].tolist() == [6]


def test_calls_that_cannot_be_inlined():
    assert "recursive" in only(Op.UNSUPPORTED, "call f;", ".func f() { call f; }").operation.data
    assert "pointer" in only(Op.UNSUPPORTED, "p: .callprototype _ (); call %d0, (), p;").operation.data
    assert (
        only(Op.CALL, "call (%r0), g, (%r1);", ".extern .func (.param .b32 r) g(.param .b32 a);").operation.data == "g"
    )
    assert only(Op.CHECK, "call __assertfail;", ".extern .func __assertfail();").operands[0].bits == 0


def test_movmatrix_transposes():
    halves = np.arange(64, dtype=np.uint16)
    moved = run("movmatrix.sync.aligned.m8n8.trans.b16 y, x;", {"x": halves.view(np.uint32)}, {"y": np.uint32})["y"]
    assert (moved.view(np.uint16).reshape(8, 8) == halves.reshape(8, 8).T).all()


@pytest.mark.parametrize("layout", ["row", "col"])
@pytest.mark.parametrize(
    ("m", "n", "k", "type", "registers"),
    [
        (16, 16, 16, "f16", (8, 8)),
        (32, 8, 16, "f16", (8, 8)),
        (8, 32, 16, "f16", (8, 8)),
        (16, 16, 8, "tf32", (4, 4)),
        (32, 8, 16, "u8", (4, 1)),
    ],
)
def test_wmma_multiplies_matrices(m, n, k, type, registers, layout):
    shape, total = f"m{m}n{n}k{k}", "s32" if type == "u8" else "f32"
    a, b, c = (
        "{" + ", ".join(f"{x}{i}" for i in range(count)) + "}" for x, count in zip("abc", (*registers, 8), strict=True)
    )
    types = "f32.f32" if type == "f16" else f"{total}.{type}.{type}.{total}"
    body = f""".reg .b32 a<8>, b<8>, c<8>; ld.param.u64 %d0, [x]; ld.param.u64 %d1, [y];
    wmma.load.a.sync.aligned.{layout}.{shape}.{type} {a}, [%d0], 32;
    wmma.load.b.sync.aligned.row.{shape}.global.{type} {b}, [%d0], 32;
    wmma.load.c.sync.aligned.row.{shape}.{total} {c}, [%d1];
    wmma.mma.sync.aligned.{layout}.row.{shape}.{types} {c}, {a}, {b}, {c};
    wmma.store.d.sync.aligned.row.{shape}.{total} [%d1], {c};"""
    dtypes = {"f16": ("f16", np.float16), "tf32": ("f32", np.float32), "u8": ("u8", np.uint8)}[type]
    x = np.random.default_rng(0).integers(0, 200, (32, 32))
    tensors = {"x": (dtypes[0], 1024, "in"), "y": ("i32" if type == "u8" else "f32", 256, "inout")}
    contract = contract_for(module_text(body, parameters=".param .u64 x, .param .u64 y"), tensors, ["x", "y"], 32)
    arrays = {"x": x.ravel().astype(dtypes[1]), "y": np.arange(256, dtype=np.int32 if type == "u8" else np.float32)}
    expected = (x if layout == "row" else x.T)[:m, :k] @ x[:k, :n]
    assert (interpret(contract, 0, arrays)["y"] == expected.ravel() + np.arange(256)).all()
