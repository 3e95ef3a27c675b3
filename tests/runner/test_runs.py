import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from octokick import OctokickError
from octokick.runner import runs
from octokick.runner.runs import RunPlan, open_run

CONDITION = {"key": "1", "label": "a", "settings": {"rate": 0.1}}
PLAN = RunPlan("study", {"seed": 0}, 3, [CONDITION], {}, outputs=["games.csv"])


@pytest.mark.parametrize(
    "name", ["report.html", "games.csv", "settings.json", "design.json", "tables/results.csv", "figures", "inputs/a"]
)
def test_a_directory_with_the_users_files_is_refused_unchanged(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(OctokickError, match=f"contains {name.partition('/')[0]}"), open_run(PLAN, tmp_path):
        pass
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / name).read_text() == "mine"


def test_another_database_is_refused_unchanged(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "results.sqlite")) as database:
        database.execute("CREATE TABLE mine (value)")
    content = path.read_bytes()
    with pytest.raises(OctokickError, match="not a results file"), open_run(PLAN, tmp_path):
        pass
    assert path.read_bytes() == content


def test_an_unwritable_output_is_refused_before_the_run(tmp_path):
    with open_run(PLAN, tmp_path):
        (tmp_path / "report.html").mkdir()
    with pytest.raises(OctokickError, match=r"report\.html: it is a directory"), open_run(PLAN, tmp_path):
        pass


def test_a_second_run_is_refused(tmp_path):
    with open_run(PLAN, tmp_path), pytest.raises(OctokickError, match="another run"), open_run(PLAN, tmp_path):
        pass


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fixed_settings": {"seed": 1}}, r"other settings \(seed\)"),
        ({"repeats": 2}, "has 3 repeats"),
        ({"conditions": [{"key": "2", "label": "b"}]}, "has the condition 'a'"),
        ({"conditions": [CONDITION | {"key": "2", "settings": {"rate": 0.2}}]}, "settings.rate in the condition 'a'"),
    ],
)
def test_a_plan_that_does_not_extend_the_run_is_refused(tmp_path, changes, message):
    with open_run(PLAN, tmp_path):
        pass
    with pytest.raises(OctokickError, match=message), open_run(replace(PLAN, **changes), tmp_path):
        pass


def test_another_build_does_not_continue_a_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_run(PLAN, None) as store:
        assert store.read_settings()["environments"][0].keys() == {"python", "numba", "numpy", "platform"}
    monkeypatch.setattr(runs, "compute_build_digest", lambda: "edited")
    with pytest.raises(OctokickError, match=r"other settings \(build\)"), open_run(PLAN, store.directory):
        pass
    with open_run(PLAN, None) as other_store:
        assert other_store.directory != store.directory
