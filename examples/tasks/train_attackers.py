"""Half-field offense with masked PPO: `python train_attackers.py [STEPS] [SEED]` writes attackers.npz.

Both attackers share one network, which decides whenever one of them has the ball. A transition runs from one decision
to the next, and is rewarded for a goal or for the ground gained. It needs `pip install torch`.
"""

import sys

import numpy as np
import torch
from attackers_policy import OPTIONS, create_policy
from torch import nn

from octokick.envs import evaluate_policy, make_batch_env

STEP_COUNT, ENV_COUNT, ROLLOUT_LENGTH, EPOCH_COUNT, MINIBATCH_COUNT = 400_000, 64, 128, 4, 4
DISCOUNT, TRACE_DECAY, CLIP, ENTROPY_WEIGHT, LEARNING_RATE, ADVANCE_WEIGHT = 0.99, 0.8, 0.2, 0.01, 4e-3, 0.5


def create_network(input_size, output_size):
    return nn.Sequential(nn.Linear(input_size, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, output_size))


def get_distribution(actor, observations, masks):
    return torch.distributions.Categorical(logits=actor(observations).masked_fill(~masks, -1e9), validate_args=False)


@torch.no_grad()
def collect_rollout(batch, actor, observations, info, goals):
    """Returns the decisions, each one's successor or final reward, and the observations and info that follow."""
    decisions, successors, rewards, latest = [], [], [], {}  # `latest` has each environment's open decision.
    for _ in range(ROLLOUT_LENGTH):
        rows, actions = np.nonzero(info["is_deciding"]), np.zeros(observations.shape[:2], int)
        inputs = torch.from_numpy(observations[rows]), torch.from_numpy(info["action_mask"][rows])
        distribution = get_distribution(actor, *inputs)
        actions[rows] = chosen = distribution.sample()
        decisions.append((*inputs, chosen, distribution.log_prob(chosen)))
        for env in rows[0].tolist():
            if env in latest:
                successors[latest[env]] = len(successors)
            latest[env] = len(successors)
            successors.append(None)
            rewards.append(None)
        observations, step_rewards, _, _, info = batch.step(actions)
        for env in np.flatnonzero(info["outcome"]).tolist():
            goals.append(float(step_rewards[env, 0]))
            if env in latest:
                rewards[latest.pop(env)] = goals[-1]
    return [*map(torch.cat, zip(*decisions, strict=True))], successors, rewards, observations, info


@torch.no_grad()
def estimate_advantages(critic, observations, successors, rewards):
    """Returns the advantages and the critic's targets. A decision whose result is still unknown gets no advantage."""
    values, xs = critic(observations)[:, 0].tolist(), observations[:, 0].tolist()
    advantages = [0.0] * len(values)
    for row, successor in reversed(list(enumerate(successors))):
        if successor is not None:
            next_value = values[successor] + TRACE_DECAY * advantages[successor]
            advantages[row] = ADVANCE_WEIGHT * (xs[successor] - xs[row]) + DISCOUNT * next_value - values[row]
        elif rewards[row] is not None:
            advantages[row] = rewards[row] - values[row]
    advantages = torch.tensor(advantages)
    return advantages / advantages.std(), advantages + torch.tensor(values)


def compute_loss(actor, critic, observations, masks, actions, old_log_probabilities, advantages, returns):
    distribution, advantages = get_distribution(actor, observations, masks), advantages - advantages.mean()
    ratios = (distribution.log_prob(actions) - old_log_probabilities).exp()
    objective = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    errors = critic(observations)[:, 0] - returns
    return (errors**2 - objective - ENTROPY_WEIGHT * distribution.entropy()).mean()


def train(step_count, seed, on_episode=lambda step, goal: None):
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    batch = make_batch_env("offense", ENV_COUNT, **OPTIONS)
    actor, critic = (create_network(len(batch.observation_names), size) for size in (len(batch.action_names), 1))
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], LEARNING_RATE, fused=True)
    observations, info = batch.reset(seed=seed * ENV_COUNT)
    for step in range(0, step_count, ENV_COUNT * ROLLOUT_LENGTH):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / step_count)
        goals = []
        samples, successors, rewards, observations, info = collect_rollout(batch, actor, observations, info, goals)
        samples += estimate_advantages(critic, samples[0], successors, rewards)
        for goal in goals:
            on_episode(step, goal)
        for _ in range(EPOCH_COUNT):
            for rows in torch.randperm(len(samples[0])).chunk(MINIBATCH_COUNT):
                optimizer.zero_grad()
                compute_loss(actor, critic, *(tensor[rows] for tensor in samples)).backward()
                optimizer.step()
    return [parameter.detach().numpy() for parameter in actor.parameters()]


def main(step_count=STEP_COUNT, seed=0):
    weights = train(step_count, seed)
    np.savez("attackers.npz", *weights)
    for name, policy in ("Random", None), ("Learned", create_policy(weights)):
        returns = evaluate_policy(make_batch_env("offense", 64, **OPTIONS), policy, 8, seed=10**6).returns
        print(f"{name} attackers score in {returns.mean():.1%} of episodes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
