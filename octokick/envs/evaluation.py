"""Measuring a policy on whole episodes."""

from typing import NamedTuple

import numpy as np

from octokick.core.errors import OctokickError
from octokick.core.structs import Array
from octokick.envs.batch import BatchEnv
from octokick.envs.deployment import Policy
from octokick.envs.episode import OUTCOMES


class Evaluation(NamedTuple):
    returns: Array
    """The first agent's sum of rewards in each episode."""
    outcomes: Array
    """The name of each episode's outcome."""


def evaluate_policy(batch: BatchEnv, policy: Policy | None, episodes_per_env: int = 1, seed: int = 0) -> Evaluation:
    """Every environment gives its first episodes, so short ones are not favoured. None is the random policy."""
    if episodes_per_env < 1:
        raise OctokickError(f"episodes_per_env must be at least 1, not {episodes_per_env}.")
    observations, info = batch.reset(seed)
    envs, counts = np.arange(batch.num_envs), np.zeros(batch.num_envs, int)
    returns, outcomes = (np.zeros((batch.num_envs, episodes_per_env + 1), dtype) for dtype in (float, int))
    while counts.min() < episodes_per_env:  # The last column takes the episodes that are not counted.
        actions = batch.sample_actions() if policy is None else policy(observations, info["action_mask"])
        observations, rewards, _, _, info = batch.step(actions)
        returns[envs, counts] += rewards[:, 0]
        outcomes[envs, counts] = info["outcome"]
        counts = np.minimum(counts + (info["outcome"] != 0), episodes_per_env)
    return Evaluation(returns[:, :-1].ravel(), np.array(OUTCOMES)[outcomes[:, :-1].ravel()])
