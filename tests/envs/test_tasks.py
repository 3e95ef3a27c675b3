import numpy as np
import pytest

from octokick.envs import evaluate_policy, make_batch_env
from tests.envs.support import get_point, play_randomly


def get_positions(batch, names):
    """In metres, indexed `[env, name]`."""
    return (
        np.stack([get_point(batch.state(), batch.state_names, f"{name}_") for name in names], 1)
        * batch.sides[0].task.scale
    )


def repeat_action(batch, name):
    return lambda observations, masks: np.full(masks.shape[:2], batch.action_names.index(name))


def compute_benchmark_variables(keepers, takers, ball):
    """As `keeperStateVars` in tjpalmer/keepaway lists them."""
    holder = min(keepers, key=lambda keeper: abs(keeper - ball))
    mates, takers = (sorted(group, key=lambda other: abs(other - holder)) for group in (keepers, takers))
    mates = mates[1:]
    distances = [abs(holder), *(abs(other - holder) for other in mates + takers), *map(abs, mates + takers)]
    distances += [min(abs(mate - taker) for taker in takers) for mate in mates]
    angles = [min(abs(np.angle((mate - holder) / (taker - holder), deg=True)) for taker in takers) for mate in mates]
    return [*np.divide(distances, 20), *np.divide(angles, 180)]


@pytest.mark.parametrize(("keeper_count", "variable_count"), [(3, 13), (4, 19), (5, 25)])
def test_keepaways_variables_are_the_benchmarks(keeper_count, variable_count):
    batch = make_batch_env(
        "keepaway", 16, num_players=keeper_count, num_opponents=keeper_count - 1, perception="fullstate"
    )
    batch.reset(seed=0)
    observations, first = play_randomly(batch, 25)[-1][0], batch.observation_names.index("dist_K1_C")
    assert observations.shape[2] - first == variable_count and len(batch.action_names) == keeper_count
    takers = [f"right_{number}" for number in range(2, keeper_count + 1)]
    for index, (*players, ball) in enumerate(get_positions(batch, [*batch.agents, *takers, "ball"])):
        expected = compute_benchmark_variables(players[:keeper_count], players[keeper_count:], ball)
        for observation in observations[index]:
            if not observation[batch.observation_names.index("has_ball")] or observation[first] == pytest.approx(
                expected[0], abs=1e-4
            ):
                assert observation[first:] == pytest.approx(expected, abs=1e-3)


def test_keepaway_starts_as_rcssservers_referee_does():
    batch = make_batch_env("keepaway", 64)
    batch.reset(seed=0)
    positions = get_positions(batch, [*batch.agents, "right_2", "right_3", "ball"])
    assert positions[:, 5] == pytest.approx(-6 - 6j)
    assert abs(positions[:, :5].view(float)) == pytest.approx(8.5, abs=1.5)
    corners = np.sign(positions.real) + 1j * np.sign(positions.imag)
    assert (np.sort(corners[:, :3]) == [-1 - 1j, 1 - 1j, 1 + 1j]).all() and (corners[:, 3:5] == -1 + 1j).all()
    assert len(set(corners[:, 0])) == 3


def test_keepaways_fixed_policies_rank_as_in_the_literature():
    batch, built_in = (
        make_batch_env("keepaway", 64),
        make_batch_env("keepaway", 64, skills=["built_in"], max_cycles=300),
    )
    holding, outcomes = evaluate_policy(batch, repeat_action(batch, "hold"))
    random = evaluate_policy(batch, None)[0]
    hand_coded = evaluate_policy(built_in, repeat_action(built_in, "built_in"))[0]
    assert 20 < holding.mean() < random.mean() < hand_coded.mean()
    assert set(outcomes) == {"capture", "out"}


