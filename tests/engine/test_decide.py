import math
import time

import pytest
from attrs import evolve
from handmade import buffer, domain, fold, ideal, literal, op, read

from equikern.engine.decide import Goal, RealDecider, Vacuous
from equikern.engine.goals import Unmet
from equikern.engine.options import Options
from equikern.engine.search import reaches, satisfy
from equikern.ir.contract import Role
from equikern.ir.ops import Flag
from equikern.ir.source import Span, Stuck
from equikern.ir.types import I32, I64
from equikern.semantics import memo
from equikern.semantics.proof import Proof
from equikern.semantics.symbols import Kind, Symbol, element
from equikern.semantics.terms import FALSE, TRUE, Index, Taint, Undefined, node

SIGNED = {"flags": Flag.SIGNED}
INTEGERS = domain(buffer("x", "u32"), buffer("y", "i32"))


@pytest.fixture(autouse=True)
def _own_terms():
    with memo.verification():
        yield


def decider(**options):
    return RealDecider(Proof(time.monotonic() + 30), Options(**options))


def decide(kernel, other, where=None, **keys):
    return decider().decide([Goal(kernel, other, **keys)], where or domain())


def refute(kernel, other, where=None, **keys):
    """The minimal witness's inputs and the difference on them, having checked that both witnesses confirm."""
    found = decide(kernel, other, where, **keys)
    assert decider().confirm(found.goal, found.typical, where or domain())
    return found.point.inputs, decider().confirm(found.goal, found.point, where or domain())


def products(count, change=lambda x: x):
    return fold("fadd", [op("fmul", change(read("x", k)), read("y", k)) for k in range(count)])


def test_a_dropped_term_has_a_witness_of_zeros_and_ones():
    inputs, difference = refute(products(59), products(64))
    assert sorted(map(abs, [*inputs.array("x"), *inputs.array("y")]))[-1] == 1
    assert (inputs.array("x") != 0).sum() == (inputs.array("y") != 0).sum() == 1
    assert (difference.kernel_value, abs(difference.spec_value)) == (0, 1)


def test_one_wrong_goal_among_many_is_found():
    goals = [
        Goal(op("fadd", read("x"), read("x", k)), op("fadd", read("x", k - (k == 40)), read("x"))) for k in range(1, 60)
    ]
    assert decider().decide(goals, domain()).goal is goals[39]


@pytest.mark.parametrize("marker", [-9999.0, 0.1, 1e30])
def test_a_marker_value_is_found(marker):
    inputs, _ = refute(products(64, lambda x: op("select", op("feq", x, marker), literal(0.0), x)), products(64))
    assert marker in inputs.array("x")


def test_the_solvers_find_a_needle_that_no_constant_names():
    x, y = read("x"), read("y")
    needle = op("and", op("feq", op("fadd", x, y), 1001.0), op("feq", op("fsub", x, y), 333.0))
    inputs, _ = refute(op("select", needle, y, x), x)
    assert (inputs.array("x")[0], inputs.array("y")[0]) == (667, 334)


def test_a_cancelled_divisor_needs_its_range():
    x = read("x")
    kernel = op("fdiv", op("fmul", x, x), x)
    assert math.isnan(refute(kernel, x)[1].kernel_value)
    assert decide(kernel, x, domain(buffer("x", range=(1, 2)))) is None
    assert decide(x, kernel) is None


def test_an_admitted_infinity_is_found():
    x = read("x")
    inputs, _ = refute(op("fsub", x, x), ideal(0), domain(buffer("x", range=(-math.inf, 3))))
    assert inputs.array("x")[0] == -math.inf


def test_garbage_counts_only_if_the_output_depends_on_it():
    where, x, junk = domain(buffer("x"), buffer("y", role=Role.OUT)), read("x"), read("y", garbage=True)
    assert math.isnan(refute(op("fma", junk, 0.0, x), x, where)[1].kernel_value)
    assert math.isfinite(refute(op("fmin", op("fmax", junk, x), op("fadd", x, 1.0)), x, where)[1].kernel_value)
    assert decide(op("select", op("flt", op("fabs", x), 0.0), junk, x), x, where) is None
    with pytest.raises(Stuck, match="reference"):
        decide(junk, junk, where)


