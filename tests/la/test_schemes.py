import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from octokick import Automaton, OctokickError
from octokick.core.random_streams import RandomStream
from octokick.la import SCHEME_NAMES, SchemeConfig, learn, linear_update, sample_beta
from octokick.la.variable_structure import approximate_upper_quantile


def measure_frequencies(automaton, penalty_probabilities, step_count):
    """How often each action is chosen in a stationary environment."""
    counts, draws = np.zeros(len(penalty_probabilities)), np.random.default_rng(1).random(step_count)
    for draw in draws:
        action = automaton.choose()
        counts[action] += 1
        automaton.update(float(draw < penalty_probabilities[action]))
    return counts / step_count


def test_lrp_frequencies_are_inverse_to_the_penalty_probabilities():
    penalty_probabilities = np.array([0.2, 0.4, 0.6, 0.8])
    expected = (1 / penalty_probabilities) / (1 / penalty_probabilities).sum()
    assert measure_frequencies(Automaton("lrp", 4, seed=0), penalty_probabilities, 60_000) == pytest.approx(
        expected, abs=0.02
    )


def compute_sojourn_time(scheme, penalty_probability, depth):
    """The mean number of consecutive selections of an action, from the scheme's Markov chain."""
    if scheme == "krinsky":
        return penalty_probability**-depth
    exit_probability = penalty_probability / 2 if scheme == "krylov" else penalty_probability
    sojourn_times = [
        sum(((1 - exit_probability) / exit_probability) ** k for k in range(depth - level)) / exit_probability
        for level in range(depth)
    ]
    return sum(sojourn_times) if scheme == "g2n" else sojourn_times[0]


@pytest.mark.parametrize("scheme", ["tsetlin", "g2n", "krinsky", "krylov"])
def test_fixed_structures_have_their_stationary_distributions(scheme):
    penalty_probabilities = [0.45, 0.6, 0.8]
    sojourn_times = np.array(
        [compute_sojourn_time(scheme, penalty_probability, 3) for penalty_probability in penalty_probabilities]
    )
    assert measure_frequencies(Automaton(scheme, 3, seed=0), penalty_probabilities, 120_000) == pytest.approx(
        sojourn_times / sojourn_times.sum(), abs=0.02
    )


@pytest.mark.parametrize("scheme", ["lri", "lrep", "pursuit", "estimator", "dgpa", "seri", "dbpa", "thompson"])
def test_optimal_schemes_find_the_best_action(scheme):
    automaton = Automaton(scheme, 4, reward_rate=0.02, resolution=100, seed=0)
    measure_frequencies(automaton, [0.7, 0.1, 0.6, 0.8], 6000)
    assert automaton.probabilities[1] > 0.9


def test_one_step_of_the_s_model_is_the_papers_equation():
    automaton = Automaton("lrp", 3, reward_rate=0.2, penalty_rate=0.1, seed=0)
    action, p, beta = automaton.choose(), 1 / 3, 0.25
    automaton.update(beta)
    expected = np.full(3, p - 0.2 * (1 - beta) * p + 0.1 * beta * (1 / 2 - p))
    expected[action] = p + 0.2 * (1 - beta) * (1 - p) - 0.1 * beta * p
    assert automaton.probabilities == pytest.approx(expected)


def test_a_variable_action_set_is_rescaled_updated_and_scaled_back():
    p = np.array([0.1, 0.2, 0.3, 0.4])
    linear_update(p, 0b0101, 0, 0.5, 0.0)
    assert p == pytest.approx([0.4 * (0.25 + 0.5 * 0.75), 0.2, 0.4 * 0.75 * 0.5, 0.4])


def apply_reward(name, probabilities, rewards, tries, action, stream=None, **parameters):
    memory = np.array([probabilities, rewards, tries, [0] * len(tries)], float)
    learn(
        SchemeConfig(name, **parameters).load()[0],
        memory,
        -1,
        action,
        0.0,
        RandomStream.create() if stream is None else stream,
    )
    return memory[0]


def test_generalised_pursuit_shares_a_step_among_the_better_actions():
    step = 1 / (4 * 10)
    actual = apply_reward("dgpa", [0.25] * 4, [90, 80, 50, 10], [100] * 4, 2)
    assert actual == pytest.approx(0.25 + step * np.array([1 / 2, 1 / 2, 1 / 2 - 1, -1 / 2]))


def test_bayesian_pursuit_prefers_an_uncertain_action_that_pursuit_rejects():
    arguments = [0.5, 0.5], [600, 1], [1000, 3], 0
    assert apply_reward("pursuit", *arguments) == pytest.approx([0.55, 0.45])
    assert apply_reward("dbpa", *arguments) == pytest.approx([0.45, 0.55])


def test_the_stochastic_estimator_perturbs_an_estimate_by_its_uncertainty():
    """The second estimate is uniform on 0.5 +- 0.4, and the first is practically 0.7."""
    stream, arguments = RandomStream.create(), ([0.5, 0.5], [7e5, 4], [1e6, 8], 0)
    pursued = [apply_reward("seri", *arguments, stream, perturbation=4).argmax() for _ in range(1000)]
    assert np.mean(pursued) == pytest.approx(0.25, abs=0.04)


def test_the_upper_quantile_is_close_to_scipys():
    sizes = [1, 1.01, 1.5, 2, 3, 5, 10, 100, 10_000]
    errors = {(a, b): abs(approximate_upper_quantile(a, b) - stats.beta.ppf(0.95, a, b)) for a in sizes for b in sizes}
    assert max(errors.values()) < 0.01
    assert max(error for pair, error in errors.items() if min(pair) >= 2) < 0.003


@numba.njit
def sample_betas(streams, a, b):
    return [sample_beta(streams[0], a, b) for _ in range(100_000)]


@pytest.mark.parametrize(("a", "b"), [(0.3, 0.6), (1, 1), (2.5, 40)])
def test_beta_samples_have_the_beta_distribution(a, b):
    samples = sample_betas(RandomStream.create_array(1), float(a), float(b))
    assert stats.kstest(samples, stats.beta(a, b).cdf).pvalue > 0.01


@given(st.sampled_from(SCHEME_NAMES), st.lists(st.tuples(st.sets(st.integers(0, 4), min_size=1), st.floats(0, 1))))
def test_probabilities_stay_a_distribution(scheme, updates):
    automaton = Automaton(scheme, 5, reward_rate=0.6, seed=0)
    for among, beta in updates:
        before = automaton.probabilities
        assert automaton.choose(among) in among
        automaton.update(beta)
        after, others = automaton.probabilities, sorted(set(range(5)) - among)
        assert after.sum() == pytest.approx(1) and (after >= 0).all() and (after[others] == before[others]).all()


@pytest.mark.parametrize(
    ("invalid_call", "expected_message"),
    [
        (lambda: Automaton("lrpe", 3), "Did you mean"),
        (lambda: Automaton("lri", 3).reward(), "choose"),
        (lambda: Automaton("lri", 3).choose([3]), "0 to 2"),
        (lambda: Automaton("lri", 3, reward_rate=2), "between 0 and 1"),
    ],
)
def test_invalid_calls_are_refused(invalid_call, expected_message):
    with pytest.raises(OctokickError, match=expected_message):
        invalid_call()
