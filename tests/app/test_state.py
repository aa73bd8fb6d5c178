"""Findings, the cache and `retry`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import equikern as ek
from equikern import cache
from equikern.settings import Settings
from equikern.store import Store


def cached(path, **options):
    (result,) = ek.verify(path, **options)
    return result.notes.get("cached", False)


def test_a_fault_keeps_its_id_and_another_gets_its_own(gemm):
    first = {result.contract: result.id for result in ek.verify("gemm")}
    gemm.edit("gemm/wrong_tile_count.toml", "K = 100", "K = 50")
    (again,) = ek.verify(Path("gemm/wrong_tile_count.toml").absolute(), cache=False)
    assert sorted(filter(None, first.values())) == ["F-0001", "F-0002"]
    assert again.id == first["gemm/wrong_tile_count.toml"]


def test_a_checkout_can_move_with_its_state(gemm, tmp_path_factory, monkeypatch):
    (before,) = ek.verify("gemm/wrong_tile_count.toml")
    moved = shutil.copytree(gemm.root, tmp_path_factory.mktemp("moved") / "here")
    shutil.rmtree("gemm")
    monkeypatch.chdir(moved)
    (after,) = ek.verify("gemm/wrong_tile_count.toml")
    assert (after.id, after.cached) == (before.id, True)
    assert Path(after.witness.inputs).is_relative_to(moved)
    assert ek.load_case(after.id).grid == (8, 13, 1)


def test_the_cache_answers_only_while_nothing_has_changed(project, monkeypatch):
    project.copy("vec_add")
    assert [cached("vec_add.toml"), cached("vec_add.toml"), cached("vec_add.toml", cache=False)] == [False, True, False]
    for options in ({"timeout": 50}, {"semantics": "bits"}, {"solvers": "z3"}, {"cross_check": True}):
        cached("vec_add.toml")
        assert not cached("vec_add.toml", **options)
    cached("vec_add.toml")
    monkeypatch.setattr(cache, "_installation", lambda: "another version")
    assert not cached("vec_add.toml")
    project.edit("vec_add.ptx", "add.f32", "sub.f32")
    assert ek.verify("vec_add.toml")[0].kind == "COUNTEREXAMPLE"
    project.edit("vec_add.toml", "a + b", "a * b")
    assert not cached("vec_add.toml")


def test_the_key_covers_the_text_of_a_lemma_pack(project):
    Path("packs").mkdir()
    keys = set()
    for text in ("# one", "# another"):
        Path("packs/mine.toml").write_text(text)
        keys.add(cache.key({}, Settings(lemmas="packs")))
    assert len(keys) == 2


def test_retry_reruns_only_the_unknowns_that_have_changed(project):
    project.copy("vec_add", "elu")
    project.edit("vec_add.ptx", "ret;", "pmevent.unheard_of 1; ret;")
    assert project.verify(".", "--timeout", "33")[0] == 3
    status, (same,) = project.verify(command="retry")
    assert (status, same["cached"]) == (3, True)
    assert "cached" not in project.verify("--timeout", "34", command="retry")[1][0]
    project.copy("vec_add")
    assert [result["kind"] for result in project.verify(command="retry")[1]] == ["PROVED"]
    assert project.verify(command="retry") == (0, [])


def many_wrong(project, count):
    project.copy("vec_add_off_by_one")
    for n in range(count):
        shutil.copy("vec_add_off_by_one.toml", f"copy{n:03}.toml")
    Path("vec_add_off_by_one.toml").unlink()


def test_concurrent_runs_agree_on_ids(project):
    many_wrong(project, 12)
    runs = [project.start("verify", ".", "--format", "json") for _ in range(3)]
    ids = [{r["contract"]: r["id"] for r in json.loads(run.communicate()[0])["results"]} for run in runs]
    assert ids[0] == ids[1] == ids[2]
    assert sorted(ids[0].values()) == [f"F-{n:04}" for n in range(1, 13)]


def test_a_killed_run_loses_nothing_and_resumes(project):
    many_wrong(project, 20)
    with project.start("verify", ".", "--format", "jsonl", "--jobs", "2") as run:
        printed = [json.loads(run.stdout.readline()) for _ in range(5)]
        run.kill()
        run.communicate(timeout=20)  # ends only when the workers, which share its pipes, have left too
    with closing(sqlite3.connect(".equikern/equikern.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    results = {r["contract"]: r for r in json.loads(project.run("verify", ".", "--format", "json")[1])["results"]}
    assert len({result["id"] for result in results.values()}) == 20
    assert all((results[r["contract"]]["id"], results[r["contract"]]["cached"]) == (r["id"], True) for r in printed)


def test_a_store_of_another_format_is_refused(project):
    Path(".equikern").mkdir()
    with closing(sqlite3.connect(".equikern/equikern.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ek.InputError, match="has format 99"):
        Store()
