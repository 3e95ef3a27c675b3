"""Keepaway with learning automata: `python train_keepers.py [STEPS] [SEED]` writes keepers.npy.

The ball holder's state is one of 112. Each has a linear reward-inaction automaton over hold and the two passes.
A decision is rewarded if the keepers still have the ball HORIZON cycles later.
"""

import sys
from collections import deque

import numpy as np

from octokick import kit
from octokick.envs import evaluate_policy, make_batch_env

STEP_COUNT, ENV_COUNT, HORIZON, REWARD_RATE = 800_000, 32, 30, 0.05
TAKER_DISTANCE, PASS_ANGLES = 33, [41, 42]  # Indices of dist_K1_T1, angle_K2_T and angle_K3_T.
DISTANCE_EDGES, ANGLE_EDGES = np.array([2, 3, 4, 5, 6.5, 8]) / 20, np.array([20, 35, 55]) / 180


def get_states(observations):
    angles = np.digitize(observations[..., PASS_ANGLES], ANGLE_EDGES)
    return 16 * np.digitize(observations[..., TAKER_DISTANCE], DISTANCE_EDGES) + 4 * angles[..., 0] + angles[..., 1]


def create_policy(probabilities):
    """The most probable of the available actions."""
    return lambda observations, masks: np.argmax((probabilities[get_states(observations)] + 1) * masks, axis=-1)


def train(step_count, seed, on_episode=lambda step, cycles: None):
    batch, rng = make_batch_env("keepaway", ENV_COUNT), np.random.default_rng(seed)
    probabilities, pending = np.full((112, 3), 1 / 3), deque()
    observations, info = batch.reset(seed=seed * ENV_COUNT)
    episode_starts = np.zeros(ENV_COUNT, int)
    for cycle in range(step_count // ENV_COUNT):
        states = get_states(observations)
        weights = (probabilities[states] + 1e-9) * info["action_mask"]
        actions = np.argmax(weights / rng.exponential(size=weights.shape), axis=-1)  # A sample by `weights`.
        envs, agents = np.nonzero(info["is_deciding"])
        pending.append((envs, states[envs, agents], actions[envs, agents]))
        observations, _, _, _, info = batch.step(actions)
        for env in np.flatnonzero(info["outcome"]):
            on_episode(cycle * ENV_COUNT, cycle + 1 - episode_starts[env])
            episode_starts[env] = cycle + 2  # The next step is the reset.
        if len(pending) > HORIZON:
            for env, state, action in zip(*pending.popleft(), strict=True):
                if episode_starts[env] <= cycle - HORIZON:
                    kit.reinforce(probabilities[state], action, REWARD_RATE, 0.0)
    return probabilities


def main(step_count=STEP_COUNT, seed=0):
    probabilities = train(step_count, seed)
    np.save("keepers.npy", probabilities)
    for name, policy in ("Random", None), ("Learned", create_policy(probabilities)):
        returns = evaluate_policy(make_batch_env("keepaway", 32), policy, 4, seed=10**6).returns
        print(f"{name} keepers hold the ball for {returns.mean() / 10:.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
