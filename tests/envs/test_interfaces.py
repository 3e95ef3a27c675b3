import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import parallel_api_test, parallel_seed_test

from octokick import OctokickError
from octokick.envs import TASKS, make_env

SHORT = {"max_cycles": 40}


@pytest.mark.parametrize("action_type", ["skill", "command"])
@pytest.mark.parametrize("task", TASKS)
def test_every_task_passes_pettingzoos_checks(task, action_type):
    parallel_api_test(make_env(task, action_type=action_type, **SHORT), 100)
    parallel_seed_test(lambda: make_env(task, action_type=action_type, opponent_policy=None, **SHORT), 30)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("action_type", ["skill", "command"])
@pytest.mark.parametrize("task", TASKS)
def test_every_task_passes_gymnasiums_checker(task, action_type):
    env = gymnasium.make(f"octokick/{task.title()}-v0", action_type=action_type)
    check_env(env.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("action_type", ["skill", "command"])
def test_the_native_vector_environment_equals_gymnasiums_own(mode, action_type):
    options = {"num_envs": 3, "action_type": action_type, "max_cycles": 25}
    native = gymnasium.make_vec("octokick/Offense-v0", autoreset_mode=mode, **options)
    looped = gymnasium.make_vec(
        "octokick/Offense-v0", vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options
    )
    assert (native.action_space, native.observation_space) == (looped.action_space, looped.observation_space)
    assert np.array_equal(native.reset(seed=5)[0], looped.reset(seed=5)[0])
    native.action_space.seed(0)
    end_count = 0
    for _ in range(80):
        actions = native.action_space.sample()
        (*actual, info), (*expected, expected_info) = native.step(actions), looped.step(actions)
        assert all(map(np.array_equal, actual, expected, strict=True))
        end_count += info["_outcome"].sum()
        for index in np.flatnonzero(expected_info.get("_final_obs", [])):
            assert info["_final_obs"][index]
            assert np.array_equal(info["final_obs"][index], expected_info["final_obs"][index])
    assert end_count >= 9


def test_a_gymnasium_environment_has_one_outfield_agent():
    assert gymnasium.make("octokick/Defense-v0").unwrapped.parallel_env.possible_agents == ["left_3"]
    with pytest.raises(OctokickError, match="one agent"):
        gymnasium.make("octokick/Offense-v0", controlled_players=[9, 10])


def test_a_parallel_environment_names_the_agent_of_a_bad_action():
    env = make_env("offense", action_type="command")
    with pytest.raises(OctokickError, match=r"left_9, left_10: call reset"):
        env.step({})
    infos = env.reset(seed=0)[1]
    valid = {agent: env.action_space(agent).sample(infos[agent]["action_mask"]) for agent in env.agents}
    for action in None, 1, {"kind": 1}, {"kind": 1, "parameters": [0]}, {"kind": 1, "parameters": [0, np.nan]}:
        with pytest.raises(OctokickError, match="Environment 0, agent left_10"):
            env.step(valid | {"left_10": action})
    while env.agents:
        infos = env.step(valid)[-1]
    assert infos["left_9"]["outcome"] in env.batch.outcome_names[1:]
    assert env.state_space.contains(env.state())
