"""The sizes that a contract admits, and the rules that are fitted to samples of them."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from equikern.engine.ranges.rules import fit, roundest
from equikern.engine.ranges.space import Space
from equikern.frontends import tensors
from equikern.frontends.contracts.language import parse
from equikern.ir.tensor import Size, evaluate


def expr(text):
    with tensors.scope(dict.fromkeys("mn", range(2**31)), ()):
        return parse(text, {"m": Size("m"), "n": Size("n")})


def space(axes, *assume):
    return Space.of(axes, map(expr, assume))


def admitted(space):
    return sorted(filter(space.admits, space.scattered()))


CONDITIONS = st.builds(
    str.format,
    st.sampled_from(["n % {0} == {1}", "n <= {0}", "n < {0}", "n > {0}", "n >= {1}", "n == {0}", "n % {0} != {1}"]),
    st.integers(1, 40),
    st.integers(0, 12),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 9), st.integers(1, 6), st.lists(CONDITIONS, max_size=3))
def test_narrowing_loses_no_size(start, step, conditions):
    values = range(start, 120, step)
    wanted = [(n,) for n in values if all(evaluate(expr(condition), {"n": n}) for condition in conditions)]
    narrowed = space({"n": values}, *conditions)
    assert admitted(narrowed) == wanted
    assert narrowed.least == min(wanted, default=None)


@pytest.mark.parametrize(
    ("assume", "least"),
    [
        (["n % 4 == 0", "n % 8 == 2"], None),
        (["(n + m) % 2 == 1", "n == m"], None),
        (["n == 3 * m", "m % 4096 == 7", "m > 100"], (4103, 12309)),
        (["cdiv(n, 7) > 100000 * m"], (1, 700001)),
    ],
)
def test_huge_ranges_are_not_walked(assume, least):
    assert space({"m": range(1, 2**31), "n": range(1, 2**31)}, *assume).least == least


def test_a_union_admits_what_any_part_does():
    parts = [space({"n": [1]}), space({"n": range(2, 40)}, "n % 16 == 0"), space({"n": range(30, 34)})]
    assert admitted(Space.union(parts)) == [(1,), (16,), (30,), (31,), (32,), (33,)]


def test_near_keeps_a_relation():
    assert space({"m": range(1, 5000), "n": range(1, 5000)}, "n == 4 * m").near((1024, 1024), kept=1) == (256, 1024)


@pytest.mark.parametrize(
    "text",
    [
        "n <= 20",
        "n == 1",
        "n % 8 == 0",
        "n % 4 == 1",
        "n % 4 != 3",
        "m == n",
        "m % n == 0",
        "32 % n == 0",
        "m * n <= 256",
        "m * n % 4 == 0",
        "m == 1 or n % 4 == 0",
        "n % 8 == 0 and m <= 16",
    ],
)
def test_a_rule_is_recovered_from_all_its_samples(text):
    whole, truth = space({"m": range(1, 33), "n": range(1, 33)}), expr(text)
    sides = [[s for s in admitted(whole) if bool(evaluate(truth, whole.named(s))) == good] for good in (True, False)]
    rule = fit(whole, *sides)
    assert len(str(rule)) <= len(text)
    assert [s for s in admitted(whole) if evaluate(expr(str(rule)), whole.named(s))] == sides[0]


def test_roundest():
    for low, high in itertools.combinations_with_replacement(range(1, 70), 2):
        assert roundest(low, high) == max(range(low, high + 1), key=lambda n: n & -n)
