import numpy as np
import pytest
from scipy import stats

from octokick.report.intervals import (
    PERCENTAGE,
    RunningMoments,
    accumulate_by_repeat,
    average_by_repeat,
    estimate,
    estimate_proportion,
    estimate_ratio,
)


def test_interval_is_students():
    sample = [1.0, 4.0, 2.0, 8.0]
    result = estimate([*sample, np.nan])
    assert (result.low, result.high) == pytest.approx(stats.t.interval(0.95, 3, np.mean(sample), stats.sem(sample)))


def test_percentage_interval_stays_in_range():
    result = estimate([0.0, 100.0, 100.0], PERCENTAGE)
    assert (result.low, result.high) == (0, 100)


def test_constant_sample_needs_six_repeats_for_an_interval():
    assert [estimate([0.1] * count).sign for count in (2, 3, 5, 6)] == [0, 0, 0, 1]
    assert str(estimate_ratio([2, 4], [1, 2])) == "2.00"


def test_ratio_interval_has_95_percent_coverage():
    rng = np.random.default_rng(0)
    ratios = [estimate_ratio(rng.normal(6, 1.5, 8), rng.normal(2, 0.7, 8)) for _ in range(2000)]
    assert np.mean([ratio.low <= 3 <= ratio.high for ratio in ratios]) == pytest.approx(0.95, abs=0.015)


def test_ratio_with_zero_denominator():
    assert str(estimate_ratio([3, 4], [0, 0])) == "infinite" and str(estimate_ratio([0, 0], [0, 0])) == "-"
    assert estimate_ratio([3, 4, 5], [0, 0, 1]).high == np.inf


def test_missing_observations_are_not_zeros():
    samples = np.array([[1, 2, 6], [4, np.nan, np.nan], [np.nan] * 3])
    assert estimate(average_by_repeat(samples)).mean == pytest.approx(13 / 4)
    assert estimate(accumulate_by_repeat(samples)).mean == pytest.approx([2.5, 4.5, 10.5])


@pytest.mark.parametrize("count", [1, 3, 50])
def test_running_moments_equal_the_estimate_of_all_samples(count):
    samples, moments = np.random.default_rng(0).normal(size=(count, 3)) * [1, 0, 9] + 0.1, RunningMoments()
    for sample in samples:
        moments.add_sample(sample.tolist())
    actual, expected = moments.estimate_mean((-1, 5)), estimate(samples, (-1, 5))
    np.testing.assert_allclose(list(vars(actual).values()), list(vars(expected).values()))


@pytest.mark.parametrize("count", [0, 1, 37, 50])
def test_a_proportion_has_the_exact_binomial_interval(count):
    actual = estimate_proportion(count, 50)
    assert (actual.low, actual.high) == pytest.approx(tuple(stats.binomtest(count, 50).proportion_ci()))
