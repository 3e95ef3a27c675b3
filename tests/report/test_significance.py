import numpy as np
import pytest
from scipy import stats

from octokick.report.significance import adjust_p_values, compare_differences, estimate_more_repeats


def test_holm_adjustment_matches_a_worked_example():
    adjusted = adjust_p_values([0.01, 0.04, np.nan, 0.03, 0.005])
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_verdict_depends_on_the_number_of_tests():
    sample = [1, 2, 3, 1, 0, 2]
    assert compare_differences([sample])[0].get_verdict("better", "worse") == "better"
    assert compare_differences([sample, *[[1, -1]] * 9])[0].get_verdict("better", "worse") == "undecided"


def test_additional_repeats_give_80_percent_power():
    pilot = np.array([-1.0, 1.0] * 5) + 0.4
    count = len(pilot) + estimate_more_repeats(pilot)
    power = stats.nct.sf(stats.t.ppf(0.975, count - 1), count - 1, 0.4 / pilot.std(ddof=1) * count**0.5)
    assert power == pytest.approx(0.8, abs=0.02)
    assert estimate_more_repeats([0.1] * 2) == 4
