import numpy as np

import labelgauge as lg
from labelgauge.simulation import Habits, simulate


def pair(missed, images, seed=0):
    habits = Habits(missed=missed)
    return simulate(images=images, raters={"A": habits, "B": habits}, kind="boxes", classes=1, seed=seed)


def forecasts(studies, start=10, most=1500):
    """Whether the question was decided after as many more images as each forecast asked for."""
    decided = {"more_for_even_chance": [], "more_for_80_percent": []}
    for seed, missed in enumerate(np.linspace(0.08, 0.42, studies)):
        study = pair(missed, most, seed)
        for row in lg.check(study.select(np.arange(start))).tables["images_needed"]:
            for name, outcomes in decided.items():
                grown = lg.check(study.select(np.arange(min(start + (row[name] or most), most))))
                outcomes.append(grown.verdict.status != "undecided")
    return decided


def test_forecasts_come_true_about_as_often_as_they_say():
    even, likely = forecasts(150).values()
    assert len(even) > 100
    assert 0.35 < np.mean(even) < 0.65
    assert 0.68 < np.mean(likely) < 0.92


def test_a_decided_study_needs_none():
    assert not len(lg.check(pair(0.02, 40)).tables["images_needed"])


def test_two_images_give_no_forecast():
    (row,) = lg.check(pair(0.1, 2)).tables["images_needed"]
    assert row["more_for_even_chance"] is None
    assert row["reading"].startswith("No forecast")
