"""The network that train_attackers.py trains, in numpy alone."""

import numpy as np

OPTIONS = {"skills": ["pass", "dribble", "shoot"]}  # Off the ball, none is available and the built-in player acts.


def create_policy(weights):
    """`weights` holds each layer's matrix and bias in turn. The policy takes the best available action."""

    def choose_actions(observations, masks):
        values = observations
        for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            values = np.tanh(values @ matrix.T + bias)
        return np.argmax(np.where(masks, values @ weights[-2].T + weights[-1], -np.inf), axis=-1)

    return choose_actions
