"""Each statistic against SciPy, statsmodels, or a plain slow version."""

import numpy as np
import pytest
from scipy import stats

from labelgauge import InputError
from labelgauge.inference import correlation, difference, holm
from labelgauge.statistics.significance import Moments
from labelgauge.statistics.slopes import slopes
from labelgauge.statistics.student import t_p_value


def test_p_values_of_t_hold_far_into_the_tail():
    t, freedom = np.meshgrid([0, 0.1, -1, 2.5, 6, 25], [1, 1.3, 2, 7.7, 30, 1e3, 1e6])
    np.testing.assert_allclose(t_p_value(t, freedom), 2 * stats.t.sf(abs(t), freedom), rtol=1e-6)
    assert np.isnan(t_p_value(1.0, 0))


@pytest.mark.parametrize("count", [3, 10, 500])
@pytest.mark.parametrize("paired", [True, False])
def test_differences_are_scipys(count, paired):
    rng = np.random.default_rng(count)
    a, b = rng.normal(0.8, 0.1, count), rng.normal(0.78, 0.03, count if paired else count + 4)
    expected = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
    found = difference([*a, np.nan], [*b, 0.1 if paired else np.nan], paired=paired)
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


@pytest.mark.parametrize(("a", "b"), [([], []), ([1, 2], [3, 5]), ([0.3] * 5, [0.1] * 5)])
@pytest.mark.parametrize("paired", [True, False])
def test_too_little_or_no_scatter_gives_no_p_value(a, b, paired):
    assert np.isnan(difference(a, b, paired=paired).p)


def test_paired_samples_of_two_lengths_are_refused():
    with pytest.raises(InputError, match="3 and 2 values"):
        difference([1, 2, 3], [1, 2], paired=True)


def test_the_moments_of_the_rest_follow_from_those_of_all():
    values = np.random.default_rng(0).normal(size=30)
    assert Moments.of(values).without(Moments.of(values[:7])) == pytest.approx(Moments.of(values[7:]))


def test_correlation_is_scipys():
    a, noise = np.random.default_rng(0).normal(size=(2, 12))
    expected, found = stats.pearsonr(a, a + noise), correlation(a, a + noise)
    assert (found.value, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=1e-3)


def test_holm_is_statsmodels():
    from statsmodels.stats.multitest import multipletests

    p = np.random.default_rng(0).random(25) ** 4
    np.testing.assert_allclose(holm([np.nan, *p]), [np.nan, *multipletests(p, method="holm")[1]])


def test_slopes_are_statsmodels_with_a_level_for_each_stratum():
    from statsmodels.regression.linear_model import OLS

    rng = np.random.default_rng(0)
    stratum, x = rng.integers(6, size=80), rng.random(80)
    y, series = stratum + 0.4 * x + rng.normal(size=80) * x, stratum // 3
    found = slopes(series, stratum, x, y, 3)
    for n in range(2):
        own = series == n
        design = np.column_stack([x[own], np.eye(3)[stratum[own] % 3]])
        fit = OLS(y[own], design).fit(cov_type="HC3", use_t=True)
        expected = fit.params[0], *fit.conf_int()[0], fit.pvalues[0]
        assert [column[n] for column in found[:4]] == pytest.approx(expected, abs=1e-4)
    assert np.isnan(found.value[2])


def test_students_test_is_scipys():
    a, b = [1, 2, 4, 9], [5, 6, 6, 7, 9, 8]
    assert difference(a, b, paired=False, equal_variances=True).p == pytest.approx(
        stats.ttest_ind(a, b).pvalue
    )