def test_a_side_that_is_never_defined_is_vacuous_even_against_itself():
    never = op("sqrt", op("fsub", literal(-1.0), op("fabs", read("x"))))
    for kernel in read("x"), never:
        with pytest.raises(Vacuous):
            decide(kernel, never)
    assert decider().decide([Goal(read("x"), never)], domain(), partial=True) is None
    rarely = op("sqrt", op("fneg", op("fabs", op("fsub", read("x"), 77.0))))
    assert decide(rarely, rarely) is None


def test_a_difference_within_an_ulp_of_a_literal_is_open():
    x = read("x")
    assert decide(op("fmul", x, 1.2345678), op("fmul", x, ideal("1.23456776"))) is None
    in_parts = op("fadd", op("fmul", x, ideal("0.5")), op("fmul", x, ideal("0.73456776")))
    with pytest.raises(Stuck, match=r"literal 1\.234567"):
        decide(op("fmul", x, 1.2345678), in_parts)
    assert refute(op("fmul", x, 1.234569), op("fmul", x, ideal("1.23456776")))[1]


def test_a_solver_knows_of_exp_only_through_a_pack():
    x, y = read("x"), read("y")
    kernel = op("select", op("flt", op("fadd", op("exp", x), 1.0), op("exp", op("fsub", x, op("fabs", y)))), y, x)
    prover = decider()
    assert prover.decide([Goal(kernel, x)], domain()) is None
    assert prover.proof.lemmas
    with pytest.raises(Stuck):
        decider(without=("exp",)).decide([Goal(kernel, x)], domain())
    assert refute(op("select", op("flt", op("fadd", op("exp", x), 1.0), op("exp", op("fsub", x, y))), y, x), x)[1]


def test_a_remainder_by_multiplication_is_proved_on_hashed_data():
    key = read("x", type=I32)
    mixed = op("mul", op("xor", key, op("shr", key, 15)), 739982445)
    hashed = op("xor", op("shr", mixed, 12), mixed)

    def remainder(magic):
        quotient = op("extract", op("mul", op("extend", hashed, type=I64), magic), type=I32, data=32)
        return op("sub", hashed, op("mul", op("shr", quotient, 6), 1000))

    assert decide(remainder(274877907), op("rem", hashed, 1000), INTEGERS) is None
    assert refute(remainder(274877908), op("rem", hashed, 1000), INTEGERS)[1].bits


def test_bit_tricks_fall_through_to_vectors():
    x = read("x", type=I32)
    assert (
        decide(op("and", x, op("sub", x, 1)), op("sub", x, op("and", x, op("sub", op("xor", x, x), x))), INTEGERS)
        is None
    )


def test_an_integer_division_by_zero_is_not_compared():
    x, y = read("x", type=I32), read("y", type=I32)
    guarded = op("select", op("eq", y, 0), x, op("div", x, y))
    assert decide(guarded, op("div", x, y), INTEGERS) is None
    assert refute(op("div", x, op("max", y, 2)), op("div", x, y), INTEGERS)[0].array("y")[0] == 1


def test_a_fault_in_one_block_of_a_million_is_found():
    block = Symbol("block", Kind.BLOCK, 0, 10**6)
    base, where = (((block,), 1),), domain(buffer("x", shape=(10**6 + 1,)))
    x = read("x", base=base)
    found = decide(op("select", op("eq", op("mul", node(Index(I32, base)), 3), 999_999), literal(0.0), x), x, where)
    assert found.point.symbols[block] == 333_333


def requiring(positions):
    """A domain in which x is not negative at these positions."""

    def facts(inputs):
        return [op("fle", literal(0.0), x) for x in inputs if x.head.tensor == "x" and x.offset(0) in positions]

    return domain(facts=facts, admits=lambda inputs: (inputs.array("x")[list(positions)] >= 0).all())


