import csv
import io
import json
import math
import subprocess
import sys

import pytest
from mock_solvers import mock

from equikern.backends import floats as fp
from equikern.backends import formulas as smt
from equikern.backends import race, scripts
from equikern.backends.bench import summary
from equikern.backends.bench.journal import Ending, Run, Trial
from equikern.backends.bench.measure import RACE, VIRTUAL_BEST, Bench, Measurement
from equikern.backends.query import Answer, Query, Record, SolverError, Status
from equikern.backends.solvers import DEFAULT


def record(logic, kind, status=Status.UNKNOWN):
    return Record(Query(f"(set-logic {logic})\n(assert false)\n", logic, "k.ptx:1", kind), Answer(status))


RECORDS = [record("QF_BV", "bits"), record("QF_LIA", "bounds")]

# Each solver's own parser on a whole file, as someone who receives the file would run it.
PARSERS = {
    "z3": "import z3; print(z3.Z3_eval_smtlib2_string(z3.main_ctx().ref(), open(path).read()))",
    "bitwuzla": "import bitwuzla as b; b.Parser(b.TermManager(), b.Options()).parse(path)",
    "cvc5": """import cvc5
solver = cvc5.Solver(cvc5.TermManager())
solver.setOption("strict-parsing", "true")
parser = cvc5.InputParser(solver)
parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, path)
while not (command := parser.nextCommand()).isNull():
    print(command.invoke(solver, parser.getSymbolManager()))""",
}


@pytest.fixture
def exported(tmp_path):
    m, records = smt.manager(), []
    x = fp.from_bits(smt.symbol("x[0]", smt.bv(32)), 8, 24)
    with race.using(recorder=records.append):
        for formula in [fp.lt(x, x), m.Not(fp.eq(x, x)), fp.lt(x, x)]:
            race.check(formula, math.inf, origin='é.ptx:1 |)\n(assert false) \\ "', kind="../bits")
    return records, scripts.export(records, tmp_path / "out", "k")


def test_export_writes_each_query_once_and_reads_back(exported, tmp_path):
    records, paths = exported
    assert paths == sorted((tmp_path / "out").iterdir())
    assert "Origin: ?.ptx:1" in paths[0].read_text()
    loaded = [(query.text, query.logic, query.kind, status) for query, status in map(scripts.load, paths)]
    assert loaded == [(one.query.text, "QF_BVFP", "../bits", one.answer.status) for one in records[:2]]


@pytest.mark.parametrize("solver", PARSERS)
def test_each_solver_runs_the_exported_files(exported, solver):
    for path, status in zip(exported[1], ["unsat", "sat"], strict=True):
        program = f"path = {str(path)!r}\n{PARSERS[solver]}"
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
        assert done.stdout.split() == [status], done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(assert true)", "no .check-sat"),
        ("(check-sat)\n(assert false)", ":2: cannot run .assert"),
        ("(check-sat) ; (\n\n(check-sat)", ":3: cannot run"),
        ("(push 1)", "cannot run .push"),
        ("\n(assert (not", ":2: this command is never closed"),
        (")", "expected a command"),
    ],
)
def test_a_script_that_is_not_one_query_is_refused(tmp_path, text, message):
    (tmp_path / "q.smt2").write_text(text)
    with pytest.raises(SolverError, match=message):
        scripts.load(tmp_path / "q.smt2")


def test_real_solvers_alone_and_racing(tmp_path):
    measurements = Bench(DEFAULT, 30, 1, tmp_path).measure([*RECORDS, RECORDS[0]])
    solved = {score.entrant: score.solved for score in summary.scores(measurements) if score.by == "all"}
    assert solved == {"bitwuzla": 1, "z3": 2, "cvc5": 2, "cvc5-int": 1, RACE: 2, VIRTUAL_BEST: 2}
    assert not any(one.disagreement for one in measurements)


