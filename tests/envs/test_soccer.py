import numpy as np
import pytest

from octokick import OctokickError

checks = pytest.importorskip("pettingzoo.test")
from octokick.envs import CommandEnv, GridEnv, KickEnv  # noqa: E402

SHORT = {"settings": {"half_time": 20}}


def test_the_kick_environment_passes_pettingzoos_checks():
    checks.api_test(KickEnv(**SHORT), 300)
    checks.seed_test(lambda: KickEnv("scripted", **SHORT))


@pytest.mark.parametrize(
    "make",
    [
        lambda: CommandEnv(**SHORT),
        lambda: CommandEnv(None, **SHORT),
        lambda: GridEnv("stochastic"),
        lambda: GridEnv("8x8"),
    ],
)
def test_parallel_environments_pass_pettingzoos_checks(make):
    checks.parallel_api_test(make(), 500)
    checks.parallel_seed_test(make)


def test_kicking_forward_earns_more_than_kicking_back():
    def earned(action):
        env, total = KickEnv(cycles=1500), 0
        env.reset(seed=0)
        for _ in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last()
            total += reward
            env.step(None if terminated or truncated else action)
        return total

    assert earned(0) > 0 >= earned(4)


def test_a_small_scenario_ends_with_its_goal():
    scenario = {
        "players": [9],
        "opponents": [2],
        "ball": (45, 0),
        "places": {9: (44.4, 0)},
        "opponent_places": {2: (0, 30)},
    }
    env = CommandEnv(until_goal=True, **scenario)
    env.reset(seed=0)
    observations = env.step({"left_9": [0, 0, 0]})[0] and env.step({"left_9": [0, 0, 0]})[0]
    body = np.degrees(np.arctan2(*observations["left_9"][3:1:-1]))
    assert observations["left_9"][10] == 1
    rewards = []
    while env.agents:
        rewards.append(env.step({"left_9": [3, 100, -body]})[1]["left_9"])
    assert rewards[-1] == sum(rewards) == 1 and len(rewards) < 8


def test_the_grids_shortest_routes_arrive_in_three_steps():
    env = GridEnv()
    env.reset()
    for first, second in zip("UUR", "UUL", strict=True):
        _, rewards, *_ = env.step({"agent_1": "UDLR".index(first), "agent_2": "UDLR".index(second)})
    assert rewards == {"agent_1": 1, "agent_2": 1} and not env.agents


def test_bad_actions_and_scenarios_are_named():
    env = CommandEnv(players=[9])
    env.reset()
    with pytest.raises(OctokickError, match=r"left_9: .*NaN"):
        env.step({"left_9": [1, np.nan, 0]})
    with pytest.raises(OctokickError, match="not on the pitch"):
        KickEnv(players=[9], places={2: (0, 0)})


@pytest.mark.parametrize("number", range(1, 12))
@pytest.mark.parametrize("name", ["left", "right"])
def test_the_first_observation_shows_the_scenario(name, number):
    positions = {"places": {number: (-45, 5)}, "opponent_places": {number: (-43.4, 5)}}
    env = CommandEnv(None, players=[number], opponents=[number], ball=(-44.2, 5), **positions)
    observation = env.reset(seed=0)[0][f"{name}_{number}"]
    assert observation[:2] * 52.5 == pytest.approx((-45, 5) if name == "left" else (43.4, -5), abs=0.3)
    assert np.hypot(*observation[6:8]) * 52.5 == pytest.approx(0.8, abs=0.15) and observation[10] == 1
    assert observation[15::3].sum() == 1


def test_an_opponents_mistake_is_raised(tmp_path):
    (tmp_path / "bad.py").write_text("def decide(player): return 1 / int(player.percept.time < 20) < 0")
    env = CommandEnv(tmp_path / "bad.py", players=[9], ball=(0, 1))
    env.reset(seed=0)
    with pytest.raises(OctokickError, match="in decide"):
        while env.agents:
            env.step({"left_9": [0, 0, 0]})
