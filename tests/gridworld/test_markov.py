"""General games, against dense linear algebra, enumeration and published values."""

import json
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from octokick import OctokickError
from octokick.gridworld import (
    compute_return,
    convert_grid,
    create_markov_game,
    load_game,
    new_learner,
    parse_map,
    solve_game,
    train,
)
from tests.gridworld.test_training import run_command

HEADER = 'states = ["s", "end"]\nterminal = ["end"]\nactions = { left = ["a", "b"], right = ["a", "b"] }\n'
DEFAULT = '{ state = "s", next = "end" }'
GENERAL_ALGORITHMS = ["alg1", "alg2", "alg3", "alg4", "ila", "q"]


def create_random_arrays(seed):
    rng = np.random.default_rng(seed)
    return rng.dirichlet([0.5] * 3, (3, 2, 3)), rng.normal(size=(3, 2, 3, 3))


def solve_linear_system(transitions, rewards, first_policy, second_policy, discount):
    joint = np.einsum("sa,sb,sabt->sabt", first_policy[:, :2], second_policy, transitions)
    return np.linalg.solve(np.eye(3) - discount * joint.sum((1, 2)), (joint * rewards).sum((1, 2, 3)))[0]


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_value_iteration_equals_the_best_of_all_deterministic_policies(seed):
    transitions, rewards = create_random_arrays(seed)
    solution = solve_game(create_markov_game(transitions, rewards, discount=0.8, cap=200))
    best = max(
        solve_linear_system(transitions, rewards, np.eye(3)[list(first)], np.eye(3)[list(second)], 0.8)
        for first, second in product(product(range(2), repeat=3), product(range(3), repeat=3))
    )
    assert (solution.expected_return, solution.upper_bound) == pytest.approx((best, best))


@pytest.mark.parametrize("algorithm", GENERAL_ALGORITHMS)
def test_a_learned_policy_is_valid_and_its_return_is_exact(algorithm):
    transitions, rewards = create_random_arrays(1)
    game = create_markov_game(transitions, rewards, discount=0.8, cap=200)
    learner = new_learner(game, algorithm, 0)
    learner.play(20)
    assert np.allclose(learner.policy.sum(2), 1) and not learner.policy[0, :, 2].any()
    expected = solve_linear_system(transitions, rewards, *learner.policy, 0.8)
    assert compute_return(game, learner.policy) == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ["alg1", "alg2"])
def test_sampled_episodes_agree_with_the_evaluation(algorithm):
    game = load_game("carry")
    learner = new_learner(game, algorithm, 0, {"rate": 1e-12})
    returns = learner.play(100_000)["first_reward"]
    tolerance = 0.6 if learner.masked else 0.08  # Three standard errors of 1,000 rollouts, or of these episodes.
    assert compute_return(game, learner.policy, learner.masked) == pytest.approx(returns.mean(), abs=tolerance)


@pytest.mark.parametrize(("name", "optimum"), [("climbing", 11), ("penalty", 10), ("carry", 0.9 * 8 / (1 - 0.18))])
def test_the_built_in_games_have_their_known_optima(name, optimum):
    solution = json.loads(run_command("solve", name, "--json"))
    assert (solution["expected_return"], solution["upper_bound"]) == pytest.approx((optimum, optimum))


def test_a_converted_grid_has_the_optimum_for_agents_that_see_each_other():
    assert solve_game(convert_grid(load_game("3x3"))).expected_return == pytest.approx(-6)
    assert solve_game(convert_grid(load_game("stochastic"))).expected_return == pytest.approx(-6.5)
    game = convert_grid(parse_map("1..G", rewards={"goal": 5}), use_rewards=True)
    assert solve_game(game).expected_return == pytest.approx(5)  # Walking in a cycle ties with progress.


def test_the_upper_bound_is_higher_if_the_time_step_matters():
    transitions = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 1]]])  # Collect 1 and stay, or collect 2 and end.
    solution = solve_game(create_markov_game(transitions, [[1, 2], [0, 0]], terminal=[1], cap=5))
    assert (solution.expected_return, solution.upper_bound) == (5, 6)


