"""Packs: their format, their checking, their weight in proofs, and the page that teaches them."""

import importlib.metadata
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from reals import cos, erf, exp, prover, proves, read, row, sin, sqrt, tanh, tree
from typer.testing import CliRunner

from equikern.cli import application
from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.verify import verify
from equikern.frontends.contracts import load
from equikern.ir.source import InputError
from equikern.lemmas import library, pack, proving, syntax
from equikern.lemmas.axioms import AXIOMS
from equikern.semantics.real.laws import Law

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/lemmas.md").read_text("utf-8")
HEADER = 'version = 1\nname = "mine"\n'


@pytest.fixture
def write(tmp_path):
    def write(statement, more=""):
        path = tmp_path / "mine.toml"
        path.write_text(f'{HEADER}\n[[lemma]]\nname = "one"\nstatement = "{statement}"\nabout = "So."\n{more}')
        return (str(path),)

    return write


def run(*arguments):
    return CliRunner().invoke(application(arguments[:1]), arguments, catch_exceptions=False)


@pytest.mark.parametrize("one", library.built_in(), ids=lambda one: one.name)
def test_the_shipped_packs_are_proved(one):
    assert [library.refusal(lemma, cache=False) for lemma in one.claims] == [None] * len(one.claims)
    assert not any(lemma.axiom for lemma in one.claims)
    assert library.is_shipped(one), f'put {one.name} = "{library.digest(one.digest)}" in {library.CHECKED}'


def test_every_law_is_stated():
    assert all(library.load().stating(law) for law in Law)


@pytest.mark.parametrize("title", AXIOMS)
def test_no_axiom_is_refuted(title):
    assert proving.counterexample(syntax.claim(*AXIOMS[title])) is None


@pytest.mark.parametrize("name", ["softmax_online_inf", "flash2_mma"])
def test_the_exp_pack_carries_weight(name):
    contract = load(ROOT / f"tests/corpus/ml/{name}.toml")
    assert {"exp.sum", "exp.positive", "online_softmax.shared_shift"} <= set(verify(contract, Options()).lemmas)
    assert verify(contract, Options(without=("exp",), timeout=2)).kind is Kind.UNKNOWN


def test_other_packs_carry_weight():
    x, p = read("x"), read("pos")
    for name, kernel, other in (
        ("sqrt", sqrt(p) * sqrt(p), p),
        ("activations", erf(-x), -erf(x)),
        ("activations", tanh(x), 1 - 2 / (exp(2 * x) + 1)),
        ("angles", cos(-x), cos(x)),
    ):
        assert proves(kernel, other)
        assert not proves(kernel, other, by=prover(without=(name,)))


def test_a_law_is_found_by_its_statement(write):
    x = read("x")
    by = prover(without=("angles",), lemmas=write("cos(-t) == cos(t)"))
    assert proves(cos(-x), cos(x), by=by)
    assert by.proof.lemmas == ["mine.one"]
    narrower = write("cos(-t) == cos(t)", 'when = ["t > 0"]')
    assert library.load(narrower, ["angles"]).stating(Law.COS_EVEN) is None


def test_a_lemma_applies_by_matching(write):
    x, y = read("x"), read("y")
    circle = write("sin(a) ** 2 + cos(a) ** 2 == 1")
    assert proves(exp(y * sin(x + y) * sin(x + y)), exp(y - y * cos(x + y) * cos(x + y)), by=prover(lemmas=circle))
    assert not proves(sin(x) * sin(x), 1 - cos(y) * cos(y), by=prover(lemmas=circle))
    adding = write("sin(a + b) == sin(a) * cos(b) + cos(a) * sin(b)")
    assert proves(sin(x + 2 * y), sin(x) * cos(2 * y) + cos(x) * sin(2 * y), by=prover(lemmas=adding))


def test_a_lemma_applies_within_a_sum(write):
    x, by = row("x", 500), prover(lemmas=write("sin(2 * a) == 2 * sin(a) * cos(a)"))
    assert proves(tree([sin(2 * v) for v in x]), 2 * tree([sin(v) * cos(v) for v in x]), by=by)


def test_side_conditions_are_checked(write):
    lemmas = write("abs(erf(a)) == erf(a)", 'when = ["a >= 0"]\nhints = ["erf(0)"]')
    assert not proves(abs(erf(read("x"))), erf(read("x")), by=prover(lemmas=lemmas))
    lemmas = write("sin(a) >= 0", 'when = ["0 <= a <= 1"]\naxiom = true')
    small, large = abs(read("unit")), read("pos")
    assert proves(abs(sin(small)), sin(small), by=prover(lemmas=lemmas))
    assert not proves(abs(sin(large)), sin(large), by=prover(lemmas=lemmas))


