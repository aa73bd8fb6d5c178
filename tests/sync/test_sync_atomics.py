"""Atomics: what they order, and what depends on their order."""

import pytest
from sync_snippets import changed, contract, launch, module, name_of, only, outcome, spin, verdict

from equikern.engine.options import Options
from equikern.engine.verify import verify

SEND = "ld.global.f32 v, [x]; st.global.f32 [z], v; st.release.gpu.global.u32 [flag], 1;"
POLL = "ld.acquire.gpu.global.u32 v, [flag];"
MESSAGE = only("leader", SEND) + only("!leader", spin(POLL), "ld.global.f32 v, [z]; st.global.f32 [y], v;")
PAIR = {"spec": "x[:1]", "threads": 1, "blocks": 2, "outputs": [1]}


def test_a_flag_passes_a_message_between_blocks():
    result = outcome(MESSAGE, **PAIR)
    assert name_of(result) == "PROVED"
    assert any("order of their indices" in assumption for assumption in result.assumptions)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("st.release.gpu", "fence.acq_rel.gpu; st.relaxed.gpu", "PROVED"),
        (spin(POLL), spin("ld.relaxed.gpu.global.u32 v, [flag];") + "membar.gl;", "PROVED"),
        (POLL, "atom.acquire.gpu.global.add.u32 v, [flag], 0;", "PROVED"),
        ("st.release.gpu", "st.relaxed.gpu", "race"),
        ("st.release.gpu", "fence.acq_rel.cta; st.relaxed.gpu", "race"),
        ("st.release.gpu", "st.release.cta", "race"),
        ("ld.acquire.gpu", "ld.relaxed.gpu", "race"),
        ("ld.acquire.gpu", "ld.volatile", "race"),
        (spin(POLL), "membar.gl;" + spin("ld.relaxed.gpu.global.u32 v, [flag];"), "race"),
        (spin(POLL), POLL, "race"),
        ("[flag], 1;", "[flag], 2;", "deadlock"),
        ("[flag], 1;", "[flag], 1; st.release.gpu.global.u32 [flag], 0;", "deadlock"),
        ("eq.u32 done, v, 1", "le.u32 done, v, 1", "race"),
    ],
)
def test_variants_of_a_message(old, new, expected):
    assert verdict(changed(MESSAGE, old, new), **PAIR) == expected


def test_waiting_for_a_later_block_takes_a_cooperative_launch():
    backward = "not.pred leader, leader;" + MESSAGE
    assert verdict(backward, **PAIR) == "deadlock"
    assert verdict(backward, **PAIR, keys="cooperative = true") == "PROVED"


def grid_barrier(target):
    arrive = "red.release.gpu.global.add.u32 [flag], 1;"
    return "bar.sync 0;" + only("first", arrive, spin(POLL, f"ge.u32 done, v, {target}")) + "bar.sync 0;"


def test_a_grid_barrier_by_a_counter():
    mirror = "sub.u32 w, 511, i; mad.wide.u32 d, w, 4, z; mad.wide.u32 e, i, 4, z;"
    lap = "st.global.f32 [e], r0;" + grid_barrier(16) + "ld.global.f32 r0, [d];" + grid_barrier(32)
    body = mirror + "ld.global.f32 r0, [xt];" + lap + "st.global.f32 [e], 0f00000000; st.global.f32 [yt], r0;"
    grid = {"spec": "x[::-1]", "threads": 32, "blocks": 16, "keys": "cooperative = true"}
    assert verdict(body, **grid) == "PROVED"
    assert verdict(changed(body, "v, 16", "v, 15"), **grid) != "PROVED"
    assert verdict(changed(body, grid_barrier(32)), **grid) == "race"


LOCK = spin("atom.acquire.gpu.global.cas.b32 v, [flag], 0, 1;", "eq.u32 done, v, 0")
UNLOCK = "atom.release.gpu.global.exch.b32 w, [flag], 0;"
ADD = "ld.global.f32 r0, [xt]; ld.global.f32 r1, [z]; add.f32 r1, r1, r0; st.global.f32 [z], r1; st.global.f32 [y], r1;"
FOUR = {"threads": 1, "blocks": 4, "outputs": [1]}


def test_a_lock_is_taken_in_every_order():
    assert verdict(LOCK + ADD + UNLOCK, "sum(x, keepdims=True)", **FOUR) == "PROVED"
    assert verdict(LOCK + "ld.global.f32 r1, [xt]; st.global.f32 [y], r1;" + UNLOCK, "x[3:]", **FOUR) == "mismatch"
    assert verdict(LOCK + ADD + changed(UNLOCK, ".release"), "sum(x, keepdims=True)", **FOUR) == "race"
    assert verdict(LOCK + ADD, "sum(x, keepdims=True)", **FOUR) == "deadlock"


