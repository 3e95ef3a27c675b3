"""`train` and the commands: arguments, outputs and curves."""

import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from octokick import OctokickError
from octokick.cli.gridworld import app
from octokick.gridworld import load_policy, new_learner, train
from octokick.gridworld.summaries import average_bins, compute_bin_ends, estimate_median


def run_command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def fail_on_progress(done, total):
    pytest.fail("training started")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "stocastic"}, "Did you mean 'stochastic'"),
        ({"algorithm": "alg9"}, "Unknown algorithm"),
        ({"settings": {"rate": 0.1}}, "default has no setting 'rate'"),
        ({"algorithm": "alg1", "settings": {"rate": 2}}, "rate: Input should be less"),
        ({"game": "climbing"}, "'default' needs a grid"),
        ({"game": "climbing", "algorithm": "q", "settings": {"setup": "cost"}}, "q has no setting 'setup' on climbing"),
        ({"algorithm": "alg1", "settings": {"scheme": "lrr"}}, "Unknown scheme 'lrr'"),
        ({"seeds": 0}, "seeds must lie"),
        ({"episodes": 0}, "episodes must lie"),
        ({"jobs": 0}, "jobs must lie"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(OctokickError, match=message):
        train(**arguments)


@pytest.mark.parametrize("name", ["map.txt", "routes.png", "curves.png", "curves.csv"])
def test_a_file_of_another_kind_is_refused_before_training(tmp_path, name):
    (path := tmp_path / name).write_text("1.G")
    arguments = {"game": path, "save": path} if name == "map.txt" else {"out": tmp_path}
    with pytest.raises(OctokickError, match=f"{name}: it exists and is not"):
        train(**arguments, on_progress=fail_on_progress)
    assert path.read_text() == "1.G"


@pytest.mark.parametrize("name", ["missing/policy.json", "curves.png", "."])
def test_an_unusable_policy_path_is_refused_before_training(tmp_path, name):
    with pytest.raises(OctokickError):
        train(save=tmp_path / name, out=tmp_path, on_progress=fail_on_progress)


def test_training_again_backs_up_the_policy_and_regenerates_the_figures(tmp_path, caplog):
    path = tmp_path / "policy.json"
    train("8x8", save=path, out=tmp_path)
    path.chmod(0o640)
    train("climbing", "q", episodes=5, save=path, out=tmp_path)
    names = sorted(entry.name for entry in tmp_path.iterdir())
    assert names == ["curves.csv", "curves.png", "policy.backup-1.json", path.name, "routes.png"]
    assert [load_policy(tmp_path / name).game.name for name in ("policy.backup-1.json", path)] == ["8x8", "climbing"]
    assert "policy.backup-1.json" in caplog.text
    assert path.stat().st_mode & 0o777 == 0o640


def test_the_mean_curve_keeps_converged_runs(tmp_path):
    result = train("3x3", "alg1", seeds=50, episodes=2000, settings={"rate": 0.4}, out=tmp_path)
    with (tmp_path / "curves.csv").open() as file:
        *_, previous_row, last_row = rows = list(csv.DictReader(file))
    first, end = int(previous_row["episode"]), int(last_row["episode"])
    steps = [new_learner("3x3", "alg1", seed, {"rate": 0.4}).play(end)["steps"][first:] for seed in range(50)]
    assert 10 < result.episodes_to_optimal.count(None) < 40
    assert float(last_row["steps"]) == pytest.approx(np.mean(steps)) == pytest.approx(7.4, abs=0.15)
    assert min(float(row["collisions low"]) for row in rows) >= 0
    assert max(float(row["reward high"]) for row in rows) <= 1


def test_results_do_not_depend_on_the_thread_count():
    serial, threaded = (train("8x8", seeds=5, jobs=jobs) for jobs in (1, 3))
    assert (serial.steps_to_optimal, serial.final_costs) == (threaded.steps_to_optimal, threaded.final_costs)
    assert np.array_equal(serial.policy.probabilities, threaded.policy.probabilities)


def test_train_then_show(tmp_path):
    path = tmp_path / "policy.json"
    trained = json.loads(run_command("train", "--game=8x8", "--seeds=2", "--save", path, "--out", tmp_path, "--json"))
    shown = json.loads(run_command("show", path, "--json"))
    assert len(trained["episodes_to_optimal"]) == 2
    assert (shown["routes"], shown["cost"]) == (trained["routes"], pytest.approx(36))
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("routes.png", "curves.png"))
    assert "0 of 1" in run_command("train", "--algorithm=ila", "--episodes=5")


def test_latin_1_file_names_work(tmp_path):
    stem = tmp_path / os.fsdecode(b"d\xe9p\xf4t")
    stem.with_suffix(".txt").write_text("1.G")
    assert r"d\xe9p\xf4t" in run_command("train", f"--game={stem}.txt", f"--save={stem}.json", f"--out={stem}")
    assert "Expected steps: 2.00" in run_command("show", f"{stem}.json", f"--picture={stem}.svg")


def test_medians_and_bins():
    median = estimate_median(range(1, 101))
    assert (median.mean, median.low, median.high) == (50.5, 40, 61)  # The tabulated ranks for n = 100.
    assert estimate_median([1, None, None]).mean == np.inf
    assert average_bins(np.arange(1, 8), np.array([1, 3, 6])).tolist() == [1, 2.5, 5]
    assert compute_bin_ends(5).tolist() == [1, 2, 3, 4, 5]


def test_the_commands_load_without_numpy():
    code = "import sys, octokick.cli.gridworld; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_grid_world_imports_no_soccer_code():
    code = "import sys; from octokick.gridworld import *; experiment, train, draw_routes; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    packages = {name.split(".")[1] for name in modules if name.startswith("octokick.")}
    assert packages == {"core", "la", "report", "runner", "gridworld"}
