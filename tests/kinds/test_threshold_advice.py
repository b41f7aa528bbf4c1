import numpy as np
import pytest

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from tests.helpers import boxes


def advice(sources, **options):
    return lg.check(sources, **options).tables["threshold_advice"]


def test_the_advice_lies_between_the_two_kinds_of_overlap():
    a = {"one": [(0, 0, 100, 100, "cat")], "two": [(50, 0, 100, 100, "cat")]}
    b = {"one": [(0, 0, 100, 80, "cat")], "two": [(50, 0, 100, 80, "cat")]}
    table = advice({"A": boxes(a), "B": boxes(b)})
    assert table["same_image"].tolist() == (table["threshold"] <= 0.8).tolist()
    assert table["different_images"].tolist() == (table["threshold"] <= 4000 / 14000).tolist()
    assert table["threshold"][table["advised"]].tolist() == [0.55]
    assert advice({"B": boxes(dict(reversed(b.items()))), "A": boxes(a)}).to_lists() == table.to_lists()


@pytest.mark.parametrize("kind", ["boxes", "polygons"])
def test_it_is_seeded_and_leaves_the_threshold_alone(kind):
    study = simulate(
        images=30, raters=dict.fromkeys("ABC", Habits(jitter=3, missed=0.2)), kind=kind, rounds=2
    )
    result = lg.check(study, only="objects", jobs=1)
    table = result.tables["threshold_advice"]
    assert result.options["threshold"] == 0.5
    assert table.to_lists() == advice(study, only="objects", jobs=2).to_lists()
    assert table.to_lists() != advice(study, only="objects", seed=1).to_lists()
    assert table["separation"][table["advised"]] == table["separation"].max() > 0.5
    assert (np.diff(table["same_image"]) <= 0).all()


def test_one_image_gives_no_advice():
    table = advice(dict.fromkeys("AB", boxes({"one": [(0, 0, 9, 9, "cat")]})))
    assert not table["advised"].any()
    assert np.isnan(table["separation"]).all()
    assert "two images" in table["note"][0]