@pytest.mark.parametrize("algorithm", GENERAL_ALGORITHMS)
def test_every_general_learner_finds_a_dominant_joint_action(algorithm):
    transitions = np.broadcast_to([0.0, 1.0], (2, 2, 2, 2))
    game = create_markov_game(transitions, [[[1000, 1001], [1001, 1002]]] * 2, terminal=[1])
    result = train(game, algorithm, seeds=8, settings={"epsilon": 0.5} if algorithm == "q" else {})
    assert result.policy.actions == {"0": ["1", "1"]}
    assert max(result.final_returns) > 1001.99  # The offset of 1000 does not make every policy 99% optimal.


def test_independent_q_learners_miss_the_optimum_of_the_climbing_game():
    result = train("climbing", "q", seeds=20, episodes=500)
    assert np.median(result.final_returns) in (5, 6, 7)  # As Claus and Boutilier report.
    assert result.reference_return == 11


def test_unavailable_actions_need_no_transition_and_are_never_played(tmp_path):
    text = 'available.s.left = ["b"]\ntransitions = [{ state = "s", actions = ["b", "*"], next = "end", reward = 3 }]'
    (tmp_path / "game.toml").write_text(HEADER + text)
    assert set(new_learner(tmp_path / "game.toml", "q", 0).play(50)["first_reward"]) == {3}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("next = { end = 0.5, s = 0.4 }", "the probabilities must sum to 1, not 0.9"),
        ("next = { end = 1.5, s = -0.5 }", "a probability must lie between 0 and 1, not 1.5"),
        ('next = "ned"', "unknown state 'ned'. Did you mean 'end'?"),
        ("next = 3", "next must be a state"),
        ('next = "end", reward = nan', "a reward must lie within"),
        ('next = "end", reward = "1"', "a reward must be a finite number"),
        ('next = "end", reward = [1, 2]', "a reward matrix needs 2 entries on the axis of right"),
        ('next = "end", reward = { s = 1 }', "a reward table must have the same states as next"),
        ('next = "end" }, { state = "s", actions = ["b", "a"], next = "s"', "the transition is defined twice"),
    ],
)
def test_a_malformed_transition_is_named_by_state_and_action(tmp_path, keys, message):
    path = tmp_path / "game.toml"
    path.write_text(HEADER + f'transitions = [{DEFAULT}, {{ state = "s", actions = ["b", "a"], {keys} }}]')
    with pytest.raises(OctokickError, match=re.escape(f"state 's', joint action (b, a): {message}")):
        load_game(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "state 's', joint action (a, a): no transition is defined"),
        ('transitions = [{ state = "s", actions = ["a", "*"], next = "end" }]', "(b, a): no transition is defined"),
        ('transitions = [{ state = "s", actions = ["a", "c"], next = "end" }]', "right has no action 'c'"),
        ('transitions = [{ state = "s", actions = ["a"], next = "end" }]', "one name for each of 2 agents"),
        ('transitions = [{ state = "end", next = "end" }]', "a terminal state has no transitions"),
        ('start = "end"', "the state 'end' is terminal"),
        ('available.s.middle = ["a"]', "unknown agent 'middle'"),
        ("discount = 2", "discount"),
    ],
)
def test_a_malformed_game_is_refused(tmp_path, text, message):
    (tmp_path / "game.toml").write_text(HEADER + text)
    with pytest.raises(OctokickError, match=re.escape(message)):
        load_game(tmp_path / "game.toml")


def test_malformed_arrays_are_refused():
    transitions, rewards = create_random_arrays(0)
    with pytest.raises(OctokickError, match="rewards must have the shape"):
        create_markov_game(transitions, rewards[0, 0])
    with pytest.raises(OctokickError, match="terminal: unknown state '7'"):
        create_markov_game(transitions, rewards, terminal=[7])
    transitions[2, 1, 0, 0] = np.nan
    with pytest.raises(OctokickError, match=re.escape("state '2', joint action (1, 0): a probability")):
        create_markov_game(transitions, rewards)
