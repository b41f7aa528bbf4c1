"""In simulation, the 95% intervals hold the truth often enough, even with ten images."""

import numpy as np
import pytest

from labelgauge.api.analyses import OBJECTS, PIXELS
from labelgauge.api.request import Request
from labelgauge.result.counts import renumber_counts
from labelgauge.result.figures import KEYS, summary_table
from labelgauge.simulation import Habits, simulate

TEAM = {
    "A": Habits(jitter=1.0, missed=0.03, misnamed=0.05),
    "B": Habits(jitter=1.5, missed=0.15, extra=0.05, misnamed=0.1),
    "C": Habits(jitter=2.0, size=1.1, misnamed=0.15, split=0.05),
}
POPULATIONS = {
    "objects": (OBJECTS, {"kind": "boxes", "images": 5000, "standard": True}),
    "pixels": (
        PIXELS,
        {
            "images": 600,
            "size": (128, 96),
            "rounds": 2,
            "standard": True,
            "objects_per_image": (3, 5),
            "classes": 2,
        },
    ),
}


def coverage(name, images, studies):
    """For each metric and region, how often its all-classes intervals held the whole population's value."""
    analysis, design = POPULATIONS[name]
    population = simulate(raters=TEAM, seed=images, **design)
    run = Request.of(population, {"groups": {"some": population.classes[:2]}, "jobs": 1}).start(population)
    counts = run.count(analysis.counter(run), analysis.cost)

    def headline(counts):
        figures = [
            each for each in analysis.summarise(counts, run).figures if each.columns.get("class") is None
        ]
        return {
            tuple(row[key] for key in KEYS): row
            for row in summary_table(figures)
            if "units" not in row["metric"]
        }

    truth, rng, held = headline(counts), np.random.default_rng(0), {}
    for _ in range(studies):
        number = np.full(len(population.images), -1)
        number[np.sort(rng.choice(len(number), images, replace=False))] = np.arange(images)
        for key, row in headline(renumber_counts(counts, number)).items():
            if row["low"] is not None and row["note"] != "benchmark rater":
                held.setdefault((row["metric"], row["region"]), []).append(
                    row["low"] <= truth[key]["value"] <= row["high"]
                )
    return {key: np.mean(hits) for key, hits in held.items()}


@pytest.mark.parametrize("name", POPULATIONS)
@pytest.mark.parametrize(("images", "least"), [(10, 0.90), (50, 0.93)])
def test_intervals_hold_the_truth(name, images, least):
    shares = coverage(name, images, 500)
    assert len(shares) > 10
    assert {key: share for key, share in shares.items() if share < least} == {}
    assert np.mean(list(shares.values())) < 0.985  # and are not just wide
