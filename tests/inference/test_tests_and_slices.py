from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import labelgauge as lg
from labelgauge.arrays import objects
from labelgauge.inference import compare_raters, compare_sets
from labelgauge.simulation import Habits, simulate

TEAM = {"A": Habits(missed=0.05), "B": Habits(missed=0.4), "C": Habits(missed=0.05)}
OURS = ("tests", "ring_sensitivity", "images_needed", "slices", "work_periods", "fatigue", "fatigue_points")


def square(side, shift):
    mask = np.zeros((64, 64), bool)
    mask[8 + shift : 8 + shift + side, 8 : 8 + side] = True
    return mask


@pytest.fixture(scope="module")
def masks():
    """Small tomatoes and large pigs, which call for different rings."""
    rng = np.random.default_rng(0)
    sides = {f"{name}_{n}": side + n for name, side in (("tomato", 10), ("pig", 30)) for n in range(6)}
    return {
        rater: [{name: square(side, rng.integers(reach)) for name, side in sides.items()} for _ in range(2)]
        for rater, reach in (("A", 3), ("B", 6))
    }


def test_raters_are_paired_on_their_images(masks):
    result = lg.check(masks)
    a, b = (result.pixels.where(metric="kappa_within", raters=(r,), region="ring")["value"] for r in "AB")
    (row,) = result.tables["tests"].where(test="raters", metric="kappa_within", region="ring")
    expected = stats.ttest_rel(a, b)
    assert (row["p"], row["low"], row["high"]) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_whole_against_ring_and_kappa_against_iou(masks):
    result = lg.check(masks)
    whole, ring = (result.pixels.where(metric="kappa_between", region=region) for region in ("whole", "ring"))
    tests = result.tables["tests"].where(metric="kappa_between")
    (regions,), (link,) = (
        tests.where(test="whole against ring"),
        tests.where(test="kappa against IoU", region="ring"),
    )
    assert regions["p"] == pytest.approx(stats.ttest_rel(whole["value"], ring["value"]).pvalue)
    assert link["value"] == pytest.approx(stats.pearsonr(ring["value"], ring["iou"]).statistic)


def test_a_slice_is_its_images_checked_alone(masks):
    slices = lg.check(masks, by="{subject}_*").tables["slices"]
    for subject, radius in (("tomato", 10), ("pig", 3)):
        own = {r: [{k: v for k, v in each.items() if subject in k} for each in masks[r]] for r in masks}
        rows = slices.where(slice=subject)
        assert set(rows.where(metric="kappa_between")["ring_radius"]) == {radius}
        assert_same_figures(rows, lg.check(own).summary)


def test_a_slice_of_objects_is_its_images_checked_alone():
    study = simulate(images=30, raters=TEAM, kind="boxes", rounds=2, standard=True)
    sites = {name: {"site": "north" if n % 3 else "south"} for n, name in enumerate(study.images[:-1])}
    slices = lg.check(study, by="site", properties=sites).tables["slices"]
    assert {(row["slice"], row["images"]) for row in slices} == {("north", 19), ("south", 10), ("(none)", 1)}
    assert_same_figures(slices.where(slice="south"), lg.check(study.select(np.arange(0, 30, 3))).summary)


def assert_same_figures(rows, summary):
    def by_key(table):
        keys = ("metric", "raters", "round", "class", "region")
        return {(*map(row.get, keys), end): row[end] for row in table for end in ("value", "low", "high")}

    found = by_key(rows)
    assert len(found) > 30
    assert found == pytest.approx({key: value for key, value in by_key(summary).items() if key in found})


def test_an_unknown_property_is_refused_at_once(masks):
    with pytest.raises(lg.InputError, match="no property 'site'"):
        lg.check(masks, by="site")


def test_no_test_mixes_radii(masks):
    tests = lg.check(masks, by="{subject}_*", ring="per-image").tables["tests"].where(region="ring")
    assert set(tests["ring_radius"]) == {3, 10}
    assert set(tests.where(test="raters")["n_first"]) == {6}
    assert {row["p"] for row in tests.where(test="sets by {subject}_*")} == {None}


