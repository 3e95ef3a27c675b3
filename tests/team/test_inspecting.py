"""`inspect`, on teams whose memories are set in the test."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.stats import entropy

from octokick.core.errors import OctokickError
from octokick.formations import load_formation
from octokick.team import LEARNERS, Team, TeamSettings, save_team
from octokick.team.inspecting import inspect
from octokick.team.policy_plot import BLOCK_METRES, _spread_positions


def create_random_team(states):
    rng, memory = np.random.default_rng(0), np.zeros((11, states, 4, 8))
    memory[:, :, 0], memory[:, :, 2] = rng.dirichlet(np.ones(8), (11, states)), rng.integers(9, size=(11, states, 8))
    return Team(TeamSettings(absent=(4,)), memory=memory, games=3)


@pytest.mark.parametrize("states", [8, 72])
def test_entropy_visits_and_favourite_for_any_number_of_states(tmp_path, states):
    team = create_random_team(states)
    found = inspect(team, tmp_path / "team.png")
    assert len(found.states) == 10 * states and imread(found.picture).std() > 0.01
    for learned in found.states:
        probability, _, tries, _ = team.memory[learned.player - 1, learned.state]
        assert learned.entropy == pytest.approx(entropy(probability, base=2))
        assert (learned.visits, learned.favourite) == (tries.sum(), probability.argmax())


@pytest.mark.parametrize("learner", sorted(LEARNERS.keys() - {"sparring"}))
def test_an_untrained_team(learner):
    expected = (
        None if learner in ("tpot", "champion") else 0 if learner in ("tsetlin", "g2n", "krinsky", "krylov") else 3
    )
    assert {(learned.visits, learned.entropy) for learned in inspect(learner).states} == {(0, expected)}


def test_the_command_prints_and_draws_tpots_table(tmp_path):
    memory = np.zeros((11, 2, 2, 8))
    memory[6, 1] = [-0.5, 0, 0.25, 0, 0, 0, 0, 0], [4, 0, 9, 0, 0, 0, 0, 0]
    save_team(Team(TeamSettings(learner="tpot"), memory=memory), tmp_path / "team.json")
    command = [sys.executable, "-m", "octokick", "inspect", tmp_path / "team.json", "--out", tmp_path / "team.svg"]
    lines = [" ".join(line.split()) for line in subprocess.check_output(command, text=True).splitlines()]
    assert any(line.startswith("7 likely 13 - right -0.500 0.000 0.250") for line in lines)
    assert "unlikely" in (tmp_path / "team.svg").read_text()


@pytest.mark.parametrize("name", ["3-4-3", "3-5-2", "3-6-1", "4-3-3", "4-4-2"])
def test_no_two_players_overlap_in_the_picture(name):
    homes = load_formation(name).compute_homes()
    for first, second in combinations(_spread_positions(homes[:, homes.shape[1] // 2, homes.shape[2] // 2]), 2):
        assert max(abs((first - second).real), abs((first - second).imag)) >= BLOCK_METRES


def test_refusals(tmp_path):
    save_team(Team(), tmp_path / "team.png")
    for team, out, message in [
        (tmp_path / "team.png", tmp_path / "team.png", "is not a figure"),
        ("lrep", tmp_path / "team.txt", "format"),
        ("cmd:true", None, "cannot be inspected"),
    ]:
        with pytest.raises(OctokickError, match=message):
            inspect(team, out)
