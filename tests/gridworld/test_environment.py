"""`GridEnv`."""

import pytest

from octokick import OctokickError
from octokick.gridworld import convert_grid, load_game

checks = pytest.importorskip("pettingzoo.test")
from octokick.envs import GridEnv  # noqa: E402


@pytest.mark.parametrize("name", ["stochastic", "carry"])
def test_both_kinds_of_game_pass_pettingzoos_checks(name):
    checks.parallel_api_test(GridEnv(name), 200)
    checks.parallel_seed_test(lambda: GridEnv(name))


def test_a_general_game_pays_the_shared_reward_and_refuses_unavailable_actions():
    env = GridEnv("climbing")
    env.reset()
    assert env.step({"agent_1": 1, "agent_2": 2})[1] == {"agent_1": 6, "agent_2": 6}
    env = GridEnv(convert_grid(load_game("3x3")))
    env.reset()
    with pytest.raises(OctokickError, match="agent_1: action 1 is not available"):
        env.step({"agent_1": 1, "agent_2": 0})
