"""The grid rules and costs, against a plain implementation and closed forms."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from octokick.core.random_streams import RandomStream
from octokick.gridworld import Game, Policy, expected_cost, load_game, parse_map, plan_reference, random_game
from octokick.gridworld.dynamics import reset_agents, run_step
from octokick.gridworld.episodes import Agent
from octokick.gridworld.grid.cost import compute_cost, create_evaluation_buffers
from tests.gridworld.reference_rules import apply_bounces, apply_move, create_route_policy, evaluate_plainly


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_steps_follow_the_plain_rules(seed, has_own_goals):
    game, rng = random_game(seed, side=6, agents=7, slippery=0), np.random.default_rng(seed)
    goal_reward, bounce_reward, step_reward = 1, -0.01, 0
    if has_own_goals:
        goal_reward, bounce_reward, step_reward = 8, -2, -0.5
        keys = {"goal": None, "goals": game.starts[1:] + game.starts[:1]}
        game = Game(**game.model_dump() | keys | {"rewards": {"goal": 8, "bounce": -2, "step": -0.5}})
    agents, cells, goals = Agent.create_array(7), game.starts, game.agent_goals
    reset_agents(game.tables, agents)
    for _ in range(30):
        agents["action"] = rng.integers(4, size=7)
        moves = zip(cells, goals, agents["action"], strict=True)
        targets = [cell if cell == goal else apply_move(game, cell, "UDLR"[action]) for cell, goal, action in moves]
        expected_cells = apply_bounces(game, cells, targets)
        remaining_count = run_step(game.tables, agents, RandomStream.create_array(1))
        assert tuple(map(game.get_cell, agents["state"])) == expected_cells
        assert remaining_count == sum(cell != goal for cell, goal in zip(expected_cells, goals, strict=True))
        assert agents["reward"].tolist() == [
            0 if old == goal else step_reward + (goal_reward if new == goal else bounce_reward * (new != target))
            for old, target, new, goal in zip(cells, targets, expected_cells, goals, strict=True)
        ]
        cells = expected_cells


def test_five_pairs_of_shortest_routes_are_optimal():
    game = load_game("3x3")
    for first, second in product(["UUR", "URU", "RUU"], ["UUL", "ULU", "LUU"]):
        cost = expected_cost(game, create_route_policy(game, first, second))
        assert cost == pytest.approx(6 if first == "UUR" or second == "UUL" else 200)


@pytest.mark.parametrize("grid", [".~G\n1~2", "b~a\n1~2"])
@pytest.mark.parametrize("seed", range(3))
def test_the_exact_cost_matches_a_plain_calculation(grid, seed):
    game = parse_map(grid, slip=0.3, cap=12)
    probabilities = game.create_uniform_policy() * np.random.default_rng(seed).random((2, 6, 4)) ** 2
    probabilities /= probabilities.sum(2, keepdims=True)
    (cost, arrival_probability), policy = evaluate_plainly(game, probabilities), Policy(game, "test", probabilities)
    assert (policy.cost, policy.arrival_probability) == pytest.approx((cost, arrival_probability))
    arguments, buffers = (game.tables, probabilities, False, game.solo_costs), create_evaluation_buffers(game)
    assert compute_cost(*arguments, cost + 0.01, buffers) == pytest.approx(cost)
    assert compute_cost(*arguments, cost - 0.1, buffers) > cost - 0.1


def test_rollouts_are_used_when_there_are_too_many_joint_positions():
    # The corridors meet only at the goal, so the cost is four times that of one agent.
    column = [f"######{symbol}######" for symbol in "S~~~~~"]
    game = parse_map("\n".join([*column, "S~~~~~G~~~~~S", *column[::-1]]), slip=0.5, cap=400)
    policy, buffers = (plan_reference(game).policy + game.create_uniform_policy()) / 2, create_evaluation_buffers(game)
    solo_game = parse_map("S~~~~~G", slip=0.5, cap=400)
    solo_policy = (create_route_policy(solo_game, "RRRRRR") + solo_game.create_uniform_policy()) / 2
    cost = compute_cost(game.tables, policy, False, game.solo_costs, math.inf, buffers)
    assert cost == pytest.approx(4 * evaluate_plainly(solo_game, solo_policy)[0], rel=0.05)
    assert buffers.states[0].used_rollouts


def test_a_mask_forbids_repeating_a_move():
    game = parse_map(".1G")  # Left and back costs 2, and a masked agent can do it only once.
    assert expected_cost(game, game.create_uniform_policy()) == pytest.approx(3)
    assert expected_cost(game, game.create_uniform_policy(), masked=True) == pytest.approx(2, abs=0.25)
