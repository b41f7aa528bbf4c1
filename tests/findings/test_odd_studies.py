"""Sparse, tiny and empty studies give their screen and tables, before and after saving."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import labelgauge as lg
from labelgauge.result.measurement import Tables
from labelgauge.simulation import simulate
from labelgauge.simulation.habits import Habits
from tests.helpers import stored

OWN_TABLES = (
    "summary",
    "influence",
    "disagreements",
    "raters",
    "rater_habits",
    "worst_images",
    "confused_classes",
    "suggested_groups",
)


def odd_result(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    raters = {
        name: Habits(
            jitter=pick(0, 1, 20),
            missed=pick(0, 0.3, 1),
            extra=pick(0, 1),
            split=pick(0, 0.5),
            misnamed=pick(0, 0.5),
        )
        for name in "ABCDE"[: pick(1, 2, 3, 5)]
    }
    kind, only = pick(("boxes", None), ("boxes", None), ("polygons", None), ("polygons", "pixels"))
    study = simulate(
        images=pick(1, 3, 12),
        raters=raters,
        rounds=pick(1, 2),
        standard=pick(False, True),
        kind=kind,
        seed=seed,
        size=(130, 90),
        classes=pick(1, 2, 5),
        objects_per_image=pick((0, 2), 6),
    )
    kept = rng.random((len(study.images), len(study.labellings))) < pick(1, 0.6)
    coverage, shapes = (rows[kept[rows.image, rows.labelling]] for rows in (study.coverage, study.shapes))
    study = replace(study, coverage=coverage, shapes=shapes)
    if not len(shapes) or (np.bincount(coverage.image, minlength=1) < 2).all():
        return None
    return lg.check(study, only=only, overlap=pick("iou", "iom"), jobs=1)


@pytest.mark.parametrize("seed", range(20))
def test_an_odd_study(seed, tmp_path):
    result = next(filter(None, map(odd_result, range(100 * seed, 100 * seed + 100))))
    tables = Tables({name: partial(result.tables.get, name) for name in OWN_TABLES if name in result.tables})
    result = replace(result, tables=tables)
    (tmp_path / "results.json").write_bytes(stored(result))
    loaded = lg.load(tmp_path)
    assert repr(loaded) == repr(result)
    assert loaded.findings == result.findings
    assert all(0 <= finding.weight <= 1 for finding in result.findings)
    assert all(row["raters"] and row["w"] >= 0 for row in result.tables["disagreements"])
    assert set(lg.compare(result, loaded).changes["reading"]) <= {"unclear"}


def test_volumes_are_scored_and_searched():
    right = np.zeros((20, 40, 70), bool)
    right[2:8, 5:15, 5:15] = right[12:18, 25:35, 55:65] = True
    wrong = right & (np.arange(70) < 30)
    result = lg.check({"A": {"scan": right}, "B": {"scan": wrong}, "C": {"scan": right}})
    assert result.value("missed_share", "B") == 0.5
    assert [(row["kind"], row["x"]) for row in result.tables["disagreements"]] == [("missed", 55)]