@pytest.mark.parametrize(
    ("setting", "options"),
    [("as checked", {}), ("radius 1", {"ring": 1}), ("8-neighbour edge", {"ring_neighbours": 8})],
)
def test_other_rings_give_what_a_check_with_them_does(setting, options):
    study = simulate(images=4, raters=TEAM, size=(160, 120), objects_per_image=2)
    (row,) = lg.check(study).tables["ring_sensitivity"].where(setting=setting, raters=("A", "C"))
    assert row["value"] == lg.check(study, **options).value("kappa_between", "A", "C", region="ring")


def test_the_rater_who_misses_objects_is_told_from_the_others():
    tests = lg.check(simulate(images=40, raters=TEAM, kind="boxes")).tables["tests"]
    rows = {row["raters"]: row for row in tests.where(test="raters", metric="detection_f1")}
    assert [row["significant"] for row in rows.values()] == [True, False, True]
    assert rows["A", "B"]["reading"].startswith("Higher for A than for B")
    assert "not ruled out" in rows["A", "C"]["reading"]
    assert not any("same" in reading for reading in tests["reading"])


def test_many_raters_are_each_tested_against_the_others():
    raters = {f"R{n}": Habits(missed=0.5 if n == 7 else 0.05) for n in range(40)}
    tests = lg.check(simulate(images=600, raters=raters, kind="boxes", raters_per_image=3)).tables["tests"]
    rows = tests.where(test="raters", metric="detection_f1")
    assert len(rows) == 40
    assert [row["first"] for row in rows if row["significant"] and row["value"] < 0] == ["R7"]


def test_the_first_images_are_the_first_in_time():
    study = simulate(images=30, raters=TEAM, kind="boxes")
    result = lg.check(
        replace(study, coverage=replace(study.coverage, time=2e9 - 60.0 * study.coverage.image)),
        first_images=8,
    )
    f1 = result.tables["images"].where(metric="detection_f1", raters=())["value"]
    (row,) = result.tables["tests"].where(test="first against rest", metric="detection_f1")
    assert row["first"] == "the first 8 images by time"
    assert row["p"] == pytest.approx(stats.ttest_ind(f1[-8:], f1[:-8], equal_var=False).pvalue)


def test_many_sets_are_each_tested_against_the_rest():
    value = np.random.default_rng(0).random(80)
    table = compare_sets({"image": range(80), "value": value, "site": np.arange(80) // 10}, "site")
    assert len(table) == 8
    assert table["p"][0] == pytest.approx(stats.ttest_ind(value[:10], value[10:], equal_var=False).pvalue)


def test_a_group_of_images_counts_once():
    value = np.random.default_rng(0).random((2, 5, 4))
    image = np.tile(np.arange(20), 2)
    table = {"image": image, "block": image // 4, "raters": ["A"] * 20 + ["B"] * 20, "value": value.ravel()}
    assert compare_raters(table)["p"] == pytest.approx([stats.ttest_rel(*value.mean(axis=2)).pvalue])


def test_steady_teams_seldom_show_a_significant_difference():
    rng, image = np.random.default_rng(0), np.tile(np.arange(10), 4)
    table = {"image": image, "raters": objects([*"ABCD"]).repeat(10)}
    found = [any(compare_raters({**table, "value": rng.beta(9, 2, 40)})["significant"]) for _ in range(300)]
    assert np.mean(found) < 0.07


@pytest.mark.parametrize(
    "design",
    [
        {"images": 1, "raters": TEAM},
        {"images": 20, "raters": {"A": Habits()}, "rounds": 2},
        {"images": 20, "raters": {"A": Habits()}, "standard": True},
        {"images": 20, "raters": {"A": Habits(jitter=0), "B": Habits(jitter=0)}},
        {"images": 20, "raters": {"A": Habits(missed=1), "B": Habits(), "C": Habits(missed=1)}},
        {"images": 20, "raters": TEAM, "raters_per_image": 2, "objects_per_image": (0, 1)},
    ],
)
@pytest.mark.parametrize("kind", ["boxes", "polygons"])
def test_every_table_can_be_made_of_odd_studies(design, kind):
    study = simulate(kind=kind, **{"size": (96, 64), "objects_per_image": 1, **design})
    tables = lg.check(study, by="plant_{tens}?" if design["images"] > 1 else "{all}", jobs=1).tables
    made = {name: list(tables[name]) for name in tables if name in OURS or name.startswith("drift")}
    assert made["slices"]
    assert all(row["reading"] and "nan" not in row["reading"] for row in made["tests"])
