"""The generalised automaton against closed forms, and on a problem that no table of probabilities solves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from octokick.la.generalised import compute_probabilities, update_weights


def get_probabilities(weights, contexts, priors, active):
    compute_probabilities(weights, contexts, priors, active, probabilities := np.zeros(len(priors)))
    return probabilities


@given(st.integers(0, 1000), st.integers(1, 31))
def test_the_update_is_the_gradient_of_the_selected_actions_log_probability(seed, active):
    rng, mask = np.random.default_rng(seed), np.array([active >> action & 1 for action in range(5)], bool)
    (weights, contexts), priors, selected = rng.normal(size=(2, 3, 5)), rng.normal(size=5), np.flatnonzero(mask)[0]

    def compute_expected(weights):
        return softmax(np.where(mask, priors + (weights * contexts).sum(axis=0), -np.inf))

    probabilities, updated = get_probabilities(weights, contexts, priors, active), weights.copy()
    assert probabilities == pytest.approx(compute_expected(weights))
    update_weights(updated, contexts, probabilities, selected, 1.0)
    steps = 1e-6 * np.eye(15).reshape(15, 3, 5)
    slopes = [np.log(compute_expected(weights + step)[selected] / probabilities[selected]) / 1e-6 for step in steps]
    assert (updated - weights).ravel() == pytest.approx(slopes, abs=1e-4)


def test_it_learns_the_action_that_the_context_makes_best():
    rng, weights, is_correct = np.random.default_rng(0), np.zeros((2, 2)), []
    for context in rng.normal(size=(1500, 2)):
        contexts = np.tile(context[:, None], 2)
        probabilities = get_probabilities(weights, contexts, np.zeros(2), 0b11)
        action = rng.choice(2, p=probabilities)
        is_correct.append(action == (context[0] > context[1]))
        update_weights(weights, contexts, probabilities, action, 0.2 * (2 * is_correct[-1] - 1))
    assert np.mean(is_correct[-500:]) > 0.9
