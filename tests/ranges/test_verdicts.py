"""Verdicts over ranges of sizes, their witnesses and conditions, and the lines that failures are blamed on."""

import functools
import time
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from equikern.engine.fixed import verify_at
from equikern.engine.options import Options
from equikern.engine.outcome import Kind, severity
from equikern.engine.verify import verify
from equikern.frontends.contracts import load
from equikern.frontends.contracts.language import parse
from equikern.ir.source import Stuck
from equikern.ir.tensor import Size, evaluate
from equikern.semantics.proof import Proof
from equikern.variants import verify_all

CORPUS = Path(__file__).parents[1] / "corpus"


def contract(name, **sizes):
    spans = {key: {"min": size[0], "max": size[1]} if isinstance(size, tuple) else size for key, size in sizes.items()}
    return load(CORPUS / f"{name}.toml", sizes=spans)


@functools.cache
def outcome_of(name):
    return verify(contract(name), Options())


def condition(text, *names):
    return parse(text, {name: Size(name) for name in names})


def suspect_text(name, outcome):
    source = outcome.suspect.source
    return ((CORPUS / name).parent / source.file).read_text().splitlines()[source.line - 1]


FAMILIES = [
    ("sizes/add_any_n", "n", 1018, {}),
    ("sizes/add_index_wraps", "n", 2147483125, {}),
    ("sizes/bias_relu4_unassumed", "cols", 1, {"rows": 2}),
    ("sizes/bias_relu4_assumed", "cols", 500, {"rows": 3}),
    ("conditions/short_or_whole", "n", 38, {}),
    ("conditions/whole_tiles", "cols", 24, {"rows": 8}),
    ("conditions/square_only", "cols", 2, {"rows": 9}),
    ("reports/rope_slice", "pitch", 16, {}),
]


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.sampled_from(FAMILIES), st.integers(0, 12), st.integers(1, 9))
def test_a_range_agrees_with_each_size_in_it(family, start, width):
    name, size, base, others = family
    ranged = contract(name, **others, **{size: (base + start, base + start + width)})
    fixed = {key: values[0] for key, values in ranged.sizes.items()}
    each = {
        n: verify_at(ranged, fixed | {size: n}, Options(), Proof())
        for n in ranged.sizes[size]
        if all(evaluate(assumption, fixed | {size: n}) for assumption in ranged.assume)
    }
    whole = verify(ranged, Options())

    assert whole.kind is (min(each.values(), key=severity).kind if each else Kind.VACUOUS)
    if each and whole.failed:
        assert whole.witness.sizes[size] == min(n for n, outcome in each.items() if outcome.kind is whole.kind)
        stated = condition(whole.correct_only_when.replace("never", "0 == 1"), size)
        assert {n for n in each if evaluate(stated, {size: n})} == {n for n in each if not each[n].failed}


@pytest.mark.parametrize(
    ("name", "expected", "minimal"),
    [
        ("sizes/add_index_wraps", "n <= 2147483136", {"n": 2147483137}),
        ("sizes/bias_relu4_unassumed", "cols % 4 == 0", {"rows": 2, "cols": 5}),
        ("conditions/count_wraps", "rows * cols <= 2147483647", None),
        ("conditions/short_or_whole", "n <= 48 or n % 32 == 0", {"n": 49}),
        ("conditions/square_only", "rows == cols", {"rows": 2, "cols": 3}),
        ("conditions/last_element", "never", {"n": 1}),
    ],
)
def test_condition_and_minimal_sizes(name, expected, minimal):
    outcome = outcome_of(name)
    assert outcome.correct_only_when == expected
    assert minimal in (None, outcome.witness.sizes)


def test_the_typical_witness_is_not_degenerate():
    assert min(outcome_of("sizes/bias_relu4_unassumed").typical.sizes.values()) > 32


def test_a_condition_says_how_far_it_is_proved():
    few = verify(contract("reports/rope_slice_dense_heads", pitch=(16, 20)), Options()).notes["condition"]
    many = outcome_of("sizes/bias_relu4_unassumed").notes["condition"]
    assert (few["sufficient"], few["necessary"]) == ("proved", "proved")
    assert (many["necessary"], many["ranges"]) == ("swept", {"rows": [1, 1024], "cols": [1, 4096]})


def test_trying_some_sizes_proves_nothing(monkeypatch):
    from equikern.engine.sizes import prove

    monkeypatch.setattr(prove, "first_gap", lambda *arguments: prove.Gap(Stuck("a loop is not summarised"), []))
    start = time.monotonic()
    outcome = verify(contract("sizes/add_any_n"), Options())
    assert outcome.kind is Kind.UNKNOWN
    assert "a loop is not summarised" in outcome.stuck_at
    assert time.monotonic() - start < Options().timeout / 2
    assert verify(contract("sizes/add_any_n", n=(1000, 1040)), Options()).kind is Kind.PROVED


