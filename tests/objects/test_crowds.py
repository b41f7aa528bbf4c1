"""An image with too many overlapping pairs to hold gives the same results."""

import numpy as np
import pytest

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from tests.helpers import assert_same_tables

SLOPPY = Habits(jitter=3, missed=0.1, extra=0.1, split=0.15, misnamed=0.15)


@pytest.mark.parametrize("kind", ["boxes", "polygons"])
@pytest.mark.parametrize("standard", [False, True])
def test_every_table_is_the_same_when_pairs_come_in_blocks(monkeypatch, kind, standard):
    team = dict.fromkeys("ABCD", SLOPPY)
    study = simulate(images=6, raters=team, rounds=2, standard=standard, kind=kind, objects_per_image=(0, 20))
    held = dict(lg.check(study, only="objects").tables)
    monkeypatch.setattr("labelgauge.objects.overlaps.MOST_PAIRS_HELD", 10)
    monkeypatch.setattr("labelgauge.objects.overlaps.PAIRS_HELD_PER_SHAPE", 0)
    monkeypatch.setattr("labelgauge.geometry.boxes.CANDIDATES_AT_ONCE", 300)
    assert "split_or_merged" in held["disagreements"]["kind"]
    assert_same_tables(lg.check(study, only="objects").tables, held)


def test_in_a_throng_a_tie_of_iom_goes_to_the_closer_fit():
    apart = [[100 + 20 * n, 0, 10, 10] for n in range(500)]
    a = lg.Boxes([[10, 10, 10, 10], *apart], ["cat"] * 501)
    b = lg.Boxes([[0, 0, 50, 50], [9, 9, 12, 12], *apart], ["sofa"] + ["cat"] * 501)
    assert lg.check({"A": {"x": a}, "B": {"x": b}}, overlap="iom").value("class_agreement") == 1


def test_a_pile_of_copies_matches_one_to_one():
    pile = {"x": lg.Boxes(np.tile([5, 5, 20, 20], (600, 1)), ["cat"] * 600)}
    result = lg.check(dict.fromkeys("ABC", pile))
    assert (result.value("units"), result.value("detection_f1")) == (600, 1)