def test_the_goal_opening_agrees_with_casting_rays():
    batch = make_batch_env("corner", 64, perception="fullstate")
    observations = batch.reset(seed=0)[0][:, 1, batch.observation_names.index("goal_opening")]
    for opening, (origin, *opponents) in zip(
        observations, get_positions(batch, ["left_9", "right_1", "right_3", "right_4", "right_6"]), strict=True
    ):
        if origin.real < 45:
            rays = 52.5 + 1j * np.linspace(-7.01, 7.01, 400) - origin
            offsets = (np.array(opponents)[:, None] - origin) * rays.conj() / abs(rays)
            is_blocked = ((abs(offsets.imag) < 1) & (offsets.real > 0)).any(axis=0)
            edges = np.flatnonzero(np.r_[True, is_blocked, True])
            widest = np.argmax(np.diff(edges))
            expected = abs(np.angle(rays[min(edges[widest], 399)] / rays[max(edges[widest + 1] - 2, 0)], deg=True))
            assert 90 * opening == pytest.approx(expected, abs=6)


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_a_dribble_and_a_move_go_in_their_direction(degrees):
    batch = make_batch_env("offense", 16, num_opponents=0, max_cycles=100, settings={"player_rand": 0.1})
    is_holder = batch.reset(seed=0)[1]["action_mask"][..., 0]
    before, masks = get_positions(batch, batch.agents), None
    dribble, move, intercept = map(batch.action_names.index, [f"dribble_{degrees}", f"move_{degrees}", "intercept"])
    for _ in range(9):
        on_ball = dribble if masks is None else np.where(masks[..., dribble], dribble, intercept)
        masks = batch.step(np.where(is_holder, on_ball, move))[-1]["action_mask"]
    progress = (get_positions(batch, batch.agents) - before) * np.exp(-1j * np.radians(degrees))
    for group, min_metres in (is_holder, 2.0), (~is_holder, 5.0):
        assert np.median(progress[group].real) > min_metres and np.median(abs(progress[group].imag)) < 1.5


@pytest.mark.parametrize("skill", ["pass_1", "through_ball_1"])
def test_a_pass_reaches_its_receiver(skill):
    batch = make_batch_env("offense", 32, num_opponents=0)
    info = batch.reset(seed=0)[1]
    is_passer, has_received = info["action_mask"][..., 0], np.zeros(32, bool)
    for _ in range(35):
        info = batch.step(np.where(is_passer, *map(batch.action_names.index, [skill, "intercept"])))[-1]
        has_received |= (info["action_mask"][..., 0] & info["is_deciding"] & ~is_passer).any(axis=1)
    assert has_received.mean() > 0.8


def test_dribbling_and_shooting_scores_in_an_empty_goal():
    batch = make_batch_env("penalty", 16, num_opponents=0)

    def attack(observations, masks):
        shoot, dribble, intercept = map(batch.action_names.index, ["shoot", "dribble_0", "intercept"])
        return np.where(masks[..., 0], np.where(observations[..., 0] > 0.7, shoot, dribble), intercept)

    returns, outcomes = evaluate_policy(batch, attack)
    assert (returns == 1).all() and set(outcomes) == {"left_goal"}


@pytest.mark.parametrize("task", ["offense", "defense", "corner", "counterattack"])
def test_built_in_players_beat_random_skills(task):
    batch = make_batch_env(task, 48)
    returns, outcomes = evaluate_policy(batch, repeat_action(batch, "built_in"))
    rewarded = ["capture", "out", "right_offence"] if task == "defense" else ["left_goal"]
    assert np.array_equal(returns, np.isin(outcomes, rewarded))
    assert returns.mean() > evaluate_policy(batch, None)[0].mean()


def test_a_match_counts_goals_and_lets_agents_take_restarts():
    batch = make_batch_env("match", num_players=4, num_opponents=1, settings={"half_time": 40})
    observations, total, restart_count = batch.reset(seed=0)[0], 0, 0
    while not batch.engine.episodes[0].outcome:
        restart_count += observations[0, 0, batch.observation_names.index("restart")] == 1
        observations, rewards, *_ = batch.step(np.full((1, 4), batch.action_names.index("built_in")))
        total += rewards[0, 0]
    score = batch.engine.episodes[0].world.score
    assert total == score[0] - score[1] > 0 and restart_count > 0
    assert observations[0, 0, -2:] == pytest.approx([1, total / 5], abs=0.01)
