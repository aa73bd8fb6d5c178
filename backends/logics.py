"""The smallest SMT-LIB logic that holds a formula."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator

from equikern.backends import formulas as smt
from equikern.backends.floats import FloatSort
from equikern.backends.formulas import Formula, Sort

# The logics that Z3 and cvc5 both know by name, smaller ones first. Anything else is ALL.
LOGICS = """
    QF_UF QF_BV QF_UFBV QF_ABV QF_AUFBV QF_BVFP QF_LIA QF_LRA QF_LIRA QF_UFLIA QF_UFLRA QF_ALIA QF_AUFLIA
    QF_NIA QF_NRA QF_NIRA QF_UFNIA QF_UFNRA QF_UFNIRA QF_ANIA QF_AUFNIA QF_UFBVFP QF_ABVFP QF_AUFBVFP
    BV UFBV BVFP LIA LRA UFLIA UFLRA AUFLIA AUFLIRA NIA NRA UFNIA UFNRA AUFNIRA
""".split()  # noqa: SIM905

# A feature is the letters that stand for it in a logic's name, or one of these two.
QUANTIFIERS = "quantifiers"
EXTENSION = "extension"  # beyond SMT-LIB 2.6, though solvers have it


def infer(nodes: Iterable[Formula]) -> str:
    """The logic of a formula, given all of its nodes."""
    return _smallest(frozenset(feature for node in nodes for feature in _of_node(node)))


@functools.cache
def _smallest(features: frozenset[str]) -> str:
    return next((logic for logic in LOGICS if features <= _of_logic(logic)), "ALL")


def _of_logic(logic: str) -> set[str]:
    features = set(re.findall(r"^A|UF|BV|FP|N|I|R", logic.removeprefix("QF_")))
    return features if logic.startswith("QF_") else features | {QUANTIFIERS}


def _of_sort(sort: Sort) -> Iterator[str]:
    if sort.is_bv_type():
        yield "BV"
    elif sort.is_int_type():
        yield "I"
    elif sort.is_real_type():
        yield "R"
    elif isinstance(sort, FloatSort):
        yield "FP"
    elif sort.is_array_type():
        yield from ("A", *_of_sort(sort.index_type), *_of_sort(sort.elem_type))


def _of_node(node: Formula) -> Iterator[str]:
    yield from _of_sort(smt.sort_of(node))
    if node.is_function_application():
        name = node.function_name().symbol_name()
        if not name.startswith(smt.OPERATOR):
            yield "UF"
        elif name.removeprefix(smt.OPERATOR) in ("div", "mod"):  # the linear logics lack them, even by a constant
            yield "N"
    elif node.is_div() or (node.is_times() and sum(not arg.is_constant() for arg in node.args()) > 1):
        yield "N"
    elif node.is_quantifier():
        yield QUANTIFIERS
        for variable in node.quantifier_vars():
            yield from _of_sort(variable.symbol_type())
    elif node.is_array_value():
        yield EXTENSION