def test_variants_share_one_condition():
    whole = contract("conditions/short_or_whole", n=(49, 400))
    variants = {
        text: evolve(whole, assume=(condition(text, "n"),)) for text in ("n % 16 != 0", "n % 16 == 0", "n > 400")
    }
    label, outcome = verify_all(variants, Options(), lambda stage: None)
    assert (label, outcome.correct_only_when, outcome.witness.sizes) == ("n % 16 != 0", "n % 32 == 0", {"n": 49})
    assert outcome.notes["variants"] == {"n % 16 != 0": "COUNTEREXAMPLE", "n % 16 == 0": "COUNTEREXAMPLE"}


@pytest.mark.parametrize(
    ("name", "sizes", "kind", "blamed"),
    [
        ("sizes/silu_mul_int32_index", {"T": 61682}, Kind.OVERFLOW, "row * (2 * WIDTH)"),
        ("conditions/hash_beside_index", {"rows": 2097153}, Kind.OVERFLOW, "blockIdx.x * pitch"),
        ("conditions/count_wraps", {"rows": 65536, "cols": 40000}, Kind.OVERFLOW, "rows * cols"),
        ("conditions/argument_wraps", {"n": 2**31}, Kind.OVERFLOW, "int n"),
        ("conditions/midpoint", {}, Kind.OVERFLOW, "/ 2"),
        ("sizes/paged_decode_floor_pages", {"seq_len": 21}, Kind.COUNTEREXAMPLE, "seq_len / PAGE"),
        ("triton/paged_decode_floor_pages", {}, Kind.COUNTEREXAMPLE, "// PAGE"),
        ("conditions/last_element", {"n": 1000000}, Kind.COUNTEREXAMPLE, "i + 1 >= n"),
        ("basic/saxpy_unwritten_tail", {}, Kind.COUNTEREXAMPLE, "n / 4"),
    ],
)
def test_the_suspect_at_fixed_sizes(name, sizes, kind, blamed):
    outcome = verify(contract(name, **sizes), Options())
    assert outcome.kind is kind
    assert blamed in suspect_text(name, outcome)


def test_a_wrap_that_is_not_the_cause_is_no_overflow(tmp_path):
    text = (CORPUS / "conditions/hash_beside_index.toml").read_text()
    text = text.replace("shapes.ptx", (CORPUS / "conditions/shapes.ptx").as_posix())
    for old, new, kind in (">> 8", ">> 9", Kind.COUNTEREXAMPLE), ('"y", 1024]', '"y", 1025]', Kind.UNSAFE):
        (tmp_path / "wrong.toml").write_text(text.replace(old, new))
        assert verify(load(tmp_path / "wrong.toml", sizes={"rows": 3}), Options()).kind is kind


@pytest.mark.parametrize(
    ("name", "old", "new", "kind"),
    [
        ("reports/cache_store", "hit @ k, cache)", "hit @ k, 0 * cache)", Kind.COUNTEREXAMPLE),
        ("reports/cache_store", "[:, None] == slots", "[:, None] == 7 - slots", Kind.COUNTEREXAMPLE),
        ("data/put", "hit @ x", "hit @ x[::-1]", Kind.COUNTEREXAMPLE),
        ("data/segment_sum", "(t < offsets[1:, None])", "(t < offsets[1:, None]) & (t != 5)", Kind.COUNTEREXAMPLE),
        ("data/packed_attention", '"offsets[0] == 0"', '"offsets[0] <= 1"', Kind.COUNTEREXAMPLE),
        ("data/packed_attention", '"offsets[0] == 0"', '"offsets[0] == 5", "offsets[1] == 4"', Kind.VACUOUS),
        ("data/embedding_negative_ids", "table[ids]", "table[abs(ids) % rows]", Kind.COUNTEREXAMPLE),
    ],
)
def test_near_misses_where_data_steers(tmp_path, name, old, new, kind):
    text = (CORPUS / f"{name}.toml").read_text()
    assert old in text
    text = text.replace(old, new).replace('file = "', f'file = "{(CORPUS / name).parent.as_posix()}/')
    (tmp_path / "changed.toml").write_text(text)
    sizes = {"total": 5} if "packed" in name else None
    assert verify(load(tmp_path / "changed.toml", sizes=sizes), Options()).kind is kind


@pytest.mark.parametrize(("name", "kind"), [("cache_store", Kind.PROVED), ("cache_store_repeated_slots", Kind.UNSAFE)])
def test_the_safety_of_a_scatter_does_not_grow_with_the_grid(name, kind):
    large = contract(f"reports/{name}", tokens=8192, capacity=65536)
    assert verify(evolve(large, other=()), Options()).kind is kind
