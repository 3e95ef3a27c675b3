"""Train one kick policy for the whole team with Stable-Baselines3's PPO, and test it against `nolearn`.

Needs the `rl` extra and `pip install stable-baselines3`. Run it as `python train_ppo.py [KICKS] [TEST_GAMES]`.
"""

import sys

import gymnasium
import torch
from stable_baselines3 import PPO

from octokick.envs import KickEnv
from octokick.report.intervals import estimate


class SharedPolicy(gymnasium.Env):
    """The team as one agent: it sees what the player on the ball sees, and collects everybody's verdicts."""

    def __init__(self):
        self.game = KickEnv("nolearn", goal_reward=0.5)
        self.observation_space = self.game.observation_space("player_1")
        self.action_space = self.game.action_space("player_1")

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.game.reset(seed)
        return self.game.last()[0], {}

    def step(self, action):
        self.game.step(int(action))
        observation, _, terminated, truncated, info = self.game.last()
        return observation, sum(self.game.rewards.values()), terminated, truncated, info


def goal_differences(model, games):
    env, differences = SharedPolicy(), []
    for game in range(games):
        (observation, _), over = env.reset(seed=1000 + game), False
        while not over:
            observation, _, over, _, info = env.step(model.predict(observation)[0])
        differences.append(info["goals"][0] - info["goals"][1])
    return differences


def main(kicks=15_000, games=10):
    torch.set_num_threads(1)
    model = PPO("MlpPolicy", SharedPolicy(), n_steps=1024, batch_size=128, gamma=0.5, learning_rate=1e-3, seed=0)
    before = estimate(goal_differences(model, games))
    model.learn(kicks)
    after = estimate(goal_differences(model, games))
    print(f"Goal difference per game, with its 95% interval: {before} before, {after} after {kicks} kicks")
    return before, after


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
