"""Users' own Python teams, and the examples."""

import runpy
import shutil

import numpy as np
import pytest

import octokick
from octokick import OctokickError
from tests.conftest import SHORT
from tests.support import EXAMPLES, write_team

LREP = """
from numba import njit
from octokick import kit

{0}
def choose(player, kick, memory):
    return kit.sample(player, memory[kick.state, 0])

{0}
def update(player, kick, memory):
    kit.reinforce(memory[kick.state, 0], kick.action, 0.1 * (kick.reward > 0), 0.1 * 0.1 * (kick.reward < 0))
"""


@pytest.mark.parametrize("decorator", ["", "@njit"])
def test_lrep_written_by_a_user_plays_the_very_same_game(decorator, tmp_path):
    mine, built_in = (
        octokick.train(t, "nolearn", games=1) for t in (write_team(tmp_path, LREP.format(decorator)), "lrep")
    )
    assert mine.games == built_in.games
    assert np.array_equal(mine.teams[0].memory[:, :, 0], built_in.teams[0].memory[:, :, 0])


@pytest.mark.parametrize(("name", "shape"), [("automaton", (11, 8, 9)), ("zones", (11, 24, 4, 8))])
def test_example_learners_learn_and_are_saved(name, shape, tmp_path):
    (tmp_path / "here").mkdir()
    code = shutil.copy(EXAMPLES / "teams" / f"{name}.py", tmp_path / "here")
    trained = octokick.train(code, "nolearn", games=8, save=tmp_path / "here" / "t.json").teams[0]
    loaded = octokick.load_team((tmp_path / "here").rename(tmp_path / "there") / "t.json")
    assert np.array_equal(loaded.memory, trained.memory) and loaded.memory.shape == shape
    wins, _, losses = octokick.match(loaded, "nolearn", games=4, frozen=True).record
    assert wins > losses


def test_the_example_player_plays_alike_compiled_or_not(tmp_path):
    compiled = EXAMPLES / "teams" / "dribbler.py"
    plain = write_team(tmp_path, compiled.read_text().replace("@njit", ""))
    games = [octokick.match(team, "nolearn", settings=SHORT).games[0] for team in (compiled, plain)]
    assert games[0].statistics == games[1].statistics and games[0].statistics[0].kicks > 5


def test_a_users_verdict_is_what_is_learned_and_counted(tmp_path):
    code = write_team(tmp_path, "def verdict(player, kick):\n    return 1 if kick.action == 2 else -1")
    series = octokick.train(code, "nolearn", games=1)
    rewards, verdicts = series.teams[0].memory[:, :, 1], series.games[0].verdicts[0]
    assert rewards[..., 2].sum() == rewards.sum() == sum(verdicts.rewards) > 0


@pytest.mark.parametrize("decorator", ["", "@__import__('numba').njit"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def choose(player, kick, memory):\n    return 8", r"line [12], in choose: player \d+, cycle \d+: the action"),
        (
            "def choose(player, kick, memory):\n    return memory[99, 0, 0]",
            r"line [123], in choose: player .*IndexError",
        ),
        ("def verdict(player, kick):\n    return float('nan')", r"in verdict: player \d+, cycle \d+: the verdict"),
        ("def update(player, kick, memory):\n    memory[0] = float('nan')", "in update: player .* NaN"),
        ("def select_option(player, options, memory):\n    return len(options)", "in select_option: .* the index"),
        ("def evaluate_option(player, option):\n    return float('inf')", "in evaluate_option: .* finite"),
        ("def generate_options(player, options, option_count):\n    return 65", "in generate_options: .* 0 to 64"),
        ("def get_target_position(player, default):\n    return default * float('nan')", "position must be a finite"),
        ("def state(player):\n    return 0", r"line [12], in state: it must be a function of \(player, kick\)"),
    ],
)
def test_a_mistake_is_reported_with_its_location(decorator, body, words, tmp_path):
    with pytest.raises(OctokickError, match=rf"mine\.py, .*{words}"):
        octokick.match(write_team(tmp_path, f"{decorator}\n{body}"), "nolearn")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\ndef (", "line 2: SyntaxError"),
        ("x = 1", "defines none"),
        ("raise SystemExit(2)", "line 1: SystemExit"),
        ("STATES = 4\ndef verdict(player, kick): return 0", "at least 8"),
        ("def choose(p, k, m): return 0\ndef select_option(p, o, m): return 0", "both choose and select_option"),
        ("SETTINGS = {'reward_rate': 0.3}\ndef update(p, k, m): pass", "reward_rate has no effect"),
    ],
)
def test_a_file_that_is_no_team_is_refused(text, words, tmp_path):
    with pytest.raises(OctokickError, match=words):
        octokick.load_team(write_team(tmp_path, text))


def test_an_off_the_shelf_learner_improves():
    pytest.importorskip("stable_baselines3")
    before, after = runpy.run_path(str(EXAMPLES / "train_ppo.py"))["main"](8000, 6)
    assert after.low > before.mean and after.low > 0