def test_lanes_of_one_warp_take_a_lock_in_turn():
    assert verdict(LOCK + ADD + UNLOCK, "sum(x, keepdims=True)", threads=3, outputs=[1]) == "PROVED"


TICKET = "atom.global.add.u32 w, [flag], 1; mad.wide.u32 d, w, 4, x; mad.wide.u32 e, w, 4, y;"


def test_work_handed_out_by_tickets():
    by_ticket = TICKET + "ld.global.f32 v, [d]; st.global.f32 [e], v;"
    assert verdict(by_ticket, "x", threads=1, blocks=4) == "PROVED"
    assert verdict(changed(by_ticket, "[d]", "[xt]"), "x", threads=1, blocks=4) == "mismatch"
    assert verdict(changed(by_ticket, "[d]", "[xt]"), "x", threads=4) == "mismatch"
    assert verdict(by_ticket, "x", threads=1, blocks=64) == "UNKNOWN"


def last_block(blocks):
    total = "mov.f32 v, 0f00000000;" + "".join(f"ld.global.f32 w, [z+{4 * k}]; add.f32 v, v, w;" for k in range(blocks))
    share = "ld.global.f32 v, [xt]; mad.wide.u32 e, i, 4, z; st.global.f32 [e], v;"
    draw = f"atom.acq_rel.gpu.global.inc.u32 r0, [flag], {blocks - 1}; setp.eq.u32 p, r0, {blocks - 1};"
    return share + draw + only("p", total, "st.global.f32 [y], v;")


def test_each_block_may_be_the_last():
    many = {"spec": "sum(x, keepdims=True)", "threads": 1, "blocks": 24, "outputs": [1]}
    assert verdict(last_block(24), **many) == "PROVED"
    assert verdict(changed(last_block(24), "ld.global.f32 w, [z+92]", "ld.global.f32 w, [xt]"), **many) == "mismatch"
    assert verdict(changed(last_block(24), "p, r0, 23", "p, r0, 22"), **many) == "race"


def test_the_order_of_exchanges_shows_in_what_is_left():
    body = "ld.global.u32 v, [xt]; atom.global.exch.b32 w, [y], v;"
    assert verdict(body, "x[2:]", threads=3, outputs=[1], dtype="u32") == "mismatch"
    assert verdict(changed(body, "[xt]", "[x]"), "x[:1]", threads=3, outputs=[1], dtype="u32") == "PROVED"


def test_atomics_of_a_block_s_scope_race_across_blocks():
    assert verdict("red.cta.global.add.u32 [flag], 1;") == "PROVED"
    assert verdict("red.cta.global.add.u32 [flag], 1;", blocks=2) == "race"
    assert verdict("red.cluster.global.add.u32 [flag], 1;", blocks=2, keys="cluster = [2]") == "PROVED"


def test_relaxed_accesses_at_two_places_need_not_show_in_order():
    send = "st.relaxed.gpu.global.u32 [flag+4], 7; st.relaxed.gpu.global.u32 [flag], 1;"
    take = spin("ld.relaxed.gpu.global.u32 v, [flag];") + "ld.relaxed.gpu.global.u32 v, [flag+4]; st.global.u32 [y], v;"
    body, pair = only("leader", send) + only("!leader", take), {**PAIR, "spec": "x[:1] * 0 + 7", "dtype": "u32"}
    assert verdict(body, **pair) == "UNKNOWN"
    ordered = changed(
        changed(body, "relaxed.gpu.global.u32 [flag],", "release.gpu.global.u32 [flag],"), "ld.relaxed", "ld.acquire"
    )
    assert verdict(ordered, **pair) == "PROVED"


def test_a_table_in_shared_memory_at_an_index_from_data():
    body = "mul.lo.u32 v, t, t; st.shared.u32 [st], v; bar.sync 0; ld.global.u32 w, [xt]; and.b32 w, w, 7;"
    body += "mad.lo.u32 w, w, 4, s; ld.shared.u32 v, [w]; st.global.u32 [yt], v;"
    table = {"spec": "(x & 7) * (x & 7)", "threads": 8, "dtype": "u32"}
    assert verdict(body, **table) == "PROVED"
    assert verdict(changed(body, "bar.sync 0;"), **table) == "race"
    assert verdict(changed(body, "w, w, 7", "w, w, 15"), **table) == "undefined"


