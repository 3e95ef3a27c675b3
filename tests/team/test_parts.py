"""A user's file replaces any part of any team."""

import json
from pathlib import Path

import numpy as np
import pytest

import octokick
from octokick.game import modes
from octokick.game.pitch import LEFT
from octokick.sim import trainer
from tests.support import CHAMPION, EXAMPLES, NJIT, start_match, write_team

MEDIUM = {"half_time": 40}
DECIDE = "def decide(player): return False\n"
IDENTITY_HOOKS = [
    DECIDE,
    "def evaluate_option(player, option): return option.value\n",
    "def get_target_position(player, default_position): return default_position\n",
    "def state(player, kick): return kick.state\n",
    "def verdict(player, kick): return kick.reward\n",
]


@pytest.mark.parametrize("decorator", ["", NJIT])
@pytest.mark.parametrize("learner", ["champion", "sparring", "lrep"])
def test_hooks_that_change_nothing_play_bit_identical_games(learner, decorator, tmp_path):
    identity_hooks = [hook for hook in IDENTITY_HOOKS if learner != "champion" or "def state" not in hook]
    text = f"SETTINGS = {{'learner': '{learner}'}}\n" + "".join(decorator + hook for hook in identity_hooks)
    mine, built_in = (
        octokick.train(t, "scripted", games=2, settings=MEDIUM) for t in (write_team(tmp_path, text), learner)
    )
    assert mine.games == built_in.games and np.array_equal(mine.teams[0].memory, built_in.teams[0].memory)


def test_a_champion_that_selects_the_lowest_value_loses_heavily(tmp_path):
    text = CHAMPION + "def select_option(player, options, memory): return options['value'].argmin()"
    games = octokick.match(write_team(tmp_path, text), "champion", games=2, jobs=1).games
    assert all(game.goals[1] >= game.goals[0] + 4 for game in games)


def test_evaluating_an_option_again_gives_the_value_that_the_search_found(tmp_path):
    text = """
def generate_options(player, options, option_count):
    options['success_probability'][:option_count] = -1
    SEARCH_VALUES.append(options['value'][:option_count].copy())
    return option_count
def select_option(player, options, memory):
    is_equal = abs(options['value'] - SEARCH_VALUES[-1]) < 0.01
    memory[:] += len(options), is_equal.sum(), (options['success_probability'] < 0).sum()
    return options['value'].argmax()
def new_memory(rng): return [0, 0, 0]
SEARCH_VALUES = []
"""
    trained = octokick.train(
        write_team(tmp_path, "SETTINGS = {'learner': 'sparring'}" + text), "scripted", games=1, settings=MEDIUM
    ).teams[0]
    option_count, equal_count, unevaluated_count = trained.memory.sum(axis=0)
    assert equal_count > 0.97 * option_count > 1000 and unevaluated_count == 0


@pytest.mark.parametrize("learner", ["lrep", "tpot", "scripted", "champion"])
def test_a_removed_option_is_never_selected(learner, tmp_path):
    text = f"""
from octokick import kit
SETTINGS = {{'learner': '{learner}'}}
def generate_options(player, options, option_count):
    for index in reversed(range(option_count)):
        if kit.in_open_play(player) and options[index].direction in (0, 1, 7):
            option_count = kit.remove_option(options, option_count, index)
    return option_count
"""
    batch, match = start_match(write_team(tmp_path, text), "nolearn")
    batch.advance(900)
    kicks = match.players["kick_log"]["kicks"][:11].ravel()
    assert not batch.failures and {2, 6} <= set(kicks["action"][kicks["clock"] > 0]) <= {2, 3, 4, 5, 6}


def test_choose_gives_the_champion_its_direction(tmp_path):
    batch, match = start_match(write_team(tmp_path, CHAMPION + "def choose(player, kick, memory): return 2"), "nolearn")
    batch.advance(600)
    kicks = match.players["kick_log"]["kicks"][:11].ravel()
    assert set(kicks["action"][kicks["clock"] > 0]) == {2} and kicks["state"].max() > 7