def test_an_axiom_shows_where_it_is_used(write):
    x, statement = read("x"), "sin(a) <= abs(a)"
    with pytest.raises(InputError, match="could not be proved"):
        library.load(write(statement))
    by = prover(lemmas=write(statement, "axiom = true"))
    assert proves(x + x, 2 * x, by=by)
    assert not by.proof.assumptions
    assert proves(abs(abs(x) - sin(x)), abs(x) - sin(x), by=by)
    assert by.proof.assumptions == [f"the axiom mine.one holds: {statement}"]


@pytest.mark.parametrize("statement", ["exp(a + b) == exp(a) + exp(b)", "a * a != 1522756", "sqrt(a * a) == a"])
@pytest.mark.parametrize("more", ["", "axiom = true"])
def test_a_false_lemma_is_refused(write, statement, more):
    with pytest.raises(InputError, match=r"mine.toml:4: mine.one is false at a = "):
        library.load(write(statement, more))


@pytest.mark.parametrize("statement", ["a / a == 1", "exp(log(a)) == a", "sqrt(a) ** 2 == a"])
def test_a_lemma_needs_its_side_conditions(write, statement):
    with pytest.raises(InputError, match="could not be proved"):
        library.load(write(statement))


def test_a_proof_is_remembered(write, monkeypatch):
    library.load(write("exp(2 * a) == exp(a) ** 2", 'hints = ["exp(0)"]'))
    monkeypatch.setattr(proving, "examine", lambda lemma: proving.Finding(False))
    assert library.load(write("exp(2 * b) == exp(b) ** 2")).packs
    with pytest.raises(InputError):
        library.load(write("exp(3 * b) == exp(b) ** 3"))


def test_a_view_must_recover_its_state(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    assert library.load([str(path)]).packs[-1].views[0].state == ("n", "mean")
    path.write_text(path.read_text().replace("S / N", "S / (N + 1)"))
    with pytest.raises(InputError, match=r"mine\.mean is false"):
        library.load([str(path)])


def test_a_pack_comes_from_an_entry_point(write, monkeypatch):
    x, (path,) = read("x"), write("sin(2 * a) == 2 * sin(a) * cos(a)")
    entry = SimpleNamespace(name="mine", load=lambda: path)
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: [entry] * (group == library.ENTRY_POINTS))
    assert proves(sin(2 * x), 2 * sin(x) * cos(x))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "cannot read this pack"),
        ('version = 2\nname = "mine"', "only version 1"),
        ('name = "mine"', "'version' is missing"),
        (HEADER + "lemmas = []", "the nearest is 'lemma'"),
        (HEADER + "lemma = [1]", "must hold tables"),
        (HEADER + '[[lemma]]\nname = "a b"\nstatement = "a == a"\nabout = ""', "a name has letters"),
        (HEADER + '[[lemma]]\nname = "a"\nstatement = "a == a"\nabout = ""\n' * 2, "stated twice"),
    ],
)
def test_bad_packs(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        pack.read(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    "text",
    ["a + b", "a ==", "open('f') == 1", "a.b == 1", "exp(a, b) == 1", "(a < b) + 1 > 0", "a ** b == 1", "1e999 > 0"],
)
def test_bad_statements(text):
    with pytest.raises(InputError):
        syntax.parse(text)


def test_statements_too_large_to_check():
    for text in "((a ** 16) ** 16) ** 16 > 0", "-" * 1500 + "a > 0", "a" + " + a" * 450 + " > 0":
        with pytest.raises(InputError):
            syntax.parse(text)


def test_an_unknown_pack_cannot_be_switched_off():
    with pytest.raises(InputError, match="no pack 'exq'"):
        library.load(without=["exq"])


def test_the_commands():
    assert "online_softmax" in run("lemma", "list").stdout
    assert "exp(a + b) == exp(a) * exp(b)" in run("lemma", "show", "exp.sum").stdout
    assert "exp is positive" in run("lemma", "show", "axioms").stdout
    found = run("lemma", "search", "--key", "layernorm", "welford").stdout
    assert "moments.merged_squares" in found and "exp." not in found


def test_the_page_takes_a_reader_from_unknown_to_proved(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/lemmas", tmp_path / "example"))
    steps = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)).split("$ equikern ")[1:]
    assert len(steps) == 6
    for step in steps:
        command, *expected = step.splitlines()
        printed = run(*shlex.split(command)).stdout
        assert all(line in printed for line in expected), printed
