"""Seeded simulations: a planted fault is named, with its rater, and nobody else is."""

import pytest

import labelgauge as lg
from labelgauge.simulation.demo import demo_study
from tests.findings.teams import kinds, named, team

FAULTS = {
    "misses": {"missed": 0.3},
    "adds": {"extra": 0.4},
    "misnames": {"misnamed": 0.3},
    "draws_larger": {"size": 1.12},
    "draws_smaller": {"size": 0.88},
    "loose_outlines": {"jitter": 3},
    "splits": {"split": 0.25},
}
NOISY = {"missed": 0.15, "extra": 0.15, "misnamed": 0.15, "split": 0.1, "jitter": 4}


def trial(fault, seed, *, standard, kind="boxes", only=None):
    return named(
        team(seed, study={"kind": kind, "standard": standard}, options={"only": only}, **FAULTS[fault])
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_among_boxes_is_named(fault):
    found = [trial(fault, seed, standard=seed % 2 == 1) for seed in range(10)]
    assert sum((fault, "B") in each for each in found) >= 9
    assert {rater for each in found for _, rater in each} == {"B"}


@pytest.mark.parametrize("only", ["objects", "pixels"])
def test_faults_among_polygons_and_masks_are_named(only):
    faults = [fault for fault in FAULTS if (fault, only) != ("splits", "pixels")]  # the halves touch
    found = [
        (fault, trial(fault, seed, standard=standard, kind="polygons", only=only))
        for seed, fault in enumerate(faults)
        for standard in (False, True)
    ]
    assert sum((fault, "B") in each for fault, each in found) >= 0.9 * len(found)
    assert {rater for _, each in found for _, rater in each} == {"B"}


def test_equals_are_seldom_accused():
    studies = [
        {"images": 10 + seed, "standard": seed % 2 == 1, "rounds": 1 + (seed % 3 == 0)} for seed in range(60)
    ]
    accused = [bool(named(team(seed, everyone=NOISY, study=study))) for seed, study in enumerate(studies)]
    assert sum(accused) <= 0.05 * len(accused)


@pytest.mark.parametrize("fault", ["misses", "adds", "splits", "draws_larger"])
def test_the_innocent_are_spared_where_images_have_two_raters(fault):
    result = team(study={"images": 600, "raters_per_image": 2}, **FAULTS[fault])
    assert named(result) == {(fault, "B")}


def test_two_raters_are_told_how_they_differ_and_neither_is_blamed():
    result = team(raters="AB", missed=0.3, size=1.1)
    assert not named(result)
    assert {"one_marks_more", "sizes_differ"} <= kinds(result)
    assert set(result.tables["raters"]["level"]) == {"not ranked"}


def test_a_habit_that_all_share_is_the_teams():
    result = team(everyone={"missed": 0.3, "size": 1.15}, study={"standard": True})
    assert not named(result)
    assert {"team_misses", "team_draws_larger"} <= kinds(result)


def test_a_rater_who_does_not_repeat_themselves():
    assert ("inconsistent", "B") in named(team(missed=0.3, study={"rounds": 2}))


def test_boxes_that_fall_just_short():
    result = team(everyone={"jitter": 10})
    assert "near_misses" in kinds(result)
    assert not named(result)


def test_the_demo_names_its_faults_also_when_loaded(tmp_path):
    from tests.helpers import stored

    result = lg.check(demo_study())
    assert named(result) - {("inconsistent", "B")} == {("misses", "B"), ("draws_larger", "C")}
    assert ("ripe fruit", "unripe fruit") in [finding.classes for finding in result.findings]
    levels = {row["rater"]: row["level"] for row in result.tables["raters"]}
    assert levels == {"A": "sound", "B": "needs review", "C": "needs review"}

    (tmp_path / "results.json").write_bytes(stored(result))
    loaded = lg.load(tmp_path)
    assert loaded.findings == result.findings
    assert repr(loaded) == repr(result)


def test_satellite_is_told_why_two_alphas_differ(shared):
    result = lg.check({path.stem: path for path in (shared / "data/satellite").glob("*_GT.json")})
    assert "0.54" in result.findings[0].sentence
    assert {"alpha_ignores_misses", "different_objects", "granularity"} <= kinds(result)