def test_every_way_of_not_solving_is_told_apart(tmp_path):
    solvers = mock("vague", "unknown"), mock("slow", "sleep 0.6", "unsat"), mock("picky", "unsat", logics="QF_BV")
    (measurement,) = Bench(solvers, 0.4, 1, tmp_path).measure(RECORDS[1:])
    endings = [run.ending.value for run in measurement.runs.values()]
    assert endings == ["unknown", "timeout", "unsupported", "timeout", "timeout"]


def test_an_interrupted_benchmark_resumes(tmp_path):
    log, journal = tmp_path / "log", tmp_path / "journal.jsonl"
    bench = Bench((mock("counted", f"log {log}", "unsat"),), 30, 3, tmp_path)
    first = bench.measure(RECORDS[:1])
    with journal.open("a") as file:
        file.write('{"trial": {"que')
    log.write_text("")
    both = bench.measure(RECORDS)
    assert both[:1] == first
    assert bench.measure(RECORDS) == both
    assert len(log.read_text().split()) == 2 * 3  # alone and racing, on the second query only
    Bench(bench.solvers, 20, 1, tmp_path).measure(RECORDS[:1])
    assert len(log.read_text().split()) == 2 * 3 + 2  # another time-out is another measurement


@pytest.mark.parametrize("text", ['{"journal": "equikern bench", "version": 2}\n', "notes", "HEADER\n{}\n"])
def test_a_strange_journal_is_refused_and_left_alone(tmp_path, text):
    text = text.replace("HEADER", '{"journal": "equikern bench", "version": 1}')
    (tmp_path / "journal.jsonl").write_text(text)
    with pytest.raises(SolverError, match=r"journal\.jsonl:\d"):
        Bench(DEFAULT, 30, 1, tmp_path).measure(RECORDS)
    assert (tmp_path / "journal.jsonl").read_text() == text


def test_a_disagreement_is_saved_even_when_resumed(tmp_path):
    bench = Bench((mock("liar", "sat"), mock("honest", "unsat")), 30, 1, tmp_path)
    for _ in range(2):
        path = bench.measure(RECORDS[:1])[0].disagreement.path
        assert "liar says sat, honest says unsat" in path.read_text()
        path.unlink()


def test_a_recorded_status_is_an_opinion_too(tmp_path):
    (measurement,) = Bench(DEFAULT[:1], 30, 1, tmp_path).measure([record("QF_BV", "bits", Status.SAT)])
    assert "recorded status says sat" in str(measurement.disagreement)


def measured(logic, **seconds):
    runs = {
        name.replace("_", " "): Run(Trial("", name, "", 10, 0), Ending.UNSAT if time else Ending.TIMEOUT, time or 10)
        for name, time in seconds.items()
    }
    return Measurement(record(logic, "bounds").query, runs)


MEASURED = [
    measured("QF_BV", a=1, b=None, race=1.5, virtual_best=1),
    measured("QF_BV", a=None, b=0.05, race=0.6, virtual_best=0.05),
    measured("QF_LIA", a=None, b=None, race=None, virtual_best=None),
]


def test_scores():
    scores = {(score.group, score.entrant): score for score in summary.scores(MEASURED)}
    assert (scores["all", "a"].solved, scores["all", "a"].timeouts, scores["all", "a"].par2) == (1, 2, 41)
    assert (scores["bounds", RACE].overhead, scores["QF_BV", RACE].overhead_hard) == pytest.approx((2, 1.5))
    assert scores["QF_LIA", RACE].overhead is None


def test_the_three_formats_agree():
    rows = list(csv.DictReader(io.StringIO(summary.as_csv(MEASURED))))
    scores = json.loads(summary.as_json(MEASURED))["scores"]
    lines = summary.as_table(MEASURED).splitlines()[2:]
    assert len(rows) == 4 * 4
    for row, score, line in zip(rows, scores, lines, strict=True):
        assert float(row["par2"]) == score["par2"] == pytest.approx(float(line.split("|")[7]))


def test_plots(tmp_path):
    plots = pytest.importorskip("equikern.backends.bench.plots", exc_type=ModuleNotFoundError)
    cactus, scatter = plots.draw(MEASURED, tmp_path)
    assert "virtual best" in cactus.read_text()
    assert "QF_LIA" in scatter.read_text()