def test_a_fact_proves_only_the_members_that_it_covers():
    def members():
        return (Goal(read("x", k), op("fabs", read("x", k))) for k in range(64))

    goal = evolve(next(members()), members=members)
    assert decider().decide([goal], requiring(range(64))) is None
    found = decider().decide([goal], where := requiring(set(range(64)) - {37}))
    assert (
        found.goal.kernel == read("x", 37) and where.admits(found.point.inputs) and where.admits(found.typical.inputs)
    )
    with pytest.raises(Stuck):
        decider().decide([next(members())], requiring(range(64)))


def test_a_witness_meets_requirements_on_elements_that_it_never_reads():
    ends = {0: 0, 7: 50}

    def facts(inputs):
        return [op("eq", y, ends[y.offset(1)]) for y in inputs if y.head.tensor == "y" and y.offset(1) in ends]

    where = domain(
        buffer("y", "i32", (8,), range=(0, 50), sorted=True),
        facts=facts,
        admits=lambda inputs: all(inputs.array("y")[at] == value for at, value in ends.items()),
    )
    values = satisfy(op("eq", read("y", 3, I32), read("y", 5, I32)), where, Proof()).inputs.array("y").tolist()
    assert values == sorted(values) and (values[0], values[3], values[7]) == (0, values[5], 50)
    assert satisfy(op("lt", read("y", 5, I32), read("y", 3, I32)), where, Proof()) is None
    assert satisfy(op("lt", read("y", 7, I32), 50), where, Proof()) is None


def test_requirements_that_nothing_meets_are_reported():
    def facts(inputs):
        return [op("flt", x, x) for x in inputs if x.offset(x.head.axis) == 63]

    with pytest.raises(Unmet):
        satisfy(TRUE, domain(facts=facts, admits=lambda inputs: False), Proof())


def test_a_point_keeps_a_data_symbol_within_its_case():
    length = element("y", (((), 2),), 0, 1000)
    where = domain(buffer("y", "i32", range=(0, 1000)), bounds={length: (701, 703)})
    point = satisfy(TRUE, where, Proof())
    assert 701 <= point.symbols[length] == point.inputs.array("y")[2] <= 703
    assert satisfy(op("lt", node(Index(I32, (((length,), 1),))), 701, **SIGNED), where, Proof()) is None


def test_what_a_case_says_of_one_element_is_not_taken_for_its_neighbours():
    length = element("y", (((), 2),), 0, 1000)
    where = domain(buffer("y", "i32", range=(0, 1000)), bounds={length: (1, 1000)})
    goals = [Goal(op("max", read("y", k, I32), 1), read("y", k, I32)) for k in (2, 3)]
    assert decider().decide([evolve(goals[0], members=lambda: goals[:1])], where) is None
    assert decider().decide([evolve(goals[0], members=lambda: goals)], where).goal == goals[1]


def test_a_float_condition_is_not_refuted_by_the_reals_under_ieee():
    absorbed = op("feq", op("fadd", read("x"), 1.0), read("x"))
    assert satisfy(absorbed, domain(), Proof()) is None
    assert abs(satisfy(absorbed, domain(), Proof(), real=False).inputs.array("x")[0]) >= 2**24


def test_an_undefined_value_reaches_only_through_the_arms_that_are_taken():
    x, unset = read("x", 5), node(Undefined(read("x").type, "never written"))
    inner = op("select", op("flt", x, 0.0), unset, x)

    def escapes(bound):
        outer = op("select", op("flt", literal(bound), x), op("fadd", inner, 1.0), x)
        return satisfy(reaches(outer, Taint.UNDEFINED), domain(), Proof())

    assert escapes(0.0) is None
    assert -1 < escapes(-1.0).inputs.array("x")[5] < 0
    assert reaches(inner, Taint.GARBAGE) == FALSE
    assert reaches(op("select", op("flt", unset, 0.0), x, x), Taint.UNDEFINED) == TRUE


def test_the_suspect_is_the_step_after_the_last_right_value():
    total = products(8)
    steps = [mean := op("fdiv", total, 7.0), op("sqrt", op("fabs", mean))]
    for line, step in enumerate([total, *steps], 1):
        step.template.span = Span("k.cu", line)
    steps[1].operands[0].template.span = Span("k.cu", 3)
    assert decide(steps[1], op("sqrt", op("fabs", op("fdiv", total, ideal(8))))).suspect.line == 2
