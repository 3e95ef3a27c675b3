import re
from pathlib import Path

import pytest

from octokick import OctokickError, benchmark_automata
from octokick.la import check_scheme
from octokick.testbed.environments import ENVIRONMENT_NAMES
from tests.conftest import run_json
from tests.experiments.support import skip_rendering

DOCS = (Path(__file__).parents[2] / "docs" / "automata.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _work_in_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with skip_rendering():
        yield


def test_the_manuals_scheme_and_environment_run_from_the_command_line():
    for name, language in ("mine.py", "python"), ("own.toml", "toml"):
        Path(name).write_text(re.search(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)[1])
    check_scheme("mine.py")
    options = "--environment=own.toml", "--environment=two", "--runs=200", "--accuracy=0.9"
    result = run_json("automata", "mine.py", "tsetlin:depth=2", *options)
    rows = {(row["environment"], row["scheme"]): row for row in result["results"]}
    assert rows["two", "mine.py"]["search"] == "found" and rows["two", "mine.py"]["accuracy"]["mean"] > 90
    assert rows["own", "mine.py"]["accuracy"] is None and rows["two", "tsetlin:depth=2"]["parameters"] == "depth 2"
    assert "iterations to converge" in result["answer"] and "Not ranked" in result["answer"]
    assert [row["verdict"] for row in result["closed-forms"]] == ["consistent"]
    assert "Accuracy" in Path(result["report"]).read_text(encoding="utf-8")


def test_results_depend_on_the_seed_but_not_on_threads_or_other_schemes():
    first, second, third = (
        benchmark_automata(schemes, "all", runs=5, iterations=200, **options).table("results")
        for schemes, options in [("g2n", {"jobs": 1}), (["dgpa", "g2n"], {"jobs": 2}), ("g2n", {"seed": 1})]
    )
    assert len(first) == len(ENVIRONMENT_NAMES) and first == second[1::2] != third


def test_a_limit_that_was_not_reached_is_reported_as_different():
    report = benchmark_automata(["lrp:reward_rate=0.0001", "lri"], "two", runs=50, iterations=500)
    assert [row["verdict"] for row in report.table("closed-forms")] == ["differs"]
    assert report.answer.startswith('"lri" did best')


@pytest.mark.parametrize(
    ("schemes", "options", "expected_message"),
    [
        ("persuit", {}, "Did you mean 'pursuit'"),
        ("lri:depth=2", {}, "no parameter 'depth'"),
        ("dgpa:resolution=0.5", {}, "must be an integer"),
        ("lri:reward_rate=nan", {}, "between 0 and 1"),
        (["lri", "lri"], {}, "given twice"),
        ([], {}, "at least one"),
        ("lri", {"environment": "ten-hrad"}, "Did you mean 'ten-hard'"),
        ("lri", {"environment": ["all", "two"]}, "Two environments"),
        ("lri", {"runs": 100, "accuracy": 0.99}, "at least 368 runs"),
        ("lri", {"environment": "markov-switching", "accuracy": 0.9}, "stationary"),
        ("lri", {"threshold": 0.3}, "threshold"),
        ("lri", {"iterations": 10**9}, "iterations"),
        ("lri", {"initial_samples": 300}, "initial_samples"),
    ],
)
def test_invalid_arguments_are_refused_before_anything_is_written(schemes, options, expected_message):
    with pytest.raises(OctokickError, match=expected_message):
        benchmark_automata(schemes, **options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("penalties = [0.5]", "at least 2"),
        ("penalties = []", "at least 2"),
        ("penalties = [0.5, 1.5]", "less than or equal to 1"),
        ("penalties = [[0, 1], [1, 0, 0]]\nswitch_period = 5", "same length"),
        ("penalties = [[0, 1], [1, 0]]", "switch_period"),
        ("penalties = [0, 1]\nswitch_period = 5", "switch_period"),
    ],
)
def test_an_invalid_environment_is_refused(text, expected_message):
    Path("own.toml").write_text(text)
    with pytest.raises(OctokickError, match=f"own.toml: .*{expected_message}"):
        benchmark_automata("lri", "own.toml")


def test_a_users_own_report_is_not_overwritten():
    Path("report.html").write_text("mine")
    with pytest.raises(OctokickError, match="Choose another directory"):
        benchmark_automata("lri", out=".")
    assert Path("report.html").read_text() == "mine"
