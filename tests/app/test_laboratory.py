"""Levels, and `export` and `bench` on contracts."""

import json
from pathlib import Path

import bitwuzla
import cvc5
import pytest
import z3

CORPUS = Path(__file__).parents[1] / "corpus"


def by_z3(path):
    solver = z3.Solver()
    solver.from_file(str(path))
    return str(solver.check())


def by_cvc5(path):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("strict-parsing", "true")
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(path))
    symbols, output = parser.getSymbolManager(), ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, symbols)
    return output.strip()


def by_bitwuzla(path):
    parser = bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options())
    parser.parse(str(path), True, True)
    return str(parser.bitwuzla().check_sat())


def exported(project, contract, level):
    assert project.invoke("export", str(CORPUS / contract), "-o", level, "--level", level).exit_code == 0
    return sorted(Path(level).glob("*.smt2"))


def test_less_work_first_leaves_more_to_the_solvers(project):
    assert exported(project, "basic/reduce_tree.toml", "full") == []
    for level, kind in ("no-algebra", "real"), ("one-query", "claim"):
        (file,) = exported(project, "basic/reduce_tree.toml", level)
        assert f"Kind: {kind}" in file.read_text() and "(set-info :status unsat)" in file.read_text()
        assert by_z3(file) == by_cvc5(file) == "unsat"


def test_all_three_solvers_read_a_query_over_bits(project):
    (file,) = exported(project, "bits/bf16_integer_rounding.toml", "full")
    assert by_z3(file) == by_cvc5(file) == by_bitwuzla(file) == "unsat"


@pytest.mark.parametrize("level", ["no-lemmas", "no-algebra", "one-query"])
def test_no_level_proves_a_wrong_kernel(project, level):
    _, (result,) = project.verify(str(CORPUS / "basic/sgemm_dropped_tile_vs_naive.toml"), "--level", level)
    assert result["kind"] == "COUNTEREXAMPLE"


def test_one_query_does_not_prove_what_is_wrong_on_rare_inputs(project):
    project.copy("vec_add")
    project.edit("vec_add.toml", '"a + b"', '"where(a == 12345, 0, a + b)"')
    assert project.verify("vec_add.toml", "--level", "one-query")[1][0]["kind"] == "UNKNOWN"


def test_softmax_needs_lemmas(project):
    softmax = str(CORPUS / "ml/softmax_online_inf.toml")
    assert project.verify(softmax)[0] == 0
    assert project.verify(softmax, "--level", "no-lemmas", "--timeout", "2")[0] == 3


def test_bench_on_a_contract(project):
    project.copy("reduce_tree")
    options = "--level", "one-query", "--repeats", "1", "--format", "json"
    done = project.invoke("bench", "reduce_tree.toml", *options)
    (query,) = json.loads(done.stdout)["queries"]
    assert done.exit_code == 0
    assert [query["runs"][name]["ending"] for name in ("z3", "cvc5", "race")] == ["unsat"] * 3
