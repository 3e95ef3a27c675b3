"""`log stats` and its tables."""

import gzip
import os

import pytest

from octokick.core.errors import OctokickError
from octokick.logs.summary import log_stats, survey_logs, write_statistics
from tests.conftest import run_cli, run_json
from tests.logs.samples import MARKUP_NAMES, TEAMS, TWO_PASSES, format_log, read_csv, read_sample, write_file


def test_one_file_as_json(tmp_path):
    game = run_json("log", "stats", write_file(tmp_path, read_sample("json.rcg")))
    assert (game["teams"], game["goals"], game["finished"]) == (list(TEAMS), [0, 0], True)
    assert (game["shoot_out"], game["winner"], game["coin_toss"]) == ([1, 2], 1, False)


def test_one_invalid_file_does_not_stop_a_directory(tmp_path):
    (tmp_path / "day 2").mkdir()
    write_file(tmp_path, b"\x89PNG", "a.rcg")
    write_file(tmp_path, read_sample("v4.rcg"), os.fsdecode(b"b\xe9.RCG"))
    write_file(tmp_path, read_sample("v6.rcl"), "b.rcl")
    write_file(tmp_path, gzip.compress(read_sample("json.rcg")), "day 2/c.rcg.gz")
    process = run_cli("log", "stats", tmp_path, "--jobs", 2, "--out", tmp_path / "all.csv")
    assert process.returncode == 1 and "a.rcg is an image" in process.stderr
    assert "null_0 wins 2-1 on penalties" in process.stdout and r"b\xe9.RCG" in process.stdout
    rows = read_csv(tmp_path / "all.csv")
    assert [(row["team"], row["result"]) for row in rows] == [
        *zip(TEAMS * 2, ["draw", "draw", "loss", "win"], strict=True)
    ]


def test_threads_give_the_same_results_and_each_log_counts_once(tmp_path):
    logs = [write_file(tmp_path, read_sample(f"v{version}.rcg"), f"{version}.rcg") for version in range(1, 7)]
    assert survey_logs(tmp_path, os.path.relpath(logs[0]), jobs=3).games == list(map(log_stats, logs))


def test_an_empty_directory_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(OctokickError, match="contains no"):
        survey_logs(tmp_path)
    assert "No such file" in survey_logs(tmp_path / "missing.rcg").failures[0].error


def test_names_stay_text_in_tables(tmp_path):
    game = log_stats(write_file(tmp_path, TWO_PASSES, os.fsdecode(b"\xe9.rcg")))
    for suffix in ("csv", "tex", "html"):
        write_statistics([game], tmp_path / f"table.{suffix}")
    assert [row["team"] for row in read_csv(tmp_path / "table.csv")] == ["'=1+1", MARKUP_NAMES[1]]
    assert r"\input" not in (tmp_path / "table.tex").read_text()
    assert "<b>" not in (tmp_path / "table.html").read_text()
    assert log_stats(write_file(tmp_path, format_log(teams=("a\x1b[2J", "null")))).teams == ("a?[2J", "")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "file,size\n"), ("a.tex", r"\documentclass{article}"), ("a.html", "<!doctype html><table>")],
)
def test_a_table_is_regenerated_but_another_file_is_kept(tmp_path, name, content):
    game, path = log_stats(write_file(tmp_path, TWO_PASSES)), tmp_path / name
    write_statistics([game], path)
    write_statistics([game, game], path)
    assert path.read_text().count("game.rcg") == 4
    path.write_text(content)
    with pytest.raises(OctokickError, match="is not a statistics table"):
        write_statistics([game], path)
    assert path.read_text() == content


def test_the_output_is_checked_before_any_log_is_read(tmp_path):
    process = run_cli("log", "stats", tmp_path / "missing.rcg", "--out", tmp_path / "missing" / "table.csv")
    assert process.returncode == 1 and "Cannot write" in process.stderr
