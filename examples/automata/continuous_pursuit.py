"""Continuous pursuit: after every response, move the probabilities toward the action with the best estimate."""

from octokick.la import PROBABILITY, REWARDS, TRIES, estimate_reward, is_active, linear_update


def update(scheme, memory, action_mask, action, beta, stream):
    best_action, best_estimate = action, 0.0
    for other in range(memory.shape[1]):
        estimate = estimate_reward(memory[REWARDS], memory[TRIES], other)
        if is_active(action_mask, other) and estimate > best_estimate:
            best_action, best_estimate = other, estimate
    linear_update(memory[PROBABILITY], action_mask, best_action, scheme.reward_rate, 0.0)
