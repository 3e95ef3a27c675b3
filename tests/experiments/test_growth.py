"""A run that grows plays only the missing games, and equals a fresh run."""

import shutil
from pathlib import Path

import pytest

import octokick
from octokick import Team, TeamSettings
from tests.experiments.support import read_outputs, simulate_games, write_design

SWEEP = {"repeats": 2, "training_games": 1, "sweep": {"settings.ball_rand": [0.0, 0.2]}}
ROUND_ROBIN = {"repeats": 2, "training_games": 1, "teams": ["lrep", "lri"]}


@pytest.mark.parametrize(
    ("design", "changes", "missing_count", "out"),
    [
        (SWEEP, {"repeats": 5}, 6, None),
        (SWEEP, {"sweep": {"settings.ball_rand": [0.0, 0.1, 0.2]}, "title": "Larger"}, 2, "run"),
        (ROUND_ROBIN, {"teams": ["tpot", "lrep", "lri"]}, 4, "run"),
    ],
)
def test_a_grown_run_equals_a_fresh_one(design, changes, missing_count, out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with simulate_games(forfeit_rate=0.2) as fixtures:
        first = octokick.experiment(write_design(Path("study.json"), design), out=out)
        fixtures.clear()
        grown = octokick.experiment(write_design(Path("study.json"), design | changes), out=out)
        assert len(fixtures) == missing_count and (grown.folder == first.folder) == bool(out)
        assert read_outputs(grown.folder) == read_outputs(octokick.experiment("study.json", out="fresh").folder)


def write_formation(path):
    path.parent.mkdir(exist_ok=True)
    path.write_text("[players]\n" + "".join(f"{number} = {{ home = [-{number}, 0] }}\n" for number in range(2, 12)))


def assert_directory_repeats_the_run(run_study, tmp_path, monkeypatch):
    """`run_study` creates its files in the working directory, which is deleted before the repeat."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    write_formation(Path("shapes/line.toml"))
    Path("teams").mkdir()
    Path("teams/keys.toml").write_text('learner = "lri"\nformation = "../shapes/line.toml"')
    code = 'SETTINGS = {"learner": "lrp", "formation": "../shapes/line.toml"}\n'
    Path("teams/code.py").write_text(code + "def verdict(player, kick):\n    return kick.reward")
    octokick.save_team(octokick.load_team("teams/code.py"), "saved.json")
    with simulate_games() as fixtures:
        expected, game_count = read_outputs(run_study().folder), len(fixtures)
        monkeypatch.chdir(tmp_path)
        shutil.move("work/run", "moved")
        shutil.rmtree("work")
        assert read_outputs(octokick.experiment("moved").folder) == expected and len(fixtures) == game_count
        assert read_outputs(octokick.experiment("moved", out="repeat").folder) == expected
    assert len(fixtures) == 2 * game_count and not list(tmp_path.rglob("*.backup-*"))


def test_a_directory_repeats_an_experiment_with_its_options(tmp_path, monkeypatch):
    def run_study():
        sweep = {"team": ["teams/code.py", "saved.json", "tpot"], "team.formation": ["shapes/line.toml", "4-4-2"]}
        path = write_design(Path("study.json"), {"training_games": 1, "sweep": sweep})
        return octokick.experiment(
            path, seeds=2, seed=7, against="teams/keys.toml", settings={"half_time": 9}, out="run"
        )

    assert_directory_repeats_the_run(run_study, tmp_path, monkeypatch)


def test_a_directory_repeats_a_tournament_of_files_and_objects(tmp_path, monkeypatch):
    def run_study():
        objects = [
            Team(TeamSettings(learner="krinsky", depth=5)),
            *map(octokick.load_team, ["saved.json", "teams/code.py"]),
        ]
        return octokick.tournament([*objects, "teams/keys.toml", "lrep"], games=1, out="run")

    assert_directory_repeats_the_run(run_study, tmp_path, monkeypatch)


def test_a_directory_repeats_formations_named_by_absolute_paths(tmp_path, monkeypatch):
    def run_study():
        formation = str(Path("shapes/line.toml").absolute())
        for name in "keys.toml", "code.py":
            Path(name).write_text(Path("teams", name).read_text().replace("../shapes/line.toml", formation))
        teams = ["keys.toml", "code.py", {"name": "inline", "formation": formation}]
        design = write_design(Path("study.json"), {"training_games": 1, "repeats": 1, "sweep": {"team": teams}})
        return octokick.experiment(design, against="keys.toml", out="run")

    assert_directory_repeats_the_run(run_study, tmp_path, monkeypatch)


def test_an_outside_teams_results_are_not_reused_by_a_larger_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with simulate_games() as fixtures:
        for game_count in (1, 2):
            octokick.tournament(["lrep", "cmd:true"], games=game_count)
    assert len(fixtures) == 3
