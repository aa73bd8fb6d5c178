"""Size expressions evaluate as Python's do, print so that they read back, and simplify without changing."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from equikern.frontends import tensors
from equikern.frontends.contracts.language import parse_scalar
from equikern.frontends.tensors import indices
from equikern.ir.source import InputError
from equikern.ir.tensor import Size, evaluate, show

RANGES = {"m": range(1, 6), "n": range(9)}
NAMES = {name: Size(name) for name in RANGES}
POINTS = [dict(zip(RANGES, point, strict=True)) for point in itertools.product(*RANGES.values())]
FORMS = ["({} + {})", "({} - {})", "({} * {})", "({} // 3)", "({} % 4)", "({} // m)", "({} % m)", "({} // -2)", "(-{})"]
FORMS += ["cdiv({}, 2)", "cdiv({}, m)", "min({}, {})", "max({}, {})", "({} if not n < 3 or m == 2 else {})"]

sizes = st.recursive(
    st.sampled_from(["m", "n", "0", "1", "2", "6", "-3"]),
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts),
    max_leaves=8,
)
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def by_python(text):
    return [eval(text, {"cdiv": lambda a, b: -(-a // b), **point}) for point in POINTS]


@seeded
@given(sizes)
def test_evaluation_printing_and_simplification(text):
    with tensors.scope(RANGES):
        expr = parse_scalar(text, NAMES)
        for form in (expr, parse_scalar(show(expr), NAMES), indices.simplify(expr)):
            assert [evaluate(form, point) for point in POINTS] == by_python(text)


@seeded
@given(sizes, sizes)
def test_what_is_known_of_all_sizes_holds_at_each(left, right):
    with tensors.scope(RANGES):
        a, b = parse_scalar(left, NAMES), parse_scalar(right, NAMES)
        pairs = list(zip(by_python(left), by_python(right), strict=True))
        assert not indices.at_most(a, b) or all(x <= y for x, y in pairs)
        assert indices.equal(a, b) == all(x == y for x, y in pairs)


@pytest.mark.parametrize("text", ["m * (n + 1)", "m - (n - 1) // 2", "m % 2 == 0 and (n != 3 or not m < n)", "1e-06"])
def test_printing_keeps_only_needed_brackets(text):
    with tensors.scope(RANGES):
        assert show(parse_scalar(text, NAMES)) == text.replace("m * (n + 1)", "m * n + m")


def test_a_guard_protects_a_division():
    with tensors.scope(RANGES):
        assert evaluate(parse_scalar("n == 0 or m % n == 0", NAMES), {"m": 1, "n": 0})
        with pytest.raises(InputError, match="m = 1, n = 0: it divides by zero"):
            evaluate(parse_scalar("m % n", NAMES), {"m": 1, "n": 0})