def test_a_histogram_straight_into_global_memory():
    body = "ld.global.u32 w, [xt]; mad.wide.u32 d, w, 4, flag; red.global.add.u32 [d], 1;"
    bins = '{ dtype = "i32", shape = [64], range = [0, 3] }'
    assert verdict(body, threads=32, blocks=2, x=bins) == "PROVED"
    assert verdict(body, threads=32, blocks=2, x=bins.replace("3]", "4]")) == "bounds"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("griddepcontrol.wait; ld.global.f32 v, [e];", "PROVED"),
        ("ld.global.f32 w, [xt]; griddepcontrol.wait; ld.global.f32 v, [e];", "PROVED"),
        ("@first griddepcontrol.wait; bar.sync 0; ld.global.f32 v, [e];", "PROVED"),
        ("@first griddepcontrol.wait; ld.global.f32 v, [e];", "race"),
        ("ld.global.f32 v, [e]; griddepcontrol.wait;", "race"),
    ],
)
def test_a_dependent_launch_must_wait_for_what_the_first_writes(second, expected):
    place = "mad.wide.u32 e, i, 4, z;"
    files = {
        "a.ptx": module(place + "griddepcontrol.launch_dependents; ld.global.f32 v, [xt]; st.global.f32 [e], v;"),
        "b.ptx": module(place + second + "st.global.f32 [yt], v;"),
    }
    text = f"[[kernel]]\n{launch(file='a.ptx')}[[kernel]]\n{launch(file='b.ptx', keys='dependent = true')}"
    assert name_of(verify(contract(files, text, 64, "x"), Options())) == expected


def test_synchronisation_alone_takes_floats_as_they_come():
    declared = ".extern .func (.param .b32 out) mystery(.param .b32 in);"
    call = "{ .param .b32 a; .param .b32 c; st.param.f32 [a], v; call.uni (c), mystery, (a); ld.param.f32 v, [c]; }"
    body = (
        f"ld.global.f32 v, [xt]; {call} st.shared.f32 [st], v; bar.sync 0; ld.shared.f32 v, [s]; st.global.f32 [yt], v;"
    )
    assert verdict(body, "x", before=declared) == "UNKNOWN"
    assert verdict(body, "x", before=declared, sync=True) == "PROVED"
    assert verdict(changed(body, "bar.sync 0;"), before=declared, sync=True) == "race"


def test_a_module_variable_holds_what_the_launch_has_written():
    place = "mov.u64 d, spare; mad.wide.u32 d, i, 4, d;"
    put, get = "ld.global.f32 v, [xt]; st.global.f32 [d], v;", "ld.global.f32 w, [d]; st.global.f32 [yt], w;"
    variable = {"spec": "x", "blocks": 2, "before": ".global .align 4 .b8 spare[512];"}
    assert verdict(place + put + get, **variable) == "PROVED"
    assert verdict(place + get, **variable) == "UNKNOWN"
    assert verdict(changed(place, "d, i", "d, t") + put + get, **variable) == "race"


def test_a_first_poll_ahead_of_its_loop():
    first = "ld.acquire.gpu.global.u32 r0, [flag]; setp.ne.u32 p, r0, b;"
    body = (
        first
        + only("p", spin(POLL, "eq.u32 done, v, b"))
        + ADD
        + "add.u32 w, b, 1; st.release.gpu.global.u32 [flag], w;"
    )
    chain = {"spec": "sum(x, keepdims=True)", "threads": 1, "blocks": 40, "outputs": [1]}
    assert verdict(body, **chain) == "PROVED"
    assert verdict(changed(body, "ne.u32 p, r0, b", "gt.u32 p, r0, b"), **chain) == "race"
    assert verdict(changed(body, "ld.acquire", "ld.relaxed"), **chain | {"blocks": 3}) != "PROVED"


def test_the_last_of_a_block_s_threads_may_clear_up():
    start = "@first st.relaxed.cta.shared.u32 [s+64], 4; st.shared.u32 [st], t; bar.sync 0; ld.shared.u32 v, [s];"
    leave = "atom.acq_rel.cta.shared.add.u32 w, [s+64], -1; setp.eq.u32 p, w, 1; @p st.shared.u32 [s], 7;"
    assert verdict(start + leave, threads=4) == "PROVED"
    assert verdict(start + changed(leave, "w, 1;", "w, 2;"), threads=4) == "race"