@pytest.mark.parametrize("decorator", ["", NJIT])
def test_the_kits_skills_and_table_work_in_a_whole_player(decorator, tmp_path):
    text = f"""
from octokick import kit
SETTINGS = {{'learner': 'scripted'}}
{decorator}def generate_options(player, options, option_count):
    if not kit.in_open_play(player):
        return option_count
    if kit.length(kit.GOAL - player.ball.position) < 14:
        return kit.add_shot(player, options, 0, kit.GOAL + 6j)
    step = kit.polar(4.0, kit.heading(kit.GOAL - player.ball.position))
    return kit.add_dribble(player, options, 0, player.ball.position + step)
{decorator}def decide(player):
    if player.percept.number == 1:
        return kit.catch_ball(player)
    if player.race.first and kit.in_open_play(player) and not kit.has_ball(player):
        table = kit.get_intercept_table(player)
        assert kit.predict_intercept(player, player.percept.number - 1)[0] == table.own_cycles
        if table.opponent_cycles == 0 and player.ball.distance < 1.3:
            kit.tackle_ball(player)
            return True
    return False
"""
    alone = octokick.Team(octokick.TeamSettings(absent=tuple(range(1, 11))))
    game = octokick.match(write_team(tmp_path, text), alone, settings=MEDIUM).games[0]
    assert game.valid and game.goals[0] >= 2


def test_a_target_position_moves_the_player(tmp_path):
    text = "def get_target_position(player, default): return -30 + 30j if player.percept.number == 11 else default"
    batch, match = start_match(write_team(tmp_path, text), "nolearn")
    batch.advance(300)
    assert abs(match.world.players[10].position - (-30 + 30j)) < 1.5


def test_the_shot_rule_shoots_from_farther(tmp_path):
    mean_distances = []
    for team in (EXAMPLES / "teams" / "long_shots.py", "champion"):
        log = Path(octokick.match(team, "scripted", settings={"half_time": 150}, out=tmp_path).games[0].log)
        decisions = json.loads(log.with_suffix(".decisions.json").read_text())["decisions"]
        shots = [complex(*entry["position"]) for entry in decisions if entry["shot"] and entry["side"] == LEFT]
        mean_distances.append(abs(np.array(shots) - 52.5).mean())
    assert mean_distances[0] > mean_distances[1]


def test_the_pressing_scheme_sends_more_players_to_the_ball():
    presser_counts = []
    for team in (EXAMPLES / "teams" / "pressing.py", "champion"):
        batch, match = start_match(team, "champion")
        players, counts = match.players[:11], []
        for _ in range(600):
            batch.advance(10)
            if match.world.mode == modes.PLAY_ON and match.tally.owner == -1 and match.world.ball.position.real > 0:
                counts.append((abs(players["movement"]["target"] - players["intercept_table"]["position"]) < 0.5).sum())
        presser_counts.append(np.mean(counts))
    assert presser_counts[0] > 2 * presser_counts[1]


def test_the_set_play_passes_short_to_number_7():
    alone = octokick.Team(octokick.TeamSettings(absent=tuple(range(2, 12))))
    batch, match = start_match(EXAMPLES / "teams" / "short_corner.py", alone, kick_off_wait=5)
    batch.advance(8)
    for index, position in ((6, 40 + 20j), (10, 49 + 30j)):
        trainer.move_player(match.world, index, position, None, 0j)
    trainer.move_ball(match.world, 51.5 + 33j, 0j)
    trainer.change_mode(match.world, modes.CORNER_KICK, LEFT)
    while not match.players[6].kick_log.count and match.world.time < 120:
        batch.advance(1)
    assert abs(match.players[6].kick_log.kicks[0].origin - (45 + 27j)) < 5


def test_compiled_code_can_read_the_teammates_and_opponents():
    import numba

    from octokick import kit

    player = kit.Player.create()
    player.others.positions[:] = range(22)
    assert numba.njit(lambda player: kit.teammates(player)[3] + kit.opponents(player)[3])(player) == 17
