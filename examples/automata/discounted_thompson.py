"""Thompson sampling that discounts old responses, so that it follows an environment that changes."""

from octokick import la

LAYERS = (*la.LAYERS, "successes", "failures")
SUCCESSES, FAILURES = LAYERS.index("successes"), LAYERS.index("failures")
DISCOUNT_RATE = 0.001


def initialize(scheme, memory, action_mask, rng):
    memory[SUCCESSES] = memory[FAILURES] = 1.0


def select(scheme, memory, action_mask, stream):
    best_action, best_sample = 0, -1.0
    for action in range(memory.shape[1]):
        if la.is_active(action_mask, action):
            successes, failures = max(memory[SUCCESSES, action], 1.0), max(memory[FAILURES, action], 1.0)
            sample = la.sample_beta(stream, successes, failures)
            if sample > best_sample:
                best_action, best_sample = action, sample
    return best_action


def update(scheme, memory, action_mask, action, beta, stream):
    for layer in (SUCCESSES, FAILURES):
        for other in range(memory.shape[1]):
            memory[layer, other] -= DISCOUNT_RATE * (memory[layer, other] - 1.0)
    memory[SUCCESSES, action] += 1.0 - beta
    memory[FAILURES, action] += beta
    # The probabilities do not select. They track how often each action is selected, for reports and saved policies.
    la.linear_update(memory[la.PROBABILITY], action_mask, action, scheme.reward_rate, 0.0)
