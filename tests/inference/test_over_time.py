"""Work periods, fatigue and drift, through a whole check."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import labelgauge as lg
from labelgauge.findings.over_time import time_findings
from labelgauge.simulation import Habits, simulate
from tests.helpers import stored

STEADY = Habits(missed=0.08, misnamed=0.05)
SLIPPING = replace(STEADY, later=(50, Habits(missed=0.45)))


def team(b=STEADY, *, names="ABC", images=110, **design):
    raters = {name: b if name == "B" else STEADY for name in names}
    return simulate(images=images, raters=raters, **{"kind": "boxes", **design})


def with_times(study, time):
    return replace(study, coverage=replace(study.coverage, time=time + np.zeros(len(study.coverage))))


def findings(study, **options):
    return [(each.kind, each.raters) for each in time_findings(lg.check(study, **options))]


def test_the_work_periods_of_drone(shared):
    folder = shared / "data/drone"
    sources = json.loads((folder / "expected.json").read_text("utf-8"))["args"][:3]
    sources = {source.split("=")[0]: folder / source.split("=")[1] for source in sources}
    periods = lg.check(sources, timing=sorted(folder.glob("*_time.json"))).tables["work_periods"]
    assert {rater: periods.where(rater=rater)["records"].tolist() for rater in sources} == {
        "Merlo": [49, 70, 87, 84, 148, 161, 241, 165],
        "Simona": [1, 1, 114, 33, 218, 374, 23],
        "Piero": [145, 242, 315],
    }


def test_a_gap_of_30_minutes_ends_a_period_and_saves_give_the_pace():
    study = team(images=5)
    study = with_times(study, np.array([0.0, 100, 1899, 3699, 3759])[study.coverage.image])
    study = replace(study, coverage=replace(study.coverage, seconds=study.coverage.seconds * np.nan))
    rows = lg.check(study).tables["work_periods"].where(rater="A")
    assert [(row["images"], row["seconds_per_image"]) for row in rows] == [(3, 949.5), (2, 60)]
    assert rows["start"].tolist() == ["1970-01-01T00:00:00Z", "1970-01-01T01:01:39Z"]


@pytest.mark.parametrize("design", [{}, {"names": "AB", "standard": True}, {"names": "ABCDE", "rounds": 2}])
def test_a_drop_is_put_down_to_its_rater_from_about_when_it_began(design):
    result = lg.check(team(SLIPPING, **design))
    (shift,) = result.tables["drift_shifts"]
    assert (shift["rater"], shift["direction"], shift["order"]) == ("B", "down", "time")
    assert "plant_045" <= shift["from_image"] <= "plant_057"
    assert [(each.kind, each.raters) for each in time_findings(result)] == [("drift", ("B",))]


def test_outlines_that_get_worse_are_seen_in_pixels():
    study = simulate(
        images=50,
        raters={"A": Habits(), "B": Habits(later=(25, Habits(jitter=3))), "C": Habits()},
        size=(160, 120),
        objects_per_image=2,
    )
    assert findings(study, only="pixels") == [("drift", ("B",))]


@pytest.mark.parametrize("b", [SLIPPING, Habits(missed=0.5, later=(50, STEADY))])
def test_one_raters_change_raises_no_more_than_chance_alarms_on_the_others(b):
    alarms = Counter(
        row["rater"] for seed in range(25) for row in lg.check(team(b, seed=seed)).tables["drift_alarms"]
    )
    assert alarms["B"] > 5
    assert alarms["A"] + alarms["C"] <= 25 * 2 * 60 / 300


def test_hard_images_for_everyone_are_no_bad_day():
    studies = [team(Habits(missed=0.2), images=160, hard_images=range(80, 160), seed=n) for n in range(20)]
    results = [lg.check(study) for study in studies]
    assert sum(len(each.tables["drift_alarms"]) for each in results) <= 20 * 3 * 160 / 300
    assert sum(bool(list(time_findings(each))) for each in results) <= 1


def test_a_long_steady_study_has_alarms_but_no_finding():
    result = lg.check(team(images=4000))
    assert 0 < len(result.tables["drift_alarms"]) <= 3 * 4000 / 300
    assert not list(time_findings(result))


def test_two_raters_are_charted_as_a_pair_and_neither_is_blamed():
    study = team(SLIPPING, names="AB")
    assert set(lg.check(study).tables["drift"]["rater"]) == {"A and B"}
    assert findings(study) == [("drift", ())]


@pytest.mark.parametrize("time", [np.nan, 1.7e9])
def test_without_times_of_their_own_images_go_by_name_and_nobody_is_blamed(time):
    result = lg.check(with_times(team(SLIPPING), time))
    assert set(result.tables["drift"]["order"]) == {"name"}
    (finding,) = time_findings(result)
    assert not finding.raters
    assert "in order of name" in finding.sentence


def test_charts_follow_time_and_keep_images_that_have_none():
    study = team(images=20)
    image = study.coverage.image
    chart = lg.check(with_times(study, np.where(image == 5, np.nan, 1e9 - 60.0 * image))).tables["drift"]
    expected = [*range(19, 5, -1), 4, 5, 3, 2, 1, 0]
    assert chart.where(rater="A")["image"].tolist() == study.images[expected].tolist()


def test_alarms_stay_as_images_are_added():
    study = team(SLIPPING, images=700)
    columns = ("rater", "image", "from_image", "reading")
    early, late = (
        {tuple(map(row.get, columns)) for row in lg.check(each).tables["drift_alarms"]}
        for each in (study.select(np.arange(90)), study)
    )
    assert early
    assert early == {row for row in late if row[1] <= "plant_090"}


def test_a_short_study_has_no_chart():
    assert "drift_alarms" not in lg.check(team(images=15)).tables


def test_a_group_of_images_is_one_point():
    chart = lg.check(team(images=199), resample_by="plant_{tens}?").tables["drift"]
    assert len(chart.where(rater="A")) == 20


def tiring(seed=0):
    """Six periods of 40 images, late in each of which B misses more and more."""
    study = team(images=240, seed=seed)
    shapes, image = study.shapes, study.coverage.image
    missed = np.random.default_rng(seed).random(len(shapes)) < shapes.image % 40 / 100
    study = replace(study, shapes=shapes[~(missed & (shapes.labelling == 1))])
    return with_times(study, 1.7e9 + image * 180.0 + image // 40 * 7200)


def test_fatigue_is_found_and_only_in_the_rater_who_tires():
    result = lg.check(tiring())
    points = result.tables["fatigue_points"].where(rater="B", measure="agreement")
    (row,) = result.tables["fatigue"].where(rater="B", measure="agreement")
    assert row["slope_per_hour"] == pytest.approx(
        np.polyfit(points["minutes_into_period"] / 60, points["value"], 1)[0]
    )
    assert set(result.tables["fatigue"]["measure"]) == {"agreement", "count_granularity", "size_granularity"}
    assert [(each.kind, each.raters) for each in time_findings(result)] == [("fatigue", ("B",))]


@pytest.mark.parametrize("study", [tiring(), team(SLIPPING), team()])
def test_a_saved_result_gives_the_same_findings(study, tmp_path):
    result = lg.check(study)
    (tmp_path / "results.json").write_bytes(stored(result))
    assert list(time_findings(lg.load(tmp_path))) == list(time_findings(result))
