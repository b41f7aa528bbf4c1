"""Shifts from subtraction equal those from measuring again with an image, or a group, left out."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from labelgauge.statistics.estimate import wilson
from labelgauge.statistics.kappa import kappa
from labelgauge.statistics.student import t_quantile

TEAM = {"A": Habits(misnamed=0.1), "B": Habits(missed=0.2, jitter=2), "C": Habits(size=1.2, misnamed=0.3)}
METRICS = (
    "alpha",
    "alpha_with_misses",
    "detection_f1",
    "c_score",
    "vitality",
    "scale_complexity",
    "recall",
    "kappa_multiclass",
    "kappa_between",
    "relative_area",
)


@pytest.mark.parametrize("size", [1, 2])
def test_shifts_equal_a_check_without_each_block(size):
    study = simulate(images=8, raters=TEAM, standard=True, seed=1, size=(160, 120), objects_per_image=8)
    block = np.arange(8) // size
    options = {"ring": 3, "groups": {"some": list(study.classes[:2])}}
    grouping = {
        "properties": {name: {"plot": str(n)} for name, n in zip(study.images, block, strict=True)},
        "resample_by": "plot",
    }
    result = lg.check(study, **options, **(grouping if size > 1 else {}))
    names = [str(n) for n in range(4)] if size > 1 else study.images
    checked = set()
    for n, name in enumerate(names):
        without = lg.check(study.select(np.flatnonzero(block != n)), **options)
        for row in result.tables["influence"].where(block=name, round=None):
            if row["metric"] in METRICS and (row["metric"], row["region"]) != ("kappa_between", "whole"):
                old, new = (
                    each.value(row["metric"], row["raters"], region=row["region"])
                    for each in (result, without)
                )
                assert row["shift"] == pytest.approx(new - old, abs=1e-9), row
                checked.add(row["metric"])
    assert checked == set(METRICS)


def test_the_error_of_a_mean_is_the_usual_standard_error():
    result = lg.check(simulate(images=30, raters=TEAM, kind="boxes"))
    values = result.tables["images"].where(metric="label_set_agreement", raters=())["value"]
    assert result.row("label_set_agreement")["error"] == pytest.approx(stats.sem(values))


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_t_quantiles_equal_scipys(level):
    freedom = np.array([1, 2, 3, 9, 49, 500, 10**6])
    assert t_quantile(level, freedom) == pytest.approx(stats.t.ppf(0.5 + level / 2, freedom), rel=1e-3)


@pytest.mark.parametrize(("hits", "trials"), [(0, 5), (7, 20), (100, 100)])
def test_wilsons_interval_equals_statsmodels(hits, trials):
    assert wilson(hits / trials, trials) == pytest.approx(
        proportion_confint(hits, trials, method="wilson"), abs=1e-3
    )


def test_kappa_does_not_overflow():
    assert kappa(*np.array([20, 5, 10, 15]) * 10**12) == pytest.approx(0.4)
