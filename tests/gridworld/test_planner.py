"""The reference planner, and maps that have no solution."""

import numpy as np
import pytest

from octokick import OctokickError
from octokick.gridworld import Game, Policy, expected_cost, load_game, parse_map, plan_reference, train
from octokick.gridworld.grid.deadlock import check_solvable
from tests.gridworld.reference_rules import can_all_arrive, create_route_policy, evaluate_plainly


@pytest.mark.parametrize(("name", "cost", "bound"), [("3x3", 6, 6), ("stochastic", 7, 6), ("8x8", 36, 36)])
def test_the_planner_finds_the_known_optima(name, cost, bound):
    reference = plan_reference(load_game(name))
    assert (reference.cost, reference.lower_bound) == pytest.approx((cost, bound))


def test_the_planner_ends_a_deadlock_that_no_fixed_routes_avoid():
    game = parse_map("##G##\n.1.2.")
    reference = plan_reference(game)
    assert expected_cost(game, create_route_policy(game, "RU", "LU")) == pytest.approx(200)
    assert reference.cost == pytest.approx(evaluate_plainly(game, reference.policy)[0])
    assert reference.cost < 10.05  # One agent that steps back with probability q costs 6 + 2q/(1-q) + 2(1-q)/q >= 10.


@pytest.mark.timeout(120)
def test_forty_agents_on_an_empty_map_get_a_plan_on_which_all_arrive():
    game = parse_map("\n".join([".....G....", *["." * 10] * 5, *["S" * 10] * 4]))
    reference = plan_reference(game)
    assert Policy(game, "planner", reference.policy).arrival_probability == 1
    min_cost = sum(6 + index // 3 for index in range(40))  # From step 6, three agents can arrive at each step.
    assert min_cost <= reference.cost < 1.15 * min_cost


def test_an_unsolvable_map_is_refused_before_any_output(tmp_path):
    with pytest.raises(OctokickError, match=r"agents 1 and 2 cannot arrive. Both must enter the cell \(1, 1\) at once"):
        train(parse_map("1.2\n#G#"), seeds=6, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert train(parse_map("1.2\n#G#", slips=[{"cell": [0, 1], "chance": 0.5}])).episodes_to_optimal != [None]


def test_the_deadlock_check_agrees_with_a_search_of_all_joint_positions():
    rng, verdicts = np.random.default_rng(0), []
    while len(verdicts) < 400:
        cells = [(int(index % 4), int(index // 4)) for index in rng.permutation(12)]
        agent_count, wall_count = rng.integers(2, 5), rng.integers(4, 7)
        try:
            game = Game(width=4, height=3, goal=cells[0], starts=cells[1:][:agent_count], walls=cells[-wall_count:])
        except ValueError:
            continue
        verdicts.append(can_all_arrive(game))
        if verdicts[-1]:
            check_solvable(game)
        else:
            with pytest.raises(OctokickError, match="unsolvable"):
                check_solvable(game)
    assert verdicts.count(False) > 10


def test_no_run_is_optimal_if_the_cap_is_too_low_for_all_to_arrive():
    # The goal's only neighbour admits one agent per step, and the farthest start is 3 steps away.
    result = train(parse_map("#SSS#\nSS.SS\n##G##", cap=6), seeds=3, episodes=60)
    assert result.policy.arrival_probability == 0
    assert result.episodes_to_optimal == [None] * 3
